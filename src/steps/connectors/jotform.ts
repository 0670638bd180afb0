// Jotform signs no webhook, so its submissions are fetched.
import { z } from 'zod';
import { text } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { HOUR } from '../../workflow/time.ts';
import { defineConnector } from './define.ts';
import { connectorPoller } from './poller.ts';
import { path, type Service } from './service.ts';

const JOTFORM: Service = {
  name: 'jotform',
  title: 'Jotform',
  baseUrl: 'https://api.jotform.com',
  credentials: ['header', 'query'],
  errors: {
    messages: ['message'],
    rules: [{ status: [200], field: 'responseCode', is: [400, 401, 403, 404], means: 'permanent' }],
  },
  paging: { offset: 'offset', size: ['limit', 1000] },
};

/** Its times name no zone, and go back an hour each autumn. */
const OVERLAP_MS = 2 * HOUR;
/** Parts of a form that ask nothing. */
const LAYOUT = /^control_(head|button|text|divider|pagebreak|collapse|image|captcha)$/;

type Submission = JsonObject & {
  id: string;
  created_at: string;
  answers: Record<string, { text: string; type: string; answer?: Json }>;
};

const options = {
  form: text.describe('The id of the form.'),
  full: z.boolean().default(false).describe('Give the whole submission, in place of each answer under its question.'),
};

const submission = connectorPoller<typeof options, { newest: string }>(JOTFORM, {
  name: 'submission',
  summary: 'Starts for each new submission of a form.',
  options,
  keepIds: true,
  identity: ({ form }) => form,
  async *pages({ form, full }, { api, cursor }) {
    const at = path`/form/${form}/submissions`;
    const known =
      cursor?.newest ??
      (await api.list<Submission>({ path: at, query: { orderby: 'created_at' } }, { items: 'content', limit: 1 }))[0]
        ?.created_at;
    const filter = known && JSON.stringify({ 'created_at:gt': earlier(known) });
    const listed = await api.list<Submission>(
      { path: at, query: { orderby: 'created_at', filter } },
      { items: 'content' },
    );
    const found = listed
      .filter(({ status }) => status !== 'DELETED')
      .sort((a, b) => a.created_at.localeCompare(b.created_at));
    yield {
      entries: found.map((each) => ({ id: each.id, read: () => ({ json: full ? each : answersOf(each) }) })),
      cursor: { newest: found.at(-1)?.created_at ?? known ?? '2000-01-01 00:00:00' },
    };
  },
});

export const family = defineConnector({ ...JOTFORM, operations: {}, triggers: [submission] });

function earlier(time: string): string {
  return new Date(Date.parse(`${time.replace(' ', 'T')}Z`) - OVERLAP_MS).toISOString().slice(0, 19).replace('T', ' ');
}

function answersOf({ answers }: Submission): JsonObject {
  return Object.fromEntries(
    Object.values(answers).flatMap(({ text, type, answer = '' }) => (LAYOUT.test(type) ? [] : [[text, answer]])),
  );
}
