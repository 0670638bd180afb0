// Writes a real execution down as a test.

import { resultOf } from '../../engine/ending.ts';
import type { FileHandle } from '../../engine/item.ts';
import type { Entry } from '../../engine/journal.ts';
import { RESUME_SIGNAL, SENT_SIGNAL, TASK_SIGNAL, VISITOR_SIGNAL } from '../../engine/journal.ts';
import type { Outcome, Sending } from '../../engine/ports.ts';
import { isUnderWay } from '../../engine/store.ts';
import { type OpenedExecution, openExecution } from '../../operations/executions/opened.ts';
import { listTasks } from '../../operations/tasks.ts';
import type { Installation } from '../../server/installation.ts';
import type { ResumeCall } from '../../steps/flow/wait-for-call.ts';
import type { DecisionSignal } from '../../store/tasks/task.ts';
import { addTo } from '../../workflow/collections.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject, plainJson } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { isSecretHeader, isSecretParameter, MASK, masker } from '../../workflow/secrets.ts';
import type { Cast } from '../cast.ts';
import { lasting } from '../stand-ins/http.ts';
import { standInFor } from '../stand-ins/index.ts';
import type { StandIn } from '../stand-ins/stand-in.ts';
import { isAboutWaiting, STATE } from '../stand-ins/state.ts';
import { storedCast, surroundingsOf } from '../stored.ts';

/** What proves a call is made anew for each run, and what describes its connection says nothing of the event. */
const NOT_OF_THE_EVENT = /signature|hmac|timestamp$|^(host|accept.*|x-forwarded-.*|x-real-ip|content-(type|encoding))$/;

/** A test as it is written in a file, with its secrets masked, and the workflows that the execution ran on. */
export async function recordOf(installation: Installation, id: string): Promise<{ test: JsonObject; cast: Cast }> {
  const root = await openExecution(installation, id);
  const { row, plan, history, walk } = root;
  if (isUnderWay(row.status) || row.status === 'canceled')
    throw new MasarError('refused', `execution ${id} is ${row.status}; only one that has run to an end can be saved`);
  const family = [root];
  for (const member of family)
    for (const { executionId } of member.history.children.values())
      family.push(await openExecution(installation, executionId));
  const cast = await storedCast(
    installation,
    plan.version.workflow,
    family.map((member) => member.plan.version.workflow),
  );

  const timeline: Moment[] = [];
  for (const member of family)
    for (const line of (await installation.ports.store.load(member.row.id))?.entries ?? [])
      timeline.push({ member, entry: JSON.parse(line) });
  timeline.sort((a, b) => a.entry.at - b.entry.at);
  const { replies, actions } = await exchangesIn(installation, timeline, root);
  const later = (await Promise.all(timeline.map((moment) => moveIn(installation, moment)))).flat();
  const { status, failure } = row;
  const test = {
    name: `execution ${id}`,
    now: new Date(history.start.at).toISOString(),
    ...(plan.version.workflow.triggers.length > 1 && { trigger: row.trigger }),
    ...eventOf(root),
    ...(await surroundingsOf(installation, cast)),
    ...(Object.keys(replies).length > 0 && { replies }),
    ...(later.length > 0 && { later }),
    expect: {
      status,
      ...(failure && { error: { code: failure.code, step: failure.step } }),
      actions,
      ...(status === 'succeeded' && { output: resultOf(walk.last).map(({ json }) => json) }),
    },
  };
  // Under `json`, the fields that a workflow masks count too.
  const shown = family.reduce((data, member) => member.shown(data), {
    json: plainJson(test),
  });
  return { test: (await withContents(withoutKeys(shown.json), installation)) as JsonObject, cast };
}

type Moment = { member: OpenedExecution; entry: Entry };

function eventOf({ plan, history: { start } }: OpenedExecution): object {
  const trigger = plan.version.workflow.triggers.find(({ name }) => name === start.trigger);
  const [item] = start.items;
  const isPlainCall = trigger?.type === 'webhook' && !trigger.items && !trigger.outputPerMethod && !item?.files;
  return isPlainCall && item ? callOf(item.json) : { items: start.items };
}

function callOf({ body, headers, query, params, method }: JsonObject): object {
  const kept = Object.entries(lasting(headers as Record<string, string>, false)).filter(
    ([name]) => !NOT_OF_THE_EVENT.test(name) && !isSecretHeader(name),
  );
  const filled = (part: unknown): unknown => (isObject(part) && Object.keys(part).length > 0 ? part : undefined);
  return {
    event: body,
    method,
    headers: filled(Object.fromEntries(kept)),
    query: filled(query),
    params: filled(params),
  };
}

/** An action that was done in the end gets only its last reply, since its failures were no part of the workflow's way. */
async function exchangesIn(
  { ports, blobs }: Installation,
  timeline: Moment[],
  root: OpenedExecution,
): Promise<{ replies: Record<string, object[]>; actions: object[] }> {
  const replies = new Map<string, object[]>();
  const actions: object[] = [];
  for (const { member, entry } of timeline) {
    const state = entry.type === 'action' ? member.history.actions.get(entry.action) : undefined;
    const channel = state && ports.channels.get(state.plan.channel);
    if (entry.type !== 'action' || !channel || !state.sends || state.plan.key !== entry.key) continue;
    if (entry.channel === STATE && isAboutWaiting(entry.request)) continue;
    const standIn = standInFor(entry.channel, channel, { blobs: () => blobs, now: ports.clock.now });
    const { workflowId } = member.row;
    const name = workflowId === root.row.workflowId ? entry.step : `${workflowId}/${entry.step}`;
    const outcomes: Outcome[] = state.result
      ? [{ kind: 'done', reply: state.result.reply }]
      : state.setback
        ? [state.setback]
        : [];
    for (const each of outcomes) addTo(replies, name, replyFor(standIn, each));
    if (entry.channel === STATE) continue;
    const {
      headers: _,
      query: __,
      credential: ___,
      ...request
    } = await standIn.show(state.plan.request, { key: entry.key } as Sending);
    actions.push({ step: entry.step, ...request });
  }
  return { replies: Object.fromEntries([...replies].filter(([, list]) => list.length > 0)), actions };
}

function replyFor(standIn: StandIn, outcome: Outcome): object {
  const { kind, reply } = outcome;
  if (outcome.kind === 'done' || (isObject(reply) && 'status' in reply)) return standIn.scripted(reply as Json);
  if (kind === 'permanent') return { error: outcome.message };
  return { fault: kind === 'unknown' ? 'lost-reply' : '503' };
}

async function moveIn(installation: Installation, { entry }: Moment): Promise<object[]> {
  if (entry.type !== 'signal') return [];
  const { name, payload } = entry;
  if (name === RESUME_SIGNAL) {
    const { takers, json } = payload as ResumeCall;
    return [{ call: takers[0], ...callOf({ ...json, params: {} }) }];
  }
  if (name.startsWith(VISITOR_SIGNAL))
    return [{ fill: name.slice(VISITOR_SIGNAL.length).replace(/\/\d+$/, ''), answers: (payload as JsonObject).json }];
  if (name.startsWith(SENT_SIGNAL))
    return [{ signal: name.slice(SENT_SIGNAL.length), payload: (payload as JsonObject).payload }];
  if (!name.startsWith(TASK_SIGNAL)) return [];
  const { taskId, decision, json: answers, by, at } = payload as unknown as DecisionSignal;
  const [task] = await listTasks(installation, { id: taskId, limit: 1 });
  return task
    ? [{ after: `${Math.floor((at - task.createdAt) / 1000)}s`, decide: task.step, decision, answers, by }]
    : [];
}

/** A test goes into version control, so what merely has the name of a secret is masked too, wherever else it turns up. */
function withoutKeys(test: JsonObject): Json {
  const secrets = new Set<string>();
  const text = JSON.stringify(test, (name, value) => {
    if (typeof value !== 'string') return value;
    for (const [, key = '', given = ''] of value.matchAll(/[?&]([\w-]+)=([^&#\s"]+)/g))
      if (isSecretParameter(key, given)) secrets.add(given);
    if (!isSecretParameter(name, value) && !/^(authorization|pass(wd|phrase)?|private_?key)$/i.test(name)) return value;
    secrets.add(value);
    return MASK;
  });
  return masker(secrets, [])(JSON.parse(text));
}

/** Puts the content of each stored file in the place of its handle. */
async function withContents(value: Json, installation: Installation): Promise<Json> {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return Promise.all(value.map((each) => withContents(each, installation)));
  if (typeof value.blob !== 'string' || typeof value.mimeType !== 'string')
    return Object.fromEntries(
      await Promise.all(
        Object.entries(value).map(async ([name, each]) => [name, await withContents(each, installation)]),
      ),
    );
  const file = value as unknown as FileHandle;
  const isKept = file.size <= limits.testFileBytes && (await installation.blobs.has(file.blob));
  const content: JsonObject = isKept
    ? { base64: (await installation.blobs.read(file)).toString('base64') }
    : { text: MASK };
  return { ...(file.fileName && { name: file.fileName }), type: file.mimeType, ...content };
}
