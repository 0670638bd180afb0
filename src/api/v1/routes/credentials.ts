import { z } from 'zod';
import type { About } from '../../../access/audit.ts';
import { mayChange, mayUse, requireMayWrite } from '../../../access/credential-rights.ts';
import { findPerson } from '../../../access/people.ts';
import { ROLES } from '../../../access/roles.ts';
import {
  addCredential,
  type CredentialView,
  removeCredential,
  updateCredential,
  viewOf,
} from '../../../operations/credentials/credentials.ts';
import { tryCredential } from '../../../operations/credentials/trial.ts';
import { publishedUsers } from '../../../operations/credentials/use.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import { rateLimit } from '../../../workflow/rate-limit.ts';
import { givenTime, nothing, objectOf, time } from '../fields.ts';
import { pageIn, pageSchema, paging } from '../paging.ts';
import { type Context, defineRoute } from '../route.ts';

export const whichCredential = z.strictObject({ id: z.string().describe('Its id or its name.') });

const AUDIENCE = new RegExp(`^([^\\s@]+@[^\\s@]+|group:.+|role:(${ROLES.join('|')}))$`);
const audience = z.array(
  z.string().trim().toLowerCase().regex(AUDIENCE, 'expected an email address, group:NAME or role:NAME'),
);

const credential = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.string(),
  hosts: z.array(z.string()),
  awaitsHosts: z.boolean(),
  account: z.enum(['service', 'person', 'unknown']),
  owner: z.string(),
  sharedWith: z.array(z.string()).default([]),
  expiresAt: time.optional(),
  rateLimit: rateLimit.optional(),
  values: objectOf<JsonObject>().describe('Each secret reads `[hidden]`.'),
  status: z.string(),
  mayUse: z.boolean().describe('Whether the caller may publish workflows that name it.'),
  mayChange: z.boolean(),
});

const settings = z.strictObject({
  values: objectOf<JsonObject>().default({}).describe('The fields of its kind. Null takes one away.'),
  hosts: z.array(z.string()).optional().describe('Where it may be sent.'),
  account: z.enum(['service', 'person']).optional(),
  owner: z.string().min(1).optional(),
  sharedWith: audience.optional().describe('Who may use it, beside its owner and the admins.'),
  expiresAt: givenTime.nullable().optional(),
  rateLimit: z.strictObject({ rate: z.string().nullish(), atOnce: z.number().nullish() }).optional(),
});

async function described(view: CredentialView, { installation, caller }: Context): Promise<z.input<typeof credential>> {
  const person = caller.person ?? (await findPerson(installation.queries, caller.name));
  return { ...view, mayUse: mayUse(person, view), mayChange: mayChange(caller, view) };
}

/** Says that values changed, and nothing of them: a mistyped command could have put a secret in a field's name. */
function about(
  { id, name, values, ...facts }: z.output<typeof settings> & { id?: string; name?: string },
  stored?: { id: string },
): About {
  const details = { name, ...facts, values: Object.keys(values).length } as About['details'];
  return { subject: stored?.id ?? id ?? name, details };
}

export const credentialRoutes = [
  defineRoute({
    endpoint: 'GET /credentials',
    summary: 'List credentials, without their secrets',
    permission: 'workflows:read',
    input: z.strictObject(paging),
    output: pageSchema(credential),
    audit: false,
    async handle(page, context) {
      const all = await context.installation.credentials.store.list();
      const { data, nextCursor } = pageIn(all, page, ({ name, id }) => `${name}\n${id}`);
      return { data: await Promise.all(data.map((each) => described(viewOf(each), context))), nextCursor };
    },
  }),

  defineRoute({
    endpoint: 'GET /credentials/:id',
    summary: 'Show a credential, without its secrets, and the published workflows that use it',
    permission: 'workflows:read',
    input: whichCredential,
    output: credential.extend({ usedBy: z.array(z.string()) }),
    audit: false,
    async handle({ id }, context) {
      const { credentials, queries } = context.installation;
      const view = viewOf(await credentials.store.require(id));
      return { ...(await described(view, context)), usedBy: await publishedUsers(queries, view) };
    },
  }),

  defineRoute({
    endpoint: 'POST /credentials',
    summary: 'Store a credential',
    permission: 'credentials:write',
    input: settings.extend({
      name: z.string(),
      kind: z.string(),
      id: z.string().optional().describe('Default: the name.'),
    }),
    output: credential,
    audit: { action: 'credential.add', about },
    async handle({ values: written, owner, expiresAt, ...facts }, context) {
      const { installation, caller } = context;
      requireMayWrite(caller, undefined, written);
      const given = { ...facts, written, owner: owner ?? caller.name, expiresAt: expiresAt ?? undefined };
      return described(await addCredential(installation, given), context);
    },
  }),

  defineRoute({
    endpoint: 'PATCH /credentials/:id',
    summary: 'Change a credential; what is not given stays',
    permission: 'credentials:write',
    input: settings.extend({
      ...whichCredential.shape,
      name: z.string().optional(),
      addHosts: z.array(z.string()).optional(),
      share: audience.optional().describe('Added to `sharedWith`.'),
      unshare: audience.optional().describe('Taken from `sharedWith`.'),
      force: z.boolean().optional().describe('Even if a published workflow loses the right to it.'),
    }),
    output: credential,
    audit: { action: 'credential.update', about },
    async handle({ id, values, ...change }, context) {
      const { installation, caller } = context;
      const stored = await installation.credentials.store.require(id);
      // A form may send back what it was shown, which must not take the place of a secret.
      const { values: shown } = viewOf(stored);
      const written = Object.fromEntries(Object.entries(values).filter(([field, value]) => value !== shown[field]));
      requireMayWrite(caller, stored, written);
      return described(await updateCredential(installation, stored.id, { ...change, written }), context);
    },
  }),

  defineRoute({
    endpoint: 'POST /credentials/:id/test',
    summary: 'Use a credential once: read a URL, send a mail, or open a mailbox',
    permission: 'credentials:write',
    input: whichCredential.extend({
      target: z
        .string()
        .max(limits.noteLength)
        .optional()
        .describe('The URL to read, or the address to send a mail from and to.'),
    }),
    output: z.object({ error: z.string().optional() }),
    audit: { action: 'credential.test', about: ({ id }) => ({ subject: id }) },
    async handle({ id, target }, { installation, caller }) {
      const stored = await installation.credentials.store.require(id);
      requireMayWrite(caller, stored);
      return { error: await tryCredential(installation, stored.id, { target, by: caller.name }) };
    },
  }),

  defineRoute({
    endpoint: 'DELETE /credentials/:id',
    summary: 'Remove a credential',
    permission: 'credentials:write',
    input: whichCredential.extend({ force: z.boolean().optional().describe('Even if a published workflow uses it.') }),
    output: nothing,
    audit: { action: 'credential.remove', about: ({ id, force }) => ({ subject: id, details: { force } }) },
    async handle({ id, force }, { installation, caller }) {
      const stored = await installation.credentials.store.require(id);
      requireMayWrite(caller, stored);
      await removeCredential(installation, stored.id, force);
      return {};
    },
  }),
];
