import type { Json, JsonObject } from '../../../workflow/json.ts';
import { splitTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation, Translator } from '../translator.ts';

const UNITS = ['days', 'years', 'quarters', 'months', 'weeks', 'hours', 'minutes', 'seconds', 'milliseconds'] as const;
const OPERATIONS = [
  'getCurrentDate',
  'addToDate',
  'subtractFromDate',
  'formatDate',
  'roundDate',
  'getTimeBetweenDates',
  'extractDate',
] as const;

/** n8n reads a date that names no offset in the zone of its machine, which is UTC in its own images. */
const READING = { monthFirst: true, fromTimezone: 'UTC' };

export const dateTime: Translator = {
  nodeType: 'n8n-nodes-base.dateTime',
  versions: [1, 2],
  kind: 'step',
  translate: (node) => (node.version === 1 ? withMoment(node) : withLuxon(node)),
};

function withMoment(node: NodeReader): Translation {
  const common = {
    type: 'date',
    date: node.value('value', ''),
    fromFormat: node.value('options.fromFormat'),
    tokens: 'moment',
    into: node.value('dataPropertyName', 'data'),
    literalNames: true,
    ...READING,
  };
  if (node.choice('action', ['format', 'calculate']) === 'calculate')
    return { ...common, timezone: 'UTC', [node.choice('operation', ['add', 'subtract'])]: span(node) };
  const [from, to] = ['from', 'to'].map((end) => node.value(`options.${end}Timezone`) || undefined);
  return {
    ...common,
    format: node.value('toFormat', node.flag('custom') ? '' : 'MM/DD/YYYY'),
    ifEmpty: 'drop',
    // Once either zone is named, the other is the workflow's.
    ...(from || to ? { fromTimezone: from, timezone: to } : { timezone: 'UTC' }),
  };
}

function withLuxon(node: NodeReader): Translation {
  const step = (into: string, options: Options): Translation => ({
    type: 'date',
    ...options,
    into: node.value('outputFieldName', into),
    literalNames: true,
    keep: node.value('options.includeInputFields', false),
    keepFiles: node.value('options.includeInputFields', false),
  });
  const reading = (path: string): JsonObject => ({ date: node.value(path, ''), ...READING });
  const operation = node.choice('operation', OPERATIONS);
  switch (operation) {
    case 'getCurrentDate':
      return step('currentDate', {
        timezone: node.value('options.timezone'),
        startOf: node.flag('includeTime', true) ? undefined : 'day',
      });
    case 'addToDate':
    case 'subtractFromDate':
      return step('newDate', { ...reading('magnitude'), [operation === 'addToDate' ? 'add' : 'subtract']: span(node) });
    case 'formatDate': {
      const [format, custom] = [node.value('format', 'MM/dd/yyyy'), node.value('customFormat', '')];
      const fromFormat = node.value('options.fromFormat');
      return step('formattedDate', {
        ...reading('date'),
        ...(fromFormat && { fromFormat, fromTimezone: undefined }),
        format: format === 'custom' ? custom : format,
        keepOffset: !node.flag('options.timezone'),
        ifEmpty: 'null',
      });
    }
    case 'roundDate':
      return step('roundedDate', {
        ...reading('date'),
        ...(node.choice('mode', ['roundDown', 'roundUp']) === 'roundDown'
          ? { startOf: node.value('toNearest', 'month') }
          : { startOfNext: node.value('to', 'month') }),
      });
    case 'getTimeBetweenDates':
      return step('timeDifference', {
        ...reading('startDate'),
        until: node.value('endDate', ''),
        units: node.value('units'),
        isoDuration: node.value('options.isoString'),
        timezone: 'UTC',
      });
    case 'extractDate':
      return step('datePart', { ...reading('date'), part: node.value('part', 'month') });
  }
}

function span(node: NodeReader): Json {
  const [amount, unit] = [node.value('duration', 0), node.raw('timeUnit')];
  if (typeof unit !== 'string' || !unit.startsWith('=')) return { [node.choice('timeUnit', UNITS)]: amount };
  return `{{ ({ [${asCode(node.value('timeUnit', ''))}]: ${asCode(amount)} }) }}`;
}

/** A value with expressions in it, as the source of one expression. */
function asCode(value: Json): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  const parts = splitTemplate(value).map((part) =>
    part.kind === 'expression' ? `(${part.source})` : JSON.stringify(part.kind === 'literal' ? part.text : value),
  );
  return ["''", ...parts].join(' + ');
}
