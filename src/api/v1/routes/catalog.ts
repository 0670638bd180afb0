import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { HTTP_KINDS, kinds } from '../../../credentials/kinds/index.ts';
import { methodNames } from '../../../expression/method-names.ts';
import type { Catalog, Declaration } from '../../../workflow/declaration.ts';
import { stepFields, triggerFields, workflowSchema } from '../../../workflow/definition.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { jsonSchemaOf, workflowJsonSchema } from '../../../workflow/json-schema.ts';
import { outlineOf } from '../../../workflow/outline.ts';
import { nothing, objectOf } from '../fields.ts';
import { defineRoute } from '../route.ts';

const jsonSchema = objectOf<JsonObject>();

const nodeType = z.object({
  type: z.string(),
  summary: z.string(),
  options: jsonSchema,
  literal: z.array(z.string()).describe('The options that take no expression.'),
  inputs: z.int().describe('With no options set. `POST /workflows/check` counts them for the options given.'),
  outputs: z.array(z.string()),
});

const briefType = nodeType.partial().required({ type: true, summary: true });

const listing = z.object({
  steps: z.array(nodeType),
  triggers: z.array(nodeType),
  common: z.object({ step: jsonSchema, trigger: jsonSchema }).describe('What every one has, beside its options.'),
  workflow: jsonSchema.describe('The fields of a workflow itself.'),
  methods: z.record(z.string(), z.array(z.string()).readonly()).describe('What expressions add to each kind of value.'),
  credentials: z.array(
    z.object({
      kind: z.string(),
      summary: z.string(),
      fields: jsonSchema,
      shown: z.array(z.string()).describe('Every other field is a secret, which can be written and not read.'),
      forHttp: z.boolean().describe('It is sent only to its hosts.'),
    }),
  ),
});

let described: { families: unknown[]; listing: Promise<z.input<typeof listing>> } | undefined;

/** It changes only when a connector is imported or removed. */
function listingOf(catalog: Catalog): Promise<z.input<typeof listing>> {
  const families = [...catalog.families.values()];
  if (!described || !isDeepStrictEqual(families, described.families))
    described = { families, listing: describeCatalog(catalog) };
  return described.listing;
}

export async function describeCatalog(catalog: Catalog): Promise<z.input<typeof listing>> {
  return {
    steps: await describe(catalog, 'steps'),
    triggers: await describe(catalog, 'triggers'),
    common: { step: jsonSchemaOf(stepFields), trigger: jsonSchemaOf(triggerFields) },
    workflow: jsonSchemaOf(workflowSchema.omit({ $schema: true, id: true, triggers: true, steps: true, canvas: true })),
    methods: methodNames,
    credentials: kinds.map(({ kind, summary, fields, shown }) => ({
      kind,
      summary,
      fields: jsonSchemaOf(fields),
      shown: [...shown],
      forHttp: HTTP_KINDS.some((each) => each === kind),
    })),
  };
}

async function describe(catalog: Catalog, kind: 'steps' | 'triggers'): Promise<z.input<typeof nodeType>[]> {
  await catalog.load();
  const declarations: Declaration[] = [...catalog[kind].values()];
  const bare = declarations.map(({ type }) => ({ name: type, type }));
  const { nodes } = await outlineOf({ name: '', steps: [], triggers: [], [kind]: bare }, catalog);
  return declarations.map(({ type, summary, options, literal = [] }, index) => {
    const { inputs = 1, outputs = [] } = nodes[index] ?? {};
    return { type, summary, options: jsonSchemaOf(options), literal: [...literal], inputs, outputs };
  });
}

export const catalogRoutes = [
  defineRoute({
    endpoint: 'GET /catalog',
    summary: 'List the types of step and trigger and the kinds of credential, with the JSON Schema of each',
    permission: 'status:read',
    input: nothing,
    output: listing,
    audit: false,
    handle: (_input, { installation }) => listingOf(installation.catalog),
  }),

  defineRoute({
    endpoint: 'GET /catalog/types',
    summary: 'List the types of step and trigger in a line each, or give the named ones with their options',
    permission: 'status:read',
    input: z.strictObject({ types: z.array(z.string()).optional().describe('Such as `http` or `ai.agent`.') }),
    output: z.object({
      steps: z.array(briefType),
      triggers: z.array(briefType),
      common: listing.shape.common.optional(),
    }),
    audit: false,
    async handle({ types }, { installation }) {
      const { steps, triggers, common } = await listingOf(installation.catalog);
      const chosen = (all: typeof steps): z.input<typeof briefType>[] =>
        types ? all.filter(({ type }) => types.includes(type)) : all.map(({ type, summary }) => ({ type, summary }));
      return { steps: chosen(steps), triggers: chosen(triggers), common: types && common };
    },
  }),

  defineRoute({
    endpoint: 'GET /catalog/workflow',
    summary: 'Give the JSON Schema of a whole workflow',
    permission: 'status:read',
    input: nothing,
    output: jsonSchema,
    audit: false,
    handle: (_input, { installation: { catalog } }) => catalog.load().then(() => workflowJsonSchema(catalog)),
  }),
];
