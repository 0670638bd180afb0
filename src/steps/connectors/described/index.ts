import { z } from 'zod';
import { HTTP_KINDS } from '../../../credentials/kinds/index.ts';
import type { Safety } from '../../../workflow/effect.ts';
import { listOf } from '../../../workflow/fields.ts';
import { asText, isObject, type Json, type JsonObject } from '../../../workflow/json.ts';
import type { Step } from '../../define.ts';
import type { Family } from '../../families.ts';
import { safetyOf } from '../../http/request.ts';
import { defineConnector } from '../define.ts';
import { type Call, type Result, WithFiles } from '../operation.ts';
import { GONE_IS_DONE, path, type Request } from '../service.ts';
import type { Body, DescribedOperation, Description, Parameter } from './description.ts';
import { schemaOf } from './schema.ts';

const baseUrl = z
  .string()
  .optional()
  .describe("Where the service is, unless the credential says. Default: its file's address.");

/** An API may have thousands of operations, so each is declared only when something looks into it. */
export function familyFrom(description: Description): Family {
  const steps = description.operations.map((operation): Step => {
    let step: Step | undefined;
    const declared = (): Step => {
      step ??= stepFor(description, operation);
      return step;
    };
    return {
      type: `${description.name}.${operation.name}`,
      summary: operation.summary,
      get options() {
        return declared().options;
      },
      effect: (written) => declared().effect?.(written),
      run: (context, services) => declared().run(context, services),
    };
  });
  return { title: description.title, steps };
}

function stepFor({ name, title }: Description, operation: DescribedOperation): Step {
  const { summary, method, parameters, body, anonymous, keyHeader } = operation;
  const ownKey = keyHeader !== undefined;
  const safety: Safety = safetyOf({ method, ownKey }, { hostname: '', pathname: '' });
  const options = {
    ...Object.fromEntries(parameters.map(({ option, shape, required }) => [option, schemaOf(shape, required)])),
    ...(body && { body: schemaOf(body.shape, body.required) }),
    baseUrl,
  };
  const run = (values: Record<string, unknown>, call: Call): Promise<Result> =>
    send(operation, values as JsonObject, call);
  const { steps } = defineConnector({
    name,
    title,
    anonymous,
    keyHeader,
    credentials: HTTP_KINDS,
    arrays: body?.indexed ? 'indices' : 'repeat',
    operations: { [operation.name]: { summary, safety, options, run } },
  });
  return steps[0] as Step;
}

async function send(operation: DescribedOperation, values: JsonObject, call: Call): Promise<Result> {
  const { method, parameters, body, reply } = operation;
  const given = (place: Parameter['in']): [string, Json][] =>
    parameters.filter((each) => each.in === place).flatMap((each) => pairsFor(each, values[each.option]));
  const inPath = new Map(given('path'));
  const pieces = operation.path.split(/\{([^}]*)\}/);
  const cookies = given('cookie').map(([name, value]) => `${name}=${encodeURIComponent(asText(value))}`);
  const { body: answer, file } = await call.api.exchange<Json>({
    method,
    baseUrl: values.baseUrl ? String(values.baseUrl).replace(/\/+$/, '') : operation.baseUrl,
    path: path(
      pieces.filter((_, at) => at % 2 === 0),
      ...pieces.filter((_, at) => at % 2 === 1).map((name) => asText(inPath.get(name) ?? '')),
    ),
    query: Object.fromEntries(given('query')),
    headers: {
      ...(reply === 'json' && { accept: 'application/json, */*;q=0.5' }),
      ...(cookies.length > 0 && { cookie: cookies.join('; ') }),
      ...Object.fromEntries(given('header')),
    },
    reply: reply === 'json' ? undefined : reply,
    ...(method === 'DELETE' && GONE_IS_DONE),
    ...(body && values.body !== undefined && contentOf(body, values.body, call)),
  });
  return file ? new WithFiles({}, { data: file }) : answer;
}

function pairsFor({ name, separator, objects }: Parameter, value: Json | undefined): [string, Json][] {
  if (value === undefined || value === null) return [];
  if (objects === 'json') return [[name, JSON.stringify(value)]];
  if (objects === 'nested')
    return Array.isArray(value) ? value.map((each, at) => [`${name}[${at}]`, each]) : [[name, value]];
  if (separator === undefined) return isObject(value) ? Object.entries(value) : [[name, value]];
  return [[name, (isObject(value) ? Object.entries(value).flat() : listOf(value)).map(asText).join(separator)]];
}

function contentOf({ as, contentType, shape }: Body, value: Json, call: Call): Partial<Request> {
  if (as === 'json') return { json: value, contentType };
  if (as === 'form') return { form: value as JsonObject };
  if (as === 'text') return { content: [asText(value)], contentType };
  if (as === 'file') {
    const file = call.file(String(value));
    return { content: [file], contentType: contentType.includes('*') ? file.mimeType : contentType };
  }
  const shapes = new Map(shape.fields);
  const multipart = Object.entries(value as JsonObject).flatMap(([name, field]) => {
    const isFile = (shapes.get(name)?.items ?? shapes.get(name))?.type === 'file';
    return listOf(field).map((each) => (isFile ? { name, file: String(each) } : { name, value: each }));
  });
  return { multipart };
}
