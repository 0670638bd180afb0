import { z } from 'zod';
import { codeIn, jsonObject, text, type Values } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { plainJson } from '../../../workflow/json.ts';
import { fieldNames } from '../../data/fields.ts';
import { fileKey } from '../../item-files.ts';
import { dateIn, dateValue } from '../dates.ts';
import { defineConnector } from '../define.ts';
import { count, operation } from '../operation.ts';
import { type Fields, GONE_IS_DONE } from '../service.ts';
import { succeeded } from '../values.ts';
import { upload } from './drive/files.ts';
import { YOUTUBE } from './service.ts';

const API = '/youtube/v3';
/** The parts of each kind that anybody may read. */
const PARTS = {
  videos:
    'contentDetails,id,liveStreamingDetails,localizations,player,recordingDetails,snippet,statistics,status,topicDetails',
  channels: 'brandingSettings,contentDetails,id,localizations,snippet,statistics,status,topicDetails',
  playlists: 'contentDetails,id,localizations,player,snippet,status',
  playlistItems: 'contentDetails,id,snippet,status',
};

const about = {
  title: text.describe('Its title.'),
  description: text.optional().describe('Its description.'),
  privacy: z.enum(['private', 'unlisted', 'public']).optional().describe('Who can see it.'),
  language: text.optional().describe('Of the title and description, such as `ar`.'),
};
const video = {
  ...about,
  category: text.optional().describe('The id of its category.'),
  tags: fieldNames.optional().describe('Words by which it is found.'),
  publishAt: dateValue.optional().describe('When a private video becomes public.'),
  status: jsonObject.default({}).describe('More of its status, such as `selfDeclaredMadeForKids` or `license`.'),
};

export const family = defineConnector({
  ...YOUTUBE,
  operations: {
    list: operation({
      summary: 'Reads videos, channels, playlists or the entries of a playlist.',
      safety: 'read',
      options: {
        resource: codeIn(PARTS).describe('The kind.'),
        filters: jsonObject.describe("YouTube's own, such as `id`, `playlistId` or `mine`."),
        parts: fieldNames.prefault('*').describe('The parts to give, such as `snippet`, or `*`.'),
      },
      request: ({ resource, filters, parts }) => ({
        path: `${API}/${resource}`,
        query: { ...filters, part: parts.includes('*') ? PARTS[resource] : parts.join() },
      }),
      list: { items: 'items' },
    }),

    search: operation({
      summary: 'Finds videos.',
      safety: 'read',
      narrowedBy: ['filters', 'from', 'until'],
      options: {
        filters: jsonObject.default({}).describe("YouTube's own, such as `q`, `channelId` or `order`."),
        from: dateValue.optional().describe('Only those published since.'),
        until: dateValue.optional().describe('Only those published before.'),
      },
      request: ({ filters, from, until }, { context: { workflow } }) => ({
        path: `${API}/search`,
        query: {
          ...filters,
          part: 'snippet',
          type: 'video',
          publishedAfter: timeOf(from, workflow.timezone),
          publishedBefore: timeOf(until, workflow.timezone),
        },
      }),
      list: { items: 'items' },
    }),

    upload: operation({
      summary: 'Uploads a video.',
      safety: 'once',
      options: { file: fileKey, ...video, notify: z.boolean().optional().describe('Tell subscribers. Default: yes.') },
      async run(options, { api, file, context }) {
        const json = videoOf(options, context.workflow.timezone);
        const query = { part: Object.keys(json).join(), notifySubscribers: options.notify };
        const made = await upload(api, { method: 'POST', path: `${API}/videos`, query, json }, file(options.file));
        return { ...made, uploadId: made.id };
      },
    }),

    'update-video': operation({
      summary: 'Changes the given details of a video.',
      safety: 'repeatable',
      options: { video: text.describe('Its id.'), ...video, title: about.title.optional() },
      async run(options, { api, context }) {
        const changes = plainJson<Record<string, JsonObject>>(videoOf(options, context.workflow.timezone));
        const request = { path: `${API}/videos`, query: { part: Object.keys(changes).join() } };
        // YouTube clears whatever a part leaves out.
        const [before] = await api.list<Record<string, JsonObject>>(
          { ...request, query: { ...request.query, id: options.video } },
          { items: 'items' },
        );
        // Only a private video may have a time to be published.
        if (options.privacy && options.privacy !== 'private') delete before?.status?.publishAt;
        const parts = Object.entries(changes).map(([part, fields]) => [part, { ...before?.[part], ...fields }]);
        return api.send({ ...request, method: 'PUT', json: { id: options.video, ...Object.fromEntries(parts) } });
      },
    }),

    'create-playlist': operation({
      summary: 'Makes a playlist.',
      safety: 'once',
      options: about,
      request: ({ title, description, privacy, language }) => ({
        method: 'POST',
        path: `${API}/playlists`,
        query: { part: 'snippet,status' },
        json: { snippet: { title, description, defaultLanguage: language }, status: { privacyStatus: privacy } },
      }),
    }),

    'add-to-playlist': operation({
      summary: 'Adds a video to a playlist.',
      safety: 'once',
      options: {
        playlist: text.describe('The id of the playlist.'),
        video: text.describe('The id of the video.'),
        position: count.optional().describe('From 0. Default: last.'),
      },
      request: ({ playlist, video, position }) => ({
        method: 'POST',
        path: `${API}/playlistItems`,
        query: { part: 'snippet,contentDetails' },
        json: { snippet: { playlistId: playlist, position, resourceId: { kind: 'youtube#video', videoId: video } } },
      }),
    }),

    delete: operation({
      summary: 'Deletes a video, a playlist or an entry of one, for good.',
      safety: 'repeatable',
      options: {
        resource: z.enum(['videos', 'playlists', 'playlistItems']).describe('The kind.'),
        record: text.describe('Its id.'),
      },
      request: ({ resource, record }) => ({
        method: 'DELETE',
        path: `${API}/${resource}`,
        query: { id: record },
        ...GONE_IS_DONE,
      }),
      output: succeeded,
    }),
  },
});

function timeOf(given: string | number | undefined, zone: string): string | undefined {
  return given ? dateIn(given, zone).toUTC().toISO() : undefined;
}

function videoOf(options: Omit<Values<typeof video>, 'title'> & { title?: string | undefined }, zone: string): Fields {
  const { title, description, tags, category, language, privacy, publishAt } = options;
  return {
    snippet: { title, description, tags, categoryId: category, defaultLanguage: language },
    status: { ...options.status, ...(privacy && { privacyStatus: privacy }), publishAt: timeOf(publishAt, zone) },
  };
}
