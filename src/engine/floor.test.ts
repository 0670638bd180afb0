import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Floor } from './floor.ts';

/** Begins an execution of each of the workflows at once, with steps of 10 ms. Gives the steps as they ran. */
async function play(workflows, steps, isSaturated = () => false) {
  let [time, turn] = [0, 0];
  const floor = new Floor({ now: () => time, soon: setImmediate, after: () => () => {} }, (workflow) =>
    isSaturated(workflow, turn),
  );
  const ran = [];
  async function execute(workflow, id) {
    for (let step = 0; step < steps; step++) {
      if (!floor.mayBegin(id, workflow, step > 0)) await floor.wait(workflow, step > 0);
      time += 10;
      ran.push({ workflow, turn, step });
    }
  }
  for (const [id, workflow] of workflows.entries()) void execute(workflow, id);
  while (ran.length < workflows.length * steps && ++turn < 1000) await nextTurn();
  expect(ran).toHaveLength(workflows.length * steps);
  return ran;
}

test("a crowd of short steps is spread over turns, and another workflow's step passes it", async () => {
  const ran = await play([...Array(30).fill('crowd'), 'other'], 1);
  expect(new Set(ran.map(({ turn }) => turn)).size).toBe(11);
  expect(ran.findIndex(({ workflow }) => workflow === 'other')).toBe(4);
});

test('few of a crowd are half done at any time', async () => {
  let [halfDone, most] = [0, 0];
  for (const { step } of await play(Array(100).fill('crowd'), 3)) {
    halfDone += [1, 0, -1][step];
    most = Math.max(most, halfDone);
  }
  expect(most).toBeLessThanOrEqual(16);
});

test('a workflow with enough half done elsewhere begins no more until that has passed, and holds up no other', async () => {
  const ran = await play(['lists', 'lists', 'other'], 2, (workflow, turn) => workflow === 'lists' && turn < 10);
  const early = ran.filter(({ turn }) => turn < 10).map(({ workflow }) => workflow);
  expect(early).toEqual(['other', 'other']);
});
