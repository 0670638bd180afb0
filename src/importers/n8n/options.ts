// What the translators of all nodes share.
import { isObject, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import type { NodeReader } from './node-reader.ts';

/** Native options. Those left undefined are not written. */
export type Options = Record<string, Json | undefined>;

/** Options as a value inside another option, where nothing may be undefined. */
export function defined(options: object): JsonObject {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as JsonObject;
}

/** Those that are set. Undefined when none is. */
export function unlessEmpty(options: object): JsonObject | undefined {
  const set = defined(options);
  return Object.keys(set).length > 0 ? set : undefined;
}

/** The id of the node's credential of this type, else its name. With none chosen, the type stands in and is not found. */
export function credentialOf(node: NodeReader, type: Json | undefined): string | undefined {
  if (!type) return undefined;
  if (type === 'httpDigestAuth' || /OAuth1Api$/i.test(String(type))) node.lacks(`authentication by ${type}`);
  const chosen = valueAt(node.node.credentials, [String(type)]);
  return String((isObject(chosen) ? chosen.id || chosen.name : chosen) || type);
}
