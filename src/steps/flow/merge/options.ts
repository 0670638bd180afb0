import { z } from 'zod';
import type { Problem } from '../../../workflow/declaration.ts';
import { jsonValue, text } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import { allowAbsent, count, literalNames, pairedFields } from '../../data/fields.ts';

export const mergeOptions = z.strictObject({
  mode: z
    .enum(['append', 'fields', 'position', 'pairs', 'choose', 'sql'])
    .default('append')
    .describe(
      '`fields` joins two inputs, A and B, on equal values; `pairs` joins every item of A with every one of B.',
    ),
  inputs: z
    .int()
    .min(1)
    .max(limits.portsPerStep)
    .default(2)
    .describe('How many inputs there are. They are numbered from 0.'),
  needs: z.array(z.int().min(0)).default([]).describe('The inputs without whose items the step does not run.'),

  by: pairedFields.default([]).describe('`fields`: what must be equal; as `{ a, b }` where the names differ.'),
  keep: z
    .enum(['matches', 'non-matches', 'all-a', 'all-b', 'all'])
    .default('matches')
    .describe('`fields`: `all-a` keeps every item of A, joined with its matches if it has any.'),
  only: z.enum(['a', 'b']).optional().describe('`fields`: put out the matches or non-matches of one input, unjoined.'),
  matches: z
    .enum(['all', 'first', 'last'])
    .default('all')
    .describe('`fields`: which items of B pair up with one of A.'),
  compare: z
    .enum(['exact', 'text', 'loose'])
    .default('exact')
    .describe('`fields`: as `text`, 3 equals "3". With `loose`, true also equals 1, and "" equals null.'),
  matchNull: z.boolean().default(false).describe('`fields`: null matches null.'),
  matchesFirst: z.boolean().default(false).describe('`fields`: items with no match come last, not in their place.'),
  markSource: z.boolean().default(false).describe('`fields`: a non-match gets `_source`, `input1` or `input2`.'),
  allowAbsent,
  literalNames,

  unpaired: z
    .enum(['keep', 'drop', 'keep-first-input', 'keep-lone-input'])
    .default('keep')
    .describe('`position`: what becomes of the surplus. `keep-lone-input` drops it unless the other input is empty.'),

  prefer: count.optional().describe('The input whose value wins a clash. Default: the last; for `all-b`, the first.'),
  depth: z
    .enum(['objects', 'objects-and-lists', 'none'])
    .default('objects')
    .describe('Which nested values are joined in turn, instead of one replacing the other.'),
  keepFilled: z.boolean().default(false).describe('Null and empty text do not replace a value.'),
  numbered: z
    .enum(['never', 'always', 'also-plain'])
    .default('never')
    .describe('Avoid clashes by adding `_1`, `_2`… to every name. `also-plain` repeats the last input without.'),

  use: z
    .union([z.literal('none'), count])
    .default(0)
    .describe('`choose`: the input whose items go on, or `none` for one empty item.'),

  query: z.string().optional().describe('`sql`: a query in the dialect of AlaSQL, on the tables input1, input2…'),
  parameters: z
    .union([z.array(jsonValue), text.transform(valuesIn)])
    .default([])
    .describe('`sql`: the values for each `?` in the query: a list, or text with commas between them.'),
  ifNoRows: jsonValue.optional().describe('`sql`: the item to put out when the query finds nothing.'),
});

function valuesIn(list: string): Json[] {
  return list.split(',').map((part) => (String(Number(part)) === part.trim() ? Number(part) : part.trim()));
}

export type MergeOptions = z.output<typeof mergeOptions>;

export function checkMerge({ mode, by, query, inputs = 2, needs = [], use, prefer }: JsonObject): Problem[] {
  const problems: Problem[] = [];
  if (mode === 'fields' && by === undefined) problems.push({ field: 'by', message: 'name the fields to match' });
  if (mode !== 'fields' && by !== undefined) problems.push({ field: 'by', message: 'this needs `mode: fields`' });
  if ((mode === 'sql') !== (query !== undefined))
    problems.push({ field: 'query', message: 'this and `mode: sql` need each other' });
  if ((mode === 'fields' || mode === 'pairs') && inputs !== 2)
    problems.push({ field: 'inputs', message: `\`${mode}\` joins two inputs` });
  for (const [field, value] of Object.entries({ needs, use, prefer }))
    if ([value].flat().some((input) => typeof input === 'number' && input >= Number(inputs)))
      problems.push({ field, message: `inputs are numbered from 0 to ${Number(inputs) - 1}` });
  return problems;
}
