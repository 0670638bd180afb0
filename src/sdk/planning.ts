// Makes a step that code asks for into what the engine runs for a drawn one.
import { z } from 'zod';
import type { Expressions } from '../engine/expressions.ts';
import { Options } from '../engine/options.ts';
import { type PlannedStep, tagOf } from '../engine/plan.ts';
import type { StepType } from '../engine/step.ts';
import { stepFields } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { firstIssue } from '../workflow/issues.ts';
import type { StepSettings } from './declared.ts';

const USUAL = stepFields.parse({ name: 'step', type: '' });
const settingsSchema = stepFields.pick({ retry: true, repeatable: true, settleWithin: true });

export const BARE = { type: '', summary: '', options: z.strictObject({}) };
const NO_OPTIONS = new Options({}, BARE, {} as Expressions);

export function planStep(
  name: string,
  kind: StepType,
  { retry, repeatable, settleWithin }: StepSettings = {},
  options = NO_OPTIONS,
): PlannedStep {
  const isUsual = (retry ?? repeatable ?? settleWithin) === undefined;
  const settings = isUsual ? USUAL : parsed(settingsSchema, { retry, repeatable, settleWithin });
  return {
    name,
    type: kind.type,
    onError: 'fail',
    retry: settings.retry,
    repeatable: settings.repeatable,
    settleWithin: settings.settleWithin,
    once: false,
    alwaysOutput: false,
    kind,
    options,
    index: -1,
    tag: tagOf(name),
    inputCount: kind.inputs?.(options.written) ?? 1,
    connectedInputs: [],
    requiredInputs: [],
    outputCount: kind.outputs?.(options.written).length ?? 1,
  };
}

/** Throws `bad-option`, naming the field. */
export function parsed<Schema extends z.ZodType>(schema: Schema, value: unknown, field?: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const issue = firstIssue(error, value);
  throw new MasarError('bad-option', issue.message, { field: field ?? issue.field });
}
