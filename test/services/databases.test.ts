import { execFileSync } from 'node:child_process';
import { chownSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { itemsOf, useInstallation } from '../support/in-process.ts';
import { startRelay } from '../support/relay.ts';
import { freePort, Postgres, psql, startMariadb, startRedis } from '../support/servers.ts';

const masar = useInstallation();
const postgres = new Postgres();
const relays = {};
let mariadb: Awaited<ReturnType<typeof startMariadb>>;
let redis: Awaited<ReturnType<typeof startRedis>>;
const sqlOn = { postgres: (text) => psql(`${postgres.url}/postgres`, text), mysql: (text) => mariadb.sql(text) };
const add = (name, kind, written) =>
  addCredential(masar.installation, { name, kind, owner: 'test', written: { host: '127.0.0.1', ...written } });

beforeAll(async () => {
  await postgres.start();
  mariadb = await startMariadb();
  redis = await startRedis();
  for (const [kind, port, login] of [
    ['postgres', postgres.port, { user: 'masar', database: 'postgres' }],
    ['mysql', mariadb.port, { user: 'root', database: 'shop' }],
    ['redis', Number(new URL(redis.url).port), { database: 2 }],
  ]) {
    relays[kind] = await startRelay(port);
    await add(kind, kind, { port: relays[kind].port, ...login });
  }
});
afterAll(async () => {
  for (const relay of Object.values(relays)) relay.stop();
  postgres.dispose();
  await Promise.all([mariadb?.stop(), redis?.stop()]);
});

const AWKWARD = `O'Hara, "x"; \\ $1 ? -- مسار 🙂`;
const PEOPLE = [
  { id: 1, name: AWKWARD },
  { id: 2, name: 'b' },
];
const QUICK = { retry: { delay: '1ms' }, settleWithin: '1s' };

const run = (type, options, items = [{}]) =>
  masar.runSteps(
    [
      { type: 'split-out', field: 'items' },
      { type, credential: type.split('.')[0], ...QUICK, ...options },
    ],
    { items },
  );
function imported(type, typeVersion, parameters, items = PEOPLE) {
  const credential = { id: type.toLowerCase(), name: type.toLowerCase() };
  const node = (name, type, rest) => ({
    name,
    type: `n8n-nodes-base.${type}`,
    typeVersion: 1,
    parameters: {},
    ...rest,
  });
  const to = (name) => ({ main: [[{ node: name, type: 'main', index: 0 }]] });
  const nodes = [
    node('Start', 'manualTrigger'),
    node('Split', 'splitOut', { parameters: { fieldToSplitOut: 'items' } }),
    node('Node', type, { typeVersion, parameters, credentials: { [type]: credential } }),
  ];
  return masar.run({ name: 'Imported', nodes, connections: { Start: to('Split'), Split: to('Node') } }, { items });
}

describe.each([
  ['postgres', 'postgres', 2.6],
  ['mysql', 'mySql', 2.5],
])('%s', (kind, node, version) => {
  const sql = sqlOn[kind];
  const step = (operation, options, items) => run(`${kind}.${operation}`, options, items);
  const table = 'people';
  const everyone = () => itemsOf(step('select', { table, sort: [{ column: 'id' }] }));
  const query = (text, options = {}, items = PEOPLE) =>
    imported(node, version, { operation: 'executeQuery', query: text, options }, items);
  beforeEach(() => sql('drop table if exists people; create table people (id int primary key, name text)'));

  test('rows are added, changed, read and removed over one connection', async () => {
    await itemsOf(step('insert', { table }, PEOPLE));
    const { connections } = relays[kind];
    await itemsOf(step('insert', { table, skipConflicts: true }, [{ id: 2, name: 'no' }]));
    expect(await everyone()).toEqual(PEOPLE);
    await itemsOf(step('update', { table, match: 'id' }, [{ id: 1, name: 'a' }]));
    await itemsOf(
      step('upsert', { table, match: 'id' }, [
        { id: 2, name: 'B' },
        { id: 3, name: 'c' },
      ]),
    );
    const where = [{ column: 'id', is: 'in', value: [1, 9] }];
    expect(await itemsOf(step('delete', { table, where }))).toMatchObject([{ affectedRows: 1 }]);
    const last = { table, columns: 'name', sort: [{ column: 'id', descending: true }], limit: 5 };
    expect(await itemsOf(step('select', last))).toEqual([{ name: 'c' }, { name: 'B' }]);
    expect(relays[kind].connections).toBe(connections);
  });

  test('a join loses no value to another column of the same name', async () => {
    await itemsOf(step('insert', { table }, PEOPLE));
    const join = (on) => `select a.id, b.id from people a join people b on a.id ${on} b.id order by a.id`;
    expect((await step('query', { query: join('<') })).error.message).toMatch(/several columns are named "id"/);
    expect(await itemsOf(step('query', { query: join('=') }))).toEqual([{ id: 1 }, { id: 2 }]);
    const fromN8n = imported(node, version, { operation: 'executeQuery', query: join('<') }, [{}]);
    expect(await itemsOf(fromN8n)).toEqual([{ id: 2 }]);
  });

  test('false is not a name that every row has', async () => {
    await itemsOf(step('insert', { table }, PEOPLE));
    const where = [{ column: 'name', value: '{{ $json.name }}' }];
    expect(await itemsOf(step('select', { table, where }, [{ name: false }]))).toEqual([]);
    await itemsOf(step('delete', { table, where }, [{ name: false }]));
    expect(await everyone()).toEqual(PEOPLE);
  });

  test.each(['name = $1', '(people.name in ($1:list))'])('nor is 0, to a query where %s', async (condition) => {
    await itemsOf(step('insert', { table }, PEOPLE));
    const options = {
      query: `select id from people where ${condition} or id = $2`,
      parameters: ['{{ $json.name }}', 2],
    };
    expect(await itemsOf(step('query', options, [{ name: 0 }, { name: false }]))).toEqual([{ id: 2 }, { id: 2 }]);
  });

  test('true and false find the rows of a switch', async () => {
    const type = kind === 'mysql' ? 'bit(1)' : 'boolean';
    sql(`alter table people add paid boolean, add sent ${type}`);
    await itemsOf(
      step(
        'insert',
        { table },
        [true, false].map((on, id) => ({ id, paid: on, sent: on })),
      ),
    );
    const where = ['paid', 'sent'].map((column) => ({ column, value: '{{ $json.on }}' }));
    const found = step('select', { table, where, columns: 'id' }, [{ on: false }, { on: true }]);
    expect(await itemsOf(found)).toEqual([{ id: 1 }, { id: 0 }]);
    await itemsOf(step('upsert', { table, match: ['id'] }, [{ id: 1, sent: true }]));
  });

  test('an item that goes apart is not also written with the others', async () => {
    sql('drop table people; create table people (id int)');
    const options = { table, values: { id: '{{ $json.id }}' }, together: '{{ $json.id !== 2 }}' };
    await itemsOf(step('insert', options, [{ id: 1 }, { id: 2 }, { id: 3 }]));
    expect(await everyone()).toEqual([{ id: 1 }, { id: 2 }, { id: 3 }]);
  });

  test('one refused item undoes the others, unless each has its own transaction', async () => {
    const twice = [...PEOPLE, PEOPLE[0]];
    expect((await step('insert', { table }, twice)).error.message).toMatch(/duplicate/i);
    expect(await everyone()).toEqual([]);
    await step('insert', { table, together: false, onError: 'continue' }, twice);
    const missing = await step('update', { table, match: 'id' }, [
      { id: 2, name: 'x' },
      { id: 9, name: 'x' },
    ]);
    expect([missing.status, missing.error.message]).toEqual(['failed', expect.stringContaining('no row with')]);
    expect(await everyone()).toEqual(PEOPLE);
  });

  test('a lost commit is in doubt, and is not sent again', async () => {
    relays[kind].loseReplyTo(/commit/);
    expect((await step('insert', { table }, PEOPLE)).status).toBe('in-doubt');
    expect(await everyone()).toEqual(PEOPLE);
  });

  test('a write that was cut off before its commit is sent again, and applied once', async () => {
    sql('insert into people values (1, null)');
    const { connections } = relays[kind];
    relays[kind].loseReplyTo(/id \+ 1/);
    await itemsOf(step('query', { query: 'update people set id = id + 1' }));
    expect(sql('select id from people')).toBe('2');
    expect(relays[kind].connections).toBeGreaterThan(connections);
  });

  test('a result past the limit is refused', async () => {
    const rows = kind === 'postgres' ? 'generate_series(1, 100)' : 'seq_1_to_100';
    const { status, error } = await step('query', { query: `select repeat('x', 1000000) as x from ${rows}` });
    expect([status, error.message]).toEqual(['failed', expect.stringContaining('over the limit')]);
  });

  test('dates and exact numbers come as they are stored', async () => {
    const text = `select date '2024-01-02' as d, timestamp '2024-01-02 03:04:05' as t, 9007199254740993 as b, 1.50 as n`;
    const row = { d: '2024-01-02', t: '2024-01-02 03:04:05', b: '9007199254740993', n: '1.50' };
    expect(await itemsOf(step('query', { query: text }))).toEqual([row]);
    expect(await itemsOf(imported(node, 2, { operation: 'executeQuery', query: text }, [{}]))).toEqual([
      { ...row, d: '2024-01-02T00:00:00.000Z', t: '2024-01-02T03:04:05.000Z' },
    ]);
  });

  test.runIf(kind === 'mysql')('a number is bound as a number wherever it stands', async () => {
    const text = 'select json_array($1, $2) as list, concat($3) as card from seq_1_to_9 limit $4, $4';
    const parameters = [10, 9, 4111111111111111, 1];
    expect(await itemsOf(step('query', { query: text, parameters }))).toEqual([
      { list: [10, 9], card: '4111111111111111' },
    ]);
  });

  test('the expressions of an imported query are bound, inside quotes too', async () => {
    const insert = `insert into people values ({{ $json.id }}, '{{ $json.name }}') -- {{ $json.name }}`;
    expect(await itemsOf(query(insert))).toEqual([{ success: true }]);
    expect(await everyone()).toEqual(PEOPLE);
    const [first] = PEOPLE;
    const found = (text, options?) => itemsOf(query(`select id from people where ${text}`, options, [first]));
    expect(await found(`name like 'O''%{{ $json.name.slice(-6) }}'`)).toEqual([{ id: 1 }]);
    expect(await found(`name = '{{ $json.name.replace(/'/g, "''") }}'`)).toEqual([{ id: 1 }]);
    expect(await found(`id in ({{ [2, 7].join(', ') }}) limit {{ 5 }}`)).toEqual([{ id: 2 }]);
    expect(await found(`date '{{ "2024-01-02" }}' > date '2024-01-01' + interval '{{ 5 }}' day`)).toEqual([]);
    const queryReplacement = '={{ $json.name }}, {{ $json.id }}';
    expect(await found(`concat($1, '') = name and id = $2`, { queryReplacement })).toEqual([{ id: 1 }]);
    const clause = await query(`delete from people where id = {{ '1 or true' }}`);
    expect(clause.error.message).toMatch('stands outside quotes');
    expect(await everyone()).toEqual(PEOPLE);
  });

  test('imported table operations give what n8n gives', async () => {
    const columns = { mappingMode: 'autoMapInputData', matchingColumns: ['id'] };
    const row = kind === 'postgres' ? { columns } : { columnToMatchOn: 'id' };
    const on = (parameters, at = version) => itemsOf(imported(node, at, { table, ...parameters }));
    for (const operation of ['insert', 'update', 'upsert'])
      expect(await on({ operation, ...row })).toEqual(kind === 'postgres' ? PEOPLE : [{ success: true }]);
    const where = { values: [{ column: 'id', value: '={{ $json.id }}' }] };
    expect(await on({ operation: 'select', where })).toEqual(PEOPLE);
    expect(await on({ operation: 'deleteTable' })).toEqual([{ success: true }]);
    expect(await on({ operation: 'select' })).toEqual([]);
    await on({ columns: 'id, name' }, 1);
    expect(await everyone()).toEqual(PEOPLE);
  });
});

test('PostgreSQL takes a list as JSON or as an array, by the column', async () => {
  sqlOn.postgres('create table lists (id int, doc jsonb, tags text[])');
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id, doc: id % 2 ? [] : [{ a: 1 }], tags: ['a', 'b,c'] }));
  expect(await itemsOf(run('postgres.insert', { table: 'lists' }, rows))).toEqual(rows);
  expect(await itemsOf(run('postgres.query', { query: 'vacuum lists' }))).toEqual([{ affectedRows: 0 }]);
});

test('a setting does not outlast its step', async () => {
  await itemsOf(run('postgres.query', { query: `set application_name = 'other'` }));
  expect(await itemsOf(run('postgres.query', { query: 'show application_name' }))).toEqual([
    { application_name: 'masar' },
  ]);
});

function makeCertificate(cwd) {
  const make =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=db -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `${make} -keyout server.key -out server.crt`.split(' '), { cwd, stdio: 'ignore' });
  return [join(cwd, 'server.crt'), join(cwd, 'server.key')];
}

test('MySQL and Redis at a private address get TLS where they offer it', async () => {
  const [cert, key] = makeCertificate(postgres.folder);
  const port = await freePort();
  const secure = await Promise.all([
    startMariadb(`--ssl-cert=${cert}`, `--ssl-key=${key}`),
    startRedis(...`--tls-port ${port} --tls-cert-file ${cert} --tls-key-file ${key} --tls-auth-clients no`.split(' ')),
  ]);
  onTestFinished(() => Promise.all(secure.map(({ stop }) => stop())));
  await add('mysql-tls', 'mysql', { port: secure[0].port, user: 'root', database: 'shop' });
  await add('redis-tls', 'redis', { port });
  const query = "select variable_value as v from information_schema.session_status where variable_name = 'ssl_version'";
  expect(await itemsOf(run('mysql.query', { credential: 'mysql-tls', query }))).toEqual([{ v: 'TLSv1.3' }]);
  await itemsOf(run('redis.set', { credential: 'redis-tls', key: 'a', value: 'b' }));
  expect(secure[1].command('get', 'a')).toBe('b');
});

test('TLS is used where it is offered, and verified on request', async () => {
  const data = join(postgres.folder, 'data');
  makeCertificate(data);
  chownSync(join(data, 'server.key'), statSync(data).uid, statSync(data).gid);
  sqlOn.postgres('alter system set ssl = on');
  postgres.crash();
  await postgres.start();
  const login = { port: postgres.port, user: 'masar', database: 'postgres' };
  await add('signed', 'postgres', { ...login, ca: readFileSync(join(data, 'server.crt'), 'utf8') });
  await add('unsigned', 'postgres', { ...login, tls: 'verified' });
  const ask = (credential, query) => run('postgres.query', { credential, query });
  const isSecure = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()';
  expect(await itemsOf(ask('signed', isSecure))).toEqual([{ ssl: true }]);
  await add('unstated', 'postgres', login);
  expect(await itemsOf(ask('unstated', isSecure))).toEqual([{ ssl: true }]);
  expect((await ask('unsigned', isSecure)).error.message).toMatch('no trusted TLS');
  const large = `select repeat('x', 1000000) from generate_series(1, 100)`;
  expect((await ask('signed', large)).error.message).toMatch('over the limit');
});

test('a write to a table that MySQL cannot roll back is in doubt as soon as it is sent', async () => {
  mariadb.sql(
    "create table old (n int) engine = MyISAM; create user shop identified by 'shop-password'; grant all on shop.* to shop",
  );
  const login = { port: relays.mysql.port, user: 'shop', database: 'shop' };
  await add('shop', 'mysql', { ...login, password: 'shop-password' });
  await add('wrong', 'mysql', { ...login, password: 'another' });
  const query = 'insert into old values (1)';
  expect((await run('mysql.query', { credential: 'wrong', query })).error.message).toMatch('refused the login');
  relays.mysql.loseReplyTo(/into old/);
  expect((await run('mysql.query', { credential: 'shop', query })).status).toBe('in-doubt');
  expect(mariadb.sql('select count(*) from old')).toBe('1');
});

describe('Redis', () => {
  const on = (operation, parameters) => itemsOf(imported('redis', 1, { operation, ...parameters }, [{ id: 1 }]));

  test('imported operations give what n8n gives', async () => {
    expect(await on('set', { key: 'k', value: '12', expire: true })).toEqual([{ id: 1 }]);
    expect(Number(redis.command('-n', '2', 'ttl', 'k'))).toBeGreaterThan(0);
    expect(await on('get', { key: 'k', propertyName: 'a.b' })).toEqual([{ a: { b: '12' } }]);
    expect(await on('get', { key: 'none' })).toEqual([{ propertyName: null }]);
    await on('set', { key: 'h', keyType: 'hash', value: '{"a":1}' });
    await on('set', { key: 'h', keyType: 'hash', valueIsJSON: false, value: 'x 1' });
    expect(await on('incr', { key: 'n' })).toEqual([{ n: 1 }]);
    await on('push', { list: 'l', messageData: '{"a":1}' });
    expect(await on('llen', { list: 'l' })).toEqual([{ l: 1 }]);
    expect(await on('keys', { keyPattern: '*' })).toEqual([{ h: { a: '1', x: '1' }, l: ['{"a":1}'], k: '12', n: '1' }]);
    expect(await on('pop', { list: 'l' })).toEqual([{ propertyName: { a: 1 } }]);
    await on('delete', { key: 'k' });
    expect(await on('keys', { keyPattern: 'k*', getValues: false })).toEqual([{ keys: [] }]);
    expect(await on('publish', { channel: 'c', messageData: 'x' })).toEqual([{ id: 1 }]);
    expect(await on('info')).toMatchObject([{ redis_mode: 'standalone' }]);
    expect(await run('redis.increment', { key: 'h' })).toMatchObject({ status: 'failed' });
  });

  test('a long id comes off a list as it went on', async () => {
    await itemsOf(
      run('redis.push', { key: 'ids', value: '{{ $json.id }}' }, [{ id: '1234567890123456789' }, { id: 7 }]),
    );
    const taken = await itemsOf(run('redis.pop', { key: 'ids' }, [{}, {}]));
    expect(taken).toEqual([{ value: '1234567890123456789' }, { value: 7 }]);
  });

  test('a command is sent again if it was cut off before EXEC, and is in doubt after it', async () => {
    relays.redis.loseReplyTo(/incr/);
    expect(await itemsOf(run('redis.increment', { key: 'count' }))).toEqual([{ value: 1 }]);
    relays.redis.loseReplyTo(/exec/);
    expect((await run('redis.increment', { key: 'count' })).status).toBe('in-doubt');
    expect(redis.command('-n', '2', 'get', 'count')).toBe('2');
  });
});
