import { setImmediate as nextRound } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Replies } from './replies.ts';

test('large replies are read a few in each round and only while the disk keeps up, and small ones at once', async () => {
  let [round, looks] = [0, 0];
  const { turnToRead } = new Replies(() => ++looks <= 3);
  const read = [];
  for (let count = 0; count < 6; count++)
    void Promise.resolve(turnToRead(600_000)).then(() => read.push({ round, looks }));
  expect(turnToRead(1000)).toBeUndefined();
  for (; read.length < 6; round++) await nextRound();
  expect(read.map(({ looks }) => looks)).toEqual([0, 0, 4, 4, 5, 5]);
  expect(new Set(read.map(({ round }) => round)).size).toBe(3);
});
