import { z } from 'zod';
import { defineStep, type Step } from '../define.ts';
import { checkCondition, compileCondition, condition } from './condition.ts';
import { route } from './route.ts';

const options = z.strictObject({
  when: condition.describe(
    'An expression that gives true or false; a comparison such as `{ value: "{{ $json.total }}", atLeast: 100 }`; or `all`, `any` or `not` of further conditions.',
  ),
  falseOnError: z
    .boolean()
    .default(false)
    .describe('An item whose values cannot be compared counts as not meeting the condition.'),
});

function sieve(type: string, summary: string, outputs: string[]): Step {
  return defineStep({
    type,
    summary,
    options,
    outputs: () => outputs,
    check: ({ when }) => checkCondition(when, 'when'),
    run(context, { expressions }) {
      const test = compileCondition(context.written.when, 'when');
      return route(context, expressions, ({ when, falseOnError }, surroundings, item) => {
        try {
          if (test(when, surroundings)) return item;
        } catch (error) {
          if (!falseOnError) throw error;
        }
        return outputs.length > 1 ? { to: 1, item } : undefined;
      });
    },
  });
}

export const ifStep = sieve('if', 'Sends each item to the output `true` or `false`.', ['true', 'false']);

export const filter = sieve('filter', 'Keeps the items that meet a condition.', ['main']);
