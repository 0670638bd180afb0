import { z } from 'zod';
import type { Emitted, Outputs, StepContext } from '../../engine/step.ts';
import type { Trigger } from '../../triggers/define.ts';
import { stepFields } from '../../workflow/definition.ts';
import { CALL_IT_REPEATABLE } from '../../workflow/effect.ts';
import { isObject, plainJson } from '../../workflow/json.ts';
import type { LanguageOf } from '../../workflow/languages/language.ts';
import type { Services, Step } from '../define.ts';
import type { Family } from '../families.ts';
import { requestOptions } from '../http/options.ts';
import { requiredFile } from '../item-files.ts';
import { batchesOf } from './batches.ts';
import { Client } from './client.ts';
import { type Call, limit, type Operation, type Result, Routed, WithFiles } from './operation.ts';
import { asBadReply, type Service } from './service.ts';

export interface Connector extends Service {
  /** Each becomes the type of step `name.operation`. */
  operations: Record<string, Operation>;
  triggers?: Trigger[];
  /** For all its operations. */
  languageOf?: LanguageOf;
  /** For all its operations, beside `values`. */
  neverEmpty?: readonly string[];
}

type Options = { credential?: string; timeout: number; limit?: number };

export function defineConnector({ operations, triggers, ...service }: Connector): Family {
  const steps = Object.entries(operations).map(([name, each]) => stepFor(service, `${service.name}.${name}`, each));
  return { title: service.title, steps, triggers };
}

/** The options by which a step or trigger reaches the service. */
export function connectionOptions({ title, credentials, anonymous }: Service) {
  const credential = z.string().min(1);
  return {
    credential: (anonymous ? credential.optional() : credential).meta({
      description: `The stored credential for ${title}, of kind ${credentials.join(' or ')}.`,
      credentialKinds: credentials,
    }),
    timeout: requestOptions.shape.timeout,
  };
}

function stepFor(service: Omit<Connector, 'operations'>, type: string, operation: Operation): Step {
  const { summary, safety, looksUp, options, literal, narrowedBy, check, outputs, heededOutputs } = operation;
  const taken = Object.keys(options).find((name) => name in stepFields.shape);
  if (taken) throw new Error(`${type} cannot have the option "${taken}", since every step has a field of that name`);
  return {
    type,
    summary,
    options: z.strictObject({ ...connectionOptions(service), ...options, ...('list' in operation && { limit }) }),
    effect: (written) => ({
      safety,
      systems: [service.name],
      looksUp: typeof looksUp === 'function' ? looksUp(written) : looksUp,
      remedy: CALL_IT_REPEATABLE,
    }),
    literal,
    neverEmpty: ['values', ...(service.neverEmpty ?? []), ...(operation.neverEmpty ?? [])],
    narrowedBy,
    check,
    outputs,
    heededOutputs,
    languageOf: (field, written) => operation.languageOf?.(field, written) ?? service.languageOf?.(field, written),
    run: (context, services) => runOperation(service, operation, context, services),
  };
}

function runOperation(
  service: Service,
  operation: Operation,
  context: StepContext,
  services: Services,
): Promise<Outputs> {
  const batched = 'runBatch' in operation ? batchesOf(context, operation) : undefined;
  return context.each(async (item, options, index) => {
    const { credential, timeout } = options as Options;
    const { credentials } = services;
    const { safety } = operation;
    const api = new Client({ service, credentials, sender: context, credential, timeout, index, safety });
    const call: Call = { api, item, index, context, services, file: (name) => requiredFile(item, name) };
    return itemsOf(
      await (batched ? batched(call) : resultOf(operation, options, call)).catch(asBadReply(service.title)),
    );
  }, operation.atOnce);
}

async function resultOf(operation: Operation, options: Record<string, unknown>, call: Call): Promise<Result> {
  if (!('request' in operation)) return 'run' in operation ? operation.run(options, call) : undefined;
  const { request, list, output = (body) => body } = operation;
  if (!list) return output((await call.api.send(request(options, call))) as never, options);
  const entries = await call.api.list(request(options, call), { ...list, limit: (options as Options).limit });
  return entries.flatMap((entry) => output(entry as never, options));
}

function itemsOf(result: Result): Emitted[] {
  return [result].flat().flatMap((each) => {
    if (each === undefined) return [];
    const { json, files } = each instanceof WithFiles ? each : { json: each, files: undefined };
    const item = { json: plainJson(isObject(json) ? json : { data: json }), files };
    return each instanceof Routed ? { to: each.output, item } : item;
  });
}
