import { z } from 'zod';
import type { About } from '../../../access/audit.ts';
import { openExecution } from '../../../operations/executions/opened.ts';
import { fileIn, itemsOf } from '../../../operations/executions/parts.ts';
import { describeExecution, type ExecutionDetail } from '../../../operations/executions/summary.ts';
import { attachmentOf } from '../../../steps/respond/reply.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { byId, objectOf } from '../fields.ts';
import { numberPaging, pageOf, pageSchema } from '../paging.ts';
import { defineRoute } from '../route.ts';

const index = z.int().min(0);
const file = z.object({ blob: z.string(), size: z.number(), mimeType: z.string(), fileName: z.string().optional() });
const item = z.object({ index, json: objectOf<JsonObject>(), files: z.record(z.string(), file).optional() });

const viewed = { action: 'execution.view-data', about: ({ id }: { id: string }): About => ({ subject: id }) } as const;

/** Types that a browser shows without running anything. Any other is only ever downloaded. */
const HARMLESS = /^(image\/(png|jpeg|gif|webp|avif)|(audio|video)\/[\w.-]+|text\/plain)$/;

export const executionDataRoutes = [
  defineRoute({
    endpoint: 'GET /executions/:id/items',
    summary: 'List the items that a step put out, or was given',
    permission: 'data:read',
    input: z.strictObject({
      id: z.string(),
      step: z.string(),
      run: index.optional().describe('Default: the last that began.'),
      output: index.optional().describe('Default: the first.'),
      input: index.optional().describe('The items that came in here, instead of an output.'),
      offset: index.default(0).describe('Where to begin, when there is no cursor.'),
      ...numberPaging,
    }),
    output: pageSchema(item).extend({ run: index, total: index }),
    audit: viewed,
    async handle({ id, cursor, offset, limit, ...choice }, { installation }) {
      const opened = await openExecution(installation, id);
      const { run, items } = itemsOf(opened, choice);
      const from = cursor === undefined ? offset : cursor + 1;
      const rows = items
        .slice(from, from + limit + 1)
        .map(({ index, json, files }) => ({ index, ...opened.shown({ json, files }) }));
      return { run, total: items.length, ...pageOf(rows, limit, ({ index }) => index) };
    },
  }),

  defineRoute({
    endpoint: 'GET /executions/:id/record',
    summary: 'Give all of an execution at once: every item of every step, and the journal',
    permission: 'data:read',
    input: byId,
    output: objectOf<ExecutionDetail>(),
    audit: viewed,
    handle: ({ id }, { installation }) => describeExecution(installation, id),
  }),

  defineRoute({
    endpoint: 'GET /executions/:id/files/:blob',
    summary: 'Download a file that an item carries, or the screenshot of a failure',
    permission: 'data:read',
    input: z.strictObject({
      id: z.string(),
      blob: z.string(),
      inline: z.boolean().default(false).describe('Let the browser show a picture, a recording or plain text.'),
    }),
    output: 'application/octet-stream',
    audit: { action: 'execution.download', about: ({ id, blob }) => ({ subject: id, details: { blob } }) },
    async handle({ id, blob, inline }, { installation }) {
      const handle = fileIn(await openExecution(installation, id), blob);
      const harmless = HARMLESS.test(handle.mimeType);
      const headers = {
        'content-type': harmless ? handle.mimeType : 'application/octet-stream',
        'content-length': String(handle.size),
        'content-disposition': inline && harmless ? 'inline' : attachmentOf(handle),
      };
      return { status: 200, headers, body: installation.services.blobs.stream(handle) };
    },
  }),
];
