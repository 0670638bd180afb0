// The codes never change, so that other languages can have their own words for them. `{name}` stands for a value.

const WAYS = {
  'integration-code': 'Write it as integration code',
  'visual-workflow': 'Build it as a visual workflow',
  'human-process': 'Model it as a human process',
  'durable-orchestration': 'Write it as durable orchestration',
  'browser-robot': 'Use a browser robot, as the last resort',
} as const;

export const VERDICTS = { ...WAYS, 'do-not-automate': 'Do not automate it' } as const;

export const REASONS = {
  'not-agreed':
    'The process is not agreed. Settle it by hand first, or the automation will only fix the dispute in place.',
  'rare-and-costly':
    'It is rare and errors are costly: an automation that seldom runs breaks unnoticed. Use a checklist, and a second person.',
  'upkeep-exceeds-saving': 'Upkeep of {upkeep} minutes a month exceeds the {saved} minutes that it saves.',
  'nobody-owns-it': 'Nobody will own it, so nobody would notice or mend it when it breaks.',

  'screens-only': 'The other system has no API, database or export, which leaves only its screens.',
  'part-of-product': "It is part of the product, so it needs the product's tests, review and releases.",
  'costly-logic': 'Errors are costly and developers will look after it, so the logic belongs in tested code.',
  'internal-glue':
    'It is short-lived glue between your own tools, which is quickest to build and to read as a diagram.',
  'changed-by-business': 'The people whose work it is will change it, and they can do so without a developer.',
  'waits-for-people': 'It waits for people, so it needs assignees, reminders, deadlines and a record of who decided.',
  'runs-for-days': 'It runs for days, so each step must be on record, and survive restarts and new versions.',
  'changed-by-developers': 'Developers will change it, and code gives them tests and review.',
  'needs-judgement': 'A decision needs judgement: automate the gathering, and leave the decision to an approval.',
  'saves-time': 'It saves {saved} minutes a month, for {upkeep} minutes of upkeep.',

  'robots-break': 'A robot breaks when a screen changes. Ask the vendor for an API or an export, and retire it then.',
  'approve-robot': 'Errors are costly and a robot can misread a page, so a person approves before it acts.',
  'needs-developer': 'Those who will change it are not developers: name a developer as its owner or deputy.',
  'prove-first':
    'Errors are costly: give every write a key or a `verify`, and try it against faults before publishing.',
  'read-only-database': "Only read the other system's database: a write there passes by that system's own rules.",
  'export-is-stale': 'An export is as old as its last run, and its columns can change without notice.',
  'upkeep-estimated': 'The upkeep is a rule of thumb for this way. Give your own figure if you have one.',
  'saving-unknown':
    'Without how often it is done and how long it takes, it is not known whether it is worth its upkeep.',
  'name-an-owner': 'No owner is named. Do not start until someone will answer for it.',
} as const;

export type Way = keyof typeof WAYS;
export type Verdict = keyof typeof VERDICTS;
export type ReasonCode = keyof typeof REASONS;
