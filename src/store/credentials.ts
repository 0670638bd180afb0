import type { Selectable } from 'kysely';
import type { Cipher } from '../credentials/cipher.ts';
import type { Consent, CredentialFacts, StoredCredential } from '../credentials/credential.ts';
import { MasarError } from '../workflow/error.ts';
import type { Queries } from './database.ts';
import { announceChange, currentRevision } from './settings.ts';
import type { CredentialsTable } from './tables.ts';

/** The credentials table. Secrets are encrypted on the way in and decrypted on the way out. */
export class CredentialStore {
  private readonly queries: Queries;
  private readonly cipher: Cipher;

  constructor(queries: Queries, cipher: Cipher) {
    this.queries = queries;
    this.cipher = cipher;
  }

  /** The same store, as part of a transaction. */
  within(transaction: Queries): CredentialStore {
    return new CredentialStore(transaction, this.cipher);
  }

  revision(): Promise<string | undefined> {
    return currentRevision(this.queries);
  }

  /** The same for the same value, and of no use in guessing it without the key. */
  fingerprint(value: object): string {
    return this.cipher.sign('credential', JSON.stringify(value));
  }

  async list(): Promise<StoredCredential[]> {
    const rows = await this.queries.selectFrom('credentials').selectAll().orderBy('name').orderBy('id').execute();
    return rows.map((row) => this.opened(row));
  }

  async byId(id: string): Promise<StoredCredential | undefined> {
    const row = await this.queries.selectFrom('credentials').selectAll().where('id', '=', id).executeTakeFirst();
    return row && this.opened(row);
  }

  /** The one with this id or, failing that, all with this name. */
  async matching(reference: string): Promise<StoredCredential[]> {
    const found = await this.byId(reference);
    if (found) return [found];
    const rows = await this.queries.selectFrom('credentials').selectAll().where('name', '=', reference).execute();
    return rows.map((row) => this.opened(row));
  }

  async require(reference: string): Promise<StoredCredential> {
    const found = await this.matching(reference);
    if (found[0] && found.length === 1) return found[0];
    throw new MasarError(
      'no-credential',
      found.length === 0
        ? `there is no such credential: "${reference}"; add it with \`masar credentials add\`, or import it`
        : `several credentials are named "${reference}"; use one of their ids: ${found.map(({ id }) => id).join(', ')}`,
    );
  }

  async save(credential: StoredCredential): Promise<void> {
    const { id, name, kind, hosts, awaitsHosts, account, owner, expiresAt, rateLimit, trouble } = credential;
    const values = {
      name,
      kind,
      hosts: JSON.stringify(hosts),
      awaits_hosts: Number(awaitsHosts),
      account,
      owner,
      shared_with: JSON.stringify(credential.sharedWith ?? []),
      expires_at: expiresAt ?? null,
      rate_limit: rateLimit ? JSON.stringify(rateLimit) : null,
      written: this.seal(credential.written),
      tokens: credential.tokens ? this.seal(credential.tokens) : null,
      trouble: trouble ? JSON.stringify(trouble) : null,
      updated_at: Date.now(),
    };
    await this.queries
      .insertInto('credentials')
      .values({ id, ...values })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(values))
      .execute();
    await announceChange(this.queries);
  }

  async remove(id: string): Promise<void> {
    await this.queries.deleteFrom('credentials').where('id', '=', id).execute();
    await announceChange(this.queries);
  }

  /** Runs `change` on the credential as it is now, under the write lock, and stores what it gives. */
  amend(id: string, change: (current: StoredCredential) => StoredCredential): Promise<void> {
    return this.queries.transaction().execute(async (transaction) => {
      const store = this.within(transaction);
      const current = await store.byId(id);
      if (current) await store.save(change(current));
    });
  }

  /** The mark of whoever has the one right to refresh, across processes; 0 when nobody has. */
  async refreshMark(id: string): Promise<number> {
    const row = await this.queries
      .selectFrom('credentials')
      .select('refreshing_until')
      .where('id', '=', id)
      .executeTakeFirst();
    return row?.refreshing_until ?? 0;
  }

  /** Takes, keeps or gives up that right, if the mark is still `from`. Gives the credential as it then is. */
  async moveRefreshMark(id: string, from: number, to: number): Promise<StoredCredential | undefined> {
    const row = await this.queries
      .updateTable('credentials')
      .set({ refreshing_until: to })
      .where('id', '=', id)
      .where('refreshing_until', '=', from)
      .returningAll()
      .executeTakeFirst();
    return row && this.opened(row);
  }

  async consent(id: string): Promise<Consent | undefined> {
    const row = await this.queries
      .selectFrom('credentials')
      .select('connecting')
      .where('id', '=', id)
      .executeTakeFirst();
    return row?.connecting ? JSON.parse(this.cipher.open(row.connecting)) : undefined;
  }

  /** Gives the consent that waits for this state, to the first who asks in time. */
  takeConsent(id: string, state: string): Promise<Consent | undefined> {
    return this.queries.transaction().execute(async (transaction) => {
      const store = this.within(transaction);
      const consent = await store.consent(id);
      // Digests are compared, so the time that it takes tells nothing of the state.
      if (!consent || this.fingerprint([consent.state]) !== this.fingerprint([state])) return undefined;
      if (consent.stage !== 'asked' || Date.now() > consent.until) return undefined;
      await store.setConsent(id, { ...consent, stage: 'answered' });
      return consent;
    });
  }

  async setConsent(id: string, consent: Consent): Promise<void> {
    await this.queries
      .updateTable('credentials')
      .set({ connecting: this.seal(consent) })
      .where('id', '=', id)
      .execute();
  }

  private seal(value: object): string {
    return this.cipher.seal(JSON.stringify(value));
  }

  private opened(row: Selectable<CredentialsTable>): StoredCredential {
    return {
      id: row.id,
      name: row.name,
      kind: row.kind,
      hosts: JSON.parse(row.hosts),
      awaitsHosts: row.awaits_hosts === 1,
      account: row.account as CredentialFacts['account'],
      owner: row.owner,
      sharedWith: JSON.parse(row.shared_with),
      expiresAt: row.expires_at ?? undefined,
      rateLimit: row.rate_limit ? JSON.parse(row.rate_limit) : undefined,
      written: JSON.parse(this.cipher.open(row.written)),
      tokens: row.tokens ? JSON.parse(this.cipher.open(row.tokens)) : undefined,
      trouble: row.trouble ? JSON.parse(row.trouble) : undefined,
    };
  }
}
