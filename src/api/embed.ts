import { hash } from 'node:crypto';
import { localUser } from '../access/caller.ts';
import { openForPeople } from '../access/links.ts';
import { CALL_TRIGGER } from '../engine/children.ts';
import { type Report, resultOf } from '../engine/ending.ts';
import { submit } from '../engine/intake.ts';
import { type FileReadings, isStepType, isWorkflow, readCoded } from '../importers/code.ts';
import { sendSignal } from '../operations/executions/signals.ts';
import { eventFor, triggerToTry } from '../operations/run-once.ts';
import { deploy, type Remark } from '../operations/workflows/deploy.ts';
import { declareStepType } from '../sdk/custom.ts';
import type { Masar, MasarOptions, RunOptions, RunReport } from '../sdk/embedding.ts';
import { asItem, stored } from '../sdk/values.ts';
import type { CodedWorkflow } from '../sdk/workflow.ts';
import { catalog } from '../server/catalog.ts';
import { createLog } from '../server/log.ts';
import { openServer, type Server } from '../server/server.ts';
import { WorkflowFolder } from '../server/workflow-folder.ts';
import { idOf, type Workflow } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { createApp } from './app.ts';

const TRIGGER_PATH = /^\/(webhook|form|chat|mcp|resume|task|signal)\//;
const GRACE_MS = 30_000;

export async function embed(options: MasarOptions): Promise<Masar> {
  const { data = './.masar', trustProxy } = options;
  const log = createLog(options.log ?? process.stdout);
  const server = await openServer({ ...options, data, notice: (message) => log.warn(message) }, log);
  const { installation, engine } = server;
  const { site } = installation.services;
  const publicUrl = options.publicUrl?.replace(/\/+$/, '');
  site.url = publicUrl ?? site.url;
  const app = createApp(server, { maxBody: limits.webhookBodyBytes, trustProxy, publicUrl, baseUrl: () => site.url });
  try {
    const remarks = await load(server, options.workflows);
    const errors = remarks.filter(({ level }) => level === 'error').map(({ message }) => message);
    if (errors.length > 0) throw new MasarError('invalid', errors.join('\n'));
    for (const { level, message } of remarks) log[level](message);
    await app.ready();
    const setupLink = publicUrl && (await openForPeople(installation.queries, publicUrl));
    if (setupLink) log.info(`Make the first account with this link, which works once: ${setupLink}`);
    await server.start();
  } catch (error) {
    await server.close();
    throw error;
  }

  let stopped: Promise<void> | undefined;
  return {
    start: async (workflow, input, options = {}) => (await begin(server, workflow, input, options, 0)).id,
    async run(workflow, input, { waitMs = limits.callerWaitMs, ...options } = {}) {
      const { id, status, last, failure: error } = await begin(server, workflow, input, options, waitMs);
      const output = status === 'succeeded' ? (resultOf(last)[0]?.json ?? {}) : undefined;
      return { id, status, output, error } as RunReport<never>;
    },
    async signal(id, name, payload = null, { key } = {}) {
      await sendSignal(installation.ports, id, name, { payload, id: key });
      engine.pollAt(0);
    },
    handle(request, response, next) {
      if (next && !TRIGGER_PATH.test(request.url ?? '')) return next();
      // A signature is made over the bytes as they came, and waiting for them now would never end.
      if (request.readableDidRead) throw new Error('masar.handle must come before anything that reads the body');
      app.routing(request, response);
    },
    stop(graceMs = GRACE_MS) {
      stopped ??= server
        .drain(graceMs)
        .then(() => app.close())
        .finally(() => server.close());
      return stopped;
    },
  };
}

async function load({ installation }: Server, given: MasarOptions['workflows']): Promise<Remark[]> {
  if (typeof given === 'string') return new WorkflowFolder(installation, given, localUser()).load();
  if (!given?.every((each) => isWorkflow(each) || isStepType(each)))
    throw new TypeError('`workflows` is a folder, or a list of what workflow() and stepType() give');
  for (const custom of given.filter(isStepType)) declareStepType(custom, catalog);
  const files: FileReadings[] = [];
  for (const coded of given.filter(isWorkflow))
    files.push({
      file: coded.options.name,
      sources: [],
      readings: [await readCoded(coded, String(coded.body), catalog)],
    });
  return deploy(installation, { source: 'the program', files, by: localUser(), prune: false });
}

async function begin(
  { installation, engine }: Server,
  target: CodedWorkflow | string,
  input: object,
  { eventId, trigger }: RunOptions,
  waitMs: number,
): Promise<Report> {
  if (engine.stopping) throw new MasarError('unavailable', 'Masar has been stopped');
  const id = typeof target === 'string' ? target : idOf(target.options as unknown as Workflow);
  const plan = await installation.ports.library.published(id);
  if (!plan) throw new MasarError('no-such-workflow', `no published workflow has the id "${id}"`);
  const json = asItem(stored(input));
  const { workflow } = plan.version;
  const called = workflow.triggers.find(({ type, disabled }) => type === CALL_TRIGGER && !disabled);
  const event = eventFor(installation, workflow, triggerToTry(workflow, trigger ?? called?.name), json);
  const delivery = eventId === undefined ? undefined : { eventId, bodyHash: hash('sha256', JSON.stringify(json)) };
  return submit(engine, { plan, ...event, delivery }, waitMs);
}
