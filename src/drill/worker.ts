import { createRequire } from 'node:module';
import { constants, setPriority } from 'node:os';
import { Worker } from 'node:worker_threads';
import { type Remark, takeIn } from '../operations/workflows/deploy.ts';
import type { Codebase } from '../sdk/codebase.ts';
import { catalog } from '../server/catalog.ts';
import { readFolder } from '../server/workflow-folder.ts';
import { typesIn } from '../workflow/declaration.ts';
import { idOf } from '../workflow/definition.ts';
import { failureOf, MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import type { Answer, Order } from './apart.ts';
import type { Cast } from './cast.ts';
import { drill } from './drill.ts';
import { calibrate } from './tests/calibrate.ts';

const jobs = { drill, calibrate };
export type Jobs = typeof jobs;

setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
const workerData = { memoryBytes: limits.drillMemoryBytes, server: process.ppid };
new Worker(createRequire(import.meta.url).resolve('#dist/steps/converter/watchdog.worker.js'), { workerData }).unref();

process.on('message', async ({ job, input, workflowFolder }: Order) => {
  let answer: Answer;
  try {
    await loadCode(input[0], workflowFolder);
    answer = { result: await Reflect.apply(jobs[job], undefined, input) };
  } catch (error) {
    answer = { failure: failureOf(error) };
  }
  process.send?.(answer);
});

/** Only the operator's folder is ever loaded, and only if a workflow needs it. */
async function loadCode(cast: Cast, folder: string | undefined): Promise<void> {
  const workflows = cast.map(({ workflow }) => workflow);
  await catalog.load(typesIn(workflows));
  const needsCode = workflows.some(({ code, steps }) => code || steps.some(({ type }) => !catalog.steps.has(type)));
  const codebase: Codebase = new Map();
  const remarks: Remark[] = [];
  if (needsCode && folder) takeIn({ codebase }, await readFolder(folder), remarks);
  for (const member of cast) {
    const { workflow } = member;
    member.code = codebase.get(idOf(workflow));
    if (workflow.code ? member.code : workflow.steps.every(({ type }) => catalog.steps.has(type))) continue;
    const cause = remarks.find(({ level }) => level === 'error')?.message ?? 'it is in no folder of --workflows';
    throw new MasarError(
      'no-code',
      `the code of "${workflow.name}" cannot be loaded for a drill: ${cause}; use \`masar drill\``,
    );
  }
}
