import { formatPath, isObject, type Path, valueAt } from '../workflow/json.ts';
import { MASK } from '../workflow/secrets.ts';
import { shortened } from '../workflow/text.ts';

/** In what is expected, this and a masked secret stand for any value, or inside a text for any text. */
export const ANY = '[any]';

export interface Difference {
  path: Path;
  expected: unknown;
  actual: unknown;
}

const LONGEST_SHOWN = 300;

/** An object needs only the fields that are expected. A list must have exactly the expected entries, in order. */
export function differences(expected: unknown, actual: unknown, path: Path = []): Difference[] {
  if (isObject(expected) && isObject(actual))
    return Object.entries(expected).flatMap(([name, value]) =>
      differences(value, valueAt(actual, [name]), [...path, name]),
    );
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length)
    return expected.flatMap((value, index) => differences(value, actual[index], [...path, index]));
  return isAlike(expected, actual) ? [] : [{ path, expected, actual }];
}

export function describeDifference({ path, expected, actual }: Difference): string {
  const counts = Array.isArray(expected) && Array.isArray(actual);
  return counts
    ? `${formatPath(path)}: expected ${expected.length}, got ${actual.length}: ${shown(actual)}`
    : `${formatPath(path)}: expected ${shown(expected)}, got ${shown(actual)}`;
}

function isAlike(expected: unknown, actual: unknown): boolean {
  if (expected === ANY || expected === MASK) return actual !== undefined;
  if (typeof expected !== 'string' || typeof actual !== 'string') return (expected ?? null) === (actual ?? null);
  const [first = '', ...rest] = expected.replaceAll(MASK, ANY).split(ANY);
  const last = rest.pop();
  if (last === undefined) return expected === actual;
  let at = actual.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : actual.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && actual.length - last.length >= at && actual.endsWith(last);
}

function shown(value: unknown): string {
  return shortened(JSON.stringify(value) ?? 'nothing', LONGEST_SHOWN);
}
