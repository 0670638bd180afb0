import type { Scope } from '../engine/expressions.ts';
import type { FileHandle, Item } from '../engine/item.ts';
import { jsonInTurns } from '../engine/turns.ts';
import { MasarError } from '../workflow/error.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import { splitTemplate } from '../workflow/template.ts';
import { binaryFieldsOf } from './binary.ts';
import type { Items, Matches, Matching, Questions, SandboxedExpression, StateOwner } from './protocol.ts';
import {
  customData,
  executionFacts,
  facts,
  itemAtSameIndex,
  linkedItem,
  outputOf,
  runsOf,
  toolArguments,
} from './references.ts';
import { rewrite } from './rewrite.ts';
import { answerWith, toThrown } from './thrown.ts';

/** Gives base64. */
export type ReadFile = (file: FileHandle) => Promise<string>;

export interface Storage {
  readFile: ReadFile;
  /** Only Code steps have this. */
  readState(owner: StateOwner): JsonObject;
}

const allFacts = new Map<string, (scope: Scope) => Json>(
  Object.entries({ ...facts, ...executionFacts, customData, toolArguments }),
);

function outOfReach(): never {
  throw new MasarError('not-available', 'this can be read only in a Code step');
}

/** Answers the questions of one job. They come from the sandbox, so nothing about them is trusted. */
export class Answers {
  /** The files that the job has been shown, which are the only ones that it may read or pass on. */
  readonly #shown = new Map<string, FileHandle>();
  readonly #scope: Scope;
  readonly #indexes: readonly number[] | undefined;
  readonly #storage: Partial<Storage>;

  constructor(scope: Scope, indexes?: readonly number[], storage: Partial<Storage> = {}) {
    this.#scope = scope;
    this.#indexes = indexes;
    this.#storage = storage;
  }

  readonly answer = (question: string): string | Promise<string> => {
    const answer = answerWith(() => {
      const [name, ...args] = JSON.parse(question) as [keyof Questions, ...unknown[]];
      return Object.hasOwn(this.#questions, name) ? Reflect.apply(this.#questions[name], undefined, args) : undefined;
    });
    if (!(answer.value instanceof Promise)) return toText(answer);
    return answer.value.then(
      (value) => toText({ value }),
      (error) => toText({ error: toThrown(error) }),
    );
  };

  fileShown(id: string): FileHandle {
    const file = this.#shown.get(id);
    if (file) return file;
    throw new MasarError('unknown-file', 'a file needs its content in `data`, or the `id` of a file on an item');
  }

  readonly #questions: {
    [Name in keyof Questions]: (
      ...args: Parameters<Questions[Name]>
    ) => ReturnType<Questions[Name]> | Promise<ReturnType<Questions[Name]>>;
  } = {
    current: () => {
      const { items } = this.#scope;
      return this.#show(this.#indexes?.map((index) => items[index] ?? nothing) ?? items);
    },
    input: (input, position) =>
      this.#show(pick(input ? (this.#scope.inputs[Number(input)]?.items ?? []) : this.#scope.items, position)),
    output: (step, output, run, position) =>
      this.#show(pick(outputOf(this.#scope, step, numberOrNothing(output), numberOrNothing(run)), position)),
    matches: (matching, step, index) => this.#matches(matching, step, index),
    runs: (step) => {
      const runs = runsOf(this.#scope, step);
      return { count: runs.length, state: runs.at(-1)?.state ?? {} };
    },
    fact: (name) => allFacts.get(name)?.(this.#scope) ?? null,
    template: (text) => templateFor(text),
    file: (id) => (this.#storage.readFile ?? outOfReach)(this.fileShown(id)),
    state: (owner) => (this.#storage.readState ?? outOfReach)(owner === 'node' ? 'node' : 'global'),
  };

  #matches(matching: Matching, step: string, only: number | null): Matches {
    const find = matching === 'linked' ? linkedItem : itemAtSameIndex;
    if (only !== null) return { items: this.#show([find(this.#scope, step, Number(only))]), places: [0] };
    const found = new Map<Item, number>();
    const places = Array.from(this.#indexes ?? this.#scope.items.keys(), (index) => {
      const item = answerWith(() => find(this.#scope, step, index)).value as Item | undefined;
      if (item && !found.has(item)) found.set(item, found.size);
      return (item && found.get(item)) ?? null;
    });
    return { items: this.#show([...found.keys()]), places };
  }

  #show(items: readonly Pick<Item, 'json' | 'files' | 'index'>[]): Items {
    const shown: Items = { json: items.map(({ json }) => json), binary: {} };
    if (items.some(({ index }, place) => index !== place)) shown.indexes = items.map(({ index }) => index);
    items.forEach(({ files }, place) => {
      if (!files) return;
      for (const file of Object.values(files)) this.#shown.set(file.blob, file);
      shown.binary[place] = Object.fromEntries(Object.entries(files).map(([key, file]) => [key, binaryFieldsOf(file)]));
    });
    return shown;
  }
}

/** Stands in for the input of a step that has none, such as a trigger. */
const nothing = { json: {}, index: 0 };

function toText(answer: object): string | Promise<string> {
  const refusal = (error: unknown): string => JSON.stringify({ error: toThrown(error) });
  try {
    const text = jsonInTurns(answer);
    return typeof text === 'string' ? text : text.catch(refusal);
  } catch (error) {
    return refusal(error);
  }
}

function pick(items: readonly Item[], position: number | null): readonly Item[] {
  if (position === null) return items;
  const item = items.at(position);
  return item ? [item] : [];
}

function numberOrNothing(value: number | null): number | undefined {
  return value === null ? undefined : Number(value);
}

function templateFor(text: string): (string | SandboxedExpression)[] {
  const parts = splitTemplate(text);
  return parts.map((part) => {
    if (part.kind === 'broken') throw new MasarError('expression-syntax', part.syntaxError);
    return part.kind === 'literal' ? part.text : { source: rewrite(part), inText: parts.length > 1 };
  });
}
