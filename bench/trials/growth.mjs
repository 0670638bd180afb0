import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Case, publishCases, withOwnServer } from '../cases/case.mjs';
import { format } from '../report.mjs';
import { n8n, startWithWorkflows } from '../systems/n8n.mjs';

const RUNS = 3;
/** A busy server's young heap alone grows by more, so a ratio to less than this says nothing. */
const TELLING_MEGABYTES = 20;
const SLOW_MS = 1500;

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/** The peak memory and the processor time of a server and the helpers that it started, as Linux counts them. */
function usageOf({ child }) {
  const usage = { megabytes: 0, cpuMs: 0 };
  for (const pid of readdirSync('/proc').filter(Number)) {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);
      if (stat[2] !== child.pid) continue;
      usage.cpuMs += (stat[11] + stat[12]) * 10;
      usage.megabytes += Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
    } catch {
      // It ended meanwhile.
    }
  }
  return usage;
}

/** For each of the two sizes: the median time, the mean processor time, and the peak memory above that of the idle server. */
async function onMasar({ port, server }, each) {
  const idle = usageOf(server);
  const [warmUp, ...senders] = each.sizes.map((size) => each.sender(size));
  await warmUp(port);
  const figures = [];
  for (const send of senders) {
    const before = usageOf(server);
    const times = [];
    while (times.length < RUNS) times.push(await send(port));
    const { megabytes, cpuMs } = usageOf(server);
    figures.push({ ms: median(times), megabytes: megabytes - idle.megabytes, cpuMs: (cpuMs - before.cpuMs) / RUNS });
  }
  return figures;
}

/** n8n stores an execution after it has answered, which must not slow the next. */
async function whenResting(server) {
  for (let looks = 0, before = 0; looks < 100 && usageOf(server).cpuMs > before + 20; looks++) {
    before = usageOf(server).cpuMs;
    await sleep(200);
  }
}

/** At the smaller size only, since the larger would take it minutes. A slow run is not repeated. */
async function onN8n({ port, server }, each) {
  const timeAt = (size) => whenResting(server).then(() => each.sender(size)(port));
  await timeAt(each.sizes[0]);
  const times = [await timeAt(each.n)];
  while (times.length < RUNS && times[0] < SLOW_MS) times.push(await timeAt(each.n));
  return median(times);
}

const amounts = (unit, ...values) => `${values.map(format).join(' → ')} ${unit}`;
const ratio = (a, b) => `${(a / b).toFixed(1)}x`;

export const growth = {
  title: 'Ten times the input',
  columns: ['N', 'Time at N → 10 N', 'Ratio', 'Processor', 'Memory', 'Ratio', 'n8n at N', 'Masar is'],
  install: ({ systems }) => systems.includes('n8n') && n8n.install(),
  async run(stage, progress, _seconds, { systems, only }) {
    const cases = Case.chosen(only);
    const files = await publishCases(stage, cases);
    const rows = new Map();
    for (const each of cases) {
      const figures = await withOwnServer(stage, () => onMasar(stage, each));
      if (typeof figures === 'string') {
        progress(figures);
        rows.set(each, { cells: [figures] });
        continue;
      }
      const [small, large] = figures;
      const cells = [
        `${format(each.n)} ${each.of}`,
        amounts('ms', small.ms, large.ms),
        ratio(large.ms, small.ms),
        amounts('ms', small.cpuMs, large.cpuMs),
        amounts('MB', small.megabytes, large.megabytes),
        small.megabytes < TELLING_MEGABYTES ? '' : ratio(large.megabytes, small.megabytes),
      ];
      progress(`${each.name}: ${cells.join(', ')}`);
      rows.set(each, { cells, ms: small.ms });
    }
    const shared = systems.includes('n8n') ? cases.filter((each) => each.nodes && rows.get(each).ms) : [];
    const peer = shared.length > 0 && (await startWithWorkflows(stage.processes, files));
    for (const each of shared) {
      const { cells, ms } = rows.get(each);
      try {
        const peerMs = await onN8n(peer, each);
        cells.push(amounts('ms', peerMs), ratio(peerMs, ms));
      } catch (error) {
        cells.push(`failed: ${error.message}`);
        process.exitCode = 1;
      }
      progress(`${each.name} on ${n8n.name()}: ${cells.slice(6).join(', ')}`);
    }
    return [...rows].map(([{ name }, { cells }]) => [name, cells]);
  },
};
