import { z } from 'zod';
import { optionsOf, type TriggerDefinition, triggerFields, type Workflow } from '../workflow/definition.ts';
import { describeFailure, type Failure } from '../workflow/error.ts';
import type { JsonObject } from '../workflow/json.ts';
import { plainJson } from '../workflow/json.ts';
import { defineTrigger } from './define.ts';

/** A failure, as an error workflow is told of it. */
export interface Incident {
  workflow: Pick<Workflow, 'name' | 'owner' | 'deputy'> & { id: string };
  /** The trigger that started the execution or, where there is none, that failed itself. */
  trigger: { name: string; type: string };
  execution?: { id: string; url: string; status: string };
  failure: Failure;
  at: number;
}

const options = z.strictObject({
  item: z
    .enum(['flat', 'nested'])
    .default('flat')
    .describe(
      '`flat` gives `workflow`, `trigger`, `execution` and `error`. `nested` puts `error`, `lastNodeExecuted` and `mode` inside `execution`, or inside `trigger` when a trigger failed.',
    ),
});

const MODES: Record<string, string> = {
  webhook: 'webhook',
  form: 'webhook',
  chat: 'webhook',
  'workflow-call': 'integrated',
  manual: 'integrated',
};

const SAMPLE: Incident = {
  workflow: { id: 'example', name: 'Example workflow' },
  trigger: { name: 'Example trigger', type: 'webhook' },
  execution: { id: 'example', url: 'https://masar.example.com/executions/example', status: 'failed' },
  failure: { code: 'step-failed', message: 'an example of an error', step: 'Example step' },
  at: 0,
};

export const errorTrigger = defineTrigger({
  type: 'error',
  summary: 'Starts for each failure of a workflow that names this one in `settings.errorWorkflow`, or of this one.',
  options,
  itemFor: (event, written, { now }) => ({ ...shaped({ ...SAMPLE, at: now }, written), ...event }),
});

export function errorTriggerOf({ triggers }: Workflow): TriggerDefinition | undefined {
  return triggers.find(({ type, disabled }) => type === errorTrigger.type && !disabled);
}

export function itemOfIncident(incident: Incident, trigger: TriggerDefinition): JsonObject {
  return shaped(incident, optionsOf(trigger, triggerFields));
}

function shaped(incident: Incident, written: JsonObject): JsonObject {
  const { failure, at, ...rest } = incident;
  const flat = { ...rest, error: { ...failure, at: new Date(at).toISOString() } };
  return plainJson(options.parse(written).item === 'flat' ? flat : nested(incident));
}

function nested({ workflow: { id, name }, trigger, execution, failure, at }: Incident): object {
  const { code, message, step, item } = failure;
  const [, httpCode, reply] = /answered (\d{3})[^:]*(?:: (.*))?/.exec(message) ?? [];
  const error = {
    name: code,
    message,
    description: reply,
    stack: describeFailure(failure),
    httpCode,
    timestamp: at,
    node: { name: step },
    context: { itemIndex: item },
  };
  const mode = MODES[trigger.type] ?? 'trigger';
  if (!execution) return { trigger: { error: { ...error, cause: { message } }, mode }, workflow: { id, name } };
  return {
    execution: { id: execution.id, url: execution.url, error, lastNodeExecuted: step, mode },
    workflow: { id, name },
  };
}
