// A value that an expression puts among the text of a URL, a page or a query must not be read as that language.
import type { JsonObject } from '../json.ts';

/** Makes a value's text safe at one place. Throws a `MasarError` for one that cannot stand there. */
export type Write = (text: string) => string;

/** Given the author's own text before, between and after the gaps, gives how each gap is written. */
export interface Language {
  (pieces: string[]): Write[];
  /** A value that is the whole of its option is escaped too. */
  evenAlone?: boolean;
}

/** The language of an option, by its path, such as `verify.url`. */
export type LanguageOf = (field: string, written: JsonObject) => Language | undefined;

export const GAP = '\0';

export const verbatim: Write = (text) => text;

/** For a language in which a gap is told by all the text before it, with a `GAP` for each other one, and after it. */
export function byPlace(writerAt: (before: string, after: string) => Write): Language {
  return (pieces) =>
    pieces.slice(1).map((_, at) => writerAt(pieces.slice(0, at + 1).join(GAP), pieces.slice(at + 1).join(GAP)));
}

/** For a step that has one option in a language, or has it so only when a switch is on. */
export function optionIn(option: string, language: Language, when?: string): LanguageOf {
  return (field, written) => (field === option && (!when || written[when]) ? language : undefined);
}

export function everywhere(write: Write): Language {
  return byPlace(() => write);
}
