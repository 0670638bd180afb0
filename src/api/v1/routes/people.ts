import { z } from 'zod';
import { keepingWorkflowsGoing } from '../../../access/credential-rights.ts';
import { invitationFor } from '../../../access/links.ts';
import { addPerson, listPeople, requirePerson } from '../../../access/people.ts';
import { ROLES } from '../../../access/roles.ts';
import { changeCredentials } from '../../../operations/credentials/credentials.ts';
import { disablePerson, holdingsOf, updatePerson } from '../../../operations/people.ts';
import { addTo } from '../../../workflow/collections.ts';
import { email, label, time } from '../fields.ts';
import { pageIn, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const role = z.enum(ROLES);
const groups = z.array(label).max(100).describe('A group exists as long as someone is in it.');

export const person = z.object({
  email: z.string(),
  name: z.string(),
  role,
  groups: z.array(z.string()),
  status: z.enum(['invited', 'active', 'disabled']),
  hasPassword: z.boolean(),
  createdAt: time,
});

const invitation = z.object({ link: z.string().describe('Shown this once.'), expiresAt: time });

const handover = z.strictObject({
  email,
  to: email
    .optional()
    .describe('Who gets what has no deputy. Default: the caller, or else the longest-standing admin.'),
});

const thing = z.object({ id: z.string(), name: z.string() });
const holdings = z.object({
  workflows: z.array(thing.extend({ to: z.string() })),
  deputyOf: z.array(thing).describe('These are left with no deputy.'),
  credentials: z.array(
    thing.extend({ to: z.string(), personal: z.boolean().describe("The person's own login, which may stop working.") }),
  ),
  tokens: z.array(thing).describe('These end.'),
});

export const peopleRoutes = [
  defineRoute({
    endpoint: 'GET /people',
    summary: 'List people',
    permission: 'status:read',
    input: z.strictObject({ group: label.toLowerCase().optional(), ...paging }),
    output: pageSchema(person),
    audit: false,
    async handle({ group, ...page }, { installation }) {
      const people = (await listPeople(installation.queries)).filter(({ groups }) => !group || groups.includes(group));
      return pageIn(people, page, ({ email }) => email);
    },
  }),

  defineRoute({
    endpoint: 'GET /groups',
    summary: 'List groups, with their members who are not disabled',
    permission: 'status:read',
    input: z.strictObject(paging),
    output: pageSchema(z.object({ name: z.string(), members: z.array(z.string()) })),
    audit: false,
    async handle(page, { installation }) {
      const members = new Map<string, string[]>();
      for (const { email, groups, status } of await listPeople(installation.queries))
        for (const group of status === 'disabled' ? [] : groups) addTo(members, group, email);
      return pageIn(
        [...members].map(([name, members]) => ({ name, members })),
        page,
        ({ name }) => name,
      );
    },
  }),

  defineRoute({
    endpoint: 'POST /people',
    summary: 'Add a person, and make the link with which they come in',
    permission: 'people:manage',
    input: z.strictObject({ email, name: label.optional(), role, groups: groups.optional() }),
    output: invitation.extend({ person }),
    audit: { action: 'person.invite', about: ({ email, ...details }) => ({ subject: email, details }) },
    handle: (input, { installation }) =>
      changeCredentials(installation, async (store, transaction) => {
        // A command may have published under this address, with every right, while it had no account.
        const person = await keepingWorkflowsGoing(store, transaction, false, () => addPerson(transaction, input));
        return { person, ...(await invitationFor(transaction, person)) };
      }),
  }),

  defineRoute({
    endpoint: 'POST /people/:email/link',
    summary: 'Make a new link, for a lost invitation or a forgotten password',
    permission: 'people:manage',
    input: z.strictObject({ email }),
    output: invitation,
    audit: { action: 'person.link', about: ({ email }) => ({ subject: email }) },
    handle: ({ email }, { installation }) =>
      installation.queries
        .transaction()
        .execute(async (transaction) => invitationFor(transaction, await requirePerson(transaction, email))),
  }),

  defineRoute({
    endpoint: 'PATCH /people/:email',
    summary: "Change a person's name, role or groups",
    permission: 'people:manage',
    input: z.strictObject({
      email,
      name: label.optional(),
      role: role.optional(),
      groups: groups.optional(),
      force: z.boolean().optional().describe('Even if a workflow that they published loses a credential.'),
    }),
    output: person,
    audit: { action: 'person.update', about: ({ email, ...details }) => ({ subject: email, details }) },
    handle: ({ email, force, ...change }, { installation }) => updatePerson(installation, email, change, force),
  }),

  defineRoute({
    endpoint: 'GET /people/:email/holdings',
    summary: 'List what a person owns, and who would get it if they were disabled',
    permission: 'people:manage',
    input: handover,
    output: holdings,
    audit: false,
    handle: (input, { installation: { credentials, queries }, caller }) =>
      holdingsOf(credentials.store, queries, { ...input, by: caller.name }),
  }),

  defineRoute({
    endpoint: 'POST /people/:email/disable',
    summary: 'Shut a person out, and hand what they own to the deputies; no workflow stops',
    permission: 'people:manage',
    input: handover,
    output: holdings,
    audit: { action: 'person.disable', about: ({ email }, details) => ({ subject: email, details }) },
    handle: (input, { installation, caller }) => disablePerson(installation, { ...input, by: caller.name }),
  }),

  defineRoute({
    endpoint: 'POST /people/:email/enable',
    summary: 'Let a disabled person in again; what was handed on stays where it is',
    permission: 'people:manage',
    input: z.strictObject({ email }),
    output: person,
    audit: { action: 'person.enable', about: ({ email }) => ({ subject: email }) },
    handle: ({ email }, { installation }) => updatePerson(installation, email, { disabled: false }),
  }),
];
