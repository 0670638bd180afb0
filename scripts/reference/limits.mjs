import { readFileSync } from 'node:fs';
import { Duration } from 'luxon';
import { heapPerUnit, limits } from '../../src/workflow/limits.ts';
import { table } from './options.mjs';

const MB = 1024 * 1024;

/** The limits, each with the comment that stands above it in the source. */
export function limitsTable() {
  const source = readFileSync('src/workflow/limits.ts', 'utf8');
  const notes = new Map([...source.matchAll(/\/\*\* (.*) \*\/\n {2}(\w+):/g)].map(([, note, name]) => [name, note]));
  return table(
    ['Limit', 'Value', 'With a heap of 512 MB', 'Note'],
    Object.entries(limits).map(([name, value]) => [
      `\`${name}\``,
      spelled(name, value),
      lowered(name, value),
      notes.get(name) ?? '',
    ]),
  );
}

function lowered(name, value) {
  const fitting = Math.floor((512 * MB) / heapPerUnit[name]);
  return fitting < value ? spelled(name, fitting) : '';
}

function spelled(name, value) {
  if (typeof value === 'object') return `${value.least} to ${value.most}`;
  if (name.endsWith('Bytes')) return `${Math.round(value / MB)} MB`;
  if (!/Ms($|Per)/.test(name)) return value.toLocaleString('en');
  const units = ['days', 'hours', 'minutes', 'seconds', 'milliseconds'];
  return Duration.fromMillis(value, { locale: 'en' })
    .shiftTo(...units)
    .toHuman({ showZeros: false });
}
