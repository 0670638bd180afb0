import { expect, onTestFinished, test } from 'vitest';
import { PostgresDatabase } from '../../src/store/postgres/database.ts';
import { readSetting, writeSetting } from '../../src/store/settings.ts';
import { newDatabase } from '../support/servers.ts';

test('transactions that wait for their turn keep no read waiting, and one that fails passes the turn on', async () => {
  const database = await PostgresDatabase.open(newDatabase());
  onTestFinished(() => database.close());
  const { queries } = database;
  let letGo = () => {};
  const gate = new Promise((resolve) => {
    letGo = resolve;
  });
  const counting = Array.from({ length: 20 }, (_, index) =>
    queries.transaction().execute(async (transaction) => {
      await gate;
      await writeSetting(transaction, 'count', String(Number((await readSetting(transaction, 'count')) ?? 0) + 1));
      if (index === 3) throw new Error('refused');
    }),
  );
  for (const _look of [1, 2]) expect(await readSetting(queries, 'count')).toBeUndefined();
  letGo();
  await Promise.allSettled(counting);
  expect(await readSetting(queries, 'count')).toBe('19');
});
