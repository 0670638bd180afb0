import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appStep, limitOf, optional, renamed, required, same } from './app.ts';
import { bound } from './bound.ts';
import { mapAt } from './records.ts';

const CREDENTIALS = {
  cloud: 'jiraSoftwareCloudApi',
  server: 'jiraSoftwareServerApi',
  serverPat: 'jiraSoftwareServerPatApi',
};

const isServer = (node: NodeReader): true | undefined =>
  String(node.raw('jiraVersion')).startsWith('server') || undefined;
const issueOf = (node: NodeReader): Options => ({ issue: required(node, 'issueKey') });

export const translators = [
  appStep({
    node: 'jira',
    versions: [1],
    family: 'jira',
    credentials: CREDENTIALS,
    credentialBy: 'jiraVersion',
    stale: ['returnAll', 'limit', 'comment', 'additionalFields.updateHistory'],
    resources: {
      issue: {
        create: (node) => ({
          type: 'create',
          project: required(node, 'project'),
          issueType: required(node, 'issueType'),
          summary: required(node, 'summary'),
          ...detailsAt(node, 'additionalFields'),
        }),
        update: (node) => ({
          type: 'update',
          ...issueOf(node),
          ...renamed(node, 'updateFields', { ...same('summary', 'issueType'), statusId: 'transition' }),
          ...detailsAt(node, 'updateFields'),
        }),
        get(node) {
          if (node.flag('simplifyOutput')) node.lacks('simplified output');
          return { type: 'get', ...issueOf(node), ...renamed(node, 'additionalFields', same('fields', 'expand')) };
        },
        getAll: (node) => ({
          type: 'search',
          ...bound(node, optional(node, 'options.jql')),
          ...renamed(node, 'options', same('fields', 'expand')),
          server: isServer(node),
          limit: limitOf(node),
        }),
        delete: (node) => ({ type: 'delete', ...issueOf(node), subtasks: node.value('deleteSubtasks') }),
        transitions: (node) => ({
          type: 'transitions',
          ...issueOf(node),
          expand: optional(node, 'additionalFields.expand'),
        }),
        changelog: (node) => ({ type: 'changelog', ...issueOf(node), limit: limitOf(node) }),
      },
      issueComment: {
        add: (node) => ({
          type: 'comment',
          ...issueOf(node),
          ...(node.flag('jsonParameters')
            ? { document: required(node, 'commentJson') }
            : { text: required(node, 'comment') }),
          structured: !node.flag('options.wikiMarkup') && !isServer(node),
          expand: optional(node, 'options.expand'),
        }),
        getAll: (node) => ({
          type: 'comments',
          ...issueOf(node),
          ...renamed(node, 'options', { orderBy: 'order', expand: 'expand' }),
          structured: !isServer(node),
          limit: limitOf(node),
        }),
      },
      issueAttachment: {
        add: (node) => ({ type: 'attach', ...issueOf(node), file: node.value('binaryPropertyName', 'data') }),
      },
      user: {
        get: (node) => ({
          type: 'user',
          account: required(node, 'accountId'),
          expand: optional(node, 'additionalFields.expand'),
        }),
      },
    },
  }),
];

function detailsAt(node: NodeReader, at: string): Options {
  return {
    ...renamed(node, at, {
      ...same('description', 'assignee', 'reporter', 'priority'),
      componentIds: 'components',
      parentIssueKey: 'parent',
    }),
    labels: [optional(node, `${at}.labels`), optional(node, `${at}.serverLabels`)].find((given) => given !== undefined),
    fields: mapAt(node, `${at}.customFieldsUi.customFieldsValues`, 'fieldId', 'fieldValue'),
    server: isServer(node),
  };
}
