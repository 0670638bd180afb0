import { listPeople, normalEmail } from '../../access/people.ts';
import type { StoredCredential } from '../../credentials/credential.ts';
import { isObject } from '../../workflow/json.ts';
import type { CredentialFacts, Facts } from '../../workflow/review/people.ts';
import { Recipients } from '../channels/recipients.ts';
import type { Workplace } from '../workplace.ts';

/** What the review and the register need to know of the installation, read once for any number of workflows. */
export async function loadFacts(workplace: Workplace): Promise<Facts> {
  const recipients = await Recipients.load(workplace);
  const people = await listPeople(workplace.queries);
  const gone = new Set(people.filter(({ status }) => status === 'disabled').map(({ email }) => email));
  const credentials = (await workplace.credentials.store.list()).map(factsOf);
  // An id goes before a name.
  const byReference = new Map([
    ...credentials.map((each) => [each.name, each] as const),
    ...credentials.map((each) => [each.id, each] as const),
  ]);
  return {
    hasLeft: (person) => gone.has(normalEmail(person)),
    isMonitored: (workflow) => recipients.isMonitored(workflow),
    credential: (reference) => byReference.get(reference),
  };
}

function factsOf({ id, name, owner, account, kind, hosts, written }: StoredCredential): CredentialFacts {
  const { host, baseUrl, grant } = written;
  const own = typeof baseUrl === 'string' ? URL.parse(baseUrl)?.host : host;
  const bySigningIn = account === 'unknown' && kind === 'oauth2' && grant !== 'client-credentials';
  return {
    id,
    name,
    owner,
    personal: account === 'person' ? 'yes' : bySigningIn ? 'likely' : 'no',
    hosts: own && !isObject(own) ? [String(own)] : hosts,
  };
}
