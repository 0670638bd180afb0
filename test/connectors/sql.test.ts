import { expect, test } from 'vitest';
import { readWorkflowText } from '../../src/importers/index.ts';
import { catalog } from '../../src/server/catalog.ts';
import { scriptOf } from '../../src/steps/databases/script.ts';

const read = async (document) => (await readWorkflowText('w.json', JSON.stringify(document), catalog))[0];

test.each([
  ['postgres', 'select count(*) from t where a in (1) -- delete', 'read', 1],
  ['postgres', 'select charge(1)', 'transaction', 1],
  ['postgres', 'with gone as (delete from t returning *) select * from gone', 'transaction', 1],
  ['postgres', "begin; update t set a = ';'; delete from t; commit;", 'transaction', 2],
  ['postgres', 'create function f() returns int as $x$ begin return 1; end $x$ language plpgsql', 'transaction', 1],
  ['postgres', 'create index concurrently i on t (a)', 'direct', 1],
  ['mysql', "select 'a\\';' # ;", 'read', 1],
  ['mysql', 'create procedure p() begin if 1 then select 1; end if; end; call p()', 'direct', 2],
])('%s: %s', (dialect, query, mode, count) => {
  expect(scriptOf(query, dialect)).toMatchObject({ mode, statements: { length: count } });
});

test.each([
  '{{ $json.x }}',
  'select * from {{ $json.x }}',
  'select * from t_{{ $json.x }}',
  'select "{{ $json.x }}" from t',
  'select a, {{ $json.x }} from t',
  'select * from t order by {{ $json.x }}',
  'select * from t where ({{ $json.x }})',
  'insert into t ({{ $json.x }}) values (1)',
  "do $$ begin perform '{{ $json.x }}'; end $$",
])('an imported query is refused where no value can be bound: %s', async (query) => {
  const parameters = { operation: 'executeQuery', query };
  const nodes = [{ name: 'Query', type: 'n8n-nodes-base.postgres', typeVersion: 2.6, parameters }];
  expect((await read({ nodes, connections: {} })).unsupported[0].message).toMatch('cannot be a bound value');
});

test('a native query takes no expression', async () => {
  const steps = [{ name: 'Query', type: 'postgres.query', credential: 'db', query: "select '{{ $json.x }}'" }];
  const { findings } = await read({ name: 'x', triggers: [{ name: 'Start', type: 'manual' }], steps });
  expect(findings).toMatchObject([{ field: 'query', message: expect.stringContaining('`parameters`') }]);
});

const readNode = (type, typeVersion, parameters) =>
  read({ nodes: [{ name: 'Node', type: `n8n-nodes-base.${type}`, typeVersion, parameters }], connections: {} });

test.each([['={{ $json.where }}'], [{ values: '={{ $json.conditions }}' }]])(
  'conditions that are an expression are refused, and not taken for none: %j',
  async (where) => {
    const parameters = { operation: 'deleteTable', deleteCommand: 'delete', table: 'orders', where };
    expect((await readNode('postgres', 2.6, parameters)).unsupported).toMatchObject([
      { message: expect.stringContaining('an expression in place of') },
    ]);
  },
);

test('the values of a row may be one expression', async () => {
  const { workflow } = await readNode('postgres', 2.6, { table: 'orders', columns: { value: '={{ $json.row }}' } });
  expect(workflow.steps).toMatchObject([{ values: '{{ $json.row }}' }]);
});

test.each([
  ['dataTable', 1, { dataTableId: 'orders', columns: '={{ $json.columns }}' }],
  ['executeWorkflow', 1.2, { workflowId: 'pay', workflowInputs: { value: '={{ $json.order }}' } }],
])('%s: a mapping that is an expression is refused, and not taken for an empty one', async (...node) => {
  expect((await readNode(...node)).unsupported[0].message).toContain('an expression in place of');
});
