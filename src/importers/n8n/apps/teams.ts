import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appStep, limitOf, optional, renamed, required, same } from './app.ts';
import { sendAndWait } from './send-and-wait.ts';

const teamOf = (node: NodeReader): Options => ({ team: required(node, 'teamId') });
const channelOf = (node: NodeReader): Options => ({ ...teamOf(node), channel: required(node, 'channelId') });
const chatOf = (node: NodeReader): Options => ({ chat: required(node, 'chatId') });
const mostOf = (node: NodeReader): Options => ({ limit: limitOf(node, node.version < 2 ? 50 : 100) });

const messageOf = (node: NodeReader): Options => ({
  text: node.value('message', ''),
  html: node.choice(node.version < 2 ? 'messageType' : 'contentType', ['text', 'html']) === 'html',
});

export const translators = [
  appStep({
    node: 'microsoftTeams',
    versions: [1, 1.1, 2],
    family: 'teams',
    credentials: same('microsoftTeamsOAuth2Api', 'microsoftOAuth2Api'),
    // The group only fills the editor's lists.
    stale: ['options.includeLinkToWorkflow', 'groupId', 'groupSource'],
    resources: {
      channel: {
        create: (node) => ({
          type: 'create-channel',
          ...teamOf(node),
          title: required(node, 'name'),
          ...renamed(node, 'options', { description: 'description', type: 'kind' }),
        }),
        get: (node) => ({ type: 'get-channel', ...channelOf(node) }),
        getAll: (node) => ({ type: 'list-channels', ...teamOf(node), ...mostOf(node) }),
      },
      channelMessage: {
        create: (node) => ({
          type: 'send',
          ...channelOf(node),
          ...messageOf(node),
          thread: optional(node, 'options.makeReply'),
        }),
        reply: (node) => ({
          type: 'send',
          ...channelOf(node),
          ...messageOf(node),
          thread: required(node, 'messageId'),
        }),
        get: (node) => ({ type: 'get-message', ...channelOf(node), message: required(node, 'messageId') }),
        getAll: (node) => ({ type: 'history', ...channelOf(node), ...mostOf(node) }),
        getAllReplies: (node) => ({
          type: 'history',
          ...channelOf(node),
          thread: required(node, 'messageId'),
          ...mostOf(node),
        }),
      },
      chatMessage: {
        create: (node) => ({ type: 'send', ...chatOf(node), ...messageOf(node) }),
        sendAndWait: (node) => ({ ...sendAndWait(node), ...chatOf(node), html: true }),
        get: (node) => ({ type: 'get-message', ...chatOf(node), message: required(node, 'messageId') }),
        getAll: (node) => ({ type: 'history', ...chatOf(node), ...mostOf(node) }),
      },
      task: {
        create: (node) => ({
          type: 'create-task',
          plan: required(node, 'planId'),
          bucket: optional(node, 'bucketId'),
          title: required(node, 'title'),
          ...renamed(node, node.version < 2 ? 'additionalFields' : 'options', {
            assignedTo: 'user',
            dueDateTime: 'due',
            percentComplete: 'percentDone',
          }),
        }),
      },
    },
  }),
];
