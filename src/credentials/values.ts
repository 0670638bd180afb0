import { readFile, stat } from 'node:fs/promises';
import { MasarError } from '../workflow/error.ts';
import { explain } from '../workflow/issues.ts';
import { isObject, type Json, type JsonObject, stringsIn } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { MASK } from '../workflow/secrets.ts';
import { type Credential, factsOf, type StoredCredential } from './credential.ts';
import { kindNamed } from './kinds/index.ts';

export type Pointer = { $env: string } | { $file: string };
type Described = Pick<StoredCredential, 'name' | 'kind' | 'written'>;

export function isPointer(value: unknown): value is Pointer {
  return isObject(value) && (typeof value.$env === 'string' || typeof value.$file === 'string');
}

function describePointer(pointer: Pointer): string {
  return '$env' in pointer ? `the environment variable ${pointer.$env}` : `the file ${pointer.$file}`;
}

/** Editors and `echo` add a byte-order mark or a line break, which is never part of the secret. */
export function secretText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).trim();
}

export async function readPointer(pointer: Pointer): Promise<string> {
  const unreadable = (why: string): MasarError =>
    new MasarError('credential-unusable', `${describePointer(pointer)} ${why}`);
  if ('$env' in pointer) {
    const value = process.env[pointer.$env]?.trim();
    if (!value) throw unreadable('is not set');
    return value;
  }
  const refuse = ({ code }: NodeJS.ErrnoException): never => {
    throw unreadable(code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`);
  };
  if ((await stat(pointer.$file).catch(refuse)).size > limits.credentialValueBytes)
    throw unreadable(`is over the limit of ${limits.credentialValueBytes} bytes`);
  const value = secretText(await readFile(pointer.$file).catch(refuse));
  if (!value) throw unreadable('is empty');
  return value;
}

/** Checks the fields as they are written. What a pointer leads to is checked when it is used. */
export function checkValues({ name, kind, written }: Described): void {
  const { fields } = kindNamed(kind);
  const known = Object.keys(fields.shape);
  // The stray name is not quoted: a mistyped command could have put the secret there.
  if (Object.keys(written).some((field) => !known.includes(field)))
    throw new MasarError('bad-credential', `a credential of kind ${kind} has only these fields: ${known.join(', ')}`);
  const [issue] = explain(fields.safeParse(written).error?.issues ?? [], written, isPointer);
  if (issue) throw new MasarError('bad-credential', aboutField(name, issue.path[0], issue.message));
}

/** The credential with its defaults, and with what its pointers lead to now. */
export async function readyForUse(stored: StoredCredential): Promise<Credential> {
  const { name, kind, written } = stored;
  const read: JsonObject = { ...written };
  for (const [field, value] of Object.entries(written)) {
    if (!isPointer(value)) continue;
    read[field] = await readPointer(value).catch(({ message }: Error) => {
      throw new MasarError('credential-unusable', aboutField(name, field, message));
    });
  }
  const { data, error } = kindNamed(kind).fields.safeParse(read);
  if (data) return { ...factsOf(stored), values: data } as Credential;
  const [issue] = explain(error?.issues ?? [], read);
  throw new MasarError('credential-unusable', aboutField(name, issue?.path[0], issue?.message));
}

/** The fields as they may be shown. */
export function shownValues({ kind, written }: Described): JsonObject {
  const { shown } = kindNamed(kind);
  const show = (field: string, value: Json): Json => {
    if (isPointer(value)) return `[read from ${describePointer(value)}]`;
    return shown.includes(field) ? value : MASK;
  };
  return Object.fromEntries(Object.entries(written).map(([field, value]) => [field, show(field, value)]));
}

/** The texts in it that must never be shown. */
export function secretValues({ kind, values }: Credential): string[] {
  const { shown } = kindNamed(kind);
  return [...stringsIn(values)].flatMap(([text, [field]]) => (shown.includes(String(field)) ? [] : text));
}

function aboutField(name: string, field: PropertyKey | undefined, message: string | undefined): string {
  return `credential "${name}"${field === undefined ? '' : `, field ${String(field)}`}: ${message}`;
}
