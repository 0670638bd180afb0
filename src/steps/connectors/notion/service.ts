import { hash } from 'node:crypto';
import { z } from 'zod';
import { MINUTE } from '../../../workflow/time.ts';
import { connectorPoller, pagesSince, type TimeCursor } from '../poller.ts';
import { type Fields, path, type Request, type Service } from '../service.ts';
import { notionId } from './content.ts';
import { type Page, shape, shaped } from './shape.ts';

export const NOTION: Service = {
  name: 'notion',
  title: 'Notion',
  baseUrl: 'https://api.notion.com',
  credentials: ['bearer', 'oauth2'],
  // The last version in which a database's own id names its rows, and that id is what people can copy.
  headers: { 'Notion-Version': '2022-06-28' },
  errors: {
    messages: ['code', 'message'],
    rules: [{ status: [409], field: 'code', is: ['conflict_error'], means: 'temporary' }],
  },
  paging: { cursor: ['next_cursor', 'start_cursor'], more: 'has_more', size: ['page_size', 100] },
};

export const IN_BODY = { items: 'results', paging: { ...NOTION.paging, in: 'json' } as Service['paging'] };
export const database = notionId.describe('The id or the address of the database.');

export function query(database: string, json: Fields): Request {
  return { method: 'POST', safety: 'read', path: path`/v1/databases/${database}/query`, json };
}

/** These can differ between two reads of a page that nobody has touched. */
const UNSTEADY = ['files', 'formula', 'rollup'];

const options = {
  database,
  on: z.enum(['created', 'updated']).default('created').describe('A new page counts as updated too.'),
  shape,
};

export const pageTrigger = connectorPoller<typeof options, TimeCursor>(NOTION, {
  name: 'page',
  summary: 'Starts for each page that is added to a database, or changed in it.',
  options,
  identity: ({ database, on }) => [database, on],
  pages: ({ database, on, shape }, look) =>
    pagesSince(look, async function* (from) {
      const timestamp = on === 'created' ? 'created_time' : 'last_edited_time';
      // Notion rounds its times down to the minute.
      const filter = { timestamp, [timestamp]: { on_or_after: new Date(from - (from % MINUTE)).toISOString() } };
      for await (const pages of look.api.pages<Page>(
        query(database, { filter, sorts: [{ timestamp, direction: 'ascending' }] }),
        IN_BODY,
      ))
        yield pages.map((page) => ({
          id: on === 'created' ? page.id : `${page.id} ${versionOf(page)}`,
          read: () => ({ json: shaped(page, shape) }),
        }));
    }),
});

/** Two changes within one minute have the same time. */
function versionOf({ last_edited_time, properties }: Page): string {
  const steady = Object.values(properties).filter(({ type }) => !UNSTEADY.includes(type));
  return hash('sha256', JSON.stringify([last_edited_time, steady]), 'base64url');
}
