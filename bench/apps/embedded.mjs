// A program with Masar inside it. It prints its figures as JSON.
import assert from 'node:assert/strict';
import { perSecond, spelled, timed } from '../trials/ways/timing.mjs';

const rows = [];
const time = async (what, work, goes) => rows.push([what, await timed(work, goes), 'ms']);

const { startMasar, workflow } = await import('masar');
const counting = workflow({ name: 'Counting', triggers: [{ type: 'manual' }] }, async ({ input, step }) => {
  let total = 0;
  for (let index = 0; index < input.steps; index++)
    total = await step.run('Add', { input: total, repeatable: true }, ({ input }) => input + 1);
  return { total };
});
const masar = await startMasar({ workflows: [counting], database: process.env.DATABASE, log: { write() {} } });
rows.push(['start a program with Masar inside', performance.now(), 'ms']);

const count = async (steps) =>
  assert.deepEqual((await masar.run(counting, { steps }, { waitMs: 300_000 })).output, { total: steps });
await perSecond(() => count(2), { count: 1000 });
rows.push(['functions of 2 actions a second', await perSecond(() => count(2), { count: 3000 }), '']);
await time('a function of 2 actions', () => count(2), 51);
for (const steps of [100, 1000]) await time(`a function of ${spelled(steps)} actions`, () => count(steps));
await masar.stop();

// Tests have a database of their own, in memory.
if (!process.env.DATABASE) {
  const order = new URL('../../examples/order-to-invoice.yaml', import.meta.url);
  const event = { order_id: 'A-1', amount: 120, email: 'customer@example.com', paid: true };
  const test = async () => {
    const { runWorkflow } = await import('masar/testing');
    assert.equal((await runWorkflow(order, { event })).actions.length, 2);
  };
  await time('the first `runWorkflow` of `masar/testing`', test);
  await time('each further one', test, 9);
}
console.log(JSON.stringify(rows));
