import { hash } from 'node:crypto';
import { z } from 'zod';
import type { NewItem } from '../../../engine/item.ts';
import { addNew } from '../../../workflow/collections.ts';
import { CALL_IT_REPEATABLE, type Effect, type Safety } from '../../../workflow/effect.ts';
import { MasarError } from '../../../workflow/error.ts';
import { jsonObject, jsonValue, text } from '../../../workflow/fields.ts';
import { type JsonObject, valueAt } from '../../../workflow/json.ts';
import { defineStep } from '../../define.ts';
import { chunkOptions, chunksOf } from '../chunks.ts';
import { Conversation } from '../conversation.ts';
import type { Work } from '../endpoint.ts';
import { requiredText } from '../extract.ts';
import {
  askingOptions,
  content,
  eachItem,
  LITERAL,
  modelEffect,
  number,
  resultFor,
  resultOptions,
} from '../options.ts';
import { sourceOptions, textsOf } from '../source.ts';
import { embed, embeddings, TEXTS_AT_ONCE } from './embed.ts';
import { type Found, openStore, store } from './stores.ts';

const INSTRUCTIONS = 'Answer from the passages below alone. If they do not hold the answer, say so.';

const shape = jsonValue
  .optional()
  .describe('What to put out for each passage instead, made from `$response`: the passage.');

const searching = z.strictObject({
  embeddings,
  store,
  text: content.describe('What is looked for.'),
  top: number.int().min(1).max(1000).default(4).describe('How many passages.'),
  where: jsonObject.default({}).describe('Only passages whose metadata has these values.'),
});

/** Either may be all that keeps one customer from the passages of another. */
const FILTERS = ['where', 'store'];

const kindIn = (written: JsonObject): string => String(valueAt(written, ['store', 'kind']) ?? 'built-in');

function effectOf(written: JsonObject, safety: Safety = 'read'): Effect {
  const kind = kindIn(written);
  return {
    safety,
    systems: [...modelEffect(written).systems, ...(kind === 'built-in' ? [] : [kind])],
    remedy: CALL_IT_REPEATABLE,
  };
}

export const index = defineStep({
  type: 'ai.index',
  summary: 'Cuts a text into passages and keeps them, to be found by meaning. Gives the `text` and `metadata` of each.',
  options: z.strictObject({
    embeddings,
    store,
    ...sourceOptions,
    ...chunkOptions(1000),
    metadata: jsonObject.default({}).describe('Kept with each passage.'),
    allowEmpty: z.boolean().default(false).describe('Pass over what has no text, such as a scan, instead of failing.'),
    clear: z.boolean().default(false).describe('Empty the store first. For the built-in one, and for Pinecone.'),
    shape,
  }),
  deferred: ['shape'],
  effect: (written) => effectOf(written, kindIn(written) === 'supabase' ? 'once' : 'repeatable'),
  check: (written) =>
    written.clear && !['built-in', 'pinecone'].includes(kindIn(written))
      ? [{ field: 'clear', message: `a store in ${kindIn(written)} cannot be emptied from here` }]
      : [],
  run(context, services) {
    const cleared = new Set<string>();
    return eachItem(context, async (item, options, place) => {
      const work = { context, services, index: place };
      const { metadata } = options;
      // It would fill, or clear, the default one.
      if (!options.store.namespace && valueAt(context.written, ['store', 'namespace']))
        throw new MasarError('empty-option', 'the expression gave no value', { field: 'store.namespace' });
      const passages = [...new Set((await textsOf(work, item, options)).flatMap((whole) => chunksOf(whole, options)))];
      if (passages.length === 0 && !options.allowEmpty) throw new MasarError('no-text', 'there is no text to keep');
      const kept = openStore(work, options.store);
      const address = JSON.stringify(options.store);
      for (let start = 0; start < passages.length; start += TEXTS_AT_ONCE) {
        const texts = passages.slice(start, start + TEXTS_AT_ONCE);
        const vectors = await embed(work, options.embeddings, `embed-${start}`, texts);
        // Only now, so that a model that fails does not leave the store empty.
        if (options.clear && addNew(cleared, address)) await kept.clear?.();
        await kept.add(
          texts.map((each, at) => ({
            id: idOf(each, metadata),
            text: each,
            metadata,
            vector: vectors[at] as number[],
          })),
        );
      }
      return shaped(
        work,
        passages.map((each) => ({ text: each, metadata })),
      );
    });
  },
});

export const search = defineStep({
  type: 'ai.search',
  summary:
    'Finds the passages that are nearest in meaning to a text. Gives the `text`, `metadata` and `score` of each.',
  options: searching.extend({ shape }),
  narrowedBy: FILTERS,
  deferred: ['shape'],
  effect: effectOf,
  run: (context, services) =>
    eachItem(context, async (_, options, place) => {
      const work = { context, services, index: place };
      return shaped(work, await nearest(work, options));
    }),
});

export const answer = defineStep({
  type: 'ai.answer',
  summary: 'Has a model answer a question from the passages that are nearest to it.',
  options: searching.extend({
    ...askingOptions,
    text: content.describe('The question.'),
    instructions: text.default(INSTRUCTIONS).describe('The passages go at `{context}`, or else at the end.'),
    ...resultOptions,
  }),
  literal: LITERAL,
  narrowedBy: FILTERS,
  deferred: ['shape'],
  effect: effectOf,
  run: (context, services) =>
    eachItem(context, async (item, options, place) => {
      const work = { context, services, index: place };
      const passages = (await nearest(work, options)).map((found) => found.text).join('\n\n');
      const { instructions } = options;
      const system = instructions.includes('{context}')
        ? instructions.split('{context}').join(passages)
        : `${instructions}\n\n${passages}`;
      const given = await new Conversation(work, options).ask(system, options.text);
      return resultFor(context, item, given.text, given);
    }),
});

async function nearest(work: Work, options: z.output<typeof searching>): Promise<Found[]> {
  const [vector = []] = await embed(work, options.embeddings, 'embed', [requiredText(options.text)]);
  return openStore(work, options.store).search(vector, options.top, options.where);
}

async function shaped({ context, index: place }: Work, passages: JsonObject[]): Promise<NewItem[]> {
  const items: NewItem[] = [];
  for (const $response of passages)
    items.push({ json: ((await context.evaluate('shape', place, { $response })) ?? $response) as JsonObject });
  return items;
}

/** A UUID made from the content, so that a passage that is added again is kept once. */
function idOf(passage: string, metadata: JsonObject): string {
  return hash('sha256', JSON.stringify([passage, metadata])).replace(
    /(.{8})(.{4})(.{4})(.{4})(.{12}).*/,
    '$1-$2-$3-$4-$5',
  );
}
