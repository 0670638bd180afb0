// Changes to people that reach into workflows and credentials.
import { keepingWorkflowsGoing } from '../access/credential-rights.ts';
import {
  changePerson,
  findPerson,
  firstAdmin,
  normalEmail,
  type Person,
  type PersonChange,
  requirePerson,
} from '../access/people.ts';
import { listTickets, revokeTickets } from '../access/tickets.ts';
import type { CredentialStore } from '../store/credentials.ts';
import type { Queries } from '../store/database.ts';
import { listWorkflows, readVersion } from '../store/workflows.ts';
import type { Workflow } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { changeCredentials } from './credentials/credentials.ts';
import { usesOf } from './credentials/use.ts';
import { amendWorkflow } from './workflows/amend.ts';
import { requireWorkflow, versionInForce } from './workflows/versions.ts';
import type { Workplace } from './workplace.ts';

/** What a person has, and who gets each thing when they are disabled. */
export interface Holdings {
  workflows: { id: string; name: string; to: string }[];
  /** These are left with no deputy. */
  deputyOf: { id: string; name: string }[];
  /** A `personal` one is their own login at another service, and may stop working when they leave. */
  credentials: { id: string; name: string; to: string; personal: boolean }[];
  /** These end, and with them the scripts that use them. */
  tokens: { id: string; name: string }[];
}

export interface Handover {
  email: string;
  /** Who gets what has no deputy. Default: whoever disables, or else the longest-standing admin. */
  to?: string | undefined;
  by: string;
}

export function updatePerson(
  workplace: Workplace,
  email: string,
  change: PersonChange,
  force?: boolean,
): Promise<Person> {
  return changeCredentials(workplace, (store, transaction) =>
    keepingWorkflowsGoing(store, transaction, force, () => changePerson(transaction, email, change)),
  );
}

/** Shuts the person out, and hands on what they own. Their workflows stay published, and keep their credentials. */
export function disablePerson(workplace: Workplace, handover: Handover): Promise<Holdings> {
  const { email, by } = handover;
  return changeCredentials(workplace, async (store, transaction) => {
    await changePerson(transaction, email, { disabled: true });
    const holdings = await holdingsOf(store, transaction, handover);
    await revokeTickets(transaction, { email });

    const heirs = new Map(holdings.workflows.map(({ id, to }) => [id, to]));
    for (const id of new Set([...heirs.keys(), ...holdings.deputyOf.map((each) => each.id)]))
      await amendWorkflow(workplace, transaction, { id, by }, (workflow) => {
        const owner = names(workflow.owner, email) ? heirs.get(id) : workflow.owner;
        const isVacant = names(workflow.deputy, email) || (owner !== workflow.owner && owner === workflow.deputy);
        return { ...workflow, owner, deputy: isVacant ? undefined : workflow.deputy };
      });

    const inherited = await Promise.all(
      holdings.workflows.map(async ({ id, to }) => ({ to, versions: await versionsOf(transaction, id) })),
    );
    for (const { id, to } of holdings.credentials) {
      const credential = await store.require(id);
      const users = inherited.filter(({ versions }) => versions.some((each) => usesOf(credential, each).length > 0));
      // The leaver keeps the use of it, since what they published runs with their rights.
      const sharedWith = [...(credential.sharedWith ?? []), email, ...users.map((user) => normalEmail(user.to))];
      await store.save({
        ...credential,
        owner: to,
        sharedWith: [...new Set(sharedWith)].filter((each) => each !== to && each.includes('@')),
      });
    }
    return holdings;
  });
}

export async function holdingsOf(store: CredentialStore, queries: Queries, handover: Handover): Promise<Holdings> {
  const { email } = await requirePerson(queries, handover.email);
  // A deputy may well be a shared mailbox with no account.
  const canTakeOver = async (who: string | undefined): Promise<boolean> =>
    who !== undefined && !names(who, email) && (await findPerson(queries, who))?.status !== 'disabled';
  if (handover.to && !(await canTakeOver(handover.to)))
    throw new MasarError('bad-input', `${handover.to} cannot take over: they are disabled, or are the one who leaves`, {
      field: 'to',
    });
  async function lastResort(): Promise<string> {
    const candidates = [
      handover.to,
      (await findPerson(queries, handover.by))?.email,
      (await firstAdmin(queries))?.email,
    ];
    for (const who of candidates) if (who && (await canTakeOver(who))) return who;
    throw new MasarError('bad-input', `${email} owns something that has no deputy; say who takes it over, with --to`, {
      field: 'to',
    });
  }

  const holdings: Holdings = { workflows: [], deputyOf: [], credentials: [], tokens: [] };
  const owned: { versions: Workflow[]; to: string }[] = [];
  for (const { id, name } of await listWorkflows(queries)) {
    const versions = await versionsOf(queries, id);
    const own = versions.find(({ owner }) => names(owner, email));
    if (own) {
      const to = own.deputy && (await canTakeOver(own.deputy)) ? own.deputy : await lastResort();
      holdings.workflows.push({ id, name, to });
      owned.push({ versions, to });
    } else if (versions.some(({ deputy }) => names(deputy, email))) holdings.deputyOf.push({ id, name });
  }
  for (const credential of await store.list()) {
    if (!names(credential.owner, email)) continue;
    const user = owned.find(({ versions }) => versions.some((each) => usesOf(credential, each).length > 0));
    const { id, name, account } = credential;
    holdings.credentials.push({
      id,
      name,
      to: normalEmail(user?.to ?? (await lastResort())),
      personal: account === 'person',
    });
  }
  holdings.tokens = (await listTickets(queries, { kind: 'token', email })).map(({ id, name }) => ({ id, name }));
  return holdings;
}

function names(written: string | undefined, email: string): boolean {
  return written !== undefined && normalEmail(written) === email;
}

/** The published one, if any, and the newest. */
async function versionsOf(queries: Queries, id: string): Promise<Workflow[]> {
  const row = await requireWorkflow(queries, id);
  const ids = new Set([versionInForce(row), row.latestVersion]);
  return Promise.all([...ids].map(async (each) => (await readVersion(queries, each)).workflow));
}
