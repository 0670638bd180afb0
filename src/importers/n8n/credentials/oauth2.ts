import { GOOGLE_TOKEN_URL } from '../../../credentials/kinds/oauth2.ts';
import { stringOf, valueAt } from '../../../workflow/json.ts';
import { type Data, objectIn, type Translate, type Translated } from './data.ts';

export const GOOGLE_HOSTS = ['*.googleapis.com'];

/** By the name of the type: the settings that it leaves out of an export, and the hosts of its service. */
const PROVIDERS: [RegExp, Data, string[]][] = [
  [
    /^(google|gmail|youTube|gSuiteAdmin)/,
    {
      // Google gives a refresh token only when it is asked this way.
      authUrl: 'https://accounts.google.com/o/oauth2/v2/auth',
      authQueryParameters: 'access_type=offline&prompt=consent',
      accessTokenUrl: GOOGLE_TOKEN_URL,
    },
    GOOGLE_HOSTS,
  ],
  [
    /^microsoft/,
    {
      authUrl: 'https://login.microsoftonline.com/common/oauth2/v2.0/authorize',
      accessTokenUrl: 'https://login.microsoftonline.com/common/oauth2/v2.0/token',
    },
    ['graph.microsoft.com'],
  ],
  [
    /^linkedIn/,
    {
      authUrl: 'https://www.linkedin.com/oauth/v2/authorization',
      accessTokenUrl: 'https://www.linkedin.com/oauth/v2/accessToken',
    },
    ['api.linkedin.com', 'www.linkedin.com'],
  ],
  [
    /^twitter/,
    {
      authUrl: 'https://x.com/i/oauth2/authorize',
      accessTokenUrl: 'https://api.x.com/2/oauth2/token',
      authentication: 'header',
    },
    ['api.x.com', 'api.twitter.com'],
  ],
  [
    /^airtable/,
    {
      authUrl: 'https://airtable.com/oauth2/v1/authorize',
      accessTokenUrl: 'https://airtable.com/oauth2/v1/token',
      authentication: 'header',
    },
    ['api.airtable.com'],
  ],
  [
    /^hubspot/,
    { authUrl: 'https://app.hubspot.com/oauth/authorize', accessTokenUrl: 'https://api.hubapi.com/oauth/v1/token' },
    ['api.hubapi.com'],
  ],
];

/** For any OAuth2 type whose token service is known, or is named in the export. */
export function oauth2For(type: string, { accessTokenUrl }: Data): Translate | undefined {
  if (!/OAuth2(Api)?$/i.test(type)) return undefined;
  const [, defaults, hosts] = PROVIDERS.find(([name]) => name.test(type)) ?? [];
  if (!defaults) return accessTokenUrl ? oauth2 : undefined;
  return (data) => {
    const { kind, written } = oauth2({ authentication: 'body', ...defaults, ...data });
    // Microsoft's national clouds have addresses of their own.
    const { graphApiBaseUrl: baseUrl } = data;
    return baseUrl ? { kind, written: { ...written, baseUrl } } : { kind, written, hosts };
  };
}

function oauth2(data: Data): Translated {
  const { grantType, authUrl, authQueryParameters, accessTokenUrl, clientId, clientSecret } = data;
  const byClient = grantType === 'clientCredentials';
  const consent = byClient ? null : URL.parse(stringOf(authUrl));
  for (const [name, value] of new URLSearchParams(stringOf(authQueryParameters ?? '')))
    consent?.searchParams.set(name, value);
  const extra = data.sendAdditionalBodyProperties ? objectIn(data, 'additionalBodyProperties') : undefined;
  return {
    kind: 'oauth2',
    written: {
      grant: byClient ? 'client-credentials' : undefined,
      authorizationUrl: consent?.href,
      tokenUrl: accessTokenUrl,
      clientId,
      clientSecret,
      clientAuth: data.authentication,
      scope: data.scope ?? issued(data, 'scope'),
      tokenParameters: extra && String(new URLSearchParams(extra as Record<string, string>)),
      accessToken: byClient ? undefined : issued(data, 'access_token'),
      refreshToken: byClient ? undefined : issued(data, 'refresh_token'),
    },
  };
}

/** A field of the token service's last reply. */
export function issued({ oauthTokenData }: Data, ...path: string[]): string | undefined {
  const value = valueAt(oauthTokenData, path);
  return typeof value === 'string' && value ? value : undefined;
}
