import type { Scope } from '../engine/expressions.ts';
import type { FileHandle, Files, Item, NewItem } from '../engine/item.ts';
import { isTurnOver, nextTurn } from '../engine/turns.ts';
import { MasarError } from '../workflow/error.ts';
import type { JsonObject } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { Answers, type Storage } from './answers.ts';
import type { Answer, BinaryFields, CodeJob, CodeRequest, CodeResult, Replay, Thrown } from './protocol.ts';
import { Habits, type Sandbox } from './sandbox/sandbox.ts';

/** What code may do outside the sandbox. */
export interface CodeHost extends Storage {
  replay?: Replay | undefined;
  /** Called in the same order whenever the same code meets the same answers. A rejection ends the run. */
  request(request: CodeRequest): Promise<Answer>;
  storeFile(content: Uint8Array, about: Omit<FileHandle, 'blob' | 'size'>): Promise<FileHandle>;
}

export interface CodeOptions extends Omit<CodeJob, 'kind'> {
  timeMs?: number | undefined;
}

export interface CodeOutcome extends Pick<CodeResult, 'state' | 'customData'> {
  /** One that comes back unchanged is the input item itself. An error names the input item that it is about. */
  results: (NewItem | MasarError)[];
}

export type Code = (scope: Scope, host: CodeHost) => Promise<CodeOutcome>;

export function compileCode(sandbox: Sandbox, { timeMs: chosenMs, ...options }: CodeOptions): Code {
  const habits = new Habits();
  const work: CodeJob = { kind: 'code', ...options };

  return async (scope, host) => {
    const answers = new Answers(scope, undefined, host);
    const timeMs = chosenMs ?? limits.sandboxMs + limits.sandboxMsPerItem * scope.items.length;
    const job = { scope, work, habits, timeMs, answer: answers.answer, request: host.request, replay: host.replay };
    const result = (await sandbox.run(job)) as CodeResult;

    const results: CodeOutcome['results'] = [];
    for (const [place, json] of result.json.entries()) {
      if (isTurnOver()) await nextTurn();
      const source = result.from[place];
      const thrown = result.errors[place];
      if (thrown) {
        const error = codeError(thrown, typeof source === 'number' ? source : undefined);
        if (error.failure.item === undefined || !options.keepGoing) throw error;
        results.push(error);
        continue;
      }
      if (!(json instanceof Object))
        throw new MasarError('bad-result', `the json of returned item ${place} is not an object`);
      const from = sourcesOf(scope, source);
      const binary = result.binary[place];
      const files = binary && (await filesOf(binary, answers, host));
      results.push(from && 'json' in from && isSame(from, json, files) ? from : { json, files, from });
    }
    return { results, state: result.state, customData: result.customData };
  };
}

function codeError({ code = 'code-failed', message }: Thrown, item: number | undefined): MasarError {
  const place = { field: 'code', ...(item !== undefined && { item }), ...(code === 'in-doubt' && { inDoubt: true }) };
  return new MasarError(String(code), String(message), place);
}

function sourcesOf({ items }: Scope, from: number | number[] | null | undefined): Item | Item[] | undefined {
  if (typeof from === 'number') return items[from];
  return from?.flatMap((index) => items[Number(index)] ?? []);
}

function isSame(item: Item, json: JsonObject, files: Files | undefined): boolean {
  const sameFiles = item.files === files || JSON.stringify(item.files ?? {}) === JSON.stringify(files ?? {});
  return (
    sameFiles &&
    Object.keys(item.json).length >= Object.keys(json).length &&
    JSON.stringify(item.json) === JSON.stringify(json)
  );
}

async function filesOf(binary: Record<string, BinaryFields>, answers: Answers, host: CodeHost): Promise<Files> {
  const files: [string, FileHandle][] = [];
  for (const [key, { id, data, mimeType, fileName }] of Object.entries(binary)) {
    const about = { ...(mimeType && { mimeType: String(mimeType) }), ...(fileName && { fileName: String(fileName) }) };
    const file =
      typeof data === 'string'
        ? await host.storeFile(Buffer.from(data, 'base64'), { mimeType: 'application/octet-stream' })
        : answers.fileShown(String(id));
    files.push([key, { ...file, ...about }]);
  }
  return Object.fromEntries(files);
}
