// Which workflows use a credential, and at which hosts.
import type { CredentialFacts, StoredCredential } from '../../credentials/credential.ts';
import { covers } from '../../credentials/hosts.ts';
import type { CredentialStore } from '../../store/credentials.ts';
import type { Queries } from '../../store/database.ts';
import { listWorkflows, readVersions } from '../../store/workflows.ts';
import { ANY_IN_CODE, type CredentialUse, credentialsNamedIn, hostsReachedBy } from '../../workflow/credentials.ts';
import type { Problem } from '../../workflow/declaration.ts';
import { idOf, type Workflow } from '../../workflow/definition.ts';
import { messageOf } from '../../workflow/error.ts';

/** The ids of the published workflows that name the credential. */
export async function publishedUsers(queries: Queries, credential: CredentialFacts): Promise<string[]> {
  const published = await storedWorkflows(queries, ['publishedVersion']);
  return published.filter((workflow) => usesOf(credential, workflow).length > 0).map(idOf);
}

/** Call it on publishing. `alongside` are workflows that are being imported with this one, and may not be stored yet. */
export async function bindCredentialsOf(
  store: CredentialStore,
  transaction: Queries,
  workflow: Workflow,
  alongside: Workflow[],
): Promise<void> {
  for (const { reference } of credentialsNamedIn(workflow)) {
    const [credential, another] = await store.matching(reference);
    if (credential?.awaitsHosts && !another)
      await store.save(await bound(transaction, credential, [workflow, ...alongside]));
  }
}

/** The credential with the hosts that its workflows spell out now. No later workflow adds to them. */
export async function bound(
  queries: Queries,
  credential: StoredCredential,
  alongside: Workflow[],
): Promise<StoredCredential> {
  const workflows = [...(await storedWorkflows(queries, ['publishedVersion', 'latestVersion'])), ...alongside];
  const hosts = workflows.flatMap((workflow) =>
    usesOf(credential, workflow).flatMap(({ url }) => hostsReachedBy(url, workflow)),
  );
  return { ...credential, hosts: [...new Set([...credential.hosts, ...hosts])], awaitsHosts: false };
}

/** What can already be seen to keep a workflow's credentials from working. */
export async function credentialProblems(store: CredentialStore, workflow: Workflow): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { reference, step, url } of credentialsNamedIn(workflow)) {
    try {
      const { id, name, hosts, awaitsHosts } = await store.require(reference);
      const target = typeof url === 'string' ? URL.parse(url) : null;
      const known = target && !target.host.includes('{{') ? target : undefined;
      if (awaitsHosts || url === undefined || url === ANY_IN_CODE || (known ? covers(hosts, known) : hosts.length > 0))
        continue;
      const command = `masar credentials update "${id}" --add-host ${known?.host ?? 'HOST'}`;
      problems.push({ step, message: `credential "${name}" may not go to this step's host yet; run \`${command}\`` });
    } catch (error) {
      problems.push({ step, message: messageOf(error) });
    }
  }
  return problems;
}

export function usesOf({ id, name }: CredentialFacts, workflow: Workflow): CredentialUse[] {
  return credentialsNamedIn(workflow).filter(({ reference }) => reference === id || reference === name);
}

async function storedWorkflows(queries: Queries, which: ('publishedVersion' | 'latestVersion')[]): Promise<Workflow[]> {
  const ids = new Set((await listWorkflows(queries)).flatMap((row) => which.flatMap((column) => row[column] ?? [])));
  const workflows: Workflow[] = [];
  for await (const { workflow } of readVersions(queries, [...ids])) workflows.push(workflow);
  return workflows;
}
