// What types of step, their options and their choices are called. English is made from the name itself unless
// words/en.json says better. A word is translated once, however many steps use it.
import type { Language } from '../i18n/translator.ts';
import ar from './words/ar.json';
import en from './words/en.json';

export type Kind = 'trigger' | 'step';
export type Section = 'trigger' | 'step' | 'family' | 'operation' | 'option' | 'choice';

const WORDS: Record<Language, Partial<Record<Section | `${Kind}Hint`, Record<string, string>>>> = { en, ar };

const ACRONYMS =
  /\b(id|url|json|html|xml|csv|pdf|http|sql|tls|jwt|api|cc|bcc|utc|iso|mime|uuid|ascii|hmac|ttl|mcp|ai)(s?)\b/g;

export function wordFor(language: Language, section: Section | `${Kind}Hint`, key: string): string | undefined {
  const words = WORDS[language][section] ?? {};
  return Object.hasOwn(words, key) ? words[key] : undefined;
}

/** `skipTlsVerification` reads "Skip TLS verification". */
function spelledOut(name: string): string {
  return name
    .replace(/(?<=[a-z\d])[A-Z](?![A-Z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/(?<=\w)[-_.](?=\w)/g, ' ')
    .replace(ACRONYMS, (_, letters: string, plural: string) => letters.toUpperCase() + plural)
    .replace(/^./, (first) => first.toUpperCase());
}

/** A connector's type is its family and an operation: `google-sheets.append`. */
export function partsOfType(type: string): [family: string, operation?: string] {
  const [family = type, operation] = type.split(/\.(.*)/);
  return [family, operation];
}

export interface Names {
  type(kind: Kind, type: string): string;
  /** What it does, in a few words. */
  hint(kind: Kind, type: string): string | undefined;
  family(family: string): string;
  operation(operation: string): string;
  /** A word that means something else within one type or option has an entry `within.name`. */
  option(name: string, within?: string): string;
  choice(value: string, within: string): string;
}

export function namesIn(language: Language): Names {
  const word = (section: Section, key: string): string | undefined =>
    wordFor(language, section, key) ?? wordFor('en', section, key);
  const family = (name: string): string =>
    word('family', name) ?? spelledOut(name).replace(/ ./g, (start) => start.toUpperCase());
  const operation = (name: string): string => word('operation', name) ?? spelledOut(name);
  return {
    family,
    operation,
    type(kind, type) {
      const [first, second] = partsOfType(type);
      return second ? `${family(first)}: ${operation(second)}` : (word(kind, type) ?? spelledOut(type));
    },
    hint: (kind, type) => wordFor(language, `${kind}Hint`, type),
    option: (name, within) =>
      wordFor(language, 'option', `${within}.${name}`) ?? word('option', name) ?? spelledOut(name),
    choice: (value, within) =>
      word('choice', `${within}.${value}`) ??
      word('choice', value) ??
      (/^[a-z]+([-_][a-z]+|[A-Z][a-z]+)*$/.test(value) ? spelledOut(value) : value),
  };
}
