// Which options a form shows from the start. The others are a click away, under "Add option".
import type { Schema } from './schema.ts';

/** By type, or by the option that holds them. Required options are always shown, and need no mention but for order. */
const UP_FRONT: Record<string, string> = {
  aggregate: 'fields into',
  'ai.agent': 'model system prompt memory',
  'ai.prompt': 'model system prompt',
  chat: 'path auth title greeting',
  code: 'runs code',
  compress: 'format files fileName',
  date: 'date format into',
  feed: 'url every',
  form: 'path auth title fields',
  'form-ending': 'title description',
  'form-page': 'title fields',
  'from-file': 'file format into',
  'from-pdf': 'file',
  'from-spreadsheet': 'file sheet',
  'from-xml': 'field into',
  hash: 'value algorithm into',
  hmac: 'value credential algorithm into',
  'html-extract': 'field values',
  'html-template': 'html into',
  http: 'method url credential query headers json idempotencyKey',
  limit: 'count from',
  mail: 'credential mailbox from to subject text',
  'manage-tables': 'operation table',
  merge: 'mode by',
  poll: 'url credential items id every',
  'read-file': 'path into',
  'remove-duplicates': 'by',
  rename: 'fields',
  respond: 'status json',
  schedule: 'every cron timezone',
  set: 'fields keep',
  sign: 'value credential algorithm into',
  sort: 'by',
  'split-out': 'field keep',
  state: 'operation key value',
  summarize: 'figures groupBy',
  switch: 'cases otherwise',
  table: 'table operation where values',
  task: 'title description assignees decisions deadline',
  'to-file': 'field format fileName',
  'to-spreadsheet': 'format fileName',
  wait: 'for until',
  'wait-for-call': 'method timeout',
  webhook: 'path method auth eventId respond',
  'workflow-call': 'inputs',

  fallback: 'provider name credential',
  model: 'provider name credential',
  fields: 'name label type value required',
  verify: 'url found',
  where: 'column is value',
  retry: 'attempts delay within',
  settings: 'timezone retention',
  'every step': 'onError retry repeatable note',
  'every workflow': 'name description owner deputy costOfFailure whenDown personalData expect',
};
const USUALLY_SHOWN = 3;

/** They keep an imported workflow behaving as it did, and a new one has no use for them. */
const FOR_IMPORTS = new Set(
  `allowAbsent allowLists allWithoutCount anyValue atResumeUrl bare countRateLimits emptyIsMissing emptyIsZero failedItems
  falseOnError firstItemChooses firstOutputOnly formArrays groupsAsText groupsLast ignoreUnknownKeys isoDuration
  jsonFields jsonPieces jsonText keepEnd keepUnconverted lastRunOnly literalNames matchesFirst nestKeys numberFirst numbersOnly
  omitEmptyBody outputReply parseText pieces plainJsonOnly plainOrder pullInputs repairJson repeatedColumns requireItem
  resendUnanswered reuseUrl showdown swallowExpressionErrors tokens uniform verbatim verbatimValues wholeNumbersFirst`.split(
    /\s+/,
  ),
);

export const isForImports = (name: string): boolean => FOR_IMPORTS.has(name);

export function upFrontIn({ properties = {}, required = [] }: Schema, within: string): string[] {
  const names = Object.keys(properties);
  const listed = Object.hasOwn(UP_FRONT, within)
    ? UP_FRONT[within]?.split(' ').filter((name) => names.includes(name))
    : undefined;
  // A declaration begins with what matters most, and what has a default can wait.
  const optional = names.filter((name) => !required.includes(name) && !isForImports(name) && name !== 'timeout');
  const wanted =
    names.length <= USUALLY_SHOWN
      ? optional
      : optional
          .filter((name) => properties[name]?.default === undefined && properties[name]?.type !== 'boolean')
          .slice(0, USUALLY_SHOWN);
  return [
    ...new Set([
      ...(listed ?? []),
      ...names.filter((name) => required.includes(name) || (!listed?.length && wanted.includes(name))),
    ]),
  ];
}

/** Options that take anything, and are mostly names with values. */
export const USUALLY_A_MAP = /^(query|headers|json|form|claims|details)$/;
/** Options that mostly hold several lines. */
export const USUALLY_PROSE =
  /^(text|html|markdown|message|description|greeting|note|whenDown|prompt|system|instructions|content|sql|query|body)$/;
