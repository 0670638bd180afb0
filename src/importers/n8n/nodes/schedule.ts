import type { JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translation, Translator } from '../translator.ts';

/** n8n's weeks begin on Sunday. */
const A_SUNDAY = '2023-12-31';

export const scheduleTrigger: Translator = {
  nodeType: 'n8n-nodes-base.scheduleTrigger',
  versions: [1, 1.1, 1.2, 1.3, 1.4],
  kind: 'trigger',
  translate(node) {
    const rows = node.rows('rule.interval');
    const rules = (rows.length > 0 ? rows : ['rule.interval.0']).map((row) => intervalRule(node, row));
    node.ignore('skipDurableScheduler');
    const policy = node.version >= 1.4 ? node.choice('misfirePolicy', ['skip', 'coalesce', 'coalesce_owner']) : '';
    const seconds = Number(node.value('misfireGraceSeconds', 0));
    const missed = policy === 'skip' ? 'skip' : undefined;
    return { ...scheduleOf(node, rules, 'calendar', missed), ...(seconds > 0 && { grace: `${seconds}s` }) };
  },
};

export const cron: Translator = {
  nodeType: 'n8n-nodes-base.cron',
  versions: [1],
  kind: 'trigger',
  translate(node) {
    const rules = node.rows('triggerTimes.item').map((row) => timesRule(node, row));
    // Generated workflows put these at the top, where n8n never reads them.
    node.ignore('mode', 'value');
    if (rules.length > 0) return scheduleOf(node, rules, 'empty');
    const message = 'it has no trigger times, so in n8n too it starts only by hand';
    node.findings.push({ level: 'warning', code: 'no-trigger', step: node.node.name, message });
    return { type: 'manual' };
  },
};

export const interval: Translator = {
  nodeType: 'n8n-nodes-base.interval',
  versions: [1],
  kind: 'trigger',
  translate(node) {
    const unit = node.choice('unit', ['seconds', 'minutes', 'hours']);
    return scheduleOf(node, [{ every: `${node.value('interval', 1)}${unit[0]}` }], 'empty');
  },
};

/** When a polling trigger looks, as the options `cron`, `every` and `also`. Every such node has this parameter. */
export function pollTimesOf(node: NodeReader): JsonObject {
  const rules = node.rows('pollTimes.item').map((row) => timesRule(node, row));
  return timingOf(rules.length > 0 ? rules : [{ every: '1m' }]);
}

function timingOf([first, ...also]: JsonObject[]): JsonObject {
  return { ...first, ...(also.length > 0 && { also }) };
}

function scheduleOf(node: NodeReader, rules: JsonObject[], item: string, missed?: string): Translation {
  if (!missed) node.safer('slots that pass while no server is running are made up for, by one execution');
  // n8n starts a slot whatever is still running, so a short grace keeps a restart from starting many at once.
  return { type: 'schedule', ...timingOf(rules), missed, grace: missed ? undefined : '5s', overlap: 'allow', item };
}

/** Reads the fields of one rule. Each choice of rule leaves those of the others in the file. */
function fieldsOf(node: NodeReader, row: string, names: string[]): (name: string, fallback: string | number) => string {
  node.ignore(...names.map((name) => `${row}.${name}`));
  return (name, fallback) => String(node.value(`${row}.${name}`) ?? fallback).trim();
}

function intervalRule(node: NodeReader, row: string): JsonObject {
  const units = ['days', 'seconds', 'minutes', 'hours', 'weeks', 'months'] as const;
  const unit = node.choice(`${row}.field`, [...units, 'cronExpression']);
  const times = ['triggerAtMinute', 'triggerAtHour', 'triggerAtDay', 'triggerAtDayOfMonth'];
  const read = fieldsOf(node, row, [...units.map((each) => `${each}Interval`), ...times, 'expression', 'notice']);
  if (unit === 'cronExpression') return { cron: read('expression', '') };

  const count = read(`${unit}Interval`, { seconds: 30, minutes: 5 }[unit as string] ?? 1);
  if (unit === 'seconds' || unit === 'minutes') return { every: `${count}${unit[0]}` };
  const minute = read('triggerAtMinute', 0);
  if (unit === 'hours') return everyHours(count, minute);
  const day = unit === 'months' ? read('triggerAtDayOfMonth', 1) : '*';
  const weekdays = unit === 'weeks' ? read('triggerAtDay', 0) || '*' : '*';
  const cron = `${minute} ${read('triggerAtHour', 0)} ${day} * ${weekdays}`;
  if (count === '1') return { cron };
  const message = `every ${count} ${unit} is counted from the start of 2024, not from its last run in n8n; \`anchor\` moves that`;
  node.note('schedule-anchor', message);
  return { cron, onlyEvery: `${count} ${unit}`, ...(unit === 'weeks' && { anchor: A_SUNDAY }) };
}

function timesRule(node: NodeReader, row: string): JsonObject {
  const modes = ['everyDay', 'everyMinute', 'everyHour', 'everyWeek', 'everyMonth', 'everyX', 'custom'] as const;
  const mode = node.choice(`${row}.mode`, modes);
  const read = fieldsOf(node, row, ['hour', 'minute', 'dayOfMonth', 'weekday', 'cronExpression', 'value', 'unit']);
  if (mode === 'custom') return { cron: read('cronExpression', '* * * * * *') };
  if (mode === 'everyMinute') return { every: '1m' };
  if (mode === 'everyHour') return everyHours('1', read('minute', 0));
  if (mode === 'everyX') {
    const inHours = node.choice(`${row}.unit`, ['hours', 'minutes']) === 'hours';
    return inHours ? everyHours(read('value', 2), '0') : { every: `${read('value', 2)}m` };
  }
  const day = mode === 'everyMonth' ? read('dayOfMonth', 1) : '*';
  const weekday = mode === 'everyWeek' ? read('weekday', 1) : '*';
  return { cron: `${read('minute', 0)} ${read('hour', 14)} ${day} * ${weekday}` };
}

/** Hours that divide a day stay at the same hours of the clock all year. */
function everyHours(count: string, minute: string): JsonObject {
  const hours = Number(count);
  if (hours === 1) return { cron: `${minute} * * * *` };
  if (hours > 0 && 24 % hours === 0)
    return { cron: `${minute} ${Array.from({ length: 24 / hours }, (_, index) => index * hours)} * * *` };
  return { every: `${count}h`, ...(minute !== '0' && { anchor: `2024-01-01T00:${minute.padStart(2, '0')}` }) };
}
