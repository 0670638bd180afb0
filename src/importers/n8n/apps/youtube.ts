import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appStep, limitOf, optional, renamed, required, same, type Translate } from './app.ts';
import { fieldsAt } from './records.ts';

const ABOUT = { description: 'description', privacyStatus: 'privacy', defaultLanguage: 'language' };

const get =
  (resource: string, id: string): Translate =>
  (node) => ({ type: 'list', resource, filters: { id: required(node, id) }, parts: node.value('part') });
const remove =
  (resource: string, id: string): Translate =>
  (node) => ({ type: 'delete', resource, record: required(node, id) });

/** With no filter, n8n lists the account's own. */
const getAll =
  (resource: string): Translate =>
  (node) => {
    const filters = fieldsAt(node, 'filters', same('id', 'channelId', 'forUsername'));
    return {
      type: 'list',
      resource,
      filters: Object.keys(filters).length > 0 ? filters : { mine: true },
      parts: node.value('part'),
      limit: limitOf(node, 25),
    };
  };

export const translators = [
  appStep({
    node: 'youTube',
    versions: [1],
    family: 'youtube',
    credentials: { oAuth2: 'youTubeOAuth2Api' },
    // The region only chooses which categories the editor offers.
    stale: ['regionCode', 'returnAll', 'limit'],
    resources: {
      channel: { getAll: getAll('channels'), get: get('channels', 'channelId') },
      playlist: {
        getAll: getAll('playlists'),
        get: get('playlists', 'playlistId'),
        create: (node) => ({
          type: 'create-playlist',
          title: required(node, 'title'),
          ...renamed(node, 'options', ABOUT),
        }),
        delete: remove('playlists', 'playlistId'),
      },
      playlistItem: {
        add: (node) => ({
          type: 'add-to-playlist',
          playlist: required(node, 'playlistId'),
          video: required(node, 'videoId'),
          position: optional(node, 'options.position'),
        }),
        get: get('playlistItems', 'playlistItemId'),
        getAll: (node) => ({
          type: 'list',
          resource: 'playlistItems',
          filters: { playlistId: required(node, 'playlistId') },
          parts: node.value('part'),
          limit: limitOf(node, 25),
        }),
        delete: remove('playlistItems', 'playlistItemId'),
      },
      video: {
        getAll(node) {
          const filters = fieldsAt(
            node,
            'filters',
            same('channelId', 'q', 'regionCode', 'videoCategoryId', 'videoType'),
          );
          const times = fieldsAt(node, 'filters', { publishedAfter: 'from', publishedBefore: 'until' });
          const mine = Object.keys({ ...filters, ...times }).length === 0;
          return {
            type: 'search',
            filters: {
              ...filters,
              ...(mine && { forMine: true }),
              ...fieldsAt(node, 'options', same('order', 'safeSearch')),
            },
            ...times,
            limit: limitOf(node, 25),
          };
        },
        get: get('videos', 'videoId'),
        upload: (node) => ({
          type: 'upload',
          file: node.value('binaryProperty', 'data'),
          ...videoAt(node, 'options'),
          notify: node.value('options.notifySubscribers'),
        }),
        update(node) {
          node.safer('details that the step does not give are kept, where YouTube would clear them');
          node.ignore('updateFields.notifySubscribers');
          return { type: 'update-video', video: required(node, 'videoId'), ...videoAt(node, 'updateFields') };
        },
        delete: remove('videos', 'videoId'),
      },
    },
  }),
];

function videoAt(node: NodeReader, at: string): Options {
  return {
    title: required(node, 'title'),
    category: optional(node, 'categoryId'),
    ...renamed(node, at, { ...ABOUT, ...same('tags', 'publishAt') }),
    status: fieldsAt(node, at, same('embeddable', 'license', 'publicStatsViewable', 'selfDeclaredMadeForKids')),
  };
}
