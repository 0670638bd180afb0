export type Primitive = string | number | boolean | null | undefined;

/** Thrown when the fast path meets something that it cannot treat exactly as JavaScript would. */
export const handedOver = Symbol('handed over');

/** The fast path runs on the server's own thread, so it leaves the making of longer text to the sandbox. */
export const longestText = 4 * 1024 * 1024;

/** Searching for longer text can take quadratic time. */
const longestArgument = 250;

export function handOver(): never {
  throw handedOver;
}

/** Converting an object runs its methods, which is the sandbox's business. */
export function primitive(value: unknown): Primitive {
  return typeof value === 'object' && value !== null ? handOver() : (value as Primitive);
}

export function short(value: unknown): Primitive {
  return typeof value === 'string' && value.length > longestArgument ? handOver() : primitive(value);
}

export function bounded<Value>(value: Value): Value {
  return typeof value === 'string' && value.length > longestText ? handOver() : value;
}

export function readProperty(target: unknown, key: string | number): unknown {
  if (target === undefined || target === null) throw new TypeError(`cannot read property '${key}' of ${target}`);
  if (Object.hasOwn(target, key)) return (target as Record<string, unknown>)[key];
  return key in Object(target) ? handOver() : undefined;
}
