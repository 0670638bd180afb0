// Enough of SQL's spelling to tell code from quotes and comments, and one statement from the next.

import type { Dialect } from '../../outbound/databases/request.ts';
import { MasarError } from '../../workflow/error.ts';

export interface Token {
  kind: 'gap' | 'string' | 'name' | 'place' | 'word' | 'mark';
  text: string;
}

const REST = /(?<word>[\p{L}_][\p{L}\p{N}_$]*|\d+(?:\.\d+)?)|(?<mark>::|[^'"`])/u.source;
const PLACE = /\$\d+(?::(?:name|list|json|literal)\b)?/.source;
const SPELLING: Record<Dialect, RegExp> = {
  postgres: new RegExp(
    String.raw`(?<gap>\s+|--.*|/\*[^]*?\*/)|(?<string>[Ee]'(?:[^'\\]|\\[^]|'')*'|'[^']*(?:''[^']*)*'|(?<tag>\$(?:[\p{L}_]\w*)?\$)[^]*?\k<tag>)|(?<name>"[^"]*(?:""[^"]*)*")|(?<place>${PLACE})|${REST}`,
    'uy',
  ),
  mysql: new RegExp(
    String.raw`(?<gap>\s+|(?:--(?=\s|$)|#).*|/\*(?!M?!)[^]*?\*/)|(?<string>'(?:[^'\\]|\\[^]|'')*'|"(?:[^"\\]|\\[^]|"")*")|(?<name>\x60(?:[^\x60]|\x60\x60)*\x60)|(?<place>\?|${PLACE})|${REST}`,
    'uy',
  ),
};
const KINDS = ['gap', 'string', 'name', 'place', 'word', 'mark'] as const;
const ROUTINE = /^(procedure|function|trigger|event)$/;

export function tokensOf(sql: string, dialect: Dialect): Token[] {
  const pattern = SPELLING[dialect];
  const tokens: Token[] = [];
  for (pattern.lastIndex = 0; pattern.lastIndex < sql.length; ) {
    const at = pattern.lastIndex;
    const found = pattern.exec(sql);
    if (!found) {
      const message = `the quote on line ${sql.slice(0, at).split('\n').length} is never closed`;
      throw new MasarError('bad-option', message, { field: 'query' });
    }
    if (dialect === 'postgres' && found[0].startsWith('/*')) pattern.lastIndex = endOfNestedComment(sql, at);
    const kind = KINDS.find((each) => found.groups?.[each] !== undefined) ?? 'mark';
    tokens.push({ kind, text: sql.slice(at, pattern.lastIndex) });
  }
  return tokens;
}

function endOfNestedComment(sql: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (const { 0: mark, index } of sql.matchAll(marks)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return index + mark.length;
  }
  return sql.length;
}

/** The code in lower case, without spaces and comments. */
export function wordsOf(tokens: Token[]): string[] {
  return tokens.flatMap(({ kind, text }) => (kind === 'gap' ? [] : text.toLowerCase()));
}

/** Splits at semicolons, but for those inside the body of a routine. */
export function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [];
  let current: Token[] = [];
  let [first, last, depth, isRoutine] = ['', '', 0, false];
  for (const token of [...tokens, undefined]) {
    if (!token || (token.text === ';' && depth <= 0)) {
      if (first) statements.push(current);
      [current, first, depth, isRoutine] = [[], '', 0, false];
      continue;
    }
    current.push(token);
    if (token.kind === 'gap') continue;
    const word = token.text.toLowerCase();
    first ||= word;
    isRoutine ||= first === 'create' && ROUTINE.test(word);
    if (isRoutine && last === 'end') depth += Number(/^(if|loop|while|repeat)$/.test(word));
    else if (isRoutine) depth += Number(word === 'begin' || word === 'case');
    if (isRoutine && word === 'end') depth--;
    last = word;
  }
  return statements;
}
