import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import { isObject, jsonOrText } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';

export const stop = defineStep({
  type: 'stop',
  summary: 'Fails the execution, which then becomes a dead letter.',
  options: z.strictObject({
    message: text.optional().describe('Default: the `message` of the details.'),
    details: jsonValue.optional().describe('Kept with the failure. JSON text is parsed.'),
  }),
  evaluates: 'first',
  run(context) {
    const options = context.options();
    const details = typeof options.details === 'string' ? jsonOrText(options.details) : options.details;
    const said = isObject(details) ? (details.message ?? details.description ?? details.error) : details;
    const message = options.message || (typeof said === 'string' && said) || 'the workflow stopped with an error';
    throw new MasarError('stopped', message, { details });
  },
});
