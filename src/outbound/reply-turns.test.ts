import { setImmediate as nextRound } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { turnToRead } from './reply-turns.ts';

test('large replies that end together are read a few in each round of the loop, and small ones at once', async () => {
  const readIn = [];
  let round = 0;
  for (let count = 0; count < 6; count++) void Promise.resolve(turnToRead(600_000)).then(() => readIn.push(round));
  expect(turnToRead(1000)).toBeUndefined();
  for (; readIn.length < 6; round++) await nextRound();
  expect(new Set(readIn).size).toBe(3);
});
