import { describe, expect, test } from 'vitest';
import { lowDisk } from '../../src/server/monitoring.ts';
import { DAY, HOUR, MINUTE, WEEK } from '../../src/workflow/time.ts';
import { startService } from '../support/service.ts';
import { refusal, startSmtp } from '../support/smtp.ts';
import { soon } from '../support/triggers.ts';
import { useWorld } from './world.ts';

const world = useWorld();
const api = (endpoint, input = {}) => world.api(endpoint, input);
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const failing = (count, error = 'order # has no customer') =>
  many(count, (index) => ({ error: error.replace('#', 95 + index) }));
const subjects = (channel) => channel.heard().map(({ subject }) => subject);
const executions = async (filter = {}) => (await api('GET /executions', { limit: 1000, ...filter })).data;
const dismissAll = async () =>
  api('POST /executions/dismiss', {
    ids: (await executions({ deadLetters: true })).map(({ id }) => id),
    reason: 'test orders',
  });
/** What the journal's commits would have left. */
const tally = (rows) =>
  world.masar.installation.queries
    .insertInto('tallies')
    .values(
      rows.map((row) => ({
        workflow_id: world.id,
        dead_letters: 0,
        started: 1,
        succeeded: 1,
        failed: 0,
        canceled: 0,
        total_ms: 100,
        longest_ms: 100,
        ...row,
      })),
    )
    .execute();
const WEBHOOK = [{ name: 'Order', type: 'webhook', path: 'orders', auth: 'none' }];

describe('alerts', () => {
  test('a message that nothing took in time is told to the owner, until it is sent again or acknowledged', async () => {
    const channel = await world.listen();
    await world.publish({
      steps: [{ name: 'Paid', type: 'process.wait', events: [{ name: 'paid', message: 'paid' }] }],
    });
    const send = async (id) => (await api('POST /messages', { name: 'paid', key: 'K', id })).status;
    expect([await send('1'), await send('2')]).toEqual(['kept', 'kept']);
    await world.round(6 * DAY);
    expect(channel.heard()).toEqual([]);
    await world.round(DAY);
    const [alert] = channel.heard()[0].alerts;
    expect(alert).toMatchObject({ summary: expect.stringMatching(/^2 messages "paid"/), for: ['owner@example.com'] });
    expect(await send('1')).toBe('kept');
    await api('POST /alerts/:id/acknowledge', { id: alert.id });
    for (const _round of [1, 2]) await world.round(MINUTE);
    expect(await world.open()).toEqual([]);
    await world.round(7 * DAY);
    expect(await world.open()).toEqual(['message']);
  });

  test('many failures are one alert for the owner, then the deputy, then updates, then an all-clear', async () => {
    const channel = await world.listen();
    await world.publish();
    await world.run(failing(200));
    await world.round();
    const [first, ...others] = channel.heard();
    expect(others).toEqual([]);
    expect(first.alerts[0]).toMatchObject({
      summary: '200 dead letters',
      details: ['200 × step "Invoice": order … has no customer'],
      for: ['owner@example.com'],
      url: `http://127.0.0.1:5678/dead-letters?workflow=${world.id}`,
    });

    await world.run(failing(5, 'the ledger is closed'));
    await world.round(14 * MINUTE);
    expect(channel.heard()).toEqual([]);
    await world.round(MINUTE);
    expect(subjects(channel)).toEqual(['Still: Orders: 205 dead letters']);
    await world.round(15 * MINUTE);
    expect(channel.heard()).toMatchObject([{ alerts: [{ news: 'escalated', for: ['deputy@example.com'] }] }]);
    await world.round(3 * HOUR);
    expect(channel.heard()).toEqual([]);

    await dismissAll();
    await world.round();
    expect([await world.open(), channel.heard()]).toEqual([[], []]);
    await world.round(MINUTE);
    expect(channel.heard()).toMatchObject([
      { alerts: [{ news: 'cleared', for: ['owner@example.com', 'deputy@example.com'] }] },
    ]);
    expect((await executions()).map(({ workflowId }) => workflowId)).toEqual(many(205, () => world.id));
  });

  test('a failure rate is told beside the dead letters only if it goes on', async () => {
    const channel = await world.listen();
    await world.publish();
    for (let minute = 0; minute < 15; minute += 3) {
      await world.run(failing(5));
      await world.round(minute > 0 ? 3 * MINUTE : 0);
    }
    await world.run(failing(5));
    await world.round(3 * MINUTE);
    expect(channel.heard().map(({ alerts }) => alerts.map(({ kind }) => kind))).toEqual([
      ['dead-letters'],
      ['dead-letters', 'failure-rate'],
    ]);
  });

  test('an acknowledgement keeps it from the deputy, until something new goes wrong', async () => {
    const channel = await world.listen();
    await world.publish();
    await world.run(failing(1));
    await world.round();
    await api('POST /alerts/:id/acknowledge', { id: channel.heard()[0].alerts[0].id });
    await world.round(HOUR);
    expect(channel.heard()).toEqual([]);
    await world.run(failing(1, 'the ledger is closed'));
    await world.round();
    await world.round(30 * MINUTE);
    expect(subjects(channel)).toEqual(['Still: Orders: 2 dead letters', 'Not acknowledged: Orders: 2 dead letters']);
  });

  test('a test run alerts nobody, and an alert that nobody could hear is told once there is a channel', async () => {
    await world.publish();
    await world.masar.runSteps([{ type: 'stop' }], {}, { id: world.id });
    await world.round();
    expect(await api('GET /attention')).toMatchObject({ alerts: [], deadLetters: 1, unmonitored: [world.id] });
    await world.run(failing(1));
    await world.round();
    const channel = await world.listen();
    await world.round(HOUR);
    expect(channel.heard()).toMatchObject([{ alerts: [{ for: ['owner@example.com'] }] }]);
    expect((await api('GET /workflows')).data).toMatchObject([{ monitored: true }]);
    await expect(api('DELETE /credentials/:id', { id: 'hook-secret' })).rejects.toThrow('channel "hook"');
  });

  test('an overdue review goes to the reviewer and the deputy', async () => {
    const channel = await world.listen();
    await world.publish({
      deadLetters: { reviewer: 'audit@example.com', reviewEvery: '2d' },
      alerts: { escalateAfter: '30d' },
    });
    await world.run(failing(1));
    await world.round();
    await world.round(2 * DAY - 1);
    expect(subjects(channel)).toHaveLength(1);
    await world.round(1);
    expect(channel.heard()).toMatchObject([
      { alerts: [{ kind: 'review', for: ['audit@example.com', 'deputy@example.com'] }] },
    ]);
    await api('POST /workflows/:id/dead-letters/review', { id: world.id });
    await world.round();
    expect((await api('GET /monitors')).data).toMatchObject([{ alerts: ['dead-letters'], reviewedBy: 'tester' }]);
  });
});

describe('monitors', () => {
  test('absence: declared, and of a schedule that nothing runs', async () => {
    const channel = await world.listen();
    await world.publish({ expect: { every: '3h' } });
    await world.publish({
      id: 'nightly',
      name: 'Nightly',
      triggers: [{ name: 'Timer', type: 'schedule', every: '1d' }],
    });
    await world.round();
    await world.round(2 * HOUR);
    await world.run([{}]);
    await world.round(3 * HOUR);
    expect((await api('GET /alerts', { subject: world.id })).data).toEqual([]);
    await world.round(DAY);
    await world.round(MINUTE);
    const summaries = channel.heard().flatMap(({ alerts }) => alerts.map(({ summary }) => summary));
    expect(summaries.join()).toMatch(/"Timer" is overdue.*expected every 3 hours/);
    await world.run([{}]);
    await world.round();
    await world.round(MINUTE);
    expect(subjects(channel)).toEqual(['All clear for Orders: it is no longer overdue']);
  });

  test('absence: learned, so a weekend is quiet and a silent Monday is not', async () => {
    await world.publish({ triggers: WEBHOOK });
    await world.round();
    world.pass(WEEK - ((world.now() - 4 * DAY) % WEEK));
    const monday = world.now();
    const days = many(26, (day) => day).filter((day) => day % 7 < 5);
    await tally(
      days.flatMap((day) => many(24, (third) => ({ at: monday + day * DAY + 9 * HOUR + third * 20 * MINUTE }))),
    );
    await world.round(28 * DAY + 9 * HOUR);
    expect(await world.open()).toEqual([]);
    await world.round(3 * HOUR);
    expect(await world.open()).toEqual(['absence']);
    await world.publish({ triggers: WEBHOOK, alerts: { off: ['absence'] } });
    await world.round();
    expect(await world.open()).toEqual([]);
  });

  test('failure rate, and duration that stays off its norm', async () => {
    await world.publish();
    await tally(
      many(20, (hour) => ({ at: world.now() - (20 - hour) * HOUR, total_ms: hour === 18 ? 60_000 : 900 + hour })),
    );
    await tally([{ at: world.now(), succeeded: 100, failed: 10, total_ms: 900_000 }]);
    await world.round();
    expect(await world.open()).toEqual([]);
    await tally([1, 2].map((hour) => ({ at: world.now() + hour * HOUR, succeeded: 7, failed: 5, total_ms: 63_000 })));
    await world.round(2 * HOUR);
    expect((await api('GET /alerts')).data.map(({ summary }) => summary).sort()).toEqual([
      '5 of its last 12 executions failed',
      'its executions take 9 seconds, and usually take 910 ms',
    ]);
  });

  test('an open breaker, and work that waits for a credential', async () => {
    let down = true;
    const { url } = await startService((_call, response) => (down ? void response.writeHead(503).end() : {}));
    await world.credential('erp', 'bearer', { token: { $env: 'MASAR_TEST_UNSET' } }, { hosts: [url] });
    await world.publish({ steps: [{ name: 'Call', type: 'http', url }] });
    await world.publish({ id: 'held', steps: [{ name: 'Call', type: 'http', url, credential: 'erp' }] });
    await world.run([{}, {}, {}], { waitMs: 0 });
    await world.run([{}], { id: 'held', waitMs: 0 });
    await soon(async () => {
      await world.round();
      expect(await world.open()).toEqual(['breaker', 'held-work']);
    });
    down = false;
    await soon(async () => {
      await world.round(20_000);
      expect(await world.open()).toEqual(['held-work']);
    });
    await api('POST /executions/cancel', { ids: (await executions({ workflowId: 'held' })).map(({ id }) => id) });
    await soon(async () => {
      await world.round(20_000);
      expect(await world.open()).toEqual([]);
    });
  });

  test('a credential about to expire, low disk, paused triggers and a missing error workflow', async () => {
    const channel = await world.listen();
    await world.publish({ settings: { errorWorkflow: 'gone' } });
    await world.credential('crm', 'bearer', { token: 'abc' }, { expiresAt: world.now() + 15 * DAY });
    expect(lowDisk({ bavail: 6e6, blocks: 1e9, bsize: 1024 })).toEqual([]);
    world.disk = lowDisk({ bavail: 1e6, blocks: 2e7, bsize: 1024 });
    await api('POST /triggers/pause');
    await world.round();
    expect(await world.open()).toEqual(['disk', 'error-workflow', 'paused']);
    await api('POST /triggers/resume');
    const ofCredential = () =>
      channel.heard().flatMap(({ alerts }) => alerts.filter(({ kind }) => kind === 'credential'));
    await world.round(DAY);
    expect(ofCredential()).toMatchObject([{ for: ['it@example.com'], summary: expect.stringContaining('expires on') }]);
    await world.round(14 * DAY);
    expect(ofCredential()).toMatchObject([{ summary: expect.stringContaining('expired on') }]);
  });

  test('statistics outlive the executions, overall and for each workflow', async () => {
    world.pass(200 * DAY - (world.now() % HOUR));
    await world.publish();
    await world.publish({ id: 'other' });
    await world.run([{}, {}, {}, ...failing(1)]);
    world.pass(HOUR);
    await world.run([{}], { id: 'other' });
    await world.masar.installation.queries.deleteFrom('executions').execute();
    await world.round(1);
    const from = new Date(world.now() - 2 * HOUR).toISOString();
    const { points, total } = await api('GET /statistics', { from });
    expect(points.map(({ started, failureRate }) => [started, failureRate])).toEqual([
      [0, null],
      [4, 0.25],
      [1, 0],
    ]);
    expect(total).toMatchObject({ succeeded: 4, failed: 1 });
    expect((await api('GET /statistics', { from, step: '5m', workflowId: 'other' })).total.started).toBe(1);
    await expect(api('GET /statistics', { step: '7m' })).rejects.toThrow('multiple of 5m');
    world.pass(93 * DAY);
    await world.together('prune');
    expect((await api('GET /statistics', { from, step: '1d' })).total.started).toBe(0);
  });
});

describe('channels', () => {
  test('mail goes to each person, and a refused owner is stood in for at once', async () => {
    const onRcptTo = ({ address }, _session, done) =>
      done(address.startsWith('gone') ? refusal(550, 'unknown') : undefined);
    const { login, mails } = await startSmtp({ onRcptTo });
    await world.credential('smtp', 'smtp', login);
    await api('PUT /channels/:name', {
      name: 'mail',
      kind: 'mail',
      credential: 'smtp',
      from: 'Masar <masar@example.com>',
    });
    await world.publish();
    await world.publish({ id: 'orphan', name: 'Orphan', owner: 'gone@example.com' });
    await world.run(failing(1));
    await world.run(failing(1), { id: 'orphan' });
    await world.round();
    await world.round();
    expect(mails.map(({ recipients, subject }) => [...recipients, subject])).toEqual([
      ['owner@example.com', '[Masar] Orders: 1 dead letter'],
      ['deputy@example.com', '[Masar] Orphan: 1 dead letter'],
    ]);
    expect((await api('GET /channels')).data).toMatchObject([
      { status: 'working', troubles: [{ address: 'gone@example.com' }] },
    ]);
  });

  test('Slack and Telegram get text as text, and an error inside a 200 counts', async () => {
    let slackSays = { ok: true };
    const { url, callsTo } = await startService((call) =>
      call.url.includes('postMessage') ? slackSays : { ok: true },
    );
    await world.credential('bot', 'bearer', { token: 'xoxb-1', baseUrl: `${url}/api` });
    await world.credential('telegram', 'path', { token: '1:abc', baseUrl: url });
    await api('PUT /channels/:name', { name: 'slack', kind: 'slack', credential: 'bot', to: '#ops' });
    await api('PUT /channels/:name', { name: 'incoming', kind: 'slack', endpoint: `${url}/services/T1/B1/secret` });
    await api('PUT /channels/:name', { name: 'telegram', kind: 'telegram', credential: 'telegram', to: '-100' });
    await world.publish();
    await world.run(failing(1, '<!channel> {{ $vars }} & co'));
    await world.round();
    const sent = (path) => callsTo(path).map(({ body }) => JSON.parse(body));
    const escaped = { text: expect.stringContaining('&lt;!channel&gt; {{ $vars }} &amp; co'), mrkdwn: false };
    expect(sent('/api/chat.postMessage')).toMatchObject([{ ...escaped, channel: '#ops' }]);
    expect(sent('/services/T1/B1/secret')).toMatchObject([escaped]);
    expect(sent('/bot1:abc/sendMessage')).toEqual([
      { chat_id: '-100', text: expect.stringContaining('<!channel>'), link_preview_options: { is_disabled: true } },
    ]);
    slackSays = { ok: false, error: 'channel_not_found' };
    expect(await api('POST /channels/:name/test', { name: 'slack' })).toEqual({
      error: 'Slack refused it: channel_not_found',
    });
    const stored = await Promise.all(
      ['channels', 'versions', 'journal', 'audit'].map((table) =>
        world.masar.installation.queries.selectFrom(table).selectAll().execute(),
      ),
    );
    expect(JSON.stringify([stored, await api('GET /channels')])).not.toContain('B1/secret');
  });

  test('a broken channel leaves workflows unmonitored, does not loop, and keeps its notices in order', async () => {
    let down = true;
    const channel = await world.listen('hook', {}, (_call, response) =>
      down ? void response.writeHead(500).end() : {},
    );
    await world.publish();
    await world.run(failing(1));
    for (let round = 0; round < 4; round++) await world.round(MINUTE);
    expect(await api('GET /attention')).toMatchObject({ unmonitored: [world.id], deadLetters: 1, doubts: 0 });
    expect(await world.open()).toEqual(['channel', 'dead-letters']);
    expect(new Set(channel.calls.splice(0).map(({ headers }) => headers['webhook-id'])).size).toBe(1);

    await dismissAll();
    await world.round();
    await world.round(MINUTE);
    channel.heard();
    down = false;
    await world.round(15 * MINUTE);
    expect(subjects(channel).filter((subject, at, all) => subject !== all[at - 1])).toEqual([
      'Orders: 1 dead letter',
      'All clear for Orders: its dead letters have been dealt with',
    ]);
    await world.round();
    expect(await api('GET /attention')).toMatchObject({ unmonitored: [], alerts: [] });
  });

  test('the heartbeat goes out once in each interval, and monitors nothing by itself', async () => {
    const { url, calls } = await startService();
    await world.publish();
    await api('PUT /channels/:name', { name: 'pulse', kind: 'heartbeat', endpoint: `${url}/ping?id=1`, every: '1m' });
    for (let round = 0; round < 5; round++) await world.round(MINUTE / 2);
    expect(calls.map(({ method, url }) => `${method} ${url}`)).toEqual(many(3, () => 'GET /ping?id=1'));
    expect((await api('GET /attention')).unmonitored).toEqual([world.id]);
  });

  test.each([
    [{ kind: 'mail', credential: 'bot' }, 'a value is required'],
    [{ kind: 'slack', to: '#ops' }, 'give either'],
    [{ kind: 'slack', credential: 'bot', to: '#ops' }, '--add-host slack.com'],
    [{ kind: 'webhook', credential: 'bot', endpoint: 'https://example.com' }, 'needs signing-secret'],
    [{ kind: 'heartbeat', endpoint: 'example.com' }, 'expected a URL'],
  ])('refuses %j', async (settings, message) => {
    await world.credential('bot', 'bearer', { token: 'xoxb-1' });
    await expect(api('PUT /channels/:name', { name: 'bad', ...settings })).rejects.toThrow(message);
  });

  test("a task's link goes only where its person alone reads, unless the workflow tells people itself", async () => {
    const [shared, own] = [await world.listen('shared'), await world.listen('own', { for: ['lead@example.com'] })];
    const task = {
      name: 'Approve',
      type: 'task',
      title: 'Raise for Layla',
      assignees: ['lead@example.com', 'cfo@example.com'],
      remindEvery: '1d',
    };
    await world.publish({ steps: [task] });
    await world.publish({
      id: 'own-way',
      steps: [task, { name: 'Tell', type: 'no-op', after: { step: 'Approve', output: 'notify' } }],
    });
    for (const reason of ['assigned', 'reminder']) {
      if (reason === 'reminder') world.pass(DAY);
      else for (const id of ['own-way', world.id]) await world.run([{}], { id, waitMs: 0 });
      await soon(async () => {
        await world.deliver();
        expect([own.calls.length, shared.calls.length]).toEqual([1, 1]);
      });
      expect(own.heard()).toMatchObject([
        { tasks: [{ reason, title: 'Raise for Layla', url: expect.stringMatching(/\/task\/.+\..+/) }] },
      ]);
      const [notice] = shared.heard();
      expect(notice.tasks).toMatchObject([{ reason, to: 'cfo@example.com' }]);
      expect(JSON.stringify(notice)).not.toMatch(/Layla|\/task\//);
    }
  });
});

describe('dead letters', () => {
  test('group by step and cause, and a dismissal is journaled with its reason', async () => {
    await world.publish();
    const refused = (body) => `the server answered 422 Unprocessable Entity: ${body}`;
    await world.run([
      ...failing(8, refused('{"error":"no customer","id":"C-#"}')),
      ...failing(2, refused('{"error":"bad currency"} (sent # times)')),
      { error: '"Layla" is not a number; ask a@example.com' },
      { error: '"Omar" is not a number; ask b@example.com' },
    ]);
    const groups = (await api('GET /dead-letters')).data.sort(
      (a, b) => b.count - a.count || a.message.localeCompare(b.message),
    );
    expect(groups.map(({ count, step, message }) => [count, step, message])).toEqual([
      [8, 'Invoice', refused('{"error":"no customer","id":"…"}')],
      [2, 'Invoice', '"…" is not a number; ask …'],
      [2, 'Invoice', refused('{"error":"bad currency"}')],
    ]);
    const [{ id }, other] = await executions({ cause: groups[1].cause });
    await expect(api('POST /executions/:id/dismiss', { id, reason: ' ' })).rejects.toThrow('say why');
    await api('POST /executions/:id/dismiss', { id, reason: 'a test order' });
    const { journal, status } = await api('GET /executions/:id/record', { id });
    expect([status, journal.at(-1)]).toMatchObject([
      'failed',
      { type: 'dismiss', by: 'tester', reason: 'a test order' },
    ]);
    expect(await executions({ cause: groups[1].cause })).toMatchObject([{ id: other.id }]);
    await expect(api('POST /executions/:id/replay', { id })).rejects.toThrow('dismissed');
  });

  test('dismissing a doubt cancels it', async () => {
    const { url } = await startService((_call, response) => void response.writeHead(500).end());
    await world.publish({ steps: [{ name: 'Pay', type: 'http', method: 'POST', url }] });
    await world.run([{}]);
    expect(await api('GET /attention')).toMatchObject({ deadLetters: 1, doubts: 1 });
    await dismissAll();
    expect(await executions()).toMatchObject([{ status: 'canceled', deadLetter: false }]);
  });

  test('a bulk replay keeps its pace, does each once, and stops when nothing has been mended', async () => {
    let mended = false;
    const { url, calls } = await startService((_call, response) => (mended ? {} : void response.writeHead(422).end()));
    await world.publish({ steps: [{ name: 'Invoice', type: 'http', method: 'POST', url, json: '{{ $json }}' }] });
    await world.run(many(40, (order) => ({ order })));
    const follow = (id) =>
      soon(async () => {
        world.pass(500);
        await world.replayRound();
        const replay = await api('GET /replays/:id', { id });
        expect(replay.status).not.toBe('running');
        return replay;
      });
    expect(await follow((await api('POST /replays', { workflowId: world.id })).id)).toMatchObject({
      status: 'stopped',
      note: expect.stringContaining('failed again'),
    });
    await soon(async () => expect(await executions({ deadLetters: true })).toHaveLength(40));
    expect(calls.length).toBeLessThan(80);

    mended = true;
    calls.length = 0;
    const [{ cause, newestId }] = (await api('GET /dead-letters')).data;
    const { id, startedAt } = await api('POST /replays', { cause, rate: 4 });
    await api('POST /executions/:id/dismiss', { id: newestId, reason: 'canceled by the customer' });
    expect(await follow(id)).toMatchObject({ status: 'done', total: 40, succeeded: 39, skipped: 1, left: 0 });
    expect(new Set(calls.map(({ body }) => body)).size).toBe(39);
    expect(calls).toHaveLength(39);
    for (const { at, number } of calls)
      expect(number).toBeLessThanOrEqual(1 + (4 * (at - Date.parse(startedAt))) / 1000);
  });
});

describe('error workflows', () => {
  const eventsOf = async (workflowId) =>
    Promise.all(
      (await executions({ workflowId })).map(
        async ({ id }) => (await api('GET /executions/:id/record', { id })).steps[0].outputs[0][0].json,
      ),
    );
  const settle = () =>
    soon(async () => {
      await world.together('startErrorWorkflows');
      expect((await executions()).filter(({ endedAt }) => !endedAt)).toEqual([]);
      expect(await world.masar.installation.queries.selectFrom('failures').selectAll().execute()).toEqual([]);
    });

  test('start once for each failure, and one that fails, or whose sub-workflow does, starts no other', async () => {
    const settings = { errorWorkflow: 'on-error' };
    await world.publish({ settings });
    await world.publish({ id: 'helper', settings, steps: [{ name: 'Fail', type: 'stop' }] });
    const steps = [
      { name: 'Help', type: 'sub-workflow', workflow: 'helper', wait: false },
      { name: 'Fail', type: 'stop' },
    ];
    await world.publish({ id: 'on-error', settings, triggers: [{ name: 'Failed', type: 'error' }], steps });
    const [{ id }] = await world.run([...failing(1), {}]);
    await settle();
    expect(await eventsOf('on-error')).toMatchObject([
      {
        workflow: { id: world.id, name: 'Orders', owner: 'owner@example.com' },
        execution: { id, url: `http://127.0.0.1:5678/executions/${id}`, status: 'failed' },
        error: { step: 'Invoice', message: 'order 95 has no customer' },
      },
    ]);
    expect(await executions({ workflowId: 'helper' })).toHaveLength(1);
  });

  test("n8n's setting and Error Trigger, for an execution and for a trigger that fails", async () => {
    const node = (name, type, parameters = {}) => ({
      name,
      type: `n8n-nodes-base.${type}`,
      typeVersion: 1,
      parameters,
    });
    await world.masar.publish({
      id: 'handler',
      name: 'Handler',
      nodes: [node('Error Trigger', 'errorTrigger')],
      connections: {},
    });
    await world.masar.publish({
      id: world.id,
      name: 'Imported',
      settings: { errorWorkflow: 'handler' },
      nodes: [node('Hook', 'webhook', { path: 'imported' }), node('Stop', 'stopAndError', { errorMessage: 'boom' })],
      connections: { Hook: { main: [[{ node: 'Stop', type: 'main', index: 0 }]] } },
    });
    const [{ id }] = await world.run([{}]);
    await settle();
    const troubled = { trouble: 'no answer', troubled_at: world.now() };
    await world.masar.installation.queries
      .updateTable('triggers')
      .set(troubled)
      .where('workflow_id', '=', world.id)
      .execute();
    await world.round(1);
    await world.round(1);
    const workflow = { id: world.id, name: 'Imported' };
    expect(await eventsOf('handler')).toMatchObject([
      { workflow, trigger: { error: { message: 'no answer', node: { name: 'Hook' } } } },
      {
        workflow,
        execution: {
          id,
          lastNodeExecuted: 'Stop',
          mode: 'webhook',
          error: { message: 'boom', node: { name: 'Stop' } },
        },
      },
    ]);
    expect(await world.open()).toEqual(['dead-letters', 'trigger']);
  });
});
