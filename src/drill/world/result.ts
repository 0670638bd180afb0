import { resultOf as itemsOf } from '../../engine/ending.ts';
import { History } from '../../engine/history.ts';
import type { ExecutionRow } from '../../engine/store.ts';
import { Walk } from '../../engine/walk.ts';
import { listTasks } from '../../operations/tasks.ts';
import { triggerHealth } from '../../operations/triggers.ts';
import { listExecutions } from '../../store/record.ts';
import type { Failure } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { ExecutionResult, Run } from '../run.ts';
import { secondOf } from '../script.ts';
import type { Seen } from '../stand-ins/outside.ts';
import { STATE } from '../stand-ins/state.ts';
import type { Play } from './play.ts';
import { rowsOfTables } from './scratch.ts';

export interface Played {
  run: Run;
  seen: Seen[];
  obliged: string[];
  /** Its schedules and pollers started it, and no event of the script. */
  listened: boolean;
}

export async function resultOf(play: Play): Promise<Played> {
  const { installation, plan } = play.setting;
  const rows = (await listExecutions(installation.queries, {})).reverse();
  const executions = await Promise.all(rows.map((row) => describe(play, row)));
  const first = executions.find(({ workflow }) => workflow === plan.version.workflowId);
  const { status = 'not-started', error, output = [], steps = {}, endedAt } = first ?? {};
  const seen = [...play.outside.seen.values()];
  const tasks = await listTasks(installation, { limit: limits.tasksPerRun });
  const run: Run = {
    status,
    error,
    output,
    steps,
    endedAt,
    executions,
    answer: play.answers[0] ?? null,
    answers: play.answers,
    actions: seen
      .filter(({ channel, id }) => channel !== STATE && id)
      .map(({ workflow, step, request, at, sends, effects }) => ({
        ...request,
        workflow,
        step,
        at: secondOf(at),
        sends,
        effects,
      })),
    tasks: tasks.reverse().map(({ step, title, assignees, status }) => ({ step, title, assignees, status })),
    tables: await rowsOfTables(installation.queries),
    alerted: play.alarm.alerted,
    problems: [...play.problems, ...(await troubledTriggers(play))],
  };
  return { run, seen, obliged: [...new Set(play.obliged.values())], listened: play.listens };
}

async function troubledTriggers({ listens, setting }: Play): Promise<Failure[]> {
  const triggers = listens ? await triggerHealth(setting.installation.queries, setting.clock.now()) : [];
  return triggers.flatMap(({ name, trouble }) => (trouble ? { code: 'trouble', step: name, message: trouble } : []));
}

async function describe({ setting }: Play, row: ExecutionRow): Promise<ExecutionResult> {
  const { store, library } = setting.installation.ports;
  const plan = await library.version(row.versionId);
  const walk = Walk.resume(plan, History.read((await store.load(row.id))?.entries ?? []));
  const steps = new Map<string, JsonObject[]>([...plan.steps.keys()].map((name) => [name, []]));
  for (const { step, outputs } of walk.finished) {
    const all = steps.get(step) ?? [];
    for (const { items } of outputs) for (const { json } of items) all.push(json);
    steps.set(step, all);
  }
  return {
    workflow: row.workflowId,
    status: row.status,
    deadLetter: row.deadLetter === true,
    error: row.failure,
    output: walk.running.size === 0 ? itemsOf(walk.last).map(({ json }) => json) : [],
    steps: Object.fromEntries(steps),
    startedAt: secondOf(row.startedAt),
    endedAt: row.endedAt === undefined ? undefined : secondOf(row.endedAt),
  };
}
