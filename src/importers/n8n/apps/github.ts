import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { type Options, unlessEmpty } from '../options.ts';
import { appStep, either, limitOf, optional, renamed, required, same, type Translate } from './app.ts';
import { fieldsAt } from './records.ts';

const FILTERS = same('assignee', 'creator', 'mentioned', 'labels', 'since', 'state', 'sort', 'direction');

/** An operation on a repository. */
const on =
  (type: string, more: (node: NodeReader) => Options = () => ({})): Translate =>
  (node) => ({ type, owner: required(node, 'owner'), repository: required(node, 'repository'), ...more(node) });

const issue = (node: NodeReader): Options => ({ number: required(node, 'issueNumber') });
const pull = (node: NodeReader): Options => ({ number: required(node, 'pullRequestNumber') });
const part = (name: string): Translate => on('get-repository', () => ({ part: name }));
const listed = (type: string, filters: string): Translate =>
  on(type, (node) => ({ filters: fieldsAt(node, filters, FILTERS), limit: limitOf(node) }));
const repositories =
  (organisation?: true): Translate =>
  (node) => ({ type: 'list-repositories', owner: required(node, 'owner'), organisation, limit: limitOf(node) });

export const translators = [
  appStep({
    node: 'github',
    versions: [1, 1.1],
    family: 'github',
    credentials: { accessToken: 'githubApi', oAuth2: 'githubOAuth2Api' },
    stale: ['owner', 'repository', 'fileContent', 'binaryPropertyName', 'body', 'title', 'returnAll', 'limit'],
    resources: {
      issue: {
        create: on('create-issue', (node) => ({
          title: required(node, 'title'),
          body: optional(node, 'body'),
          ...peopleAt(node, ''),
        })),
        createComment: on('comment', (node) => ({ ...issue(node), body: required(node, 'body') })),
        edit: on('update-issue', (node) => ({
          ...issue(node),
          ...renamed(node, 'editFields', { ...same('title', 'body', 'state'), state_reason: 'reason' }),
          ...peopleAt(node, 'editFields.'),
        })),
        get: on('get-issue', issue),
      },
      file: {
        create: on('put-file', (node) => ({ ...commitOf(node), ...contentOf(node), only: 'create' })),
        edit: on('put-file', (node) => ({ ...commitOf(node), ...contentOf(node), only: 'replace' })),
        delete: on('delete-file', commitOf),
        get: on('get-file', (node) => ({
          path: required(node, 'filePath'),
          ref: optional(node, 'additionalParameters.reference'),
          into: either(node, 'asBinaryProperty', true, node.value('binaryPropertyName', 'data')),
        })),
        list: on('list-files', (node) => ({ path: optional(node, 'filePath') })),
      },
      repository: {
        getIssues: listed('list-issues', 'getRepositoryIssuesFilters'),
        getPullRequests: listed('list-pulls', 'getRepositoryPullRequestsFilters'),
        get: on('get-repository'),
        getLicense: part('license'),
        getProfile: part('profile'),
        listPopularPaths: part('paths'),
        listReferrers: part('referrers'),
      },
      pullRequest: {
        create: on('create-pull', (node) => ({
          title: required(node, 'title'),
          head: required(node, 'head'),
          base: required(node, 'base'),
          ...renamed(node, '', same('body', 'draft')),
        })),
        get: on('get-pull', pull),
        createComment: on('comment', (node) => ({ ...pull(node), body: required(node, 'body') })),
      },
      review: {
        create: on('review', (node) => ({
          ...pull(node),
          verdict: node.pick('event', {
            approve: 'APPROVE',
            requestChanges: 'REQUEST_CHANGES',
            comment: 'COMMENT',
            pending: undefined,
          }),
          body: optional(node, 'body'),
          commit: optional(node, 'additionalFields.commitId'),
        })),
        getAll: on('list-reviews', (node) => ({ ...pull(node), limit: limitOf(node) })),
      },
      release: {
        create: on('create-release', (node) => ({
          tag: required(node, 'releaseTag'),
          ...renamed(node, 'additionalFields', {
            ...same('body', 'draft', 'prerelease'),
            name: 'title',
            target_commitish: 'target',
          }),
        })),
        getAll: on('list-releases', (node) => ({ limit: limitOf(node) })),
      },
      user: {
        getRepositories: repositories(),
        invite: (node) => ({ type: 'invite', owner: required(node, 'organization'), email: required(node, 'email') }),
      },
      organization: { getRepositories: repositories(true) },
      workflow: {
        dispatch: on('dispatch', (node) => ({
          workflow: required(node, 'workflowId'),
          ref: optional(node, 'ref') ?? 'main',
          inputs: optional(node, 'inputs'),
        })),
      },
    },
  }),
];

function peopleAt(node: NodeReader, at: string): Options {
  const namesOf = (name: string): Json | undefined => {
    const names = node.rows(`${at}${name}s`).flatMap((row) => optional(node, `${row}.${name}`) ?? []);
    return names.length > 0 ? names : undefined;
  };
  return { labels: namesOf('label'), assignees: namesOf('assignee') };
}

function commitOf(node: NodeReader): Options {
  const person = (role: string): Json | undefined =>
    unlessEmpty(renamed(node, `additionalParameters.${role}`, same('name', 'email')));
  return {
    path: required(node, 'filePath'),
    message: required(node, 'commitMessage'),
    branch: optional(node, 'additionalParameters.branch.branch'),
    author: person('author'),
    committer: person('committer'),
  };
}

function contentOf(node: NodeReader): Options {
  return node.flag('binaryData')
    ? { file: node.value('binaryPropertyName', 'data') }
    : { text: node.value('fileContent', '') };
}
