// n8n writes the value of an expression into the text of a query. Here each becomes a bound parameter.

import type { Dialect } from '../../../outbound/databases/request.ts';
import { statementsOf, type Token, tokensOf, wordsOf } from '../../../steps/databases/sql-text.ts';
import { MasarError } from '../../../workflow/error.ts';
import type { Json } from '../../../workflow/json.ts';
import { escapePiece, literalText, quoteExpression } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { asTextOf, codeOf, partsOf } from './app.ts';

/** Stands for an expression while the SQL around it is read. No query has this character. */
const HOLE = '\0';
const TAKES_VALUES = /^(select|insert|update|delete|with|values|merge|replace|call|\()$/;
const BEFORE_A_VALUE = /^([=<>+*/%|~-]|like|ilike|limit|offset|between|then|else|interval|\[)$/;
/** Brackets after these hold code or names. */
const OPENS_CODE =
  /^(from|join|where|and|or|not|on|as|exists|by|having|using|conflict|over|select|count|sum|avg|min|max|\(|)$/;
const TYPED = /^(interval|date|time|timestamp|timestamptz|uuid|jsonb?)$/i;
const UNIT = /^(year|month|day|hour|minute|second)$/i;
const DOUBLES_QUOTES = /(["`])''\1|'\\'\\''/;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '%': '\\%', _: '\\_' };

/** `given` makes the parameters that the node itself has, from how many the query uses. */
export function boundQuery(
  node: NodeReader,
  dialect: Dialect,
  given: (count: number) => Json[],
): { query: string; parameters: Json[] } {
  const { tokens, held } = readQuery(node, dialect);
  const parameters = given(highestPlace(tokens));
  for (const statement of statementsOf(tokens))
    for (const [at, token] of statement.entries()) {
      const expressions = held.get(token);
      if (!expressions || token.kind === 'gap') continue;
      const [first = ''] = expressions;
      const before = wordsOf(statement.slice(0, at));
      const takesValues = TAKES_VALUES.test(before[0] ?? '');
      if (takesValues && token.kind === 'mark' && isValuePlace(before, statement[at - 1], statement[at + 1])) {
        token.text = `$${parameters.push(first)}:literal`;
      } else if (takesValues && token.kind === 'string' && !expressions.some(addsBackslashes)) {
        const place = `$${parameters.push(contentOf(token.text, expressions, dialect))}`;
        token.text = castFor(place, statement, at, dialect) ?? ` ${place} `;
      } else node.lacks(`${quoteExpression(first.slice(2, -2))} as a part of the query that cannot be a bound value`);
    }
  if (held.size > 0)
    node.safer(
      'the expressions in its query are bound parameters, so their values need no escaping and cannot change it',
    );
  const query = tokens.map(({ text }) => text.replaceAll(HOLE, '')).join('');
  // pg-promise has other names for two forms, and more forms that write a value into the text.
  if (/\$\d+(:(raw|value|alias)\b|[#^])/.test(query)) node.lacks('a parameter that is written into the query as code');
  return { query: query.replace(/(\$\d+):csv\b/g, '$1:list').replace(/(\$\d+)~/g, '$1:name'), parameters };
}

/** The tokens of the query with a hole for each expression, and by token the expressions that it holds. */
function readQuery(node: NodeReader, dialect: Dialect): { tokens: Token[]; held: Map<Token, string[]> } {
  const expressions: string[] = [];
  // The SQL editor takes expressions with or without the mark that they have elsewhere.
  const pieces = partsOf(String(node.raw('query') ?? '').replace(/^=/, '')).map((part) => {
    if (part.kind === 'literal') return part.text;
    if (literalText(part.tree)?.startsWith('{{')) return literalText(part.tree);
    expressions.push(`{{${part.source}}}`);
    return HOLE;
  });
  const tokens = tokensOf(pieces.join(''), dialect);
  const held = new Map<Token, string[]>();
  const quotesPlaces = node.flag('options.treatQueryParametersInSingleQuotesAsText');
  for (const token of tokens) {
    const holes = token.text.split(HOLE).length - 1;
    if (holes > 0) held.set(token, expressions.splice(0, holes));
    if (quotesPlaces && /^'\$\d+'$/.test(token.text))
      Object.assign(token, { kind: 'place', text: token.text.slice(1, -1) });
    else if (token.kind === 'place' && token.text === '?') node.lacks('a ? in the query');
  }
  return { tokens, held };
}

function highestPlace(tokens: Token[]): number {
  const places = tokens.filter(({ kind }) => kind === 'place');
  return Math.max(0, ...places.map(({ text }) => Number.parseInt(text.slice(1), 10) || 0));
}

/** Once the value is bound, the backslashes that its author escapes it with would be stored. */
function addsBackslashes(expression: string): boolean {
  return /\.replace/.test(expression) && /(["'`])\\\\/.test(expression);
}

/** A literal such as `date '…'` takes no parameter, so it becomes a cast, and the words around it are blanked. */
function castFor(place: string, statement: Token[], at: number, dialect: Dialect): string | undefined {
  const type = statement.slice(0, at).findLast(({ kind }) => kind !== 'gap');
  if (!type || !TYPED.test(type.text)) return undefined;
  const isInterval = /^interval$/i.test(type.text);
  if (isInterval && dialect === 'mysql') return undefined;
  const name = dialect === 'mysql' ? type.text.replace(/timestamp/i, 'datetime(6)') : type.text;
  type.text = '';
  const unit = statement.slice(at + 1).find(({ kind }) => kind !== 'gap');
  if (!isInterval || !unit || !UNIT.test(unit.text)) return `cast(${place} as ${name})`;
  const cast = `cast(${place} || ' ${unit.text}' as interval)`;
  unit.text = '';
  return cast;
}

/** Whether what stands here, outside quotes, can only be a value. As a column or a clause, it would be read wrongly. */
function isValuePlace(before: string[], left: Token | undefined, right: Token | undefined): boolean {
  if ([left, right].some((token) => token && (/^(word|string|name)$/.test(token.kind) || /^[.\0]$/.test(token.text))))
    return false;
  const last = before.at(-1) ?? '';
  if (last === '*' && /^(select|returning|\.)$/.test(before.at(-2) ?? '')) return false;
  if (BEFORE_A_VALUE.test(last) || (last === 'and' && before.at(-3) === 'between')) return true;
  if (last !== '(' && last !== ',') return false;
  let depth = 0;
  const open = before.findLastIndex((word) => {
    depth += Number(word === ')') - Number(word === '(');
    return depth < 0;
  });
  if (open < 0) return before.at(-3) === 'limit';
  if (before[open + 1] === 'select') return false;
  const opener = before[open - 1] ?? '';
  if (opener === ',') return before.includes('values');
  const namesColumns = before[open - 2] === 'into' || before[open - 4] === 'into';
  return !OPENS_CODE.test(opener) && (opener === 'values' || !namesColumns);
}

/** The text between the quotes, as a template. */
function contentOf(literal: string, expressions: string[], dialect: Dialect): Json {
  const [opening = ''] = /^(\$\w*\$|[Ee]?['"])/.exec(literal) ?? [];
  const quote = opening.replace(/^e/i, '');
  let inside = literal.slice(opening.length, -quote.length);
  if (quote.length === 1) {
    const hasEscapes = dialect === 'mysql' || opening !== quote;
    const pairs = new RegExp(quote + quote + (hasEscapes ? String.raw`|\\[^]` : ''), 'g');
    inside = inside.replace(pairs, ([, mark = '']) => ESCAPES[mark] ?? mark);
  }
  // An author who doubled the quotes by hand meant them to be stored single.
  const plain = expressions.map((each) =>
    DOUBLES_QUOTES.test(each) && quote === "'" ? `{{ String(${codeOf(each)} ?? '').replaceAll("''", "'") }}` : each,
  );
  const pieces = inside.split(HOLE).map(escapePiece);
  return asTextOf(pieces.map((piece, at) => piece + (plain[at] ?? '')).join(''));
}

/** The node's own parameters: text with commas between them, or one expression that gives a list. */
export function listedParameters(listed: Json | undefined, count: number): Json[] {
  if (Array.isArray(listed)) return listed.slice(0, count);
  const parts = partsOf(String(listed ?? ''));
  const [only] = parts;
  if (parts.length === 1 && only?.kind === 'expression') {
    const split = count > 1 ? `(v) => typeof v === 'string' ? v.split(',').map((s) => s.trim()) : v` : '(v) => v';
    return Array.from({ length: count }, (_, at) => `{{ [${codeOf(String(listed))}].flatMap(${split})[${at}] }}`);
  }
  // A comma inside a value moves no other value to the wrong place.
  const values = [''];
  for (const part of parts) {
    const [more = '', ...next] = part.kind === 'literal' ? part.text.split(',') : [`{{${part.source}}}`];
    values.push(values.pop() + more, ...next);
  }
  if (count > 0 && (listed === undefined || values.length < count))
    throw new MasarError('bad-option', `the query uses ${count} parameters, and has fewer`);
  return values.slice(0, count).map((value) => value.trim());
}
