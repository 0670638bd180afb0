import { z } from 'zod';
import { jsonValue, text } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { jsonLanguage } from '../../../workflow/languages/index.ts';
import { optionIn } from '../../../workflow/languages/language.ts';
import { parseJson } from '../../http/fields.ts';
import { boundValues, checkQuotes, filled, SYNTAX } from '../bound.ts';
import type { Client } from '../client.ts';
import { defineConnector } from '../define.ts';
import { limit, operation, WithFiles } from '../operation.ts';
import { downloaded, matchAll } from '../records.ts';
import { path } from '../service.ts';
import { condition, filterOf } from './content.ts';
import { database, IN_BODY, NOTION, pageTrigger, query } from './service.ts';
import { type Page, type Property, plainText, plainValue, shape, shaped } from './shape.ts';
import { append, archive, create, page, typesAt, update } from './write.ts';

const direction = z.enum(['ascending', 'descending']);
type Block = Property & { id: string; has_children: boolean };

export const family = defineConnector({
  ...NOTION,
  triggers: [pageTrigger],
  operations: {
    create,
    update,
    archive,
    append,

    get: operation({
      summary: "Reads a page's properties.",
      safety: 'read',
      options: { page, shape },
      request: ({ page }) => ({ path: path`/v1/pages/${page}` }),
      output: (found: Page, { shape }) => shaped(found, shape),
    }),

    query: operation({
      summary: 'Finds the pages of a database.',
      safety: 'read',
      narrowedBy: ['where'],
      options: {
        database,
        where: z.array(condition).default([]).describe('Conditions on properties.'),
        match: matchAll,
        filter: jsonValue
          .optional()
          .describe(
            'In place of `where`: a filter as Notion takes it. As JSON text, it may have a `?` for each value.',
          ),
        values: boundValues,
        sort: z
          .array(
            z.strictObject({
              property: text.optional(),
              timestamp: z.enum(['created_time', 'last_edited_time']).optional(),
              direction: direction.default('ascending'),
            }),
          )
          .optional()
          .describe('The properties or times to sort by.'),
        download: z
          .boolean()
          .default(false)
          .describe('Add the files in its properties to each item, as `Property_0` and so on.'),
        shape,
        limit,
      },
      check: ({ filter }) => checkQuotes('filter', filter, SYNTAX.json),
      languageOf: optionIn('filter', jsonLanguage),
      async run({ database, where, match, filter, values, sort, download, shape, limit }, { api, context }) {
        const typeOf = await typesAt(
          api,
          path`/v1/databases/${database}`,
          where.map(({ property, type }) => [property, type]),
        );
        const terms = where.map((each) => filterOf(each, typeOf(each.property), context.workflow.timezone));
        const given = typeof filter === 'string' ? parseJson(filled(filter, values, SYNTAX.json), 'filter') : filter;
        const json = { filter: terms.length > 0 ? { [match === 'all' ? 'and' : 'or']: terms } : given, sorts: sort };
        const items = [];
        for (const found of await api.list<Page>(query(database, json), { ...IN_BODY, limit }))
          items.push(new WithFiles(shaped(found, shape), await downloaded(api, download ? linksIn(found) : [])));
        return items;
      },
    }),

    search: operation({
      summary: 'Finds pages and databases by their titles.',
      safety: 'read',
      narrowedBy: ['text'],
      options: {
        text: text.optional().describe('Default: all that the credential can see.'),
        only: z.enum(['page', 'database']).optional().describe('Default: both.'),
        order: direction.optional().describe('By the time of the last change. Default: the best match first.'),
        shape,
      },
      request: ({ text, only, order }) => ({
        method: 'POST',
        path: '/v1/search',
        json: {
          query: text,
          filter: only && { property: 'object', value: only },
          sort: order && { timestamp: 'last_edited_time', direction: order },
        },
      }),
      list: IN_BODY,
      output: (found: Page, { shape }) => shaped(found, shape),
    }),

    database: operation({
      summary: "Reads a database's title and the definitions of its properties.",
      safety: 'read',
      options: { database, shape },
      request: ({ database }) => ({ path: path`/v1/databases/${database}` }),
      output: (found: Page, { shape }) => shaped(found, shape),
    }),

    blocks: operation({
      summary: 'Reads the content of a page or block, an item for each block.',
      safety: 'read',
      options: {
        page,
        nested: z.boolean().default(false).describe('Also the blocks inside them, each after the one that holds it.'),
        full: z
          .boolean()
          .default(false)
          .describe("Give a block's text as Notion does, in place of plainly as `content`."),
        limit,
      },
      async run({ page, nested, full, limit }, { api }) {
        const found: JsonObject[] = [];
        for await (const each of blocksIn(api, page, nested, limit)) {
          const { [each.type]: body, ...rest } = each;
          const parts = (body as JsonObject | undefined)?.rich_text;
          found.push(full ? each : { ...(parts ? { ...rest, content: plainText(parts) } : each), root_id: page });
          if (found.length === limit) break;
        }
        return found;
      },
    }),

    user: operation({
      summary: 'Reads a person or bot.',
      safety: 'read',
      options: { user: text.describe('Their id.') },
      request: ({ user }) => ({ path: path`/v1/users/${user}` }),
    }),

    users: operation({
      summary: "Lists the workspace's people and bots.",
      safety: 'read',
      options: {},
      request: () => ({ path: '/v1/users' }),
      list: { items: 'results' },
    }),
  },
});

async function* blocksIn(api: Client, id: string, nested: boolean, limit: number | undefined): AsyncGenerator<Block> {
  for await (const blocks of api.pages<Block>({ path: path`/v1/blocks/${id}/children` }, { items: 'results', limit }))
    for (const each of blocks) {
      yield { ...each, parent_id: id };
      if (nested && each.has_children && each.type !== 'unsupported') yield* blocksIn(api, each.id, nested, limit);
    }
}

function linksIn({ properties }: Page): { key: string; url: string }[] {
  return Object.entries(properties).flatMap(([name, property]) =>
    property.type === 'files'
      ? (plainValue(property) as string[]).map((url, index) => ({ key: `${name}_${index}`, url }))
      : [],
  );
}
