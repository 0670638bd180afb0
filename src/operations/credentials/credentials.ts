import { isDeepStrictEqual } from 'node:util';
import { keepingWorkflowsGoing } from '../../access/credential-rights.ts';
import { type CredentialFacts, factsOf, type StoredCredential, type Tokens } from '../../credentials/credential.ts';
import { normalHost } from '../../credentials/hosts.ts';
import { checkValues, shownValues } from '../../credentials/values.ts';
import type { ImportedCredential } from '../../importers/n8n/credentials/index.ts';
import type { CredentialStore } from '../../store/credentials.ts';
import type { Queries } from '../../store/database.ts';
import type { Workflow } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { rateLimit, type WrittenRateLimit } from '../../workflow/rate-limit.ts';
import { listChannels } from '../channels/channels.ts';
import type { Workplace } from '../workplace.ts';
import { bound, publishedUsers } from './use.ts';

export type NewCredential = Pick<StoredCredential, 'name' | 'kind' | 'owner' | 'written'> &
  Partial<Omit<CredentialFacts, 'rateLimit'>> &
  Pick<CredentialChange, 'rateLimit'>;

export interface CredentialChange
  extends Partial<Pick<CredentialFacts, 'name' | 'hosts' | 'account' | 'owner' | 'sharedWith'>> {
  addHosts?: string[] | undefined;
  share?: string[] | undefined;
  unshare?: string[] | undefined;
  /** Even if a published workflow loses the right to it. */
  force?: boolean | undefined;
  /** Null takes the value away, here and in `written`. */
  expiresAt?: number | null | undefined;
  rateLimit?: { [Field in keyof WrittenRateLimit]: WrittenRateLimit[Field] | null } | undefined;
  written?: JsonObject;
}

/** All that is ever shown of a credential. */
export interface CredentialView extends CredentialFacts {
  values: JsonObject;
  status: string;
}

export function addCredential(workplace: Workplace, given: NewCredential): Promise<CredentialView> {
  return changeCredentials(workplace, async (store) => {
    const { id = given.name, hosts = [], account = 'service' } = given;
    for (const reference of [id, given.name]) await requireFree(store, reference);
    return saveChecked(store, {
      ...given,
      id,
      hosts,
      account,
      awaitsHosts: false,
      rateLimit: changedLimit({}, given.rateLimit),
    });
  });
}

export function updateCredential(
  workplace: Workplace,
  reference: string,
  change: CredentialChange,
): Promise<CredentialView> {
  return changeCredentials(workplace, async (store, transaction) => {
    const old = await store.require(reference);
    const { name = old.name, account = old.account, owner = old.owner, expiresAt = old.expiresAt } = change;
    if (name !== old.name && name !== old.id) await requireFree(store, name);
    const entries = Object.entries<Json>({ ...old.written, ...change.written });
    const written = Object.fromEntries(entries.filter(([field, value]) => value !== null || !(field in old.written)));
    const audience = new Set([...(change.sharedWith ?? old.sharedWith ?? []), ...(change.share ?? [])]);
    for (const entry of change.unshare ?? [])
      if (!audience.delete(entry))
        throw new MasarError('not-found', `credential "${name}" is not shared with ${entry}`);
    return keepingWorkflowsGoing(store, transaction, change.force, () =>
      saveChecked(store, {
        ...old,
        name,
        account,
        owner,
        sharedWith: [...audience],
        expiresAt: expiresAt ?? undefined,
        rateLimit: changedLimit(old.rateLimit, change.rateLimit),
        hosts: [...(change.hosts ?? old.hosts), ...(change.addHosts ?? [])],
        awaitsHosts: old.awaitsHosts && !change.hosts,
        written,
        tokens: tokensKept(old, written),
        trouble: undefined,
      }),
    );
  });
}

/** An existing id gets the new values, and keeps what has been said of it here. */
export function importCredential(
  workplace: Workplace,
  imported: ImportedCredential,
  { by, alongside }: { by: string; alongside: Workflow[] },
): Promise<CredentialView> {
  return changeCredentials(workplace, async (store, transaction) => {
    const { name, kind, written } = imported;
    const old = await store.byId(imported.id);
    const credential = old
      ? { ...old, name, kind, written, tokens: tokensKept(old, written), trouble: undefined }
      : { ...imported, owner: by };
    const due = credential.awaitsHosts && (await publishedUsers(transaction, credential)).length > 0;
    return saveChecked(store, due ? await bound(transaction, credential, alongside) : credential);
  });
}

export function removeCredential(workplace: Workplace, reference: string, force = false): Promise<void> {
  return changeCredentials(workplace, async (store, transaction) => {
    const credential = await store.require(reference);
    const users = force ? [] : await publishedUsers(transaction, credential);
    if (users.length > 0)
      throw new MasarError(
        'credential-in-use',
        `credential "${credential.name}" is used by ${users.join(', ')}; unpublish first, or remove it with --force`,
      );
    const channels = force ? [] : await listChannels({ ...workplace, queries: transaction });
    const channel = channels.find((each) => each.credential === credential.id || each.credential === credential.name);
    if (channel)
      throw new MasarError(
        'credential-in-use',
        `credential "${credential.name}" is used by channel "${channel.name}"; change that first, or remove it with --force`,
      );
    await store.remove(credential.id);
  });
}

export function viewOf(credential: StoredCredential): CredentialView {
  return { ...factsOf(credential), values: shownValues(credential), status: statusOf(credential) };
}

/** A transaction whose changes to credentials this process sees as soon as it ends. */
export async function changeCredentials<T>(
  { queries, credentials }: Workplace,
  change: (store: CredentialStore, transaction: Queries) => Promise<T>,
): Promise<T> {
  const result = await queries
    .transaction()
    .execute((transaction) => change(credentials.store.within(transaction), transaction));
  credentials.forget();
  return result;
}

async function saveChecked(store: CredentialStore, credential: StoredCredential): Promise<CredentialView> {
  if (!credential.id.trim() || !credential.name.trim())
    throw new MasarError('bad-credential', 'a credential needs a name');
  checkValues(credential);
  const [issue] = rateLimit.optional().safeParse(credential.rateLimit).error?.issues ?? [];
  if (issue) throw new MasarError('bad-credential', issue.message, { field: issue.path.join('.') });
  const { baseUrl } = credential.written;
  const hosts = typeof baseUrl === 'string' ? [...credential.hosts, baseUrl] : credential.hosts;
  const checked = { ...credential, hosts: [...new Set(hosts.map(normalHost))] };
  await store.save(checked);
  return viewOf(checked);
}

/** New settings call for a new access token. The refresh token may be the only live one, so it stays until replaced. */
function tokensKept({ written: before, tokens }: StoredCredential, written: JsonObject): Tokens | undefined {
  if (isDeepStrictEqual(before, written)) return tokens;
  if (written.refreshToken && !isDeepStrictEqual(before.refreshToken, written.refreshToken)) return undefined;
  return tokens?.refreshToken ? { refreshToken: tokens.refreshToken } : undefined;
}

function changedLimit(
  old: WrittenRateLimit = {},
  change: CredentialChange['rateLimit'] = {},
): WrittenRateLimit | undefined {
  const { rate = old.rate, atOnce = old.atOnce } = change;
  return (rate ?? atOnce ?? undefined) === undefined
    ? undefined
    : { rate: rate ?? undefined, atOnce: atOnce ?? undefined };
}

async function requireFree(store: CredentialStore, reference: string): Promise<void> {
  if ((await store.matching(reference)).length > 0)
    throw new MasarError(
      'id-taken',
      `there already is a credential "${reference}"; change it with \`masar credentials update\``,
    );
}

function statusOf({ kind, written, tokens, trouble, expiresAt }: StoredCredential): string {
  if (trouble) return `failing: ${trouble.message}`;
  if (expiresAt !== undefined && expiresAt <= Date.now()) return 'expired';
  const needsConsent = kind === 'oauth2' && written.grant !== 'client-credentials';
  return needsConsent && !tokens && !written.refreshToken && !written.accessToken ? 'not connected' : 'ready';
}
