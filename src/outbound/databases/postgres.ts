import pg from 'pg';
import { messageOf } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { plainJson } from '../../workflow/json.ts';
import type { ColumnKind, Statement, StatementResult } from './request.ts';
import { addRow } from './rows.ts';
import type { Driver, Session, Tally } from './session.ts';

const { INT8, NUMERIC, DATE, TIMESTAMP, TEXT, VARCHAR } = pg.types.builtins;
const KINDS: Record<number, ColumnKind> = { [INT8]: 'exact', [NUMERIC]: 'exact', [DATE]: 'date', [TIMESTAMP]: 'time' };
const TEXT_LIST = 1009;
/** Lists of times, dates and decimals, which the library would shift to this machine's zone, or round. */
const EXACT_LISTS = [1115, 1182, 1231];
/** SQLSTATE: a conflict between transactions, too few resources, a lock or a time-out, a server that is not ready. */
const TEMPORARY = /^(40001|40P01|53|55P03|57014|57P03)/;
/** The connection is ending, or the server itself does not know what became of the statement. */
const NO_VERDICT = /^(08(?!P01)|57P0[1245]|40003|58|XX)/;
const TYPE_UNKNOWN = '42P18';

function typesWithin(tally: Tally): pg.CustomTypesConfig {
  const getTypeParser = (type: number): ((text: string) => unknown) => {
    if (type in KINDS || type === TEXT || type === VARCHAR) return String;
    const parse = pg.types.getTypeParser(EXACT_LISTS.includes(type) ? TEXT_LIST : type);
    return (text) => (/^\s*[[{]/.test(text) && !tally.admits(text) ? null : parse(text));
  };
  return { getTypeParser } as pg.CustomTypesConfig;
}

export const driver: Driver = {
  async open(socket, { host, port, database, user, password = '' }, tls) {
    // The library wants to dial for itself, and is told that it has.
    const stream = Object.assign(socket, { connect: () => process.nextTick(() => socket.emit('connect')) });
    const client = new pg.Client({
      host,
      port,
      user,
      database: String(database),
      // As a function, so that an empty one is not looked for in this machine's environment.
      password: () => password,
      ssl: tls ?? false,
      stream: () => stream,
      application_name: 'masar',
    });
    await client.on('error', () => {}).connect();
    return sessionOn(client);
  },
  negotiatesTls: true,
  wantsOtherWay: (error) => /not support SSL|SSL routines|pg_hba.*SSL (encryption|on)/.test(messageOf(error)),
  refusal(error) {
    if (!(error instanceof pg.DatabaseError) || NO_VERDICT.test(error.code ?? '')) return undefined;
    return TEMPORARY.test(error.code ?? '') ? 'temporary' : 'permanent';
  },
};

function sessionOn(client: pg.Client): Session {
  /** By statement, the values whose type the server cannot tell from their place, as in `concat($1)`. */
  const untyped = new Map<string, Set<number>>();
  /** By statement, the types that the server takes its values for. */
  const expected = new Map<string, string[]>();

  function textOf({ parts, values }: Statement): string {
    const casts = untyped.get(parts.join('$'));
    const place = (at: number): string => `$${at}${casts?.has(at) ? `::${typeOf(values[at - 1])}` : ''}`;
    return parts.map((part, at) => (at > 0 ? place(at) + part : part)).join('');
  }

  /** A list is an array to one column and JSON to another, and only the server knows which. */
  async function bound(text: string, values: Json[]): Promise<Json[]> {
    if (!values.some(Array.isArray)) return values;
    if (!expected.has(text)) {
      await client.query({ text: `prepare masar as ${text}`, queryMode: 'extended' } as pg.QueryConfig);
      const found = await client.query(
        "select parameter_types::text[] from pg_prepared_statements where name = 'masar'",
      );
      await client.query('deallocate masar');
      expected.set(text, found.rows[0].parameter_types);
    }
    const isArray = (at: number): boolean | undefined => expected.get(text)?.[at]?.endsWith('[]');
    return values.map((value, at) => (Array.isArray(value) && !isArray(at) ? JSON.stringify(value) : value));
  }

  return {
    async begin(reads, withinMs) {
      expected.clear();
      await client.query(`begin${reads ? ' read only' : ''}; set local statement_timeout = ${Math.ceil(withinMs)}`);
      return true;
    },
    async run(statement, tally) {
      const text = textOf(statement);
      // The extended protocol takes one statement and no more, whatever was made of the text on the way here.
      const config = {
        text,
        values: await bound(text, statement.values),
        types: typesWithin(tally),
        queryMode: 'extended',
        rowMode: 'array',
      };
      const found: StatementResult = { rows: [] };
      const { fields, rowCount } = await new Promise<pg.QueryResult>((resolve, reject) => {
        const query = client.query(new pg.Query(config));
        query.on('row', (row, result) => {
          addRow(found, result?.fields ?? [], row);
          tally.row(result?.fields.length ?? 0);
        });
        query.on('error', reject).on('end', resolve as never);
      });
      const result: StatementResult = { affectedRows: rowCount ?? 0 };
      if (fields.length === 0) return result;
      const kinds = fields.flatMap(({ name, dataTypeID }) => (dataTypeID in KINDS ? [[name, KINDS[dataTypeID]]] : []));
      return { ...result, ...plainJson<StatementResult>(found), kinds: Object.fromEntries(kinds) };
    },
    commit: () => client.query('commit').then(() => undefined),
    rollback: () => client.query('rollback').then(() => true),
    learns(error, { parts }) {
      if (!(error instanceof pg.DatabaseError) || error.code !== TYPE_UNKNOWN) return false;
      const at = Number(/\$(\d+)/.exec(error.message)?.[1]);
      const casts = untyped.get(parts.join('$')) ?? new Set<number>();
      if (!at || casts.has(at)) return false;
      untyped.set(parts.join('$'), casts.add(at));
      return true;
    },
  };
}

function typeOf(value: Json | undefined): string {
  if (typeof value === 'number') return 'numeric';
  if (typeof value === 'boolean') return 'boolean';
  return value && typeof value === 'object' ? 'jsonb' : 'text';
}
