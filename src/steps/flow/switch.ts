import { z } from 'zod';
import type { Problem } from '../../workflow/declaration.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { isTemplate } from '../../workflow/template.ts';
import { defineStep } from '../define.ts';
import { checkCondition, compileCondition, condition } from './condition.ts';
import { route } from './route.ts';

const output = z.union([z.string(), z.number()], 'expected the name or number of an output');

export const switchStep = defineStep({
  type: 'switch',
  summary: 'Sends each item to the output of the first case that it meets, or to the one that an expression names.',
  options: z.strictObject({
    cases: z.array(z.strictObject({ when: condition, to: output })).default([]),
    otherwise: output.optional().describe('The output for items that meet no case. Default: they go nowhere.'),
    everyMatch: z.boolean().default(false).describe('Send an item to every case that it meets.'),
    to: output.optional().describe('In place of cases: an expression that gives the output, by name or number.'),
    outputs: z
      .array(z.string())
      .optional()
      .describe('The names of the outputs. Default: those that `cases` and `otherwise` name, in order.'),
  }),
  literal: ['outputs'],
  outputs: outputsOf,
  check,
  run(context, { expressions }) {
    const names = outputsOf(context.written);
    const tests = casesOf(context.written).map(({ when }, at) => compileCondition(when, `cases[${at}].when`));
    return route(context, expressions, ({ cases, otherwise, everyMatch, to }, surroundings, item) => {
      const chosen: (string | number | undefined)[] = 'to' in context.written ? [to] : [];
      for (const [at, { when, to }] of cases.entries())
        if ((everyMatch || chosen.length === 0) && tests[at]?.(when, surroundings)) chosen.push(to);
      if (chosen.length === 0 && otherwise !== undefined) chosen.push(otherwise);
      return chosen.map((wanted) => {
        const number = numberOf(wanted, names);
        if (number === undefined) throw new MasarError('no-such-output', noSuchOutput(wanted, names));
        return { to: number, item };
      });
    });
  },
});

function casesOf({ cases }: JsonObject): JsonObject[] {
  return Array.isArray(cases) ? cases.filter(isObject) : [];
}

function targetsOf(written: JsonObject): Json[] {
  return [...casesOf(written).map(({ to }) => to), written.otherwise, written.to].filter((to) => to !== undefined);
}

function outputsOf(written: JsonObject): string[] {
  return (written.outputs as string[] | undefined) ?? [...new Set(targetsOf(written).map(String))];
}

function numberOf(wanted: Json | undefined, names: string[]): number | undefined {
  const named = typeof wanted === 'string' ? names.indexOf(wanted) : -1;
  if (named >= 0) return named;
  return /^\d+$/.test(String(wanted)) && Number(wanted) < names.length ? Number(wanted) : undefined;
}

function noSuchOutput(wanted: Json | undefined, names: string[]): string {
  return `there is no output ${JSON.stringify(wanted)}; the outputs, numbered from 0, are ${names.join(', ')}`;
}

function check(written: JsonObject): Problem[] {
  if (Array.isArray(written.cases) === 'to' in written) return [{ message: 'expected either a list of cases or to' }];
  const names = outputsOf(written);
  const fixed = targetsOf(written).filter((to) => !isTemplate(String(to)));
  if (!written.outputs && fixed.filter((to) => typeof to === 'string').length < targetsOf(written).length)
    return [{ field: 'outputs', message: 'list the outputs when a number or an expression chooses among them' }];
  return [
    ...casesOf(written).flatMap(({ when }, at) => checkCondition(when, `cases[${at}].when`)),
    ...fixed.filter((to) => numberOf(to, names) === undefined).map((to) => ({ message: noSuchOutput(to, names) })),
  ];
}
