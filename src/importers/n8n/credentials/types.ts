// n8n's general types of credential, as native ones.

import { MasarError } from '../../../workflow/error.ts';
import { listOf } from '../../../workflow/fields.ts';
import { isObject, type Json, stringOf, valueAt } from '../../../workflow/json.ts';
import { basic, bearer, type Data, header, objectIn, pem, query, type Translate, type Translated } from './data.ts';
import { DATABASES } from './databases.ts';
import { GOOGLE_HOSTS, oauth2For } from './oauth2.ts';
import { SERVICES } from './services.ts';
import { SIGNING_TYPE } from './signing.ts';

const TYPES: Record<string, Translate> = {
  httpHeaderAuth: ({ name, value }) => header(name, value),
  httpQueryAuth: ({ name, value }) => query(name, value),
  httpBearerAuth: ({ token }) => bearer(token),
  httpBasicAuth: ({ user = '', password }) => basic(user, password),
  [SIGNING_TYPE]: ({ secret }) => ({ kind: 'signing-secret', written: { secret } }),
  httpCustomAuth: custom,
  httpMultipleHeadersAuth: ({ headers }) => {
    const rows = listOf(valueAt(headers, ['values'])).filter(isObject);
    return { kind: 'custom', written: { headers: Object.fromEntries(rows.map(({ name, value }) => [name, value])) } };
  },
  googleApi: ({ email, privateKey, scopes, inpersonate, delegatedEmail }) => ({
    kind: 'google-service-account',
    written: {
      email,
      privateKey: pem(privateKey),
      scope: typeof scopes === 'string' ? scopes.split(/(?:[,\s]|\\n)+/).join(' ') : undefined,
      subject: inpersonate ? delegatedEmail : undefined,
    },
    hosts: GOOGLE_HOSTS,
  }),
  smtp: ({ host, port, secure, user, password, disableStartTls, hostName }) => ({
    kind: 'smtp',
    written: { host, port, secure, user, password, startTls: !disableStartTls, clientName: hostName },
  }),
  imap: ({ host, port, secure, user, password, allowUnauthorizedCerts }) => ({
    kind: 'imap',
    written: { host, port, secure, user, password, allowSelfSigned: allowUnauthorizedCerts },
  }),
  crypto: ({ hmacSecret, signPrivateKey }) => ({
    kind: 'key',
    written: { secret: hmacSecret, privateKey: pem(signPrivateKey) },
  }),
  jwtAuth: ({ keyType, algorithm, secret, publicKey, privateKey }) => ({
    kind: 'jwt',
    written:
      keyType === 'pemKey'
        ? { algorithm, publicKey: pem(publicKey), privateKey: pem(privateKey) }
        : { algorithm, secret },
  }),
  ...DATABASES,
  ...SERVICES,
};

export function translatorFor(type: string, data: Data): Translate | undefined {
  return Object.hasOwn(TYPES, type) ? TYPES[type] : oauth2For(type, data);
}

function custom(data: Data): Translated {
  const { headers, qs, ...others } = objectIn(data, 'json');
  if (Object.keys(others).length > 0)
    throw new MasarError('unsupported', 'only the headers and qs of a custom credential are supported');
  const asText = (fields: Json | undefined): Json | undefined =>
    isObject(fields)
      ? Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, stringOf(value)]))
      : fields;
  return { kind: 'custom', written: { headers: asText(headers), query: asText(qs) } };
}
