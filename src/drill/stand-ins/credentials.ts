import { generateKeyPairSync } from 'node:crypto';
import type { Credential, StoredCredential } from '../../credentials/credential.ts';
import { Credentials } from '../../credentials/credentials.ts';
import { HTTP_KINDS, type KindName } from '../../credentials/kinds/index.ts';
import type { CredentialStore } from '../../store/credentials.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Script } from '../script.ts';

/** Valid as text, as hex and as base64, so any sender may sign with it. */
const SECRET = '0123456789abcdef0123456789abcdef';
const USER = 'test';
/** A login to a mailbox or a database is not among them, so nothing that dials by itself is ever given an address. */
const MADE_UP = new Set<string>([...HTTP_KINDS, 'signing-secret', 'jwt', 'key']);

let privateKey: string | undefined;

/** Makes up whichever credential is asked for. Only keys that are typed into the workflow itself are real. */
export class MadeUpCredentials extends Credentials {
  given: Script['credentials'];

  constructor(store: CredentialStore) {
    super(store, async () => {});
  }

  override usedBy(): Credentials {
    return this;
  }

  override async stored(reference: string, kinds?: readonly string[]): Promise<StoredCredential> {
    const facts = {
      id: reference,
      name: reference,
      kind: kinds?.[0] ?? 'bearer',
      owner: '',
      account: 'service',
    } as const;
    return (await this.store.byId(reference)) ?? { ...facts, hosts: [], awaitsHosts: false, written: { user: USER } };
  }

  override async get<Name extends KindName>(reference: string, kinds?: readonly Name[]): Promise<Credential<Name>> {
    if (await this.store.byId(reference)) return super.get(reference, kinds);
    const { written: _, ...facts } = await this.stored(reference, kinds);
    if (!MADE_UP.has(facts.kind))
      throw new MasarError('no-stand-in', `nothing stands in for a credential of kind ${facts.kind}; give an event`);
    const secret = this.given?.[reference]?.secret ?? SECRET;
    const values = {
      name: 'authorization',
      user: USER,
      algorithm: 'HS256',
      secret,
      value: secret,
      token: secret,
      password: secret,
      get privateKey(): string {
        privateKey ??= String(
          generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' }),
        );
        return privateKey;
      },
    };
    return { ...facts, values } as unknown as Credential<Name>;
  }

  override async baseUrl(reference: string, usual?: string): Promise<string> {
    const name =
      reference
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? 'service';
    return this.given?.[reference]?.baseUrl?.replace(/\/+$/, '') ?? usual ?? `https://${name}.invalid`;
  }
}
