// What every version of the HTTP Request node has in common.

import { putField } from '../../../steps/field-path.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { stringOf } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translation } from '../translator.ts';

export type Options = Omit<Translation, 'type'>;
export type Row = { name: string; value: Json };

export function rowAt(node: NodeReader, path: string): Row {
  return { name: stringOf(node.value(`${path}.name`, '')), value: node.value(`${path}.value`, '') };
}

export function lastOfEachName<Named extends { name: string }>(rows: Named[]): Named[] {
  return [...new Map(rows.map((row) => [row.name, row])).values()];
}

/** A map where that can say it, since a map is shorter to read. */
export function fieldsOf(rows: Row[]): Json | undefined {
  if (rows.length === 0) return undefined;
  if (rows.some(({ name }) => isTemplate(name)) || lastOfEachName(rows).length < rows.length) return rows;
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

export function jsonBodyOf(rows: Row[], literalNames: boolean): Options {
  const names = new Set(rows.map(({ name }) => name));
  const setsInsideAnother = (name: string): boolean =>
    [...name.matchAll(/[.[]/g)].some(({ index }) => names.has(name.slice(0, index)));
  if (rows.some(({ name }) => isTemplate(name) || setsInsideAnother(name)))
    return { jsonFields: rows, literalNames: literalNames || undefined };
  const json: JsonObject = {};
  for (const { name, value } of rows) putField(json, name, value, literalNames);
  return { json };
}

function headerIn(rows: Row[], name: string): string | undefined {
  return rows.findLast((row) => row.name.toLowerCase() === name)?.value?.toString();
}

/** n8n encodes a body of fields as its Content-Type header says, whatever the node is set to. */
export function encodingFor<Type extends string>(
  type: Type,
  headers: Row[],
): Type | 'form-urlencoded' | 'multipart-form-data' {
  const header = type === 'json' ? headerIn(headers, 'content-type') : undefined;
  if (header === 'application/x-www-form-urlencoded') return 'form-urlencoded';
  return header?.startsWith('multipart/form-data') ? 'multipart-form-data' : type;
}

export function milliseconds(value: Json): string {
  return `${value}ms`;
}
