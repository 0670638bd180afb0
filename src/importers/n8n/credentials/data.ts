// What the translators of credentials share. An export leaves out the fields that are at their default.
import { MasarError } from '../../../workflow/error.ts';
import { isObject, type Json, type JsonObject, readJson } from '../../../workflow/json.ts';

/** A credential's fields, without the empty ones. */
export type Data = Record<string, Json | undefined>;

export interface Translated {
  kind: string;
  written: Data;
  /** The hosts of the service, for a type that has its own. */
  hosts?: string[];
}

export type Translate = (data: Data) => Translated;

type Value = Json | undefined;

export const bearer = (token: Value): Translated => ({ kind: 'bearer', written: { token } });
export const header = (name: Value, value: Value): Translated => ({ kind: 'header', written: { name, value } });
export const query = (name: Value, value: Value): Translated => ({ kind: 'query', written: { name, value } });
export const basic = (user: Value, password: Value): Translated => ({ kind: 'basic', written: { user, password } });

/** For a value that becomes part of a longer one, and so cannot be a pointer. */
export function plain(data: Data, field: string): string {
  const value = data[field];
  if (typeof value === 'string') return value;
  throw new MasarError('bad-credential', `its field ${field} is missing, or is not plain text`);
}

export function objectIn(data: Data, field: string): JsonObject {
  const value = typeof data[field] === 'string' ? readJson(data[field]) : data[field];
  if (isObject(value)) return value;
  // The parser's own message would quote the secret.
  throw new MasarError('bad-credential', `its field ${field} is not a JSON object`);
}

/** A key pasted into a one-line field has its line breaks as `\n` or as spaces. */
export function pem(key: Value): Value {
  const parts = typeof key === 'string' && /(-----BEGIN [A-Z ]+-----)([^-]+)(-----END [A-Z ]+-----)/.exec(key);
  return parts ? [parts[1], ...(parts[2]?.replaceAll('\\n', ' ').match(/\S+/g) ?? []), parts[3]].join('\n') : key;
}
