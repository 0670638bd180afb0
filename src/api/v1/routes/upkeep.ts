// Erasing on request, and releasing after a restore.

import { z } from 'zod';
import { eraseExecutions, scanFor } from '../../../operations/erase/executions.ts';
import { UNREAD } from '../../../operations/erase/files.ts';
import { eraseKept } from '../../../operations/erase/kept.ts';
import { releaseHeld } from '../../../store/hold.ts';
import { limits } from '../../../workflow/limits.ts';
import { defineRoute } from '../route.ts';

const ids = z.array(z.string()).max(limits.apiPageEntries);
const changed = z.object({ ids: z.array(z.string()) });
const aboutEach = (given: { ids?: string[] | undefined }, done = given): { subject: string }[] =>
  (done.ids ?? []).map((subject) => ({ subject }));

export const upkeepRoutes = [
  defineRoute({
    endpoint: 'POST /executions/scan',
    summary: 'Find the executions that hold a value anywhere, reading for about a second at each call',
    permission: 'instance:manage',
    input: z.strictObject({
      value: z.string().max(limits.searchLength),
      from: z.int().optional().describe('The `next` of the call before.'),
    }),
    output: changed.extend({
      unread: z
        .array(z.object({ id: z.string(), kind: z.enum(UNREAD) }))
        .describe('Executions with a file that could not be looked into.'),
      next: z.int().nullable(),
      share: z.number().describe('How much has been read, up to 1.'),
    }),
    // The value is the very data that is to be erased.
    audit: { action: 'execution.scan' },
    handle: ({ value, from }, { installation }) => scanFor(installation, value, from),
  }),

  defineRoute({
    endpoint: 'POST /executions/erase',
    summary: 'Remove executions for good, with their files; one that is under way is left',
    permission: 'instance:manage',
    input: z.strictObject({ ids }),
    output: changed,
    audit: { action: 'execution.erase', about: aboutEach },
    handle: async (input, { installation }) => ({ ids: await eraseExecutions(installation, input.ids) }),
  }),

  defineRoute({
    endpoint: 'POST /state/erase',
    summary: 'Remove what holds a value from tables, state, chat memory, passages, waiting messages and event ids',
    permission: 'instance:manage',
    input: z.strictObject({
      value: z.string().max(1000),
      dryRun: z.boolean().default(false).describe('Only say where it is.'),
    }),
    output: z.object({ places: z.array(z.object({ place: z.string(), count: z.int() })) }),
    audit: {
      action: 'state.erase',
      about: ({ dryRun }, done) => ({ details: { dryRun, places: done?.places ?? [] } }),
    },
    handle: async ({ value, dryRun }, { installation }) => ({ places: await eraseKept(installation, value, dryRun) }),
  }),

  defineRoute({
    endpoint: 'POST /executions/release',
    summary: 'Let executions that a restore holds go on: these with their sub-workflows, those of one workflow, or all',
    permission: 'executions:operate',
    input: z.strictObject({ ids: ids.min(1).optional(), workflowId: z.string().optional() }),
    output: changed,
    audit: { action: 'execution.release', about: aboutEach },
    handle: async (which, { installation }) => ({ ids: await releaseHeld(installation.queries, which) }),
  }),
];
