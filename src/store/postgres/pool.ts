import pg from 'pg';
import { MasarError, messageOf } from '../../workflow/error.ts';

const { INT8, NUMERIC, TEXT } = pg.types.builtins;
/** A frozen process must not keep its locks for long. */
const IDLE_IN_TRANSACTION = '10s';
export const CONNECT_WITHIN_MS = 5000;
/** Classes of SQLSTATE: the connection, resources, and an operator's shutdown. Then a read-only or timed-out session. */
const AWAY = /^(08|53|57P|25006|25P03)/;

// PostgreSQL refuses NUL and half a surrogate pair in text, so each is stored as a mark and its code.
const UNSTORABLE = /[\0\uffff\p{Surrogate}]/gu;
const STORED = /\uffff([\da-f]{4})/g;

function storable(text: string): string {
  return text.replace(UNSTORABLE, (found) => `\uffff${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For a `json` parameter whose texts are stored. As bytes, it is not made storable a second time. */
export function asJson(value: unknown): Uint8Array {
  return Buffer.from(JSON.stringify(value, (_name, each) => (typeof each === 'string' ? storable(each) : each)));
}

function restored(text: string): string {
  return text.includes('\uffff')
    ? text.replace(STORED, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    : text;
}

const exactTypes = new pg.TypeOverrides();
for (const type of [INT8, NUMERIC]) exactTypes.setTypeParser(type, Number);
exactTypes.setTypeParser(TEXT, restored);

export interface Connection {
  /** With a name, the statement is prepared once for each connection. */
  query(text: string, values?: readonly unknown[], name?: string): Promise<pg.QueryResult>;
  release(): void;
}

export interface PoolSettings {
  size: number;
  settings?: Record<string, string>;
}

export function openPool(url: string, { size, settings = {} }: PoolSettings, types?: pg.CustomTypesConfig): pg.Pool {
  const all = { idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION, jit: 'off', ...settings };
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'masar',
    options: Object.entries(all)
      .map(([name, value]) => `-c ${name}=${value}`)
      .join(' '),
    max: size,
    connectionTimeoutMillis: CONNECT_WITHIN_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  });
  // Unheard, a connection that breaks would end the process. The next query says what is wrong.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

/** Connections that give back exactly the values that they were given, and throw `unavailable` when the server is away. */
export class Pool {
  private readonly pool: pg.Pool;

  constructor(url: string, settings: PoolSettings) {
    this.pool = openPool(url, settings, exactTypes);
  }

  async connect(): Promise<Connection> {
    const client = await this.pool.connect().catch((error: unknown) => Promise.reject(unavailable(error)));
    let broken = false;
    return {
      query: (text, values = [], name) =>
        client
          .query({ text, name, values: values.map((value) => (typeof value === 'string' ? storable(value) : value)) })
          .catch((error: unknown) => {
            broken ||= !(error instanceof pg.DatabaseError) || AWAY.test(String(error.code));
            throw broken ? unavailable(error) : error;
          }),
      release: () => client.release(broken),
    };
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}

function unavailable(cause: unknown): MasarError {
  return new MasarError('unavailable', `the database cannot be used: ${messageOf(cause)}`, {}, { cause });
}
