import { z } from 'zod';
import { PERMISSION_NAMES } from '../../../access/roles.ts';
import { createToken, listTokens, revokeToken } from '../../../access/tokens.ts';
import { byId, email, givenTime, label, time } from '../fields.ts';
import { pageIn, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const token = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string().describe('The person whom it acts as.'),
  scopes: z.array(z.string()).default([]),
  createdAt: time,
  expiresAt: time.optional(),
  usedAt: time.optional().describe('To within ten minutes.'),
});

export const tokenRoutes = [
  defineRoute({
    endpoint: 'GET /tokens',
    summary: "List one's own API tokens; with people:manage, everyone's",
    permission: 'tokens:manage',
    input: z.strictObject(paging),
    output: pageSchema(token),
    audit: false,
    handle: async (page, { installation, caller }) =>
      pageIn(await listTokens(installation.queries, caller), page, ({ createdAt, id }) => `${createdAt} ${id}`),
  }),

  defineRoute({
    endpoint: 'POST /tokens',
    summary: 'Make an API token',
    permission: 'tokens:manage',
    input: z.strictObject({
      name: label,
      person: email.optional().describe('Default: the caller. Anyone else needs people:manage.'),
      scopes: z
        .array(z.enum(PERMISSION_NAMES))
        .min(1)
        .optional()
        .describe('Default: what the role allows, but for managing tokens, people and the installation.'),
      expiresAt: givenTime.nullable().optional().describe('Null is never. Default: in 90 days.'),
    }),
    output: token.extend({ secret: z.string().describe('Shown this once.') }),
    audit: {
      action: 'token.create',
      about: ({ name }, made) => ({ subject: made?.id, details: { name, person: made?.email, scopes: made?.scopes } }),
    },
    handle: (input, { installation, caller }) => createToken(installation.queries, caller, input),
  }),

  defineRoute({
    endpoint: 'DELETE /tokens/:id',
    summary: 'Revoke an API token',
    permission: 'tokens:manage',
    input: byId,
    output: token,
    audit: { action: 'token.revoke', about: ({ id }) => ({ subject: id }) },
    handle: ({ id }, { installation, caller }) => revokeToken(installation.queries, caller, id),
  }),
];
