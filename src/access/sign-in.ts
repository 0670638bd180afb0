// The ways in which a person comes by a session.
import type { Queries } from '../store/database.ts';
import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { writeAudit } from './audit.ts';
import type { Caller } from './caller.ts';
import { requireLink } from './links.ts';
import { hashPassword, isPassword, requireRoomToHash } from './passwords.ts';
import { addPerson, changePerson, findPerson, normalEmail, type Person, requirePerson, writePerson } from './people.ts';
import { Throttle } from './throttle.ts';
import { issueTicket, revokeTickets } from './tickets.ts';

export interface Session {
  person: Person;
  secret: string;
  lastsMs: number;
}

// A guesser is stopped at their own address first, long before the account's owner is kept out as well.
const fromOneAddress = new Throttle(limits.wrongPasswordsPerAddress);
const fromAnywhere = new Throttle(limits.wrongPasswords);

export async function signIn(queries: Queries, caller: Caller, email: string, password: string): Promise<Session> {
  return startSession(queries, await prove(queries, caller, email, password));
}

/** Ends every other session of the person. */
export async function changePassword(
  queries: Queries,
  caller: Caller,
  current: string,
  next: string,
): Promise<Session> {
  const person = await prove(queries, caller, caller.name, current);
  const hash = await hashPassword(next);
  return queries.transaction().execute((transaction) => setPassword(transaction, person, hash));
}

export function setUp(
  queries: Queries,
  { token, email, name, password }: { token: string; email: string; name?: string | undefined; password: string },
): Promise<Session> {
  return redeem(queries, 'setup', token, password, async (transaction) =>
    (await findPerson(transaction, email))
      ? changePerson(transaction, email, { name, role: 'admin', disabled: false })
      : addPerson(transaction, { email, name, role: 'admin' }),
  );
}

export function acceptInvitation(
  queries: Queries,
  { token, name, password }: { token: string; name?: string | undefined; password: string },
): Promise<Session> {
  return redeem(queries, 'invitation', token, password, (transaction, email) =>
    changePerson(transaction, email, { name }),
  );
}

export async function startSession(
  queries: Queries,
  person: Person,
  lastsMs: number = limits.sessionMs,
): Promise<Session> {
  const { secret } = await issueTicket(queries, {
    kind: 'session',
    email: person.email,
    expiresAt: Date.now() + lastsMs,
  });
  return { person, secret, lastsMs };
}

async function prove(queries: Queries, caller: Caller, written: string, password: string): Promise<Person> {
  const email = normalEmail(written);
  const here = `${caller.address} ${email}`;
  requireRoomToHash();
  fromOneAddress.admit(here);
  fromAnywhere.admit(email);
  const stored = await queries.selectFrom('people').select('password').where('email', '=', email).executeTakeFirst();
  const right = await isPassword(password, stored?.password);
  const person = await findPerson(queries, email);
  if (right && person?.status === 'active') {
    fromOneAddress.forgive(here);
    fromAnywhere.forgive(email);
    return person;
  }
  // An unknown name is left out of the log: it may be a password typed into the wrong field.
  await writeAudit(queries, { ...caller, name: person?.email ?? 'unknown' }, 'session.start', [{}], 'wrong-password');
  throw new MasarError('wrong-password', 'the address or the password is wrong');
}

async function redeem(
  queries: Queries,
  kind: 'setup' | 'invitation',
  secret: string,
  password: string,
  admit: (transaction: Queries, email: string) => Promise<Person>,
): Promise<Session> {
  // Asked before the slow hash, so that a stranger cannot spend it, and again after, so that the link works once.
  await requireLink(queries, kind, secret);
  const hash = await hashPassword(password);
  return queries.transaction().execute(async (transaction) => {
    const { id, email } = await requireLink(transaction, kind, secret);
    await revokeTickets(transaction, { id });
    return setPassword(transaction, await admit(transaction, email), hash);
  });
}

async function setPassword(transaction: Queries, person: Person, password: string): Promise<Session> {
  await writePerson(transaction, person, { password });
  for (const kind of ['session', 'invitation'] as const)
    await revokeTickets(transaction, { kind, email: person.email });
  return startSession(transaction, await requirePerson(transaction, person.email));
}
