// Kinds of field that many routes share.

import { z } from 'zod';
import type { Workflow } from '../../workflow/definition.ts';
import { LOST_REPLY } from '../../workflow/effect.ts';
import { codeIn, jsonValue } from '../../workflow/fields.ts';
import { isObject } from '../../workflow/json.ts';

export const nothing = z.strictObject({});

export const byId = z.strictObject({ id: z.string() });

/** An object whose inside is neither walked nor copied: users' data, or a type that is declared elsewhere. */
export function objectOf<Shape>(): z.ZodType<Shape, Shape> {
  return z.custom<Shape>(isObject, 'expected an object').meta({ type: 'object' });
}

export const isoTime = z.string().meta({ format: 'date-time' });

/** In an answer: the handler gives milliseconds, and the caller gets ISO 8601. */
export const time = z
  .number()
  .transform((ms) => new Date(ms).toISOString())
  .pipe(isoTime);

const TIME_HINT = 'expected a date such as 2030-06-30, or a time such as 2030-06-30T09:00:00Z';

/** In an input: the caller gives ISO 8601, and the handler gets milliseconds. */
export const givenTime = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], TIME_HINT)
  .transform((text) => Date.parse(text));

export const label = z.string().trim().min(1, 'it is empty').max(200);

export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s@:,]+@[^\s@:,]+$/, 'expected an email address');

export const definition = objectOf<Workflow>();

export const problem = z.object({
  message: z.string(),
  workflow: z.string().optional().describe('Which one, in a file that holds several.'),
  step: z.string().optional(),
  field: z.string().optional(),
});

export const finding = problem.extend({
  level: z.enum(['error', 'warning', 'advice', 'note']),
  code: z.string(),
  fix: z.string().optional(),
});

export const failure = problem.extend({
  code: z.string(),
  item: z.int().optional(),
  inDoubt: z.boolean().optional(),
  details: jsonValue.optional(),
});

export const outline = z
  .object({
    nodes: z.array(
      z.object({
        name: z.string(),
        kind: z.enum(['trigger', 'step']),
        type: z.string(),
        disabled: z.boolean(),
        inputs: z.int(),
        outputs: z.array(z.string()),
        tools: z.array(z.string()).optional().describe('The steps that it may use as tools.'),
        ifReplyLost: codeIn(LOST_REPLY)
          .optional()
          .describe(
            `For a step that acts. ${Object.entries(LOST_REPLY)
              .map(([code, text]) => `\`${code}\`: ${text}`)
              .join(' ')}`,
          ),
        position: z.tuple([z.number(), z.number()]).optional(),
      }),
    ),
    edges: z.array(z.object({ from: z.string(), output: z.int(), to: z.string(), input: z.int() })),
  })
  .describe('The triggers and steps without their options, and what feeds what.');
