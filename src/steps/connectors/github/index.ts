import { z } from 'zod';
import { codeIn, jsonValue, text } from '../../../workflow/fields.ts';
import { optionIn } from '../../../workflow/languages/language.ts';
import { markdownLanguage } from '../../../workflow/languages/markup.ts';
import { mapOf } from '../../http/fields.ts';
import { defineConnector } from '../define.ts';
import { operation } from '../operation.ts';
import { path } from '../service.ts';
import { fileOperations } from './files.ts';
import { issueOperations } from './issues.ts';
import { GITHUB, owner, repo, repoOf, WHOLE } from './service.ts';

const PARTS = {
  details: '',
  license: '/license',
  profile: '/community/profile',
  paths: '/traffic/popular/paths',
  referrers: '/traffic/popular/referrers',
};

export const family = defineConnector({
  ...GITHUB,
  neverEmpty: ['branch'],
  languageOf: optionIn('body', markdownLanguage),
  operations: {
    ...fileOperations,
    ...issueOperations,

    'get-repository': operation({
      summary: 'Reads about a repository.',
      safety: 'read',
      options: {
        ...repo,
        part: codeIn(PARTS).default('details').describe('`paths` and `referrers` are those with the most visits.'),
      },
      request: (options) => ({ path: repoOf(options) + PARTS[options.part] }),
    }),

    'list-repositories': operation({
      summary: 'Lists the repositories of a person or organisation.',
      safety: 'read',
      options: {
        owner,
        organisation: z.boolean().default(false).describe('The owner is one, so its private repositories count too.'),
      },
      request: ({ owner, organisation }) => ({ path: path`/${organisation ? 'orgs' : 'users'}/${owner}/repos` }),
      list: WHOLE,
    }),

    invite: operation({
      summary: 'Invites someone to an organisation.',
      safety: 'once',
      options: { owner, email: text.describe('Their mail address.') },
      request: ({ owner, email }) => ({ method: 'POST', path: path`/orgs/${owner}/invitations`, json: { email } }),
    }),

    'create-release': operation({
      summary: 'Makes a release.',
      safety: 'once',
      looksUp: true,
      options: {
        ...repo,
        tag: text.describe('Its tag, which is made if it is not there.'),
        title: text.optional().describe('Default: the tag.'),
        body: text.optional().describe('Its notes, in Markdown.'),
        target: text.optional().describe('The branch or commit for a new tag.'),
        draft: z.boolean().optional().describe('Do not publish it yet.'),
        prerelease: z.boolean().optional().describe('It is not ready for production.'),
      },
      request: ({ tag, title, body, target, draft, prerelease, ...options }) => ({
        method: 'POST',
        path: `${repoOf(options)}/releases`,
        json: { tag_name: tag, name: title, body, target_commitish: target, draft, prerelease },
        // A draft cannot be found by its tag.
        verify: { path: repoOf(options) + path`/releases/tags/${tag}`, provesPresenceOnly: Boolean(draft) },
      }),
    }),

    'list-releases': operation({
      summary: "Lists a repository's releases, the newest first.",
      safety: 'read',
      options: repo,
      request: (options) => ({ path: `${repoOf(options)}/releases` }),
      list: WHOLE,
    }),

    dispatch: operation({
      summary: 'Starts a workflow of GitHub Actions.',
      safety: 'once',
      options: {
        ...repo,
        workflow: text.describe('Its id or the name of its file.'),
        ref: text.describe('The branch or tag to run on.'),
        inputs: jsonValue.optional().describe('A value for each of its inputs.'),
      },
      request: ({ workflow, ref, inputs, ...options }) => ({
        method: 'POST',
        path: repoOf(options) + path`/actions/workflows/${workflow}/dispatches`,
        json: { ref, inputs: mapOf(inputs, 'inputs') },
      }),
    }),
  },
});
