// Proving a workflow. The engine that does it is loaded only in a process of its own.
import { z } from 'zod';
import { requireAllowed } from '../../../access/caller.ts';
import { reportSchema } from '../../../drill/report.ts';
import type { WrittenScript } from '../../../drill/script.ts';
import { isMonitored } from '../../../operations/channels/recipients.ts';
import { requireDraft } from '../../../operations/workflows/drafts.ts';
import { requireValid } from '../../../operations/workflows/validity.ts';
import { requireVersion } from '../../../operations/workflows/versions.ts';
import { jsonValue } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import { NO_ALERT_CHANNEL } from '../../../workflow/review/people.ts';
import { toYaml } from '../../../workflow/yaml.ts';
import { byId, objectOf } from '../fields.ts';
import { defineRoute } from '../route.ts';
import { written } from './drafts.ts';

export const drillRoutes = [
  defineRoute({
    endpoint: 'POST /workflows/drill',
    summary: 'Run the workflow given against faults and stand-ins; nothing is sent or stored',
    permission: 'workflows:write',
    input: written.extend({
      id: z.string().optional().describe('Instead: the newest version of this stored workflow, which may be in code.'),
      event: jsonValue.optional().describe('For a webhook, its body.'),
      trigger: z.string().optional().describe('Default: the first that events come to.'),
      execution: z.string().optional().describe('Take the replies, and by default the event, from this execution.'),
      test: objectOf<WrittenScript>()
        .optional()
        .describe('Any fields of a test but `name` and `expect`, such as `replies`.'),
    }),
    output: reportSchema,
    maxBody: limits.workflowFileBytes,
    audit: { action: 'drill.run', about: ({ execution }) => ({ subject: execution }) },
    async handle({ id, event, trigger, execution, test, ...input }, { installation, caller }) {
      const [{ runApart }, { storedCast, surroundingsOf }, { recordOf }, { scriptOf }] = await Promise.all([
        import('../../../drill/apart.ts'),
        import('../../../drill/stored.ts'),
        import('../../../drill/tests/record.ts'),
        import('../../../drill/script.ts'),
      ]);
      const isStored = id !== undefined && (input.workflow ?? input.text) === undefined;
      const workflow = isStored
        ? (await requireVersion(installation.queries, id, 'latest')).workflow
        : await requireDraft(installation, input);
      await requireValid(workflow, installation.catalog);
      if (execution) requireAllowed(caller, 'data:read');
      const cast = await storedCast(installation, { owner: caller.name, ...workflow });
      const script = scriptOf(
        caller.permissions.has('data:read') ? await surroundingsOf(installation, cast) : {},
        execution ? (await recordOf(installation, execution)).test : {},
        test ?? {},
        { event, trigger },
      );
      const report = await runApart(installation, 'drill', cast, script, { recorded: execution !== undefined });
      if (await isMonitored(installation, cast[0].workflow)) return report;
      const rows = report.rows.map((row) => ({ ...row, alerted: [] }));
      return {
        ...report,
        rows,
        notes: [...report.notes, { code: 'no-alert-channel' as const, message: NO_ALERT_CHANNEL }],
      };
    },
  }),
  defineRoute({
    endpoint: 'GET /executions/:id/test',
    summary: 'Write an execution down as a test, with its secrets masked',
    permission: 'data:read',
    input: byId,
    output: z.object({
      test: objectOf<JsonObject>(),
      yaml: z.string().describe('A test file that holds it.'),
      loosened: z
        .array(z.string())
        .describe('The expected values that differ from run to run, and so may be anything.'),
      failures: z.array(z.string()).describe('Why it does not pass as it is.'),
    }),
    audit: { action: 'execution.view-data', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, { installation }) {
      const [{ runApart }, { recordOf }] = await Promise.all([
        import('../../../drill/apart.ts'),
        import('../../../drill/tests/record.ts'),
      ]);
      const { cast, test } = await recordOf(installation, id);
      const calibrated = await runApart(installation, 'calibrate', cast, test);
      return { ...calibrated, yaml: await toYaml({ tests: [calibrated.test] }) };
    },
  }),
];
