import { createServer } from 'node:http';
import { load } from 'cheerio';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cancel, replay } from '../../src/engine/interventions.ts';
import { directoryOf } from '../../src/operations/tasks.ts';
import { catalog } from '../../src/server/catalog.ts';
import { askPeople } from '../../src/steps/tasks/ask.ts';
import { taskRequest } from '../../src/steps/tasks/request.ts';
import { listExecutions } from '../../src/store/record.ts';
import { StateChannel } from '../../src/store/state/channel.ts';
import { TaskDesk } from '../../src/store/tasks/desk.ts';
import { n8nWorkflow, useFlows } from '../support/flows.ts';
import { eventually, Masar } from '../support/masar.ts';

// A step as a connector would write it, to ask about each item and tell people by itself.
const heard = [];
catalog.steps.set('ask', {
  type: 'ask',
  options: taskRequest,
  run: (context, services) =>
    context.each(async (_item, request, item) => {
      const decided = await askPeople(context, services, request, { item, tell: async (notice) => heard.push(notice) });
      return { json: { decision: decided?.decision ?? null } };
    }, 2),
});

const masar = useFlows();
const DAY = 86_400_000;
const on = (output) => ({ step: 'Ask', output });

/** Stands for a mail service: links are masked in the record, so the workflow has to deliver them. */
const mailbox = { url: '', notices: [] };
const mailer = createServer(async (request, reply) => {
  mailbox.notices.push(JSON.parse(Buffer.concat(await request.toArray())));
  reply.end('{}');
});
beforeAll(async () => {
  await new Promise((listening) => mailer.listen(0, '127.0.0.1', listening));
  mailbox.url = `http://127.0.0.1:${mailer.address().port}`;
});
afterAll(() => mailer.close().closeAllConnections());

const asking = (options) => [
  { name: 'Ask', type: 'task', title: 'Pay {{ $json.n }}', assignees: 'lead@example.com', ...options },
  { name: 'Mail', type: 'http', method: 'POST', url: mailbox.url, json: '{{ $json.task }}', after: on('notify') },
  ...(options.deadline ? [{ name: 'Late', type: 'no-op', after: on('timeout') }] : []),
];

const mail = (count) =>
  eventually(() => {
    expect(mailbox.notices).toHaveLength(count);
    return mailbox.notices.splice(0);
  });

async function visit(url, values, method = values ? 'POST' : 'GET') {
  const body = values && new FormData();
  for (const [name, value] of Object.entries(values ?? {})) body.append(name, value);
  const reply = await fetch(url, { method, body, headers: { accept: 'text/html' } });
  const $ = load(await reply.text());
  return { status: reply.status, url: reply.url, $, text: $('main').text() };
}

test.each(['parallel', 'depth-first'])('one POST decides, and each item goes on by itself: %s', async (order) => {
  const options = { details: { Note: '{{ $json.note }}' }, fields: [{ name: 'code', type: 'number', required: true }] };
  const run = await masar.start(asking(options), [{ n: 1, note: '<b>x</b>' }, { n: 2 }], { order });
  const [first, second] = await mail(2);
  expect(first).toMatchObject({ reason: 'assigned', to: 'lead@example.com', title: 'Pay 1' });

  const { $ } = await visit(`${first.url}?_decision=approved`);
  expect([$('h1').text(), $('dd').first().text(), $('button').text()]).toEqual(['Pay 1', '<b>x</b>', 'ApproveReject']);
  expect((await visit(first.url, undefined, 'HEAD')).status).toBe(200);
  expect((await visit(first.url, { _decision: 'approved' })).status).toBe(422);
  expect((await visit(first.url, { _decision: 'maybe' })).status).toBe(422);
  expect((await visit(first.url.replace(first.id, second.id))).status).toBe(404);
  expect((await masar.local('GET /tasks/:id', { id: first.id })).status).toBe('open');

  const rivals = await Promise.all([1, 2, 3].map(() => visit(second.url, { _decision: 'rejected' })));
  expect(rivals.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  const midway = await run.until(({ itemsOf, status }) =>
    expect([itemsOf('Ask', 1).length, status]).toEqual([1, 'waiting']),
  );
  expect(JSON.stringify(midway)).not.toContain(first.url);
  expect((await visit(second.url, { _decision: 'approved', code: '1' })).text).toMatch(
    /already.*Rejected.*lead@example.com.*\d\d:\d\d/s,
  );

  await visit(first.url, { _decision: 'approved', code: '٤٢' });
  expect((await run.is('succeeded')).itemsOf('Ask')).toMatchObject([
    { n: 1, task: { id: first.id, decision: 'approved', by: 'lead@example.com', answers: { code: 42 } } },
  ]);
});

test('reminds, escalates to the members of a group, and times out', async () => {
  const clerk = await masar.person('clerk@example.com', 'responder');
  const chief = await masar.person('chief@example.com', 'responder', ['board']);
  const escalate = { after: '10d', to: 'group:Board' };
  const run = await masar.start(asking({ assignees: [clerk.email], remindEvery: '3d', escalate, deadline: '2w' }), [
    { n: 3 },
  ]);
  const told = async (days, count) => {
    await run.is('waiting');
    masar.skip(days * DAY);
    return (await mail(count)).map(({ reason, to }) => `${reason} ${to}`);
  };
  const [{ id, url }] = await mail(1);
  expect(await told(7, 1)).toEqual(['reminder clerk@example.com']);
  await expect(chief('POST /tasks/:id/decide', { id, decision: 'approved' })).rejects.toThrow('no task');
  await expect(chief('GET /tasks', { for: 'anyone' })).rejects.toThrow('data:read');
  expect(await told(4, 2)).toEqual(['escalated chief@example.com', 'reminder clerk@example.com']);
  for (const person of [clerk, chief])
    expect((await person('GET /tasks', { status: 'open' })).data).toMatchObject([{ id }]);

  const { links } = await masar.local('POST /tasks/:id/links', { id });
  await masar.local('PATCH /people/:email', { email: chief.email, groups: [] });
  expect((await visit(links[1].url, { _decision: 'approved' })).status).toBe(403);

  await run.is('waiting');
  masar.skip(4 * DAY);
  expect(await visit(url, { _decision: 'approved' })).toMatchObject({
    status: 409,
    text: expect.stringContaining('deadline'),
  });
  expect((await run.is('succeeded')).itemsOf('Late')).toEqual([
    { n: 3, task: { id, decision: 'timeout', timedOut: true } },
  ]);
  masar.skip(31 * DAY);
  expect(await visit(url)).toMatchObject({ status: 410, text: expect.not.stringContaining('Pay') });
});

test('a canceled execution closes its task, whose page may be in Arabic', async () => {
  const run = await masar.start(asking({ title: 'اعتماد فاتورة' }));
  const [{ id, url }] = await mail(1);
  const { $ } = await visit(url);
  expect([$('html').attr('dir'), $('button').first().text()]).toEqual(['rtl', 'موافقة']);
  await run.is('waiting');
  await cancel(masar.server.installation.ports, run.id, 'test');
  expect((await visit(url, { _decision: 'approved' })).status).toBe(409);
  expect((await masar.local('GET /tasks', { status: 'canceled' })).data).toMatchObject([{ id }]);
});

test('another step can ask, and when it tells people itself the channels do not', async () => {
  const { queries, cipher, ports } = masar.server.installation;
  const { clock, random, channels } = ports;
  const announced = [];
  const announce = async (_transaction, notices) => announced.push(...notices.map(({ reason }) => reason));
  channels.set(
    'state',
    new StateChannel(queries, clock, new TaskDesk({ cipher, clock, random, directory: directoryOf, announce })),
  );
  const ask = {
    name: 'Ask',
    type: 'ask',
    title: '{{ $json.n }}',
    assignees: 'slack:U1',
    remindEvery: '2d',
    deadline: '3d',
  };
  const run = await masar.start([ask], [{ n: 1 }, { n: 2 }]);
  await run.is('waiting');
  masar.skip(2 * DAY);
  await eventually(() => expect(new Set(heard.map(({ title, reason }) => title + reason)).size).toBe(4));
  expect((await visit(heard.find(({ title }) => title === '2').url, { _decision: 'rejected' })).text).toContain(
    'slack:U1',
  );
  await run.is('waiting');
  masar.skip(DAY);
  expect((await run.is('succeeded')).itemsOf('Ask')).toEqual([{ decision: null }, { decision: 'rejected' }]);
  expect(announced).toEqual([]);
});

test('a decision made while the execution is a dead letter counts on replay', async () => {
  const flaky = {
    name: 'Flaky',
    type: 'state',
    operation: 'add',
    key: 'n',
    value: "{{ $vars.mended ? 1 : 'broken' }}",
    after: on('notify'),
  };
  const run = await masar.start([asking({})[0], flaky]);
  await run.is('failed');
  const [{ id }] = (await masar.local('GET /tasks', { executionId: run.id, status: 'open' })).data;
  await masar.local('POST /tasks/:id/decide', { id, decision: 'approved' });
  await expect(masar.local('POST /tasks/:id/decide', { id, decision: 'rejected' })).rejects.toThrow(
    'approved, by tester',
  );
  await masar.local('PUT /variables/:name', { name: 'mended', value: 'yes' });
  await replay(masar.server.installation.ports, run.id, { by: 'test' });
  expect((await run.is('succeeded')).itemsOf('Ask')).toMatchObject([{ task: { by: 'tester' } }]);
});

test('a task that could be approved by accident is refused', () => {
  const task = { name: 'Ask', type: 'task', title: 'x', assignees: 'a@example.com' };
  expect(masar.problemsOf([{ ...task, onError: 'continue' }])).toContain('would count as "approved"');
  expect(masar.problemsOf([{ ...task, deadline: '1d' }])).toContain('output "timeout"');
  expect(masar.problemsOf([{ ...task, assignees: 'finance' }])).toContain('group:NAME');
});

test("n8n's Wait shows its form at the resume URL", async () => {
  const assignments = { assignments: [{ name: 'url', value: '={{ $execution.resumeFormUrl }}' }] };
  const values = [{ fieldLabel: 'PIN', fieldType: 'password' }, { fieldLabel: 'Why' }];
  const nodes = {
    Link: ['set', 3.4, { assignments }],
    Wait: ['wait', 1.1, { resume: 'form', formTitle: 'Go?', formFields: { values } }],
  };
  await masar.publish(n8nWorkflow('form', nodes, 'In>Link Link>Wait'));
  await masar.post(`${masar.url}/webhook/form`);
  const run = masar.follow((await listExecutions(masar.server.installation.queries, { workflowId: 'form' }))[0].id);
  const [{ url }] = (await run.is('waiting')).itemsOf('Link');
  const page = await visit(url);
  expect(page.$('h1').text()).toBe('Go?');
  expect((await visit(page.url, { PIN: 'hush-hush', Why: 'yes' })).status).toBe(200);
  expect((await run.is('succeeded')).itemsOf('Wait')).toEqual([
    { PIN: '[hidden]', Why: 'yes', submittedAt: expect.any(String), formMode: 'production' },
  ]);
});

test('a task outlasts a kill and a new version, and a command decides it with no server', async () => {
  const real = Masar.forTest();
  const triggers = [{ name: 'In', type: 'webhook', path: 'pay', auth: 'none' }];
  const paying = (json) => ({
    name: 'Pay',
    triggers,
    steps: [
      ...asking({}),
      { name: 'Pay', type: 'http', method: 'POST', url: mailbox.url, json, after: on('approved') },
    ],
  });
  await real.publish(paying({ version: 1, by: '{{ $json.task.by }}' }));
  await real.start();
  await real.post('pay', {});
  const [{ id }] = await mail(1);
  await eventually(async () => expect(await real.json('executions', 'list', '--status', 'waiting')).toHaveLength(1));
  await real.stop('SIGKILL');
  await real.publish(paying({ version: 2 }));
  real.env.MASAR_USER = 'operator';
  await real.ok('tasks', 'decide', id, 'approved');
  await real.start();
  expect(await mail(1)).toEqual([{ version: 1, by: 'operator' }]);
  expect(await real.ok('tasks', 'show', id)).toContain('approved by operator');
});
