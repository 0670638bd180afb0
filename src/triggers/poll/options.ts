import { z } from 'zod';
import { httpOptions } from '../../steps/http/options.ts';
import { duration } from '../../workflow/fields.ts';
import { pollingOptions } from './define.ts';

const { url, query, headers, json, form, queryArrays, credential, timeout, proxy, skipTlsVerification, pages } =
  httpOptions.shape;
const field = z.string().min(1);

/** The options in which expressions see `$cursor`. */
export const REQUEST_FIELDS = ['url', 'query', 'headers', 'json', 'form'];

export const pollOptions = pollingOptions.extend({
  method: z.enum(['GET', 'POST']).default('GET').describe('A POST must be a search, which changes nothing.'),
  url: url.describe('Expressions here and in `query`, `headers`, `json` and `form` see `$cursor`.'),
  query,
  queryArrays,
  headers,
  json,
  form,
  credential,
  timeout,
  proxy,
  skipTlsVerification,
  items: field.optional().describe('The field of the reply that holds the list. Default: the reply is the list.'),
  id: z
    .union([field, z.array(field).min(1)])
    .default('id')
    .describe('The field or fields that tell items apart. `[id, updated_at]` starts again for every change.'),
  cursor: z
    .strictObject({
      field: field
        .optional()
        .describe('A field of the items that rises, such as a time. `$cursor` follows the highest.'),
      reply: field.optional().describe('Instead, a field of the reply that says where to go on from.'),
      initial: z
        .union([z.string(), z.number()])
        .optional()
        .describe('`$cursor` at the first look. Default: null, which leaves it out of `query`.'),
      lookBack: duration
        .prefault('1m')
        .describe('How far `$cursor` stays behind a time, for items that become visible later than their time says.'),
    })
    .optional(),
  pages: pages
    .unwrap()
    .omit({ max: true, keepEnd: true })
    .optional()
    .describe('How to get the next page, as in the `http` step.'),
  order: z
    .enum(['oldest-first', 'newest-first'])
    .default('oldest-first')
    .describe('How the source lists items. With `newest-first` and no cursor, paging stops at what is known.'),
});

export type PollOptions = z.output<typeof pollOptions>;
