import type { Queries } from '../store/database.ts';
import { MasarError } from '../workflow/error.ts';
import { DAY } from '../workflow/time.ts';
import { type Caller, requireAllowed } from './caller.ts';
import { findPerson, listPeople, normalEmail, type Person, requirePerson } from './people.ts';
import { type Permission, permissionsOf } from './roles.ts';
import { issueTicket, listTickets, revokeTickets, type Ticket } from './tickets.ts';

const LASTS_BY_DEFAULT_MS = 90 * DAY;
/** These would let a token outlive its own revocation, so it has them only when asked. */
const ONLY_WHEN_ASKED: Permission[] = ['tokens:manage', 'people:manage', 'instance:manage'];

export interface NewToken {
  name: string;
  person?: string | undefined;
  scopes?: Permission[] | undefined;
  /** Null is never. */
  expiresAt?: number | null | undefined;
}

/** A token gets nothing that its person or its maker lacks, and does not outlast a token that makes it. */
export async function createToken(
  queries: Queries,
  caller: Caller,
  wanted: NewToken,
): Promise<Ticket & { secret: string }> {
  const { email, role, status } = await holderOf(queries, caller, wanted.person);
  if (status === 'disabled') throw new MasarError('refused', `${email} is disabled`);
  const allowed = permissionsOf(role).filter((permission) => caller.permissions.has(permission));
  const scopes = wanted.scopes ?? allowed.filter((permission) => !ONLY_WHEN_ASKED.includes(permission));
  for (const scope of scopes) {
    requireAllowed(caller, scope);
    if (!allowed.includes(scope))
      throw new MasarError('forbidden', `${email} has the role ${role}, which lacks ${scope}`, { field: 'scopes' });
  }
  const latest = (caller.ticket?.kind === 'token' && caller.ticket.expiresAt) || Number.POSITIVE_INFINITY;
  const { expiresAt: asked = Date.now() + LASTS_BY_DEFAULT_MS } = wanted;
  const until = Math.min(asked ?? latest, latest);
  if (until <= Date.now()) throw new MasarError('bad-input', 'that time has passed', { field: 'expiresAt' });
  const expiresAt = Number.isFinite(until) ? until : undefined;
  return issueTicket(queries, { kind: 'token', email, name: wanted.name, scopes: [...new Set(scopes)], expiresAt });
}

/** Everyone's for those who manage people; otherwise the caller's own. */
export function listTokens(queries: Queries, { name, permissions }: Caller): Promise<Ticket[]> {
  return listTickets(queries, permissions.has('people:manage') ? { kind: 'token' } : { kind: 'token', email: name });
}

export async function revokeToken(queries: Queries, caller: Caller, id: string): Promise<Ticket> {
  const token = (await listTokens(queries, caller)).find((each) => each.id === id);
  if (!token) throw new MasarError('not-found', `there is no token with the id ${id}`);
  await revokeTickets(queries, { id });
  return token;
}

async function holderOf(queries: Queries, caller: Caller, email: string | undefined): Promise<Person> {
  if (email !== undefined) {
    if (normalEmail(email) !== caller.name) requireAllowed(caller, 'people:manage');
    return requirePerson(queries, email);
  }
  const own = await findPerson(queries, caller.name);
  if (own) return own;
  const [only, another] = (await listPeople(queries)).filter(({ status }) => status !== 'disabled');
  if (only && !another) return only;
  const remedy = only ? 'say whose with --for' : 'add one with `masar users invite EMAIL --role ROLE`';
  throw new MasarError('bad-input', `a token belongs to a person; ${remedy}`);
}
