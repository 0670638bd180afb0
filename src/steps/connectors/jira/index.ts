import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { jsonValue, text } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { jsonLanguage } from '../../../workflow/languages/index.ts';
import { optionIn } from '../../../workflow/languages/language.ts';
import { wikiLanguage } from '../../../workflow/languages/markup.ts';
import { fieldNames } from '../../data/fields.ts';
import { parseJson } from '../../http/fields.ts';
import { fileKey, keyOfFile } from '../../item-files.ts';
import { boundValues, checkQuotes, filled, searchLanguage } from '../bound.ts';
import { defineConnector } from '../define.ts';
import { limit, operation } from '../operation.ts';
import { amongNewest } from '../records.ts';
import { GONE_IS_DONE, type Paging } from '../service.ts';
import { succeeded } from '../values.ts';
import { API, issue, issueOf, JIRA, server } from './service.ts';
import { create, searchPath, update } from './write.ts';

const BY_TOKEN: Paging = { in: 'json', cursor: ['nextPageToken', 'nextPageToken'], size: ['maxResults', 100] };
const BY_OFFSET: Paging = { in: 'json', offset: 'startAt', size: ['maxResults', 100] };

const expand = fieldNames.optional().describe('More to give, such as `renderedFields` or `changelog`.');
const fields = fieldNames.optional().describe('The fields to give. Default: the usual ones.');
const structured = z
  .boolean()
  .default(false)
  .describe("Comments are documents in Atlassian's format, in place of wiki markup. Cloud only.");
const commentsOf = (issue: string, structured: boolean): string =>
  `${issueOf(issue, structured ? '/rest/api/3' : API)}/comment`;

export const family = defineConnector({
  ...JIRA,
  languageOf(field, { structured }) {
    if (field === 'document') return jsonLanguage;
    const isWiki = field === 'text' ? !structured : /^(description|fields\.(description|environment))$/.test(field);
    return isWiki ? wikiLanguage : undefined;
  },
  operations: {
    create,
    update,

    get: operation({
      summary: 'Reads an issue.',
      safety: 'read',
      options: { issue, fields, expand },
      request: ({ issue, fields, expand }) => ({ path: issueOf(issue), query: { fields, expand } }),
    }),

    search: operation({
      summary: 'Finds issues.',
      safety: 'read',
      narrowedBy: ['query'],
      options: {
        query: text
          .optional()
          .describe('In JQL, with a `?` for each value: `project = ? AND summary ~ ?`. Default: all.'),
        values: boundValues,
        fields,
        expand,
        server,
        limit,
      },
      check: ({ query }) => checkQuotes('query', query),
      languageOf: optionIn('query', searchLanguage),
      run: ({ query, values, fields = ['*navigable'], expand, server, limit }, { api }) =>
        api.list(
          {
            method: 'POST',
            path: searchPath(server),
            // Cloud refuses a search that has no condition.
            json: {
              jql: query ? filled(query, values) : 'created >= "1970-01-02"',
              fields,
              expand: server ? expand : expand?.join(),
            },
          },
          { items: 'issues', limit, paging: server ? BY_OFFSET : BY_TOKEN },
        ),
    }),

    delete: operation({
      summary: 'Deletes an issue for good.',
      safety: 'repeatable',
      options: {
        issue,
        subtasks: z.boolean().default(false).describe('Its subtasks too. Otherwise an issue that has any is refused.'),
      },
      request: ({ issue, subtasks }) => ({
        method: 'DELETE',
        path: issueOf(issue),
        query: { deleteSubtasks: subtasks },
        ...GONE_IS_DONE,
      }),
      output: succeeded,
    }),

    transitions: operation({
      summary: 'Lists the transitions that an issue can take now.',
      safety: 'read',
      options: { issue, expand },
      request: ({ issue, expand }) => ({ path: `${issueOf(issue)}/transitions`, query: { expand } }),
      output: ({ transitions }: { transitions: JsonObject[] }) => transitions,
    }),

    changelog: operation({
      summary: 'Lists the changes to an issue. Cloud only.',
      safety: 'read',
      options: { issue },
      request: ({ issue }) => ({ path: `${issueOf(issue)}/changelog` }),
      list: { items: 'values' },
    }),

    comment: operation({
      summary: 'Comments on an issue.',
      safety: 'once',
      looksUp: true,
      options: {
        issue,
        text: text.optional().describe('With `structured`, no character in it is markup.'),
        document: jsonValue.optional().describe("In place of `text`: a document in Atlassian's format."),
        structured,
        expand,
      },
      request({ issue, text = '', document, structured, expand }, call) {
        const given = typeof document === 'string' ? parseJson(document, 'document') : document;
        const body = given ?? (structured ? documentOf(text) : text);
        const path = commentsOf(issue, typeof body !== 'string');
        const verify = amongNewest<{ body: Json; created: string }>(
          call,
          () => ({ path, query: { orderBy: '-created', maxResults: 100 } }),
          {
            items: 'comments',
            madeAt: ({ created }) => created,
            isSame: (comment) => isDeepStrictEqual(comment.body, body),
          },
        );
        return { method: 'POST', path, query: { expand }, json: { body }, verify };
      },
    }),

    comments: operation({
      summary: 'Lists the comments on an issue.',
      safety: 'read',
      options: {
        issue,
        order: z.enum(['+created', '-created']).optional().describe('Default: the oldest first.'),
        structured,
        expand,
      },
      request: ({ issue, order, structured, expand }) => ({
        path: commentsOf(issue, structured),
        query: { orderBy: order, expand },
      }),
      list: { items: 'comments' },
    }),

    attach: operation({
      summary: 'Attaches a file to an issue.',
      safety: 'once',
      options: { issue, file: fileKey },
      request: ({ issue, file }, { item }) => ({
        method: 'POST',
        path: `${issueOf(issue)}/attachments`,
        headers: { 'X-Atlassian-Token': 'no-check' },
        multipart: [{ name: 'file', file: keyOfFile(item, file) }],
      }),
    }),

    user: operation({
      summary: 'Reads a person. Cloud only.',
      safety: 'read',
      options: { account: text.describe('Their account id.'), expand },
      request: ({ account, expand }) => ({ path: `${API}/user`, query: { accountId: account, expand } }),
    }),
  },
});

function documentOf(text: string): Json {
  return { type: 'doc', version: 1, content: [{ type: 'paragraph', content: [{ type: 'text', text }] }] };
}
