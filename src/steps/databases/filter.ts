// Which rows of a table a step means.
import { z } from 'zod';
import type { Dialect } from '../../outbound/databases/request.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, listOf, type Values } from '../../workflow/fields.ts';
import type { Json } from '../../workflow/json.ts';
import type { Sql } from './sql.ts';

const COMPARISONS = ['=', '!=', '<', '<=', '>', '>=', 'like', 'in', 'is null', 'is not null'] as const;

export const column = z.string().min(1);

const condition = z.strictObject({
  column: column.describe('The column to test.'),
  is: z.enum(COMPARISONS).default('=').describe('How it is compared.'),
  value: jsonValue.optional().describe('What it is compared with. For `in`, a list.'),
});

export const filter = {
  where: z.array(condition).default([]).describe('The conditions that a row must meet.'),
  any: z.boolean().default(false).describe('One of the conditions is enough.'),
};

export function filtered(sql: Sql, { where, any }: Values<typeof filter>): Sql {
  const add = ({ column, is, value }: z.output<typeof condition>): unknown => {
    if (is.startsWith('is ')) return sql.name(column).text(` ${is}`);
    if (value === undefined)
      throw new MasarError('bad-option', `the condition on ${column} has no value`, { field: 'where' });
    if (is !== 'in') return sql.name(column).text(` ${is} `).value(comparable(value, sql.dialect));
    if (listOf(value).length === 0) return sql.text('false');
    return sql
      .name(column)
      .text(' in (')
      .list(listOf(value), (each) => sql.value(comparable(each, sql.dialect)))
      .text(')');
  };
  return where.length > 0 ? sql.text(' where ').list(where, add, any ? ' or ' : ' and ') : sql;
}

/** To MySQL, 0 and false equal every text that starts with no digit. As text, they take the type of the column. */
export function comparable(value: Json, dialect: Dialect): Json {
  if (typeof value === 'boolean' && dialect === 'mysql') return value ? '1' : '0';
  return typeof value === 'number' ? String(value) : value;
}
