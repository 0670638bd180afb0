// Masar as an MCP server. Each tool is a route of the API, with that route's input, permission and audit.
import { type Caller, requireAllowed } from '../../access/caller.ts';
import type { Answer } from '../../triggers/define.ts';
import { answerMcp } from '../../triggers/mcp/serve.ts';
import { describeFailure, MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { jsonSchemaOf } from '../../workflow/json-schema.ts';
import { limits } from '../../workflow/limits.ts';
import { readBody } from '../body.ts';
import { refusalOf } from './errors.ts';
import { invoke } from './invoke.ts';
import type { Context, Route } from './route.ts';
import { routes } from './routes/index.ts';
import type { Visit } from './visit.ts';

type Endpoint = (typeof routes)[number]['endpoint'];

/** Publishing, settling and approving are left to people. */
const ENDPOINTS: Record<string, Endpoint> = {
  list_step_types: 'GET /catalog/types',
  check_workflow: 'POST /workflows/check',
  list_workflows: 'GET /workflows',
  get_workflow: 'GET /workflows/:id',
  foresee_run: 'POST /executions/foresee',
  run_workflow: 'POST /executions',
  list_executions: 'GET /executions',
  get_execution: 'GET /executions/:id',
  get_timeline: 'GET /executions/:id/timeline',
  get_items: 'GET /executions/:id/items',
  list_dead_letters: 'GET /dead-letters',
};

const TOOLS = new Map(
  Object.entries(ENDPOINTS).map(([name, endpoint]) => [
    name,
    routes.find((each) => each.endpoint === endpoint) as Route,
  ]),
);

const INSTRUCTIONS =
  'Masar runs workflows. Check one before you run it. A run really acts on other systems: foresee_run says on which. ' +
  'It gives an id at once, for get_execution and get_items.';

export async function answerAssistant(context: Context, visit: Visit): Promise<Answer> {
  const { request, server } = visit;
  requireAllowed(context.caller, 'signed-in');
  if (request.method !== 'POST') return { status: 405, headers: { allow: 'POST' } };

  async function call(name: string, given: JsonObject): Promise<JsonObject> {
    try {
      const route = TOOLS.get(name);
      if (!route) throw new MasarError('not-found', `there is no tool named ${name}`);
      return { content: [{ type: 'text', text: JSON.stringify(await invoke(route, context, () => given)) }] };
    } catch (error) {
      const { status, failure } = refusalOf(error);
      if (status === 500) server.log.error({ err: error, tool: name }, 'a request failed');
      return { content: [{ type: 'text', text: describeFailure(failure) }], isError: true };
    }
  }
  const offering = {
    name: 'Masar',
    instructions: INSTRUCTIONS,
    list: async () => ({ tools: toolsFor(context.caller) }),
    call,
  };
  return answerMcp(offering, request.headers, await readBody(request, limits.workflowFileBytes));
}

function toolsFor({ permissions }: Caller): Json[] {
  return [...TOOLS]
    .filter(([, { permission }]) => (permissions as ReadonlySet<string>).has(permission))
    .map(([name, { endpoint, summary, input, audit }]) => ({
      name,
      description: summary,
      inputSchema: jsonSchemaOf(input),
      annotations: { readOnlyHint: endpoint.startsWith('GET') || !audit },
    }));
}
