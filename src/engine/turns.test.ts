import fc from 'fast-check';
import { expect, it } from 'vitest';
import { eachInTurns, inOwnTurn, jsonInTurns, mapInTurns, SHORT_LIST, sortInTurns } from './turns.ts';

const long = (make) => Array.from({ length: 3 * SHORT_LIST + 1 }, (_, index) => make(index));

it('lets other work run before a long list is done', async () => {
  let othersRan = false;
  setImmediate(() => {
    othersRan = true;
  });
  function* untilOthersRan() {
    for (let count = 0; count < 1e8 && !othersRan; count++) yield count;
  }
  await eachInTurns(untilOthersRan(), () => {});
  expect(othersRan).toBe(true);
});

it('lets other work run between two pieces that cannot stop, even if the first throws', async () => {
  const order = [];
  const first = inOwnTurn(() => {
    setImmediate(() => order.push('other'));
    throw new Error('broken');
  });
  await Promise.all([expect(first).rejects.toThrow('broken'), inOwnTurn(() => order.push('second'))]);
  expect(order).toEqual(['other', 'second']);
});

it('maps a short list at once, and a long one to the same result', async () => {
  expect(mapInTurns([5, 6], (each, index) => each + index)).toEqual([5, 7]);
  expect(await mapInTurns(long(String), (each, index) => each + index)).toEqual(long((index) => `${index}${index}`));
});

it('sorts as the built-in sort does, keeping the order of equals', async () => {
  const list = long((index) => ({ index, key: (index * 7919) % 13 }));
  const byKey = (a, b) => a.key - b.key;
  expect(await sortInTurns(list, byKey)).toEqual(list.toSorted(byKey));
});

it('writes the same JSON, wherever the long lists are', async () => {
  const some = fc.sample(fc.jsonValue({ maxDepth: 2 }), { seed: 1, numRuns: 50 });
  const list = long((index) => some[index % 51]);
  for (const value of [list, { none: undefined, 'a"b': [undefined, { list }, 1], last: [[list, []]] }])
    expect(await jsonInTurns(value)).toBe(JSON.stringify(value));
});
