// Each archive here is a data folder as a release wrote it. It is never made again: later releases must open it.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openSqlite } from '../../src/store/sqlite/library.ts';
import { eventually, Masar } from '../support/masar.ts';

function storedBy(release) {
  const masar = Masar.forTest();
  mkdirSync(masar.data);
  execFileSync('tar', ['-xzf', `test/released/${release}.tar.gz`, '-C', masar.data]);
  return masar;
}

test('a workflow that 0.1.0 imported from n8n reads dates and joins text as it did', async () => {
  const masar = storedBy('0.1.0');
  const sqlite = openSqlite(`${masar.data}/masar.db`, 0);
  sqlite.exec(
    `update versions set definition = json_set(definition, '$.settings.swallowExpressionErrors', json('true'))`,
  );
  sqlite.close();
  expect(parse(await masar.ok('export', 'orders')).settings).toMatchObject({ monthFirst: true, verbatimValues: true });
});

test('what 0.1.0 stored opens whole, and its waiting execution goes on', async () => {
  const masar = storedBy('0.1.0');
  const outputOf = async ({ id }) => (await masar.json('executions', 'show', id)).steps.at(-1).outputs[0][0].json;

  const [waiting, failed, succeeded] = await masar.json('executions', 'list');
  expect(failed).toMatchObject({ deadLetter: true, error: { step: 'Check' } });
  expect(await outputOf(succeeded)).toEqual({ id: 'A-1', number: 1, region: 'north', kept: 'A-1' });

  await masar.start();
  const [task] = await masar.json('tasks', 'list', '--status', 'open');
  await masar.ok('tasks', 'decide', task.id, 'approved');
  await eventually(async () =>
    expect(await outputOf(waiting)).toEqual({ id: 'A-3', number: 3, region: 'north', kept: 'A-3' }),
  );

  const order = (token) => masar.post('orders', { id: 'A-4' }, { authorization: `Bearer ${token}` });
  expect([(await order('wrong')).status, (await order('a-token-for-this-test')).status]).toEqual([401, 200]);
  await eventually(async () =>
    expect((await masar.json('tables', 'show', 'orders')).map(({ code }) => code)).toEqual([
      'A-1',
      'A-2',
      'A-3',
      'A-4',
    ]),
  );
});
