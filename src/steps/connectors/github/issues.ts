// Issues, pull requests and their reviews.
import { z } from 'zod';
import { jsonObject, text } from '../../../workflow/fields.ts';
import { fieldNames } from '../../data/fields.ts';
import { count, operation } from '../operation.ts';
import { amongNewest } from '../records.ts';
import { type Repo, repo, repoOf, WHOLE } from './service.ts';

type Written = { title?: string; body: string | null; created_at: string; submitted_at: string };

const numbered = { ...repo, number: count.describe('The number of the issue or pull request.') };
const issueOf = (options: Repo & { number: number }): string => `${repoOf(options)}/issues/${options.number}`;
const pullOf = (options: Repo & { number: number }): string => `${repoOf(options)}/pulls/${options.number}`;

const title = text.describe('The title.');
const body = text.describe('The text, in Markdown.');
const state = z.enum(['open', 'closed']).optional().describe('Opens or closes it.');
const people = {
  labels: fieldNames.optional().describe('All of its labels.'),
  assignees: fieldNames.optional().describe('The logins of all who are assigned.'),
};
const filters = jsonObject
  .default({})
  .describe("GitHub's own, such as `state`, `labels`, `since`, `sort` and `direction`.");
const isText = (entry: Written, sent = ''): boolean => (entry.body ?? '').trim() === sent.trim();

export const issueOperations = {
  'create-issue': operation({
    summary: 'Opens an issue.',
    safety: 'once',
    looksUp: true,
    options: { ...repo, title, body: body.optional(), ...people },
    request({ title, body, labels, assignees, ...options }, call) {
      const path = `${repoOf(options)}/issues`;
      const verify = amongNewest<Written>(call, (since) => ({ path, query: { since, state: 'all', per_page: 100 } }), {
        madeAt: (issue) => issue.created_at,
        isSame: (issue) => issue.title === title.trim() && isText(issue, body),
      });
      return { method: 'POST', path, json: { title, body, labels, assignees }, verify };
    },
  }),

  'update-issue': operation({
    summary: 'Changes an issue, or the labels and assignees of a pull request.',
    safety: 'repeatable',
    options: {
      ...numbered,
      title: title.optional(),
      body: body.optional(),
      state,
      reason: z.enum(['completed', 'not_planned', 'reopened']).optional().describe('Why its state changes.'),
      ...people,
    },
    request: ({ title, body, state, reason, labels, assignees, ...options }) => ({
      method: 'PATCH',
      path: issueOf(options),
      json: { title, body, state, state_reason: reason, labels, assignees },
    }),
  }),

  'get-issue': operation({
    summary: 'Reads an issue.',
    safety: 'read',
    options: numbered,
    request: (options) => ({ path: issueOf(options) }),
  }),

  'list-issues': operation({
    summary: "Lists a repository's issues, among which GitHub counts pull requests.",
    safety: 'read',
    narrowedBy: ['filters'],
    options: { ...repo, filters },
    request: (options) => ({ path: `${repoOf(options)}/issues`, query: options.filters }),
    list: WHOLE,
  }),

  comment: operation({
    summary: 'Comments on an issue or pull request.',
    safety: 'once',
    looksUp: true,
    options: { ...numbered, body },
    request({ body, ...options }, call) {
      const path = `${issueOf(options)}/comments`;
      const verify = amongNewest<Written>(call, (since) => ({ path, query: { since, per_page: 100 } }), {
        madeAt: (comment) => comment.created_at,
        isSame: (comment) => isText(comment, body),
      });
      return { method: 'POST', path, json: { body }, verify };
    },
  }),

  'create-pull': operation({
    summary: 'Opens a pull request.',
    // GitHub refuses a second one for the same branches.
    safety: 'once',
    looksUp: true,
    options: {
      ...repo,
      title,
      body: body.optional(),
      head: text.describe('The branch with the changes.'),
      base: text.describe('The branch that is to get them.'),
      draft: z.boolean().optional().describe('It is not ready for review.'),
    },
    request: ({ title, body, head, base, draft, ...options }) => ({
      method: 'POST',
      path: `${repoOf(options)}/pulls`,
      json: { title, body, head, base, draft },
      verify: {
        path: `${repoOf(options)}/pulls`,
        query: { head: head.includes(':') ? head : `${options.owner}:${head}`, base },
        found: (open: Written[]) => open.find((pull) => pull.title === title.trim()),
        // It may have been closed or merged since.
        provesPresenceOnly: true,
      },
    }),
  }),

  'get-pull': operation({
    summary: 'Reads a pull request.',
    safety: 'read',
    options: numbered,
    request: (options) => ({ path: pullOf(options) }),
  }),

  'list-pulls': operation({
    summary: "Lists a repository's pull requests.",
    safety: 'read',
    narrowedBy: ['filters'],
    options: { ...repo, filters },
    request: (options) => ({ path: `${repoOf(options)}/pulls`, query: options.filters }),
    list: WHOLE,
  }),

  review: operation({
    summary: 'Reviews a pull request.',
    safety: 'once',
    looksUp: true,
    options: {
      ...numbered,
      verdict: z
        .enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT'])
        .optional()
        .describe('Default: the review stays a draft.'),
      body: body.optional(),
      commit: text.optional().describe('The commit that was reviewed. Default: the latest.'),
    },
    request({ verdict, body, commit, ...options }, call) {
      const path = `${pullOf(options)}/reviews`;
      const verify = amongNewest<Written>(call, () => ({ path, query: { per_page: 100 } }), {
        madeAt: (review) => review.submitted_at,
        // Anybody's approval may have no text.
        isSame: (review) => Boolean(body) && isText(review, body),
      });
      return { method: 'POST', path, json: { event: verdict, body, commit_id: commit }, verify };
    },
  }),

  'list-reviews': operation({
    summary: 'Lists the reviews of a pull request.',
    safety: 'read',
    options: numbered,
    request: (options) => ({ path: `${pullOf(options)}/reviews` }),
    list: WHOLE,
  }),
};
