import { createRequire } from 'node:module';
import { cryptoBridges } from './crypto.ts';
import { intl, locale } from './intl.ts';

const urlParts = 'href origin protocol username password host hostname port pathname search hash'.split(' ');

/** Loaded on first use. Finding it again would cost more than an offset does. */
let luxon: typeof import('luxon') | undefined;

/** What QuickJS lacks and Node has. Each is a computation on JSON values that reaches nothing outside this thread. */
export const bridges = {
  ...cryptoBridges,
  intl,
  locale,
  /** Throws, and unlike QuickJS says where the mistake is. */
  checkJson: (text: string): undefined => void JSON.parse(text),
  parseDate: (text: string): string => String(Date.parse(text)),
  dateText: (time: number, method: string): string =>
    method === 'toTimeString' ? new Date(time).toTimeString() : new Date(time).toString(),
  zoneOffset(zone: string, time: number): number {
    luxon ??= createRequire(import.meta.url)('luxon') as typeof import('luxon');
    return luxon.IANAZone.create(zone).offset(time);
  },
  changeCase: (text: string, upper: boolean, locales?: string[]): string =>
    upper ? text.toLocaleUpperCase(locales ?? 'en-US') : text.toLocaleLowerCase(locales ?? 'en-US'),
  url(text: string, base?: string | null, change?: [part: string, value: string]): Record<string, string> {
    const url = new URL(text, base ?? undefined);
    if (change && urlParts.includes(change[0])) Reflect.set(url, ...change);
    return Object.fromEntries(urlParts.map((part) => [part, Reflect.get(url, part)]));
  },
  decodeText: (encoding: string, base64: string): string =>
    new TextDecoder(encoding).decode(Buffer.from(base64, 'base64')),
  mimeTypeOf(fileName: string): string | false {
    return (createRequire(import.meta.url)('mime-types') as typeof import('mime-types')).lookup(fileName);
  },
  parseQuery: (text: string): [string, string][] => [...new URLSearchParams(text)],
  formatQuery: (pairs: [string, string][]): string => new URLSearchParams(pairs).toString(),
};

export type Bridges = typeof bridges;

export function callBridge(request: string): unknown {
  const [name, ...args] = JSON.parse(request) as [keyof Bridges, ...unknown[]];
  if (!Object.hasOwn(bridges, name)) throw new TypeError(`${name} is not available`);
  return Reflect.apply(bridges[name], undefined, args);
}
