import { expect, test } from 'vitest';
import { Destination } from './destination.ts';

test('a backlog drains as fast on a busy server, whose timers fire late', () => {
  function secondsToDrain(turnMs) {
    let now = 0;
    let timer = () => {};
    const after = (_ms, callback) => {
      timer = callback;
      return () => {};
    };
    const destination = new Destination({ now: () => now, after, soon() {} }, { breaker() {}, learnt() {} });
    const report = (kind) => destination.report({ kind, message: '' }, now, now);
    for (let failures = 0; failures < 3; failures++) report('temporary');
    const woken = [];
    for (let id = 0; id < 1000; id++)
      destination.admit({ id: String(id), workflowId: 'flow', wake: () => woken.push(id) }, now);
    for (let answered = 0; answered < 1000; now += turnMs)
      for (timer(); answered < woken.length; answered++) report('done');
    return now / 1000;
  }
  expect(secondsToDrain(200)).toBeLessThan(1.2 * secondsToDrain(1));
});
