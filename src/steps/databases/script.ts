// A query as its author wrote it: what it may do, and its statements with an item's values bound.

import type { DatabaseRequest, Dialect, Statement } from '../../outbound/databases/request.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import type { Json } from '../../workflow/json.ts';
import { comparable } from './filter.ts';
import { Sql } from './sql.ts';
import { statementsOf, type Token, tokensOf, wordsOf } from './sql-text.ts';

export type Script = Pick<DatabaseRequest, 'mode' | 'taints'> & { statements: Token[][] };

const oneOf = (words: string): RegExp => new RegExp(`^(${words.trim().replace(/\s+/g, '|')})$`);

const QUERIES = oneOf('select with values table show explain describe desc \\(');
const CHANGES = oneOf('insert update delete merge replace');
const WRITING_WORDS = oneOf('insert update delete merge into share lock create execute next');
/** What may stand before a bracket in a read. Any other function may write. */
const HARMLESS = oneOf(`
  select from join on using where and or not in exists any all some as with by over filter group having case when then else
  union except intersect distinct values lateral between like ilike limit offset array row materialized cast extract
  count sum avg min max round floor ceil abs coalesce nullif ifnull if greatest least rank dense_rank row_number lag lead
  lower upper trim length char_length concat concat_ws substring substr left right replace split_part position md5
  now date date_trunc date_part date_format date_add date_sub datediff curdate year month day to_char to_date to_timestamp
  string_agg array_agg group_concat unnest generate_series numeric decimal char varchar to_jsonb? row_to_json
  jsonb?_(agg|build_object|build_array|array_elements|object|extract|unquote)`);
/** What PostgreSQL refuses inside a transaction, what may commit by itself, and what ends one. */
const UNHELD =
  /^(vacuum|reindex|cluster|call|do|discard|begin|start|commit|end|rollback|abort|prepare transaction|alter system|(create|alter|drop) (database|tablespace|subscription)|(create|drop) (unique )?index concurrently)\b/;
const COLUMN_EQUALS = /(\b(where|on|and|or|not)|\() (\S+ \. )*([\p{L}_]\S*|`[^`]*`) (=|in \()$/u;
const LITERAL = /\s*(?:'((?:[^']|'')*)'|(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)|(true|false|null))\s*(?:,(?!\s*$)|$)/giy;

export function scriptOf(query: string, dialect: Dialect): Script {
  let statements = statementsOf(tokensOf(query, dialect));
  const said = (at: number): string => wordsOf(statements.at(at) ?? []).join(' ');
  // Every script is one transaction anyway.
  if (/^(begin|begin (work|transaction)|start transaction)$/.test(said(0)) && said(-1) === 'commit')
    statements = statements.slice(1, -1);
  if (statements.length === 0) throw new MasarError('bad-option', 'the query is empty', { field: 'query' });

  const all = statements.map(wordsOf);
  const plain = all.every(([first = '']) => QUERIES.test(first) || CHANGES.test(first));
  const taints =
    !plain || all.flat().some((word) => /^(set_config|pg_(try_)?advisory_lock|get_lock|temp|@)$/.test(word));
  if (all.every(isRead)) return { statements, mode: 'read', taints };
  // MySQL commits before and after nearly everything else.
  const held = dialect === 'mysql' ? plain : !all.some((words) => UNHELD.test(words.slice(0, 4).join(' ')));
  return { statements, mode: held ? 'transaction' : 'direct', taints };
}

function isRead(words: string[]): boolean {
  const calls = (word: string, at: number): boolean =>
    words[at + 1] === '(' && /^[\p{L}_"`]/u.test(word) && (!HARMLESS.test(word) || words[at - 1] === '.');
  return QUERIES.test(words[0] ?? '') && !words.some((word, at) => WRITING_WORDS.test(word) || calls(word, at));
}

export function bind({ statements }: Script, parameters: Json[], dialect: Dialect): Statement[] {
  let unnumbered = 0;
  return statements.map((tokens) => {
    const sql = new Sql(dialect);
    for (const [at, { kind, text }] of tokens.entries()) {
      if (kind !== 'place') {
        sql.text(text);
        continue;
      }
      const [place, form] = text.split(':');
      const number = place === '?' ? ++unnumbered : Number(place?.slice(1));
      if (number < 1 || number > parameters.length) {
        const message = `the query uses parameter ${number}, and there are ${parameters.length}`;
        throw new MasarError('bad-option', message, { field: 'parameters' });
      }
      const value = parameters[number - 1] ?? null;
      const isKey = dialect === 'mysql' && followsColumn(tokens, at);
      const add = (each: Json): Sql => sql.value(isKey ? comparable(each, dialect) : each);
      if (form === 'name') sql.list(listOf(value), (name) => sql.name(name));
      else if (form === 'list') sql.list(listOf(value), add);
      else if (form === 'literal') addLiterals(sql, value, number);
      else add(form === 'json' ? JSON.stringify(value) : value);
    }
    return sql.statement;
  });
}

/** Whether the place at `at` is what a condition holds a column equal to, as in `where u.token = $1`. */
function followsColumn(tokens: Token[], at: number): boolean {
  return COLUMN_EQUALS.test(wordsOf(tokens.slice(Math.max(0, at - 20), at)).join(' '));
}

/** Reads values that were written out as SQL, such as `7, 'a', NULL`, and binds each. Anything else is refused. */
function addLiterals(sql: Sql, value: Json, number: number): void {
  const written = Array.isArray(value) ? value.join(',') : String(value);
  const found = [...written.matchAll(LITERAL)];
  if (found.length === 0 || found.map(([whole]) => whole).join('') !== written) {
    const message = `parameter ${number} stands outside quotes, so it must be a number, true, false, null or quoted text`;
    throw new MasarError('bad-option', message, { field: 'parameters' });
  }
  sql.list(found, ([, quoted, digits, word = '']) => {
    if (quoted !== undefined) sql.value(quoted.replaceAll("''", "'"));
    else if (digits === undefined) sql.value(JSON.parse(word.toLowerCase()));
    else if (sql.dialect === 'mysql') sql.value(String(Number(digits)) === digits ? Number(digits) : digits);
    else
      sql
        .value(digits)
        .text(`::${/^-?\d{1,9}$/.test(digits) ? 'integer' : /^-?\d{1,18}$/.test(digits) ? 'bigint' : 'numeric'}`);
  });
}
