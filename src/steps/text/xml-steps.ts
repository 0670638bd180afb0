import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { jsonObject } from '../../workflow/fields.ts';
import { defineStep } from '../define.ts';
import { keepOptions, requiredField, resultOptions, withFields, withResult } from './result.ts';
import { buildXml, xmlStyle } from './xml-build.ts';
import { parseXml, xmlShape } from './xml-parse.ts';

export const fromXml = defineStep({
  type: 'from-xml',
  summary: 'Reads XML text into fields.',
  options: z.strictObject({
    field: z.string().default('data').describe('The field that holds the XML.'),
    into: z.string().optional().describe('The field that gets the result. Default: the item itself.'),
    ...xmlShape.shape,
    ...keepOptions,
  }),
  run: (context) =>
    context.each(async (item, { into, ...options }) => {
      const xml = requiredField(item, options.field);
      if (typeof xml !== 'string') throw new MasarError('bad-xml', `the field "${options.field}" does not hold text`);
      const parsed = await parseXml(xml, options);
      return into ? withResult(item, { ...options, into }, parsed) : withFields(item, options, parsed);
    }),
});

export const toXml = defineStep({
  type: 'to-xml',
  summary: 'Writes fields as XML text.',
  neverEmpty: ['value'],
  options: z.strictObject({
    value: jsonObject.optional().describe('What to write. Default: the whole item.'),
    ...xmlStyle.shape,
    ...resultOptions,
  }),
  run: (context) =>
    context.each(async (item, options) =>
      withResult(item, options, await buildXml(options.value ?? item.json, options)),
    ),
});
