import { z } from 'zod';
import type { ReplyRule } from '../../../outbound/http-dialect.ts';
import { inBatches } from '../../../workflow/collections.ts';
import { MasarError } from '../../../workflow/error.ts';
import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import type { Client } from '../client.ts';
import { type Call, operation } from '../operation.ts';
import { type Fields, path } from '../service.ts';
import { block, blockOf, isBlank, notionId, propertyOf, richText } from './content.ts';
import { database } from './service.ts';
import { type Page, shape, shaped } from './shape.ts';

const BLOCKS_AT_ONCE = 100;
/** Notion answers 503 to a request that runs out of time, and may still finish it. */
const MAY_BE_SAVED: ReplyRule[] = [{ status: [503], means: 'unknown' }];

export const page = notionId.describe('The id or the address of the page.');
const blocks = z.array(block).default([]).describe('The content, block by block.');
const changes = {
  title: text.optional().describe('The title of the page.'),
  properties: jsonObject
    .default({})
    .describe(
      'A plain value for each property, by name. An empty one clears it. A date may be `{ start, end, time, zone }`.',
    ),
  types: z
    .record(z.string(), z.string())
    .default({})
    .describe('The type of each property, which saves asking Notion for it.'),
  keepIfEmpty: z.array(z.string()).default([]).describe('Properties that an empty value leaves as they are.'),
  icon: text.optional().describe('An emoji, or the address of an image.'),
  shape,
};

export const create = operation({
  summary: 'Adds a page to a database, or below another page.',
  safety: 'once',
  options: {
    database: database.optional(),
    parent: notionId.optional().describe('The id or the address of a page, in place of `database`.'),
    ...changes,
    blocks,
  },
  check: ({ database, parent }) =>
    (database === undefined) === (parent === undefined)
      ? [{ field: 'database', message: 'give either database or parent' }]
      : [],
  async run(options, call) {
    const { database, parent = '', blocks } = options;
    const holder = database === undefined ? path`/v1/pages/${parent}` : path`/v1/databases/${database}`;
    const made = await call.api.send<Page>({
      method: 'POST',
      path: '/v1/pages',
      rules: MAY_BE_SAVED,
      json: {
        parent: database ? { database_id: database } : { page_id: parent },
        ...(await changesOf(options, holder, call)),
        children: blocks.slice(0, BLOCKS_AT_ONCE).map(blockOf),
      },
    });
    await appendTo(call.api, made.id, blocks.slice(BLOCKS_AT_ONCE));
    return shaped(made, options.shape);
  },
});

export const update = operation({
  summary: "Changes a page's properties.",
  safety: 'repeatable',
  options: { page, ...changes },
  async run(options, call) {
    const at = path`/v1/pages/${options.page}`;
    return shaped(
      await call.api.send({ method: 'PATCH', path: at, json: await changesOf(options, at, call) }),
      options.shape,
    );
  },
});

export const archive = operation({
  summary: 'Moves a page to the bin.',
  safety: 'once',
  looksUp: true,
  options: { page, shape },
  request: ({ page }) => ({
    method: 'PATCH',
    path: path`/v1/pages/${page}`,
    json: { archived: true },
    // Notion refuses any change to a page that is in the bin, even this one.
    verify: { path: path`/v1/pages/${page}`, found: (found: Page) => (found.archived ? found : undefined) },
  }),
  output: (found: Page, { shape }) => shaped(found, shape),
});

export const append = operation({
  summary: 'Adds blocks to the end of a page or block.',
  safety: 'once',
  options: { page, blocks },
  run: async ({ page, blocks }, { api }) => ({
    object: 'list',
    results: await appendTo(api, page, blocks),
    next_cursor: null,
    has_more: false,
  }),
});

async function appendTo(api: Client, id: string, all: z.output<typeof blocks>): Promise<JsonObject[]> {
  const added: JsonObject[] = [];
  for (const batch of inBatches(all, BLOCKS_AT_ONCE)) {
    const json = { children: batch.map(blockOf) };
    added.push(
      ...(
        await api.send<{ results: JsonObject[] }>({
          method: 'PATCH',
          path: path`/v1/blocks/${id}/children`,
          rules: MAY_BE_SAVED,
          json,
        })
      ).results,
    );
  }
  return added;
}

async function changesOf(options: Values<typeof changes>, holder: string, { api, context }: Call): Promise<Fields> {
  const { title, properties, types, keepIfEmpty, icon } = options;
  const given = Object.entries(properties).filter(
    ([name, value]) => value !== undefined && !(isBlank(value) && keepIfEmpty.includes(name)),
  );
  const typeOf = await typesAt(
    api,
    holder,
    given.map(([name]) => [name, types[name]]),
  );
  const values = given.map(([name, value]) => [
    name,
    { [typeOf(name)]: propertyOf(name, typeOf(name), value, context.workflow.timezone) },
  ]);
  const named = title && !given.some(([name]) => typeOf(name) === 'title');
  return {
    // Whatever the title's property is called, its id is `title`.
    properties: { ...(named && { title: { title: richText(title) } }), ...Object.fromEntries(values) },
    icon: icon ? (/^https?:/.test(icon) ? { external: { url: icon } } : { emoji: icon }) : undefined,
  };
}

/** Gives the type of each named property. The database or page at `holder` is read only if one is not stated. */
export async function typesAt(
  api: Client,
  holder: string,
  stated: [name: string, type: string | undefined][],
): Promise<(name: string) => string> {
  const known = stated.every(([, type]) => type) ? {} : (await api.send<Page>({ path: holder })).properties;
  const types = new Map(stated);
  return (name) => {
    const type = types.get(name) ?? known[name]?.type;
    if (type) return type;
    throw new MasarError('bad-option', `there is no property "${name}"; there are ${Object.keys(known).join(', ')}`);
  };
}
