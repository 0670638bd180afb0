// Gathers a route's input from the path, the query and the body.

import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { isObject, type JsonObject, readJson } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { excessInJson } from '../../workflow/size.ts';
import { readBody } from '../body.ts';
import { partsOf } from './endpoint.ts';
import type { Route } from './route.ts';

export async function inputOf(route: Route, request: FastifyRequest, params: Record<string, string>): Promise<object> {
  const body = partsOf(route.endpoint).hasBody
    ? jsonIn(await readBody(request, route.maxBody ?? limits.apiBodyBytes))
    : {};
  const typedFields = (texts: object): object =>
    Object.fromEntries(
      Object.entries(texts).map(([name, text]) => [
        name,
        Object.hasOwn(route.input.shape, name) ? typed(text, route.input.shape[name]) : text,
      ]),
    );
  return { ...typedFields(request.query as object), ...body, ...typedFields(params) };
}

/** A URL holds only text. Where the field takes none, it is read as JSON, or as a list of one. */
function typed(text: string | string[], field: z.ZodType): unknown {
  const readings = [text, readJson(String(text)), [text]].filter((reading) => reading !== undefined);
  return readings.find((reading) => field.safeParse(reading).success) ?? readings.at(-2);
}

function jsonIn(bytes: Buffer): JsonObject {
  const text = new TextDecoder().decode(bytes);
  const excess = excessInJson(text, 'workflowFileValues');
  if (excess) throw new MasarError('bad-input', `the body ${excess}`);
  let body: unknown;
  try {
    body = JSON.parse(text || '{}');
  } catch (error) {
    throw new MasarError('bad-input', `the body is not valid JSON: ${messageOf(error)}`);
  }
  if (!isObject(body)) throw new MasarError('bad-input', 'the body must be a JSON object');
  return body;
}
