import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { filesIn } from '../../../importers/files.ts';
import { readWorkflows } from '../../../importers/index.ts';
import { importFiles } from '../../../operations/workflows/import.ts';
import { limits } from '../../../workflow/limits.ts';
import { definition, finding, nothing, problem } from '../fields.ts';
import { defineRoute } from '../route.ts';
import { publicUrlOf } from '../visit.ts';

const imported = z.object({
  file: z.string(),
  stored: z
    .object({
      kind: z.enum(['workflow', 'credential', 'connector']),
      id: z.string(),
      name: z.string(),
      version: z.string().optional(),
      published: z.boolean().optional(),
    })
    .optional()
    .describe('Absent when it did not go in; a finding says why.'),
  unsupported: z.array(problem.extend({ type: z.string().optional() })),
  findings: z.array(finding),
});

export const importRoutes = [
  defineRoute({
    endpoint: 'POST /imports',
    summary:
      'Store the workflows, credentials and OpenAPI descriptions in files of any known format; a known id gets a new version',
    permission: 'workflows:write',
    input: z.strictObject({
      files: z.array(z.strictObject({ name: z.string(), text: z.string() })),
      publish: z.boolean().default(false).describe('Needs workflows:publish.'),
      name: z.string().optional().describe('For the connector of an OpenAPI file. Default: made from its title.'),
    }),
    output: z.object({ results: z.array(imported) }),
    maxBody: limits.apiImportBytes,
    audit: {
      action: 'workflow.import',
      about: ({ files }, report) =>
        report?.results.map(({ file, stored, findings }) => ({
          subject: stored?.id,
          details: { file, kind: stored?.kind, version: stored?.version, published: stored?.published },
          outcome: stored ? undefined : findings.find(({ level }) => level === 'error')?.code,
        })) ?? { details: { files: files.map(({ name }) => name) } },
    },
    handle: async (input, context) => ({
      results: await importFiles(context.installation, {
        ...input,
        caller: context.caller,
        publicUrl: publicUrlOf(context),
      }),
    }),
  }),

  defineRoute({
    endpoint: 'GET /examples',
    summary: 'List the workflows that come with Masar, ready for `POST /workflows`',
    permission: 'workflows:read',
    input: nothing,
    output: z.object({ examples: z.array(z.object({ file: z.string(), workflow: definition })) }),
    audit: false,
    async handle(_input, { installation }) {
      const folder = join(dirname(createRequire(import.meta.url).resolve('#package/package.json')), 'examples');
      const examples = [];
      for (const path of await filesIn(folder, { below: false })) {
        const [reading] = await readWorkflows(path, installation.catalog);
        // Whoever starts from one owns it.
        const workflow = reading?.workflow && {
          ...reading.workflow,
          id: undefined,
          owner: undefined,
          deputy: undefined,
        };
        if (workflow) examples.push({ file: basename(path), workflow });
      }
      return { examples };
    },
  }),
];
