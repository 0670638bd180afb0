import { normalized } from '../../store/search/terms.ts';
import { MasarError } from '../../workflow/error.ts';

export type Matcher = (text: string) => boolean;

const SHORTEST_VALUE = 3;

/** Finds the value in any letter case, but not as part of a longer word or number. */
export function matcherFor(value: string): Matcher {
  const wanted = normalized(value);
  if (wanted.length < SHORTEST_VALUE)
    throw new MasarError('bad-option', `give at least ${SHORTEST_VALUE} characters, such as an e-mail address`);
  // As it is, and as it reads inside a URL or a form.
  const spellings = [wanted, encodeURIComponent(wanted).toLowerCase()].map((text) =>
    text.replace(/[\^$\\.*+?()[\]{}|/]/g, '\\$&'),
  );
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${spellings.join('|')})(?![\\p{L}\\p{N}])`, 'u');
  // The journal is JSON, and so are the bodies inside it: a line break there is a backslash and a letter.
  return (entry) => pattern.test(normalized(entry.replace(/\\+(?:u([\da-f]{4})|[nrt])/gi, unescaped)));
}

function unescaped(_escape: string, code: string | undefined): string {
  return code ? String.fromCharCode(Number.parseInt(code, 16)) : ' ';
}
