import { once } from 'node:events';
import mysql from 'mysql2';
import { type Json, jsonOrText, plainJson, valueAt } from '../../workflow/json.ts';
import type { ColumnKind, Statement, StatementResult } from './request.ts';
import { addRow } from './rows.ts';
import type { Driver, Session, Tally } from './session.ts';

const { DATE, DATETIME, TIMESTAMP, NEWDECIMAL, FLOAT } = mysql.Types;
const KINDS: Record<number, ColumnKind> = {
  [DATE]: 'date',
  [DATETIME]: 'time',
  [TIMESTAMP]: 'time',
  [NEWDECIMAL]: 'exact',
};
/** Too many connections, in all or for the user; a lock that was not had; a deadlock. */
const TEMPORARY = [1040, 1203, 1226, 1205, 1213];
/** A shutdown, a failure inside the commit, or a statement or connection that was ended from outside. */
const NO_VERDICT = [1053, 1180, 1317, 1927, 4031];
/** MyISAM and its like take each write at once, inside a transaction or not. */
const UNDOES_ALL = `select count(*) = 0 as yes from information_schema.tables join information_schema.engines using (engine)
  where transactions <> 'YES' and table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema')`;

export const driver: Driver = {
  async open(socket, { host, port, database, user, password }, tls) {
    const connection = mysql.createConnection({
      // The parser that it would generate for a thousand columns keeps V8's optimizer busy for good, and no sandbox thread starts meanwhile.
      disableEval: true,
      host,
      port,
      user,
      password,
      database: String(database),
      stream: socket,
      ssl: tls && ({ ...tls, verifyIdentity: tls.rejectUnauthorized } as mysql.SslOptions),
      // Otherwise the server may ask for any of this machine's files.
      flags: ['-LOCAL_FILES'],
      charset: 'utf8mb4',
      connectTimeout: 0,
      dateStrings: true,
      jsonStrings: true,
      supportBigNumbers: true,
      maxPreparedStatements: 100,
    });
    await once(
      connection.on('error', () => {}),
      'connect',
    );
    return sessionOn(connection);
  },
  negotiatesTls: true,
  wantsOtherWay: (error) => /^HANDSHAKE_(NO_SSL_SUPPORT|SSL_ERROR)$/.test(String(valueAt(error, ['code']))),
  refusal(error) {
    const number = Number(valueAt(error, ['errno']));
    if (!valueAt(error, ['sqlMessage']) || NO_VERDICT.includes(number)) return undefined;
    return TEMPORARY.includes(number) ? 'temporary' : 'permanent';
  },
};

function sessionOn(connection: mysql.Connection): Session {
  const plain = connection.promise();
  let undoesAll: boolean | undefined;
  return {
    async begin(reads) {
      if (!reads) undoesAll ??= Boolean((await plain.query<mysql.RowDataPacket[]>(UNDOES_ALL))[0][0]?.yes);
      await plain.query(reads ? 'start transaction read only' : 'start transaction');
      return reads || undoesAll === true;
    },
    run: (statement, tally) => run(connection, statement, tally),
    commit: () => plain.query('commit').then(() => undefined),
    // The warning is that a table could not be rolled back.
    rollback: async () => (await plain.query<mysql.ResultSetHeader>('rollback'))[0].warningStatus === 0,
  };
}

function run(connection: mysql.Connection, { parts, values }: Statement, tally: Tally): Promise<StatementResult> {
  const asked = { sql: parts.join('?'), rowsAsArray: true };
  const query = values.length > 0 ? connection.execute(asked, values.map(bound)) : connection.query(asked);
  const result: StatementResult = {};
  let columns: mysql.FieldPacket[] | undefined;
  return new Promise((resolve, reject) => {
    query.on('fields', (fields: unknown) => {
      columns = fields as mysql.FieldPacket[] | undefined;
      if (!columns) return;
      result.rows ??= [];
      const kinds = columns.flatMap(({ name, columnType = -1 }) =>
        columnType in KINDS ? [[name, KINDS[columnType]]] : [],
      );
      result.kinds = { ...result.kinds, ...Object.fromEntries(kinds) };
    });
    query.on('result', (row: mysql.RowDataPacket) => {
      if (!columns) return void Object.assign(result, { affectedRows: row.affectedRows, insertId: row.insertId });
      for (const [at, { columnType, extendedFormat }] of columns.entries()) {
        const cell = row[at];
        // A prepared statement gives 1.1 as 1.100000023841858.
        if (columnType === FLOAT && cell) row[at] = Number(cell.toPrecision(7));
        else if ((columnType === mysql.Types.JSON || extendedFormat === 'json') && typeof cell === 'string')
          row[at] = tally.admits(cell) ? jsonOrText(cell) : null;
      }
      addRow(result, columns, row as unknown as unknown[]);
      tally.row(columns.length);
    });
    query.on('error', reject).on('end', () => resolve(plainJson(result)));
  });
}

function bound(value: Json): mysql.ExecuteValues {
  if (typeof value === 'object') return value && JSON.stringify(value);
  // The library sends every number as a double, which is no count of rows, and in a text column may become `1e15`.
  return Number.isSafeInteger(value) ? mysql.TypedParameter.BIGINT(value) : value;
}
