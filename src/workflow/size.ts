// Tells that data is too large before memory is spent on it. A little JSON can be a great many objects, and objects
// that share their parts can be a great deal of JSON.

import { MasarError } from './error.ts';
import type { Json } from './json.ts';
import { limitOf, limits } from './limits.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [34, 92, 44, 91, 93, 123, 125];

/** How deep JSON text nests, and about how many values it holds. The text need not be valid. */
export function measureJson(json: string): { depth: number; values: number } {
  let depth = 0;
  let values = 0;
  for (let at = 0, open = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = closingQuoteAfter(at, json);
    else if (code === COMMA) values++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) open--;
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      values++;
      if (++open > depth) depth = open;
    }
  }
  return { depth, values };
}

function closingQuoteAfter(start: number, json: string): number {
  for (let at = json.indexOf('"', start + 1); at > 0; at = json.indexOf('"', at + 1)) {
    let before = at - 1;
    while (json.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return json.length;
}

/** Why JSON text must not be parsed, in words that follow "the body" or "the file". */
export function excessInJson(json: string, most: 'values' | 'workflowFileValues' = 'values'): string | undefined {
  if (json.length <= limits.nesting) return undefined;
  const { depth, values } = measureJson(json);
  if (depth > limits.nesting) return `nests deeper than the limit of ${limits.nesting}`;
  return values > limits[most] ? `holds more than ${limitOf(most, 'values')}` : undefined;
}

/** `JSON.parse`, for text that came from outside. */
export function parseWithinLimits(text: string): Json {
  const excess = excessInJson(text);
  if (excess) throw new MasarError('too-large', `the JSON ${excess}`);
  return JSON.parse(text);
}

/** Why data must not be written as JSON. It stops looking at the limit, however often the data repeats a part. */
export function excessInData(data: unknown): string | undefined {
  return excessAt(roomAfter(data, limits.outputBytes));
}

/** The same, given what `roomAfter` has left. */
export function excessAt(left: number): string | undefined {
  if (left === TOO_DEEP) return `nests deeper than the limit of ${limits.outputNesting}`;
  return left < 0 ? `is over ${limitOf('outputBytes', 'bytes')}` : undefined;
}

/** For a step that is about to make this many items, each with about this many fields of its own. */
export function requireRoomForItems(items: number, fields = 0): void {
  if (items > limits.itemsPerRun)
    throw new MasarError(
      'too-large',
      `${items} items are more than ${limitOf('itemsPerRun', 'for one run of a step')}`,
    );
  if (items * fields > limits.copiedFields)
    throw new MasarError(
      'too-large',
      `${items} items of ${fields} fields are more than ${limitOf('copiedFields', 'fields')}`,
    );
}

/** What a compressed file of this size may unpack to. */
export function mostUnpacked(packedBytes: number): number {
  return Math.min(limits.downloadBytes, Math.max(limits.unpackedBytes, packedBytes * limits.unpackedRatio));
}

/** What an object or a list counts as beside its characters, since it takes far more memory than its brackets. */
const OBJECT_WEIGHT = 24;

/** One letter outside Latin-1 doubles the memory of a whole text. */
function bytesOf(text: string): number {
  return text.length > 1000 && /[\u0100-\uffff]/.test(text) ? 2 * text.length : text.length;
}

export function weightOf(json: string): number {
  let weight = bytesOf(json);
  if (weight > 1000)
    for (const bracket of '{[')
      for (let at = json.indexOf(bracket); at >= 0; at = json.indexOf(bracket, at + 1)) weight += OBJECT_WEIGHT;
  return weight;
}

const TOO_DEEP = Number.NEGATIVE_INFINITY;

/** What is left of `room` after about the weight of the value as JSON; less than 0 if it does not fit. */
export function roomAfter(value: unknown, room: number, levels: number = limits.outputNesting): number {
  if (typeof value === 'string') return room - (value.length > room ? value.length : bytesOf(value)) - 3;
  if (typeof value !== 'object' || value === null) return room - 4;
  if (levels === 0) return TOO_DEEP;
  let left = room - OBJECT_WEIGHT;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && left >= 0; at++) left = roomAfter(value[at], left, levels - 1);
  } else if (!ArrayBuffer.isView(value)) {
    for (const key in value) {
      const field = (value as Record<string, unknown>)[key];
      if (field !== undefined) left = roomAfter(field, left - key.length - 3, levels - 1);
      if (left < 0) break;
    }
  }
  return left;
}
