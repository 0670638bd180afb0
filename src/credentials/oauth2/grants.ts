// The requests to a token service. This file is loaded on first use.

import { sign } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import * as client from 'openid-client';
import { upTo } from '../../outbound/http-download.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { isObject, type JsonObject } from '../../workflow/json.ts';
import type { Consent, Tokens } from '../credential.ts';
import { basicAuthorization } from '../kinds/http.ts';
import type { ValuesOf } from '../kinds/index.ts';
import { Scrubber } from '../scrub.ts';

type OAuth2 = ValuesOf<'oauth2'>;
type Parameters = Record<string, string | undefined>;

export interface TokenService {
  fetch: (url: string, options: object) => Promise<Response>;
  timeoutMs: number;
}

const LONGEST_MARGIN_MS = 60_000;
const QUOTED = 200;
const PUBLIC_PARAMETERS = new Set(['grant_type', 'scope', 'redirect_uri']);

export async function askConsent(
  values: OAuth2,
  { state, redirectUrl }: Pick<Consent, 'state' | 'redirectUrl'>,
): Promise<{ url: URL; verifier: string }> {
  const verifier = client.randomPKCECodeVerifier();
  const url = client.buildAuthorizationUrl(configure(values), {
    ...(values.scope && { scope: values.scope }),
    state,
    redirect_uri: redirectUrl,
    code_challenge: await client.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
  return { url, verifier };
}

export function redeemCode(service: TokenService, values: OAuth2, consent: Consent, code: string): Promise<Tokens> {
  const parameters = { code, code_verifier: consent.verifier, redirect_uri: consent.redirectUrl };
  return grant(service, configure(values), 'authorization_code', parameters, values);
}

export async function refresh(service: TokenService, values: OAuth2, refreshToken: string): Promise<Tokens> {
  const tokens = await grant(service, configure(values), 'refresh_token', { refresh_token: refreshToken }, values);
  return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
}

export function asClient(service: TokenService, values: OAuth2): Promise<Tokens> {
  const parameters = { scope: values.scope, ...Object.fromEntries(new URLSearchParams(values.tokenParameters)) };
  return grant(service, configure(values), 'client_credentials', parameters, values);
}

export async function asServiceAccount(
  service: TokenService,
  { keyFile, email, privateKey, scope, subject, tokenUrl }: ValuesOf<'google-service-account'>,
): Promise<Tokens> {
  const [iss = '', key = ''] = keyFile ? [keyFile.client_email, keyFile.private_key] : [email, privateKey];
  const iat = Math.floor(Date.now() / 1000);
  const claims = { iss, sub: subject, scope, aud: tokenUrl, iat, exp: iat + 3600 };
  const signed = [{ alg: 'RS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const assertion = `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
  const configuration = configure({ tokenUrl, clientId: iss }, () => {});
  return grant(service, configuration, 'urn:ietf:params:oauth:grant-type:jwt-bearer', { assertion }, {});
}

function configure(
  values: Pick<OAuth2, 'tokenUrl' | 'clientId'> & Partial<OAuth2>,
  authentication = authenticationOf(values),
): client.Configuration {
  const { tokenUrl, authorizationUrl, clientId } = values;
  const server = { issuer: tokenUrl, token_endpoint: tokenUrl, authorization_endpoint: authorizationUrl };
  const configuration = new client.Configuration(server, clientId, undefined, authentication);
  // The operator wrote these URLs, and an internal service may have no TLS.
  client.allowInsecureRequests(configuration);
  return configuration;
}

function authenticationOf({ clientId = '', clientSecret, clientAuth }: Partial<OAuth2>): client.ClientAuth {
  if (!clientSecret) return client.None();
  if (clientAuth === 'body') return client.ClientSecretPost(clientSecret);
  // The library percent-encodes even `-` and `_` here, which many services do not undo.
  return (_server, _client, _body, headers) => headers.set('authorization', basicAuthorization(clientId, clientSecret));
}

/** Throws `token-refused` when the service says no, and `token-failed` when asking again soon may help. */
async function grant(
  { fetch, timeoutMs }: TokenService,
  configuration: client.Configuration,
  type: string,
  parameters: Parameters,
  { clientId = '', clientSecret }: Partial<OAuth2>,
): Promise<Tokens> {
  const given = Object.entries(parameters).filter((pair): pair is [string, string] => pair[1] !== undefined);
  const scrubber = new Scrubber([
    ...given.flatMap(([name, value]) => (PUBLIC_PARAMETERS.has(name) ? [] : value)),
    ...(clientSecret ? [clientSecret, basicAuthorization(clientId, clientSecret).slice('Basic '.length)] : []),
  ]);
  configuration.timeout = timeoutMs / 1000;
  configuration[client.customFetch] = async (url, options) => conforming(await fetch(url, options), scrubber);
  try {
    const reply = await client.genericGrantRequest(configuration, type, new URLSearchParams(given));
    const lifeMs = reply.expires_in && reply.expires_in * 1000;
    const expiresAt = lifeMs ? Date.now() + lifeMs - Math.min(lifeMs / 10, LONGEST_MARGIN_MS) : undefined;
    return { accessToken: reply.access_token, refreshToken: reply.refresh_token, expiresAt };
  } catch (error) {
    const cause = rootCause(error);
    if (cause instanceof MasarError) throw cause;
    throw new MasarError('token-failed', `the token service did not answer: ${scrubber.scrub(messageOf(cause))}`);
  }
}

/**
 * Services stray from the standard in harmless ways, and to refuse such a reply would lose the only live refresh token.
 * So the library sees just the tokens. An ID token is left out, since nobody is being logged in.
 */
async function conforming(response: Response, scrubber: Scrubber): Promise<Response> {
  const body = fieldsOf(response.body ? await readText(upTo('tokenReplyBytes', response.body)) : '');
  const { access_token, refresh_token, expires_in, expires, error, error_description } = body;
  if (!response.ok || typeof access_token !== 'string' || !access_token) {
    const said = [error, error_description].filter((each) => typeof each === 'string').join(': ');
    const passing = response.status >= 500 || response.status === 429 || response.status === 408;
    throw new MasarError(
      passing ? 'token-failed' : 'token-refused',
      `the token service answered ${response.status} ${scrubber.scrub(said).slice(0, QUOTED) || 'with no token'}`,
    );
  }
  // Salla gives `expires`, as a Unix time.
  const seconds = Number(expires_in ?? Number(expires) - Date.now() / 1000);
  return Response.json({
    access_token,
    token_type: 'bearer',
    refresh_token: refresh_token || undefined,
    expires_in: seconds > 0 ? seconds : undefined,
  });
}

function fieldsOf(text: string): JsonObject {
  try {
    const parsed = JSON.parse(text);
    return isObject(parsed) ? parsed : {};
  } catch {
    return Object.fromEntries(new URLSearchParams(text));
  }
}

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}
