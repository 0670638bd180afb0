// The words of a command line as a shell would pass them on. Variables stay as they are written.
import { MasarError } from '../workflow/error.ts';

const PIECE =
  /(\s+|\\\r?\n)|\$'((?:[^'\\]|\\.)*)'|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\|;&<>$]+|\$|(?<=\S)&(?=\w))/sy;
const QUOTED_OR_CARET = /\\.|\$'(?:[^'\\]|\\.)*'|'[^']*'|"(?:[^"\\]|\\.)*"|\s\^(?:"|\r?\n)/gs;
const C_ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** Stops at a pipe, a redirection or a further command. */
export function wordsOf(written: string): string[] {
  // Windows' cmd escapes with a caret, and PowerShell goes on to the next line with a backtick.
  const isCmd = written.match(QUOTED_OR_CARET)?.some((found) => /^\s/.test(found));
  const line = isCmd ? written.replace(/\^\r?\n/g, '').replace(/\^(.)/g, '$1') : written.replace(/ `\r?\n/g, ' ');
  const words: string[] = [];
  let word: string | undefined;
  for (
    let at = 0;
    at < line.length && (!'|;<>&'.includes(line.charAt(at)) || /^\S&\w/.test(line.slice(at - 1, at + 2)));
  ) {
    PIECE.lastIndex = at;
    const [whole, gap, ansi, single, double, escaped, bare] = PIECE.exec(line) ?? [];
    if (!whole) throw new MasarError('bad-input', `a quote is not closed, from character ${at + 1} on`);
    at += whole.length;
    if (gap === undefined) word = (word ?? '') + (single ?? escaped ?? bare ?? unescaped(ansi, double));
    else if (word !== undefined && !gap.startsWith('\\')) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

function unescaped(ansi: string | undefined, double = ''): string {
  if (ansi === undefined) return double.replace(/\\(?:\r?\n|(["\\$`]))/g, '$1');
  return ansi.replace(/\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|([0-7]{1,3})|(.))/gs, (_, unit, byte, octal, other) =>
    other
      ? (C_ESCAPES[other] ?? other)
      : String.fromCharCode(octal ? Number.parseInt(octal, 8) : Number.parseInt(unit ?? byte, 16)),
  );
}
