// One entry of what `n8n export:credentials --decrypted` writes.
import type { StoredCredential } from '../../../credentials/credential.ts';
import { normalHost } from '../../../credentials/hosts.ts';
import { checkValues } from '../../../credentials/values.ts';
import { failureOf, MasarError } from '../../../workflow/error.ts';
import { isObject, type Json, type JsonObject, plainJson, stringOf } from '../../../workflow/json.ts';
import type { Data } from './data.ts';
import { translatorFor } from './types.ts';

export type ImportedCredential = Omit<StoredCredential, 'owner'>;

const FROM_ENVIRONMENT = /^=\s*\{\{\s*\$env(?:\.(\w+)|\[['"](\w+)['"]\])\s*\}\}\s*$/;

export function isN8nCredential(document: Json): document is JsonObject {
  return isObject(document) && typeof document.type === 'string' && 'data' in document && !('nodes' in document);
}

export function translateN8nCredential(document: JsonObject): ImportedCredential {
  const name = stringOf(document.name ?? document.id ?? document.type);
  let credential: ImportedCredential;
  try {
    credential = { id: stringOf(document.id ?? name), name, ...translate(stringOf(document.type), document.data) };
  } catch (error) {
    const { code, message } = failureOf(error);
    throw new MasarError(code, `credential "${name}": ${message}`);
  }
  checkValues(credential);
  return credential;
}

function translate(type: string, exported: Json | undefined): Omit<ImportedCredential, 'id' | 'name'> {
  if (!isObject(exported))
    throw new MasarError('bad-credential', 'its data is still encrypted; export it again with --decrypted');
  const fields = Object.entries(exported).map(([field, value]) => [field, read(field, value)]);
  const data: Data = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  const translator = translatorFor(type, data);
  if (!translator)
    throw new MasarError(
      'unsupported',
      `the type ${type} is not supported; if one of \`masar credentials kinds\` will do, add it with its --id`,
    );
  const { kind, written, hosts = [] } = translator(data);
  // Where its owner has already said in n8n where it may go, that stands.
  const limited = data.allowedHttpRequestDomains === 'domains' || data.allowedHttpRequestDomains === 'none';
  const allowed =
    data.allowedHttpRequestDomains === 'domains' ? stringOf(data.allowedDomains ?? '').split(/[,\s]+/) : [];
  return {
    kind,
    written: plainJson(written),
    hosts: [...hosts, ...allowed].filter(Boolean).map(normalHost),
    awaitsHosts: !limited,
    account: kind === 'google-service-account' || written.grant === 'client-credentials' ? 'service' : 'unknown',
  };
}

function read(field: string, value: Json): Json | undefined {
  if (typeof value !== 'string') return value ?? undefined;
  const [, dotted, bracketed] = FROM_ENVIRONMENT.exec(value) ?? [];
  const variable = dotted ?? bracketed;
  if (variable) return { $env: variable };
  if (value.startsWith('=') && value.includes('{{'))
    throw new MasarError('unsupported', `its field ${field} holds an expression, which is not supported`);
  return value.replace(/^=/, '') || undefined;
}
