import type { JsonObject } from '../../workflow/json.ts';

/** Options as a value inside another option, where nothing may be undefined. */
export function defined(options: object): JsonObject {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as JsonObject;
}

/** Those that are set. Undefined when none is. */
export function unlessEmpty(options: object): JsonObject | undefined {
  const set = defined(options);
  return Object.keys(set).length > 0 ? set : undefined;
}
