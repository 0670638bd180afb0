import { jsonObject, text } from '../../workflow/fields.ts';
import { markdownLanguage } from '../../workflow/languages/markup.ts';
import { defineConnector } from './define.ts';
import { limit, operation } from './operation.ts';
import { amongNewest } from './records.ts';
import { GONE_IS_DONE, path } from './service.ts';

type Card = { id: string; name: string; desc: string };

/** People paste an address where an id is asked for. */
const id = text.transform((given) => /^https?:\/\/[^/]+\/[bc]\/(\w+)/.exec(given)?.[1] ?? given.trim());
const card = id.describe('The id or the address of the card.');
const board = id.describe('The id or the address of the board.');
const list = text.describe('The id of the list.');
const values = jsonObject
  .default({})
  .describe("Fields of the card, by Trello's names, such as `due`, `idLabels` and `idMembers`.");
const filters = jsonObject.default({}).describe("Trello's own, such as `fields`.");
const most = <Entry>(entries: Entry[], { limit }: { limit?: number | undefined }): Entry[] => entries.slice(0, limit);

export const family = defineConnector({
  name: 'trello',
  title: 'Trello',
  baseUrl: 'https://api.trello.com',
  credentials: ['custom', 'header'],
  arrays: 'comma',
  errors: { messages: ['message'], rules: [{ status: [429], means: 'temporary', pauseSeconds: 10 }] },
  languageOf: (field) => (['description', 'text', 'values.desc'].includes(field) ? markdownLanguage : undefined),
  operations: {
    'create-card': operation({
      summary: 'Adds a card to a list.',
      safety: 'once',
      looksUp: true,
      options: {
        list,
        title: text.describe('Its name.'),
        description: text.default('').describe('In Markdown.'),
        values,
      },
      request: ({ list, title, description, values }, call) => ({
        method: 'POST',
        path: '/1/cards',
        json: { ...values, idList: list, name: title, desc: description },
        verify: amongNewest<Card>(call, () => ({ path: path`/1/lists/${list}/cards` }), {
          // An id begins with the second in which it was made.
          madeAt: ({ id }) => new Date(Number.parseInt(id.slice(0, 8), 16) * 1000).toISOString(),
          isSame: ({ name, desc }) => name === title && desc === description,
        }),
      }),
    }),

    'update-card': operation({
      summary: 'Changes a card, or moves it to the list `idList`.',
      safety: 'repeatable',
      options: { card, values },
      request: ({ card, values }) => ({ method: 'PUT', path: path`/1/cards/${card}`, json: values }),
    }),

    'get-card': operation({
      summary: 'Reads a card.',
      safety: 'read',
      options: { card, filters },
      request: ({ card, filters }) => ({ path: path`/1/cards/${card}`, query: filters }),
    }),

    'delete-card': operation({
      summary: 'Deletes a card for good.',
      safety: 'repeatable',
      options: { card },
      request: ({ card }) => ({ method: 'DELETE', path: path`/1/cards/${card}`, ...GONE_IS_DONE }),
    }),

    comment: operation({
      summary: 'Comments on a card.',
      safety: 'once',
      options: { card, text: text.describe('In Markdown.') },
      request: ({ card, text }) => ({ method: 'POST', path: path`/1/cards/${card}/actions/comments`, json: { text } }),
    }),

    cards: operation({
      summary: 'Lists the cards of a list.',
      safety: 'read',
      options: { list, filters, limit },
      request: ({ list, filters }) => ({ path: path`/1/lists/${list}/cards`, query: filters }),
      output: most<Card>,
    }),

    'create-list': operation({
      summary: 'Adds a list to a board.',
      safety: 'once',
      options: {
        board,
        title: text.describe('Its name.'),
        position: text.optional().describe('`top`, `bottom` or a number.'),
      },
      request: ({ board, title, position }) => ({
        method: 'POST',
        path: path`/1/boards/${board}/lists`,
        json: { name: title, pos: position },
      }),
    }),

    lists: operation({
      summary: 'Lists the lists of a board.',
      safety: 'read',
      options: { board, filters, limit },
      request: ({ board, filters }) => ({ path: path`/1/boards/${board}/lists`, query: filters }),
      output: most<Card>,
    }),
  },
});
