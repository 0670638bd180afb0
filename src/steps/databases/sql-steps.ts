import { z } from 'zod';
import type { Dialect, Statement } from '../../outbound/databases/request.ts';
import type { Problem } from '../../workflow/declaration.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { jsonObject, jsonValue, listOf, type Values } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { splitTemplate } from '../../workflow/template.ts';
import { limit } from '../connectors/operation.ts';
import type { Step } from '../define.ts';
import { refuseOpenPatterns } from '../patterns.ts';
import { column, comparable, filter, filtered } from './filter.ts';
import { bind, type Script, scriptOf } from './script.ts';
import { Sql } from './sql.ts';
import { sqlStep } from './transaction-step.ts';

/** Both servers take at most 65,535 in one statement. */
const MOST_VALUES = 10_000;

const names = z.union([column, z.array(column).min(1)]).transform((given) => listOf(given));
const place = {
  schema: column.optional().describe("The table's schema or database. Default: the login's own."),
  table: column.describe('The name of the table.'),
};
const row = {
  values: jsonObject.optional().describe('By column. Default: the fields of the item.'),
  emptyIsNull: z.boolean().default(false).describe('Empty text is written as NULL.'),
};
const returned = { returning: names.default(['*']).describe('The columns of the row to put out.') };
const match = names.describe('The columns, among the values, by which a row is known.');

const writes = () => ({ mode: 'transaction' }) as const;

export function sqlSteps(dialect: Dialect): Step[] {
  return [queryStep, selectStep, insertStep, updateStep, upsertStep, deleteStep].map((stepFor) => stepFor(dialect));
}

function queryStep(dialect: Dialect): Step {
  let last: [query: string, Script] | undefined;
  const script = (query: Json | undefined): Script => {
    if (!last || last[0] !== query) last = [String(query), scriptOf(String(query), dialect)];
    return last[1];
  };
  return sqlStep(dialect, 'query', {
    summary: 'Runs SQL for each item, and puts out an item for each row.',
    literal: ['query'],
    options: {
      query: z
        .string()
        .describe('Statements, with `$1` for a value, `$1:list` for several, and `$1:name` for a table or a column.'),
      parameters: z
        .array(jsonValue)
        .default([])
        .describe('The values for `$1`, `$2` and so on. They never become SQL.'),
      emptyIsNull: row.emptyIsNull,
    },
    check: ({ query }) => queryProblems(String(query), dialect),
    conduct: ({ query }) => script(query),
    statements: ({ query, parameters, emptyIsNull }) =>
      bind(script(query), emptyIsNull ? parameters.map(nullIfEmpty) : parameters, dialect),
  });
}

function selectStep(dialect: Dialect): Step {
  return sqlStep(dialect, 'select', {
    summary: 'Reads rows of a table.',
    options: {
      ...place,
      ...filter,
      columns: names.default(['*']).describe('The columns to read.'),
      distinct: z.boolean().default(false).describe('Give equal rows once.'),
      sort: z
        .array(
          z.strictObject({
            column: column.describe('The column to sort by.'),
            descending: z.boolean().default(false).describe('The greatest comes first.'),
          }),
        )
        .default([])
        .describe('The order of the rows.'),
      limit,
    },
    conduct: () => ({ mode: 'read' }),
    statements(options) {
      const { columns, distinct, sort, limit } = options;
      const sql = new Sql(dialect).text(distinct ? 'select distinct ' : 'select ').names(columns);
      filtered(tableIn(sql.text(' from '), options), options);
      if (sort.length > 0)
        sql.text(' order by ').list(sort, ({ column, descending }) => sql.name(column).text(descending ? ' desc' : ''));
      return [(limit ? sql.text(' limit ').value(limit) : sql).statement];
    },
  });
}

function insertStep(dialect: Dialect): Step {
  return sqlStep(dialect, 'insert', {
    summary: 'Adds a row for each item.',
    options: {
      ...place,
      ...row,
      skipConflicts: z.boolean().default(false).describe('Pass over a row whose unique key is taken.'),
      ...returningIn(dialect),
    },
    conduct: writes,
    statements(options, json) {
      const cells = cellsOf(options, json);
      const sql = inserting(dialect, options, cells);
      const first = cells[0]?.[0] ?? '';
      // MySQL's `insert ignore` would also cut values to fit, in silence.
      if (options.skipConflicts && dialect === 'postgres') sql.text(' on conflict do nothing');
      else if (options.skipConflicts) sql.text(' on duplicate key update ').name(first).text(' = ').name(first);
      return [ended(sql, options)];
    },
    absorb({ parts, values }, next) {
      const end = String(next.parts.at(-1));
      const isAlike = parts[0] === next.parts[0] && parts.at(-1) === end;
      if (!isAlike || !end.startsWith(') returning') || values.length + next.values.length > MOST_VALUES) return false;
      parts.splice(-1, 1, '), (', ...next.parts.slice(1));
      values.push(...next.values);
      return true;
    },
  });
}

function updateStep(dialect: Dialect): Step {
  return sqlStep(dialect, 'update', {
    summary: 'Changes the rows that match each item.',
    options: {
      ...place,
      ...row,
      match,
      mustExist: z.boolean().default(true).describe('Fail, and change nothing, when no row matches.'),
      ...returningIn(dialect),
    },
    conduct: writes,
    statements(options, json) {
      const { keys, others } = matched(cellsOf(options, json), options.match, dialect);
      if (others.length === 0) throw new MasarError('bad-option', 'there is no column to change', { field: 'values' });
      const sql = on(dialect, 'update', options);
      const equals = ([name, value]: [string, Json]): Sql => sql.name(name).text(' = ').value(value);
      sql.text(' set ').list(others, equals).text(' where ').list(keys, equals, ' and ');
      const ifNoRow = `${options.table} has no row with ${JSON.stringify(Object.fromEntries(keys))}`;
      return [{ ...ended(sql, options), ...(options.mustExist && { ifNoRow }) }];
    },
  });
}

function upsertStep(dialect: Dialect): Step {
  return sqlStep(dialect, 'upsert', {
    summary: 'Adds a row for each item, or changes the row that has its unique key.',
    options: { ...place, ...row, match, ...returningIn(dialect) },
    conduct: writes,
    statements(options, json) {
      const cells = cellsOf(options, json);
      const { keys, others } = matched(cells, options.match, dialect);
      const sql = inserting(dialect, options, cells);
      if (dialect === 'postgres') sql.text(' on conflict (').names(options.match).text(') do update set ');
      else sql.text(' on duplicate key update ');
      sql.list(others.length > 0 ? others : keys, ([name, value]) => sql.name(name).text(' = ').value(value));
      return [ended(sql, options)];
    },
  });
}

function deleteStep(dialect: Dialect): Step {
  return sqlStep(dialect, 'delete', {
    summary: 'Removes the rows that meet the conditions.',
    options: {
      ...place,
      ...filter,
      all: z.boolean().default(false).describe('With no condition, remove every row.'),
    },
    conduct: writes,
    statements(options) {
      if (options.where.length === 0 && !options.all)
        throw new MasarError('bad-option', 'there is no condition; to remove every row, set `all: true`', {
          field: 'where',
        });
      refuseOpenPatterns(options.where, /^%+$/);
      return [filtered(on(dialect, 'delete from', options), options).statement];
    },
  });
}

/** MySQL cannot give back the row that it wrote. */
function returningIn(dialect: Dialect): typeof returned {
  return (dialect === 'postgres' ? returned : {}) as typeof returned;
}

function on(dialect: Dialect, verb: string, options: Values<typeof place>): Sql {
  return tableIn(new Sql(dialect).text(`${verb} `), options);
}

function inserting(dialect: Dialect, options: Values<typeof place>, cells: [string, Json][]): Sql {
  const sql = on(dialect, 'insert into', options);
  sql.text(' (').list(cells, ([name]) => sql.name(name));
  sql.text(') values (').list(cells, ([, value]) => sql.value(value));
  return sql.text(')');
}

function ended(sql: Sql, { returning }: Values<typeof returned>): Statement {
  return (sql.dialect === 'postgres' ? sql.text(' returning ').names(returning) : sql).statement;
}

function tableIn(sql: Sql, { schema, table }: Values<typeof place>): Sql {
  return (schema ? sql.name(schema).text('.') : sql).name(table);
}

function cellsOf({ values, emptyIsNull }: Values<typeof row>, json: JsonObject): [string, Json][] {
  const cells = Object.entries(values ?? json).filter(([, value]) => value !== undefined);
  if (cells.length === 0) throw new MasarError('bad-option', 'there is no value to write', { field: 'values' });
  return emptyIsNull ? cells.map(([name, value]) => [name, nullIfEmpty(value)]) : cells;
}

function matched(
  cells: [string, Json][],
  match: string[],
  dialect: Dialect,
): Record<'keys' | 'others', [string, Json][]> {
  const keys = match.map((name): [string, Json] => {
    const cell = cells.find(([other]) => other === name);
    if (cell) return [name, comparable(cell[1], dialect)];
    throw new MasarError('bad-option', `there is no value for ${name}, by which the row is known`, { field: 'match' });
  });
  return { keys, others: cells.filter(([name]) => !match.includes(name)) };
}

function nullIfEmpty(value: Json): Json {
  return value === '' ? null : value;
}

function queryProblems(query: string, dialect: Dialect): Problem[] {
  if (splitTemplate(query).some((part) => part.kind === 'expression' && /\$[a-z(]/i.test(part.source)))
    return [
      { field: 'query', message: 'data is never written into SQL: put $1 here, and the expression in `parameters`' },
    ];
  try {
    scriptOf(query, dialect);
    return [];
  } catch (error) {
    return [{ field: 'query', message: messageOf(error) }];
  }
}
