import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { failureOf, MasarError } from '../../workflow/error.ts';
import type { Credential, StoredCredential, Tokens, Trouble } from '../credential.ts';
import type { Credentials } from '../credentials.ts';
import type { ValuesOf } from '../kinds/index.ts';
import { readyForUse } from '../values.ts';
import type { TokenService } from './grants.ts';
import { withRefreshRight } from './refresh-right.ts';

type TokenCredential = Credential<'oauth2' | 'google-service-account'>;

const TIMEOUT_MS = 20_000;
/** A late reply may hold the only refresh token that still works. */
const REFRESH_TIMEOUT_MS = 120_000;
const STORE_AGAIN_MS = 250;
/** The shortest and longest gap before the service is asked again. In between, it is as long as the trouble is old. */
const GAPS_MS = { failed: [1000, 60_000], refused: [10_000, 600_000] } as const;

/** Keeps access tokens fresh. A refresh token may work only once, so one refresh runs at a time, across processes. */
export class AccessTokens {
  readonly service: TokenService;
  private readonly credentials: Credentials;
  private readonly renewals = new Map<string, Promise<string>>();
  private readonly byScope = new Map<string, Promise<Tokens>>();
  private isClosed = false;

  constructor(credentials: Credentials, fetch: TokenService['fetch']) {
    this.credentials = credentials;
    this.service = { fetch, timeoutMs: TIMEOUT_MS };
  }

  /** `rejected` is a token that has just been answered 401. Throws `credential-unusable` when none can be had. */
  async get(credential: TokenCredential, rejected?: string, scope?: string): Promise<string> {
    const { id } = credential;
    const stored = await this.credentials.stored(id);
    if (scope && credential.kind === 'google-service-account' && stored.written.scope === undefined)
      return this.scoped(stored, { ...credential.values, scope }, rejected);
    const token = usable(stored, credential, rejected);
    if (token) return token;
    let renewal = this.renewals.get(id);
    if (!renewal) {
      renewal = withRefreshRight(this.credentials.store, id, (claimed) => this.renew(claimed, rejected)).finally(() => {
        this.credentials.forget();
        this.renewals.delete(id);
      });
      this.renewals.set(id, renewal);
    }
    return renewal;
  }

  /** Before the process ends: whoever asked for a refresh may have stopped waiting, but its reply must be stored. */
  async close(): Promise<void> {
    if (this.renewals.size > 0)
      await Promise.race([Promise.allSettled(this.renewals.values()), sleep(TIMEOUT_MS, undefined, { ref: false })]);
    this.isClosed = true;
  }

  /** A service account that names no scope gets a token for each that is asked of it. These spend nothing, so memory will do. */
  private async scoped(
    stored: StoredCredential,
    values: ValuesOf<'google-service-account'>,
    rejected?: string,
  ): Promise<string> {
    const key = JSON.stringify([stored.id, values]);
    const held = this.byScope.get(key);
    const { accessToken, expiresAt = Number.POSITIVE_INFINITY } = (await held) ?? {};
    if (accessToken && accessToken !== rejected && Date.now() < expiresAt) return accessToken;
    let asked = this.byScope.get(key);
    if (!asked || asked === held) {
      asked = import('./grants.ts')
        .then((grants) => grants.asServiceAccount(this.service, values))
        .catch((error: unknown) => {
          this.byScope.delete(key);
          throw unusable(stored, failureOf(error).message);
        });
      this.byScope.set(key, asked);
    }
    return (await asked).accessToken as string;
  }

  private async renew(stored: StoredCredential, rejected: string | undefined): Promise<string> {
    const { store } = this.credentials;
    const credential = (await readyForUse(stored)) as TokenCredential;
    const renewedElsewhere = usable(stored, credential, rejected);
    if (renewedElsewhere) return renewedElsewhere;
    let tokens: Tokens;
    try {
      tokens = await this.ask(credential, tokensOf(stored, credential));
    } catch (error) {
      const trouble = troubleAfter(error, stored.trouble);
      await store.amend(stored.id, (current) => (unchanged(current, stored) ? { ...current, trouble } : current));
      throw unusable(stored, trouble.message);
    }
    // The old refresh token is spent, so a full disk or a database that is away must not cost the new one.
    for (; !this.isClosed; await sleep(STORE_AGAIN_MS)) {
      const saving = store.amend(stored.id, (current) => withTokens(current, stored, tokens));
      if (
        await saving.then(
          () => true,
          () => false,
        )
      )
        return tokens.accessToken as string;
    }
    throw unusable(stored, 'its new tokens could not be stored');
  }

  private async ask({ kind, values }: TokenCredential, { refreshToken }: Tokens): Promise<Tokens> {
    const grants = await import('./grants.ts');
    if (kind === 'google-service-account') return grants.asServiceAccount(this.service, values);
    if (values.grant === 'client-credentials') return grants.asClient(this.service, values);
    if (refreshToken) return grants.refresh({ ...this.service, timeoutMs: REFRESH_TIMEOUT_MS }, values, refreshToken);
    throw new MasarError('token-refused', 'it has no refresh token; run `masar credentials connect`');
  }
}

function tokensOf({ tokens }: StoredCredential, { kind, values }: TokenCredential): Tokens {
  return tokens ?? (kind === 'oauth2' ? { accessToken: values.accessToken, refreshToken: values.refreshToken } : {});
}

/** Undefined when the service should be asked. Throws when it has failed too recently to be asked again. */
function usable(stored: StoredCredential, credential: TokenCredential, rejected?: string): string | undefined {
  const { accessToken, expiresAt = Number.POSITIVE_INFINITY } = tokensOf(stored, credential);
  if (accessToken && accessToken !== rejected && Date.now() < expiresAt) return accessToken;
  if (stored.trouble && Date.now() < stored.trouble.retryAt) throw unusable(stored, stored.trouble.message);
  return undefined;
}

function unusable({ name }: StoredCredential, message: string): MasarError {
  return new MasarError('credential-unusable', `credential "${name}": ${message}`);
}

function troubleAfter(error: unknown, earlier: Trouble | undefined): Trouble {
  const { code, message } = failureOf(error);
  const [shortest, longest] = code === 'token-failed' ? GAPS_MS.failed : GAPS_MS.refused;
  const now = Date.now();
  const since = earlier?.since ?? now;
  return { message, since, retryAt: now + Math.min(Math.max(now - since, shortest), longest) };
}

function unchanged(current: StoredCredential, before: StoredCredential): boolean {
  return isDeepStrictEqual([current.written, current.tokens], [before.written, before.tokens]);
}

/** A change made during the refresh stands, but a refresh token that has just been spent must be replaced. */
function withTokens(current: StoredCredential, before: StoredCredential, tokens: Tokens): StoredCredential {
  if (unchanged(current, before)) return { ...current, tokens, trouble: undefined };
  const [held, spent] = [current, before].map((each) => each.tokens?.refreshToken ?? each.written.refreshToken);
  return spent && isDeepStrictEqual(held, spent)
    ? { ...current, tokens: { refreshToken: tokens.refreshToken } }
    : current;
}
