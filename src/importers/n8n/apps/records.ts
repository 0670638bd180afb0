// What n8n's nodes for services that keep records have in common.
import { isObject, type Json, type JsonObject } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { defined, type Options } from '../options.ts';
import { codeOf, optional, renamed } from './app.ts';

/** `renamed`, as the fields of a record. */
export function fieldsAt(node: NodeReader, path: string, names: Record<string, string>): JsonObject {
  return defined(renamed(node, path, names));
}

/** Rows of a name and a value as a map, or as one expression where a name is computed. */
export function mapAt(node: NodeReader, path: string, name: string, value: string, beside: JsonObject = {}): Json {
  const rows = node
    .rows(path)
    .map((row) => [String(optional(node, `${row}.${name}`) ?? ''), node.value(`${row}.${value}`, '')] as const);
  const entries = [...Object.entries(beside), ...rows.filter(([key]) => key)];
  if (!entries.some(([key]) => isTemplate(key))) return Object.fromEntries(entries);
  if (entries.some(([, each]) => isObject(each) || Array.isArray(each))) node.lacks(`a computed name in ${path}`);
  return `{{ ({ ${entries.map(([key, each]) => `[${codeOf(key)}]: ${codeOf(each)}`).join(', ')} }) }}`;
}

/** `mapAt`, for an option that is left out when there are no rows. */
export function optionalMapAt(node: NodeReader, path: string, name = 'key', value = 'value'): Json | undefined {
  return node.rows(path).length > 0 ? mapAt(node, path, name, value) : undefined;
}

/** `dataToSend` and what goes with it, as `values` and `except`. */
export function dataToSend(node: NodeReader): Options {
  return node.choice('dataToSend', ['defineBelow', 'autoMapInputData']) === 'defineBelow'
    ? { values: mapAt(node, 'fieldsUi.fieldValues', 'fieldId', 'fieldValue') }
    : { except: optional(node, 'inputsToIgnore') };
}
