import { existsSync, readFileSync } from 'node:fs';
import { parse as parseCsv } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { listAll } from '../../src/api/v1/client.ts';
import { readFiles } from '../../src/importers/code.ts';
import { deploy } from '../../src/operations/workflows/deploy.ts';
import { useApi } from '../support/api.ts';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const masar = useApi();
const hook = (path, auth = 'none') => ({ name: 'Event', type: 'webhook', path, auth });
const entryOf = async (workflow) => (await masar.local('GET /register', { workflow })).data[0];
const codesOf = ({ findings }) => findings.map(({ code }) => code).filter((code) => code !== 'no-alert-channel');
const addCredential = (name, rest) =>
  masar.local('POST /credentials', { name, kind: 'bearer', values: { token: 'sesame' }, ...rest });

async function publish(workflow) {
  const { id } = await masar.local('POST /workflows', { workflow: { triggers: [], steps: [], ...workflow } });
  await masar.local('POST /workflows/:id/publish', { id });
  return id;
}

describe('the register', () => {
  test('has what a workflow declares, and what follows from its steps', async () => {
    await addCredential('crm', {
      account: 'person',
      owner: 'sales@example.com',
      values: { token: 'sesame', baseUrl: 'https://crm.example.com/v2' },
    });
    const id = await publish({
      name: 'Orders',
      description: 'Invoices each order',
      owner: 'finance@example.com',
      deputy: 'desk@example.com',
      costOfFailure: 'Orders ship unbilled',
      whenDown: 'Invoice from the export',
      personalData: ['name', 'address'],
      settings: { retention: '90d' },
      triggers: [
        hook('orders', { signature: 'stripe', credential: 'shop' }),
        { name: 'Nightly', type: 'schedule', cron: '0 2 * * *' },
      ],
      steps: [
        { name: 'Customer', type: 'http', url: '/customers', credential: 'crm' },
        { name: 'Invoice', type: 'http', method: 'POST', url: 'https://{{ $json.shop }}.example.com/invoices' },
        {
          name: 'Rate',
          type: 'code',
          code: `const base = 'https://rates.example.com'; await helpers.httpRequest({ url: \`\${base}/\${$json.x}\` });`,
        },
        { name: 'Notes', type: 'google-docs.get', credential: 'google', document: 'abc' },
        { name: 'Old', type: 'http', url: 'https://old.example.com', credential: 'old', disabled: true },
      ],
    });
    const entry = await entryOf(id);
    expect(entry).toMatchObject({
      purpose: 'Invoices each order',
      owner: 'finance@example.com',
      deputy: 'desk@example.com',
      costOfFailure: 'Orders ship unbilled',
      systems: ['*.example.com', 'crm.example.com', 'google-docs', 'rates.example.com', 'stripe'],
      credentials: ['crm', 'google', 'shop'],
      expectedFrequency: 'cron 0 2 * * * (UTC)',
      whenDown: 'Invoice from the export',
      personalData: 'name, address',
      deadLetterReviewer: 'finance@example.com',
      deadLetterReviewEvery: '7d',
      retention: '90d',
      lastReview: null,
    });
    expect(codesOf(entry)).toEqual(['personal-credential', 'no-verify']);
    const { graph, findings } = await masar.local('GET /workflows/:id', { id });
    expect(findings).toEqual(expect.arrayContaining(entry.findings));
    expect(graph.nodes.slice(1, 4).map(({ ifReplyLost }) => ifReplyLost)).toEqual([undefined, 'read-again', 'held']);
  });

  test('keeps the last review, and shows that the workflow has changed since', async () => {
    const builder = await masar.person('builder@example.com', 'builder');
    const id = await publish({ name: 'Reviewed' });
    await builder('POST /register/:id/review', { id, note: 'Still needed' });
    const workflow = { name: 'Reviewed', description: 'Changed', triggers: [], steps: [] };
    await builder('PUT /workflows/:id', { id, workflow, basedOn: `${id}@1` });
    expect(await entryOf(id)).toMatchObject({
      version: `${id}@1`,
      purpose: null,
      reviewedBy: builder.email,
      reviewNote: 'Still needed',
    });
    await builder('POST /workflows/:id/publish', { id });
    expect(await entryOf(id)).toMatchObject({ version: `${id}@2`, reviewedVersion: `${id}@1` });
    await expect(builder('POST /register/:id/review', { id: 'absent' })).rejects.toMatchObject({ code: 'not-found' });
  });

  test('flags a workflow until a channel reaches its owner', async () => {
    const id = await publish({ name: 'Watched', owner: 'watcher@example.com', deputy: 'desk@example.com' });
    const { url: endpoint } = await startService();
    const channel = { name: 'chat', kind: 'slack', endpoint };
    await masar.local('PUT /channels/:name', { ...channel, for: ['other@example.com'] });
    expect(await entryOf(id)).toMatchObject({ monitored: false, findings: [{ code: 'no-alert-channel' }] });
    await masar.local('PUT /channels/:name', { ...channel, for: ['watcher@example.com'] });
    expect(await entryOf(id)).toMatchObject({ monitored: true, findings: [] });
    await masar.local('DELETE /channels/:name', { name: 'chat' });
  });

  test('lists a draft with mistakes', async () => {
    const workflow = { name: 'Broken', triggers: [], steps: [{ name: 'Send', type: 'http', url: 7, headers: 1 }] };
    await masar.local('POST /workflows', { workflow });
    const entries = await listAll(masar.local, 'GET /register', {});
    expect(codesOf(entries.find(({ id }) => id === 'broken'))).toEqual(['invalid', 'invalid', 'no-deputy']);
  });

  test('shows the deputy as owner once the owner is disabled, and flags a file that still names them', async () => {
    const { email } = await masar.person('leaver@example.com', 'builder');
    const workflow = {
      name: 'Handed',
      owner: 'Leaver@example.com',
      deputy: 'desk@example.com',
      triggers: [hook('handed')],
      steps: [],
    };
    const id = await publish(workflow);
    await masar.local('POST /people/:email/disable', { email });
    const entry = await entryOf(id);
    expect([entry.owner, entry.published, codesOf(entry)]).toEqual([
      'desk@example.com',
      true,
      ['no-deputy', 'open-webhook'],
    ]);
    await masar.server.triggers.refresh();
    expect((await masar.send('POST', '/webhook/handed', { body: {} })).status).toBeLessThan(300);
    await expect(publish({ ...workflow, name: 'Again' })).rejects.toMatchObject({ failure: { field: 'owner' } });

    const user = Masar.forTest();
    user.where = ['--data', masar.data];
    user.env.MASAR_DATABASE = masar.server.installation.database.url;
    const { code, stdout } = await user.cli('check', user.write(workflow), '--json', '--strict');
    const left = { code: 'owner-left', fix: 'set `owner: desk@example.com`' };
    expect([code, JSON.parse(stdout)[0].findings[0]]).toMatchObject([1, left]);
  });

  test('is exported as CSV in which text stays text', async () => {
    const workflow = await publish({
      name: 'فاتورة، "جديدة"',
      description: '=HYPERLINK("x")',
      whenDown: 'a\nb;@c',
      owner: '@finance',
    });
    const user = Masar.forTest();
    user.where = ['--url', masar.url, '--token', (await masar.person('reader@example.com', 'operator')).token];
    const text = await user.ok('register', '--csv', '--workflow', workflow);
    expect(text[0]).toBe('\ufeff');
    expect(parseCsv(text, { bom: true, columns: true })).toMatchObject([
      { name: 'فاتورة، "جديدة"', purpose: `'=HYPERLINK("x")`, whenDown: 'a\nb;@c', owner: "'@finance", deputy: '' },
    ]);
  });
});

describe('advice', () => {
  const usual = { scope: 'internal', duration: 'minutes', access: 'api', maintainer: 'business', errorCost: 'low' };
  const advise = (answers) => masar.local('GET /advice', { ...usual, ...answers });

  async function readStarter(text) {
    const file = Masar.forTest().write(text, 'starter.ts');
    return (await readFiles([file], masar.server.installation.catalog).next()).value.readings[0];
  }

  test.each([
    [{}, 'visual-workflow', 'internal-glue'],
    [{ scope: 'product' }, 'integration-code', 'part-of-product'],
    [{ errorCost: 'high', maintainer: 'developers', access: 'database' }, 'integration-code', 'costly-logic'],
    [{ duration: 'days', access: 'export' }, 'human-process', 'waits-for-people'],
    [{ duration: 'days', maintainer: 'developers' }, 'durable-orchestration', 'runs-for-days'],
    [{ access: 'screen', scope: 'product' }, 'browser-robot', 'screens-only'],
    [{ runsPerMonth: 20, minutesPerRun: 5 }, 'visual-workflow', 'internal-glue'],
    [{ runsPerMonth: 0.25 }, 'visual-workflow', 'internal-glue'],
  ])('%j is a %s, whose starter is sound with an approval too', async (answers, way, code) => {
    for (const judgement of [false, true]) {
      const about = { name: 'طلب: "$&" #1', owner: 'a@example.com', deputy: 'b@example.com' };
      const advice = await advise({ ...answers, ...about, judgement });
      if (!judgement) expect([advice.way, advice.reasons[0].code]).toEqual([way, code]);
      const { fileName, text } = advice.starter;
      // What the code does is not in what is stored of it.
      const { code: _, ...coded } = fileName.endsWith('.ts') ? (await readStarter(text)).workflow : {};
      const { workflow, findings } = await masar.local(
        'POST /workflows/check',
        coded.name ? { workflow: coded } : { text },
      );
      expect(workflow).toMatchObject(about);
      expect(codesOf({ findings }).filter((each) => each !== 'credential' && each !== 'setup')).toEqual([]);
      expect(/type: task|step\.ask/.test(text)).toBe(judgement || way === 'human-process');
    }
  });

  test.each([
    [{ agreed: false }, 'not-agreed'],
    [{ runsPerMonth: 0.25, errorCost: 'high' }, 'rare-and-costly'],
    [{ runsPerMonth: 4, minutesPerRun: 10, upkeepMinutes: 41 }, 'upkeep-exceeds-saving'],
    [{ runsPerMonth: 20, minutesPerRun: 5, access: 'screen' }, 'upkeep-exceeds-saving'],
    [{ maintainer: 'nobody' }, 'nobody-owns-it'],
    [{ owner: 'Nobody' }, 'nobody-owns-it'],
  ])('%j is not to be automated', async (answers, code) => {
    const { way, reasons, starter } = await advise(answers);
    expect([way, reasons.map((reason) => reason.code)]).toEqual(['do-not-automate', [code]]);
    expect(starter?.fileName).toBe(code === 'rare-and-costly' ? 'my-workflow.md' : undefined);
  });

  test('a starter gathers, waits for the approval, and only then acts', async () => {
    const approver = await masar.person('approver@example.com', 'operator');
    const service = await startService(() => ({ amount: 12.5 }));
    const { starter } = await approver('GET /advice', { ...usual, scope: 'product', judgement: true, name: 'Started' });
    const text = starter.text
      .replaceAll(/https:\/\/\w+\.example\.com/g, service.url)
      .replace(/auth: .*/, "auth: 'none',")
      .replace(/notify: .*?\}\),/s, '')
      .replaceAll(/credential: '\w+',/g, '');
    const files = [{ file: 'starter', readings: [await readStarter(text)] }];
    await deploy(masar.server.installation, { source: 'test', files, by: 'tester', prune: false });
    await masar.server.triggers.refresh();
    await masar.send('POST', '/webhook/started', {
      body: { id: 'A/1' },
      headers: { 'content-type': 'application/json' },
    });
    const id = await eventually(async () => (await approver('GET /tasks', {})).data[0].id);
    expect(service.calls.map(({ url }) => url)).toEqual(['/records/A%2F1']);
    await approver('POST /tasks/:id/decide', { id, decision: 'approved' });
    await eventually(() => expect(service.calls[1]).toMatchObject({ body: '{"reference":"A/1","cents":1250}' }));
  });

  test('the command writes a starter that passes the check, and neither makes a data folder', async () => {
    const user = Object.assign(Masar.forTest(), { env: {} });
    const file = `${user.folder}/starter.yaml`;
    const flags = `advise --scope internal --duration days --access api --maintainer business --error-cost low`.split(
      ' ',
    );
    expect(await user.json(...flags, '--output', file)).toMatchObject({ way: 'human-process', file });
    const written = readFileSync(file, 'utf8');
    expect((await user.cli(...flags, '--name', 'Other', '--output', file)).code).toBe(1);
    expect(readFileSync(file, 'utf8')).toBe(written);
    expect(await user.ok('check', file)).toContain('[no-deputy]');
    expect(existsSync(user.data)).toBe(false);
  });
});
