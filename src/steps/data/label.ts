import { z } from 'zod';
import { recordOf, text } from '../../workflow/fields.ts';
import { defineStep } from '../define.ts';

export const label = defineStep({
  type: 'label',
  summary: 'Labels the execution, so that a search finds it. Items pass through.',
  options: z.strictObject({
    labels: recordOf(text.nullish()).describe(
      'Names with values, such as `invoice: "{{ $json.id }}"`. Each item adds its own; an empty value adds none.',
    ),
  }),
  run: (context) =>
    context.each((item, { labels }) => {
      for (const [name, value] of Object.entries(labels)) if (value) context.label(name, value);
      return item;
    }),
});
