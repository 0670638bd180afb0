// What a drill finds. The codes never change, so that scripts and translations can go by them.
import { z } from 'zod';
import { codeIn } from '../workflow/fields.ts';
import { FAULT_NAMES } from './faults.ts';

export const OUTCOMES = {
  done: 'all was done once',
  duplicated: 'done more than once',
  lost: 'left undone in silence',
  'in-doubt': 'held in doubt',
  failed: 'held as a dead letter',
  handled: 'the workflow took another way',
  refused: 'the caller was told',
  waiting: 'still waiting',
  endless: 'never ends',
} as const;

const REMEDIES = [
  'no-event-id',
  'empty-event-id',
  'changing-key',
  'constant-key',
  'own-retry',
  'swallowed-error',
  'endless-loop',
  'no-verify',
  'blind-look-up',
  'short-window',
  'no-retry',
] as const;

const NOTES = [
  'fails-without-faults',
  'not-reached',
  'obliged',
  'look-up-unanswered',
  'no-second-delivery',
  'no-alert-channel',
] as const;

const row = z.object({
  scenario: z.enum([...FAULT_NAMES, 'second-delivery', 'no-fault']),
  workflow: z.string(),
  step: z.string(),
  action: z.string().describe('Such as `POST https://example.com/invoices`.'),
  duplicates: z.int().describe('Effects beyond those of a run with no fault.'),
  lost: z.int().describe('1 if something was left undone, and nobody would know.'),
  held: z.int().describe('Dead letters.'),
  outcome: codeIn(OUTCOMES),
  alerted: z.array(
    z.object({
      role: z.enum(['owner', 'deputy']),
      person: z.string().nullable().describe('Null for an owner that the workflow does not name.'),
      about: z.string().describe('The kind of alert.'),
      afterMs: z.number().describe('From the event, if nobody acknowledges it.'),
    }),
  ),
  remedy: z.object({ code: z.enum(REMEDIES), step: z.string(), field: z.string(), fix: z.string() }).nullable(),
});

export const reportSchema = z.object({
  passed: z.boolean().describe('Nothing was duplicated or lost, and the run with no fault got through.'),
  rows: z.array(row).describe('Those of one action are together.'),
  notes: z.array(z.object({ code: z.enum(NOTES), step: z.string().optional(), message: z.string() })),
});

export type DrillReport = z.output<typeof reportSchema>;
export type Row = DrillReport['rows'][number];
export type Note = DrillReport['notes'][number];
