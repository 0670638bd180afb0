import { setTimeout as sleep } from 'node:timers/promises';
import { Case, post, publishCases, withOwnServer } from '../cases/case.mjs';
import { code, only, webhookWorkflow } from '../cases/nodes.mjs';
import { format } from '../report.mjs';

const GAP_MS = 20;
const LEAST_MS = 3000;
const SETTLING_MS = 1000;
const LIGHT = {
  plain: only({ total: '$json.body.prices[0] + $json.body.prices[1]' }),
  expression: only({ total: '$json.body.prices.reduce((a, b) => a + b)' }),
  script: code('return { total: $json.body.prices.reduce((a, b) => a + b) };'),
};

const callLight = (port, path) => post(port, path, '{"prices":[2,3]}', { total: 5 });

/** Calls on a timetable, whether or not the last call was answered, and counts each from when it was due. */
async function steadily(port, path, isOver) {
  const calls = [];
  for (let due = performance.now(); !isOver(); due += GAP_MS) {
    await sleep(Math.max(0, due - performance.now()));
    const late = Math.max(0, performance.now() - due);
    calls.push(
      callLight(port, path).then(
        (ms) => late + ms,
        (error) => error,
      ),
    );
  }
  const times = await Promise.all(calls);
  const failure = times.find((time) => time instanceof Error);
  if (failure) throw failure;
  return times.sort((a, b) => a - b);
}

/** The heavy execution runs at its larger size, again and again, on a server that has never run it. */
async function beside({ port }, heavy) {
  const send = heavy?.sender(heavy.sizes.at(-1)) ?? (() => sleep(LEAST_MS));
  const paths = Object.keys(LIGHT);
  for (const path of paths) await callLight(port, path);
  // Those calls have started the sandbox's threads, which compile for a while.
  await sleep(SETTLING_MS);
  let isOver = false;
  const repeat = async () => {
    for (const until = performance.now() + LEAST_MS; performance.now() < until; ) await send(port);
  };
  const [, ...times] = await Promise.all([
    repeat().finally(() => {
      isOver = true;
    }),
    ...paths.map((path) => steadily(port, path, () => isOver)),
  ]);
  const percentiles = times.map((sorted) => sorted[Math.ceil(sorted.length * 0.99) - 1]);
  return [...percentiles, Math.max(...times.flat())];
}

export const fairness = {
  title: `Light webhooks beside a heavy execution: 99th percentile, at ${1000 / GAP_MS} calls a second to each`,
  columns: ['Plain', 'With a sandboxed expression', 'With a Code step', 'Slowest of all'],
  async run(stage, progress, _seconds, { only: names }) {
    const cases = Case.chosen(names);
    await publishCases(
      stage,
      cases,
      Object.entries(LIGHT).map(([path, step]) => webhookWorkflow(path, [step])),
    );
    const rows = [];
    for (const heavy of [undefined, ...cases]) {
      const about = heavy ? `${heavy.name}, ${format(heavy.sizes.at(-1))} ${heavy.of}` : 'nothing';
      const times = [await withOwnServer(stage, () => beside(stage, heavy))].flat();
      rows.push([about, times, 'ms']);
      progress(`${about}: ${times.map((time) => time.toFixed?.(0) ?? time).join(', ')}`);
    }
    return rows;
  },
};
