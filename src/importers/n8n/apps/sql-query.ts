// n8n writes the value of an expression into the text of a query. Here each becomes a bound parameter.

import type { Dialect } from '../../../outbound/databases/request.ts';
import { statementsOf, type Token, tokensOf, wordsOf } from '../../../steps/databases/sql-text.ts';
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
const TYPED = /^(interval|date|time|timestamp|timestamptz|uuid|jsonb?)$/;
const DOUBLES_QUOTES = /(["`])''\1|'\\'\\''/;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '%': '\\%', _: '\\_' };

/** `given` makes the parameters that the node itself has, from how many the query uses. */
export function boundQuery(
  node: NodeReader,
  dialect: Dialect,
  given: (count: number) => Json[],
): { query: string; parameters: Json[] } {
  const expressions: string[] = [];
  // The SQL editor takes expressions with or without the mark that they have elsewhere.
  const text = partsOf(String(node.raw('query') ?? '').replace(/^=/, ''))
    .map((part) => {
      if (part.kind === 'literal') return part.text;
      if (literalText(part.tree)?.startsWith('{{')) return literalText(part.tree);
      expressions.push(`{{${part.source}}}`);
      return HOLE;
    })
    .join('');

  const tokens = tokensOf(text, dialect);
  const quotesPlaces = node.flag('options.treatQueryParametersInSingleQuotesAsText');
  for (const token of tokens) {
    if (quotesPlaces && /^'\$\d+'$/.test(token.text))
      Object.assign(token, { kind: 'place', text: token.text.slice(1, -1) });
    else if (token.kind === 'place' && token.text === '?') node.lacks('a ? in the query');
  }
  const count = Math.max(
    0,
    ...tokens.map(({ kind, text }) => (kind === 'place' ? Number.parseInt(text.slice(1), 10) || 0 : 0)),
  );
  const parameters = given(count);
  const holding = new Map<Token, string[]>();
  let seen = 0;
  for (const token of tokens) {
    const holes = token.text.split(HOLE).length - 1;
    if (holes > 0) holding.set(token, expressions.slice(seen, seen + holes));
    seen += holes;
  }

  for (const statement of statementsOf(tokens))
    for (const [at, token] of statement.entries()) {
      const held = holding.get(token);
      if (!held || token.kind === 'gap') continue;
      const before = wordsOf(statement.slice(0, at));
      const isBare = token.kind === 'mark' && isValuePlace(before, statement[at - 1], statement[at + 1]);
      const escapes = held.some((source) => /\.replace/.test(source) && /(["'`])\\\\/.test(source));
      if (!TAKES_VALUES.test(before[0] ?? '') || !(isBare || (token.kind === 'string' && !escapes))) {
        node.lacks(
          `${quoteExpression(String(held[0]).slice(2, -2))} as a part of the query that cannot be a bound value`,
        );
        continue;
      }
      const place = `$${parameters.push(isBare ? String(held[0]) : contentOf(token.text, held, dialect))}`;
      token.text = isBare ? `${place}:literal` : ` ${place} `;
      const type = statement.slice(0, at).findLast(({ kind }) => kind !== 'gap');
      if (isBare || !type || !TYPED.test(type.text.toLowerCase())) continue;
      if (dialect === 'mysql' && /^interval$/i.test(type.text)) continue;
      const name = dialect === 'mysql' ? type.text.replace(/timestamp/i, 'datetime(6)') : type.text;
      const unit = statement.slice(at + 1).find(({ kind }) => kind !== 'gap');
      const hasUnit = /^interval$/i.test(name) && unit && /^(year|month|day|hour|minute|second)$/i.test(unit.text);
      token.text = hasUnit ? `cast(${place} || ' ${unit.text}' as interval)` : `cast(${place} as ${name})`;
      type.text = '';
      if (hasUnit) unit.text = '';
    }
  if (expressions.length > 0)
    node.safer(
      'the expressions in its query are bound parameters, so their values need no escaping and cannot change it',
    );
  const query = tokens.map(({ text }) => text.replaceAll(HOLE, '')).join('');
  // pg-promise has other names for two forms, and more forms that write a value into the text.
  if (/\$\d+(:(raw|value|alias)\b|[#^])/.test(query)) node.lacks('a parameter that is written into the query as code');
  return { query: query.replace(/(\$\d+):csv\b/g, '$1:list').replace(/(\$\d+)~/g, '$1:name'), parameters };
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
    const escaped = dialect === 'mysql' || opening !== quote ? String.raw`|\\([^])` : '|(?!)()';
    inside = inside.replace(new RegExp(quote + quote + escaped, 'g'), (_, mark) =>
      mark ? (ESCAPES[mark] ?? mark) : quote,
    );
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
    throw new Error(`the query uses ${count} parameters, and has fewer`);
  return values.slice(0, count).map((value) => value.trim());
}
