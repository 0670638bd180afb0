import { z } from 'zod';
import type { ValueOperation } from '../../store/state/values.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import { quote } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { setField } from '../field-path.ts';
import { operateOnEach, storeEffect } from './operate.ts';
import { WORKFLOW_SCOPE } from './static-data.ts';

const options = z.strictObject({
  operation: z.enum(['get', 'set', 'add', 'delete']).describe('`add` counts: no two executions get the same sum.'),
  key: text,
  value: jsonValue.optional().describe('What `set` stores, or what `add` adds (default 1).'),
  default: jsonValue.optional().describe('What `get` gives when the key has no value. Default: null.'),
  into: z.string().default('value').describe('The field that gets the value of `get` and the sum of `add`.'),
});

export const state = defineStep({
  type: 'state',
  summary: 'Reads and writes values that the workflow keeps from one execution to the next.',
  options,
  literal: ['operation'],
  check: ({ operation, value }) =>
    operation === 'set' && value === undefined ? [{ field: 'value', message: '`set` needs a value' }] : [],
  effect: ({ operation }) => storeEffect(operation !== 'get'),
  run: (context) =>
    operateOnEach(
      context,
      context.written.operation === 'get' ? 'read' : 'write',
      (_item, options) => operationFor(options, 'value' in context.written),
      (item, value, { operation, into, default: fallback = null }) =>
        operation === 'get' || operation === 'add'
          ? { json: setField(item.json, into, value ?? fallback), files: item.files }
          : item,
    ),
});

function operationFor({ operation, key, value }: z.output<typeof options>, hasValue: boolean): ValueOperation {
  if (!key) throw new MasarError('empty-key', 'the key is empty', { field: 'key' });
  const place = { on: 'value', scope: WORKFLOW_SCOPE, name: key } as const;
  if (operation === 'set') return { ...place, do: 'set', value: value ?? null };
  if (operation !== 'add') return { ...place, do: operation };
  const amount = hasValue ? value : 1;
  if (typeof amount !== 'number')
    throw new MasarError('wrong-type', `${quote(value)} is not a number`, { field: 'value' });
  return { ...place, do: 'add', value: amount };
}
