import { expect, test } from 'vitest';
import { keptHabits } from '../src/store/migrations/021-kept-habits.ts';
import { useFlows } from './support/flows.ts';

const masar = useFlows();

test('a stored workflow from n8n gets the behaviour that it was written for, and no other does', async () => {
  const when = { not: { any: [{ value: 1, as: 'number', lessThan: 2 }] } };
  const steps = [
    { name: 'Pick', type: 'switch', cases: [{ when, to: 'a' }] },
    { name: 'Sub', type: 'sub-workflow', workflow: '{{ $json.to }}' },
    { name: 'Ask', type: 'postgres.query', credential: 'db', query: 'select 1', reply: { numbers: true } },
  ];
  const { queries } = masar.server.installation;
  await masar.publish({ name: 'old', triggers: [{ name: 'In', type: 'manual' }], steps: [] });
  const migrated = async (settings) => {
    await queries
      .updateTable('versions')
      .set({ definition: JSON.stringify({ settings, steps }) })
      .execute();
    await keptHabits(queries);
    return JSON.parse((await queries.selectFrom('versions').select('definition').execute())[0].definition);
  };
  expect(await migrated({})).toEqual({ settings: {}, steps });
  expect(await migrated({ swallowExpressionErrors: true })).toMatchObject({
    settings: { optionalFilters: true },
    steps: [
      { cases: [{ when: { not: { any: [{ emptyIsZero: true }] } } }] },
      { firstItemChooses: true },
      { reply: { numbers: true, repeatedColumns: 'last' } },
    ],
  });
});
