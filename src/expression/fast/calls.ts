import { isObject } from '../../workflow/json.ts';
import { bounded, handOver, longestText, type Primitive, primitive, short } from './values.ts';

// Each of these runs none of the user's code, takes time in step with its input, and gives what QuickJS gives.
type Call = (args: unknown[]) => unknown;
type Method = (target: unknown, args: unknown[]) => unknown;

/** Calls a built-in. Where it would throw, the sandbox words the error. */
function builtIn(owner: object, name: string, target: unknown, args: Primitive[]): unknown {
  try {
    return bounded(Reflect.apply(Reflect.get(owner, name), target, args));
  } catch {
    return handOver();
  }
}

function functionsOf(owner: object, prefix: string, names: string): [string, Call][] {
  return names.split(' ').map((name) => [prefix + name, (args) => builtIn(owner, name, owner, args.map(primitive))]);
}

function stringify([value, replacer, indent]: unknown[]): unknown {
  if (replacer !== undefined && replacer !== null) return handOver();
  const compact = bounded(JSON.stringify(value));
  if (indent === undefined || compact === undefined) return compact;
  // Indenting deep data multiplies its size.
  if (!Number.isInteger(indent) || compact.length > longestText / 64) return handOver();
  return JSON.stringify(value, null, indent as number);
}

function onObject(read: (value: object) => unknown): Call {
  return ([value]) => (isObject(value) ? read(value) : handOver());
}

export const functions = new Map<string, Call>([
  ...functionsOf(globalThis, '', 'String Number parseFloat isNaN encodeURIComponent decodeURIComponent encodeURI'),
  ...functionsOf(Math, 'Math.', 'abs ceil floor max min round sign trunc'),
  ...functionsOf(Number, 'Number.', 'isFinite isInteger isNaN'),
  ['Boolean', ([value]) => Boolean(value)],
  ['Array.isArray', ([value]) => Array.isArray(value)],
  ['Object.keys', onObject(Object.keys)],
  ['Object.values', onObject(Object.values)],
  ['JSON.stringify', stringify],
]);

const ofText = 'at charAt endsWith includes indexOf lastIndexOf slice split startsWith substring substr';
const ofTextAlone = 'toLowerCase toUpperCase toString trim trimEnd trimStart';
const textMethods = new Set(`${ofText} ${ofTextAlone}`.split(' '));
const listMethods = new Set(['at', 'includes', 'indexOf', 'slice']);

function callBuiltIn(name: string): Method {
  return (target, args) => {
    if (typeof target === 'string' && textMethods.has(name))
      return builtIn(String.prototype, name, bounded(target), args.map(short));
    if (Array.isArray(target) && listMethods.has(name)) return builtIn(Array.prototype, name, target, args.map(short));
    if (name === 'toString' && args.length === 0 && (typeof target === 'number' || typeof target === 'boolean'))
      return String(target);
    return handOver();
  };
}

function join(target: unknown, [separator]: unknown[]): unknown {
  if (!Array.isArray(target)) return handOver();
  const between = separator === undefined ? ',' : String(primitive(separator));
  let length = 0;
  for (const each of target) length += String(primitive(each)).length + between.length;
  return length > longestText ? handOver() : target.join(between);
}

function replace(name: string): Method {
  return (target, [search, replacement]) => {
    if (typeof target !== 'string' || typeof replacement !== 'string' || replacement.includes('$')) return handOver();
    if ((target.length + 1) * replacement.length > longestText) return handOver();
    return builtIn(String.prototype, name, bounded(target), [short(search), replacement]);
  };
}

export const methods = new Map<string, Method>([
  ...[...textMethods, ...listMethods].map((name): [string, Method] => [name, callBuiltIn(name)]),
  ['join', join],
  ['replace', replace('replace')],
  ['replaceAll', replace('replaceAll')],
  [
    'toFixed',
    (target, args) =>
      typeof target === 'number' ? builtIn(Number.prototype, 'toFixed', target, args.map(primitive)) : handOver(),
  ],
]);
