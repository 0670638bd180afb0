import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { openExecution } from '../../src/operations/executions/opened.ts';
import { fileIn } from '../../src/operations/executions/parts.ts';
import { AddressRules } from '../../src/outbound/address-rules.ts';
import { BrowserChannel } from '../../src/outbound/browser/channel.ts';
import { limits } from '../../src/workflow/limits.ts';
import { useInstallation } from '../support/in-process.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { invoiceStep, PASSWORD, searchFor, startPortal } from './support/portal.ts';

const masar = useInstallation({ chromium: process.env.CHROMIUM });
const ORDER = { order: 'A-"1"', amount: 120 };
const retry = { attempts: 3, delay: '1ms' };

const addLogin = (name, password, hosts = ['127.0.0.1:*']) =>
  addCredential(masar.installation, { name, kind: 'basic', owner: 'it', hosts, written: { user: 'robot', password } });
const enter = (portal, rest = {}, order = ORDER) => masar.runSteps([invoiceStep(portal, { retry, ...rest })], order);
const browse = (operations, rest = {}, event = {}) =>
  masar.runSteps([{ type: 'browser', readOnly: true, retry, operations, ...rest }], event);
async function screenshotOf({ id, journal }) {
  const { reply } = journal.findLast(({ type }) => type === 'result').outcome;
  const { blob } = (reply.unfinished?.evidence ?? reply).screenshot;
  return masar.installation.blobs.read(fileIn(await openExecution(masar.installation, id), blob));
}
const cut = (response) => Boolean(response.destroy());

beforeAll(() => addLogin('portal', PASSWORD));

test('logs in once, enters an invoice, reads and downloads, each time in a fresh profile', async () => {
  const portal = await startPortal();
  const first = await enter(portal);
  expect(first.error).toBeUndefined();
  expect(first.items).toEqual([{ number: 'INV-1' }]);
  expect(JSON.stringify(first)).toContain('invoice.csv');
  expect(JSON.stringify(first)).not.toContain('h0rse');
  expect((await enter(portal)).items).toEqual([{ number: 'INV-2' }]);
  expect(portal.invoices[0]).toEqual({ order: 'A-"1"', amount: '120', currency: 'EUR' });
  expect(portal.cookiesAtLogin).toEqual([undefined, undefined]);
});

test('tries again after a 503 on the way to the commit', async () => {
  const portal = await startPortal();
  portal.onLogin = (response) => portal.logins === 1 && response.writeHead(503).end('<p>Busy</p>');
  const run = await enter(portal, { timeout: '8s' });
  expect([run.status, portal.logins, portal.invoices.length]).toEqual(['succeeded', 2, 1]);
});

test("the site's refusal fails the step with its words and a screenshot", async () => {
  const run = await enter(await startPortal(), {}, { order: 'B', amount: -1 });
  expect(run.status).toBe('failed');
  expect(run.error.message).toBe('operations[4] (wait): the page says: The amount is not valid');
  expect(String((await screenshotOf(run)).subarray(1, 4))).toBe('PNG');
});

test('a wrong password is tried once, and is not in the record', async () => {
  const portal = await startPortal();
  await addLogin('old', 'hunter2');
  const run = await enter(portal, { credential: 'old' });
  expect(run.error.message).toMatch(/^login\[4\] \(wait\): the page says: .* is wrong/);
  expect(JSON.stringify(run)).not.toContain('hunter2');
  expect(portal.logins).toBe(1);
});

test('the screenshot is the same whatever the password, even where the page shows it', async () => {
  const echo = `<input id=a oninput="b.textContent = 'You typed ' + value"><p id=b></p><p class=error>No</p>`;
  const { url } = await startPortal({ pages: { '/echo': echo } });
  await addLogin('other', 'an0ther-secret');
  const pictureAfter = async (credential, typing) => {
    const fill = { do: 'fill', on: '#a', ...typing };
    const fail = { do: 'wait', on: '#never', unless: '.error' };
    return screenshotOf(await browse([{ do: 'go-to', url: `${url}/echo` }, fill, fail], { credential }));
  };
  const picture = await pictureAfter('portal', { stored: 'password' });
  expect(picture.equals(await pictureAfter('other', { stored: 'password' }))).toBe(true);
  expect(picture.equals(await pictureAfter('other', { value: 'no secret' }))).toBe(false);
});

test("a password is not typed into another host's page", async () => {
  const portal = await startPortal();
  await addLogin('elsewhere', PASSWORD, ['portal.example.com']);
  expect((await enter(portal, { credential: 'elsewhere' })).error.message).toContain('may not go to 127.0.0.1');
  expect(portal.logins).toBe(0);
});

test.each(['http', 'https'])(
  'a connection cut after the commit is in doubt, and nothing is resent (%s)',
  async (scheme) => {
    const make = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=portal -keyout -';
    const pem = scheme === 'https' && execFileSync('openssl', make.split(' '), { stdio: 'pipe' });
    const portal = await startPortal({ tls: pem && { key: pem, cert: pem } });
    if (pem) expect((await enter(portal)).error.message).toContain('ERR_CERT');
    portal.onSaved = cut;
    const run = await enter(portal, { skipTlsVerification: true, timeout: '8s', settleWithin: '1s' });
    expect([run.status, portal.invoices.length]).toEqual(['in-doubt', 1]);
  },
);

test('a look-up that finds nothing allows one more click', async () => {
  const portal = await startPortal();
  portal.onSaved = (response) => portal.logins === 1 && portal.invoices.pop() && cut(response);
  const run = await enter(portal, { verify: searchFor(portal), timeout: '8s', settleWithin: '1s' });
  expect([run.items, portal.invoices.length]).toEqual([[{ number: 'INV-1' }], 1]);
});

test('a failure after the confirmation does not click again', async () => {
  const portal = await startPortal();
  const { operations } = invoiceStep(portal);
  const run = await enter(portal, { operations: [...operations, { do: 'read', on: 'p, a', as: 'which' }] });
  expect([run.status, run.error.code]).toEqual(['failed', 'unfinished']);
  expect(run.error.message).toContain('several elements fit p, a');
  expect([portal.invoices.length, (await screenshotOf(run)).length > 0]).toEqual([1, true]);
});

test('does not commit when the confirmation would prove nothing', async () => {
  const portal = await startPortal();
  const run = await enter(portal, { operations: invoiceStep(portal).operations.with(4, { do: 'wait', on: 'h1' }) });
  expect([run.error.message, portal.invoices]).toEqual([expect.stringContaining('before the commit'), []]);
});

test('nothing that a page asks for reaches a private host that the workflow does not spell out', async () => {
  const inner = await startService((_call, response) => void response.end());
  let reached = 0;
  inner.server.on('connection', () => reached++);
  const udp = createSocket('udp4').on('message', () => reached++);
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void udp.close());
  const busy = `<body><script>
    const to = '${inner.url}';
    const ended = (target) => new Promise((done) => { target.onload = target.onerror = target.onmessage = done; });
    const add = (tag) => ended(document.body.appendChild(Object.assign(document.createElement(tag), { src: to + '/' + tag })));
    const worker = new Worker(URL.createObjectURL(new Blob(['fetch("' + to + '/worker").catch(() => {}).then(() => postMessage(1))'])));
    const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udp.address().port}' }] });
    const gathered = new Promise((done) => { peer.onicecandidate = ({ candidate }) => candidate || done(); });
    peer.createDataChannel('a');
    peer.setLocalDescription();
    Promise.allSettled([fetch(to + '/fetch'), fetch('/away'), add('img'), add('iframe'), ended(worker), gathered,
      ended(new WebSocket(to.replace('http', 'ws') + '/socket'))]).then(() => document.body.append('Tried'));
  </script>`;
  const away = (response) => response.writeHead(302, { location: `${inner.url}/redirect` }).end();
  const post = `<button onclick="fetch('${inner.url}/post', { method: 'POST', mode: 'no-cors' }).catch(() => {}).then(() => document.body.append('Tried'))">Go</button>`;
  const { url } = await startPortal({ pages: { '/busy': busy, '/away': away, '/post': post } });
  const tried = { do: 'wait', on: 'text=Tried' };
  const visit = [{ do: 'go-to', url: `${url}/busy` }, tried];
  const commit = [{ do: 'go-to', url: `${url}/post` }, { do: 'click', on: 'button', commits: true }, tried];

  expect((await browse([...visit, ...commit], { readOnly: false })).status).toBe('succeeded');
  expect((await browse([{ do: 'go-to', url: `${url}/away` }])).error.message).toContain('not a public address');
  const fromData = await browse([{ do: 'go-to', url: '{{ $json.url }}' }], {}, { url: inner.url });
  expect(fromData.error.message).toContain('not a public address');
  expect(reached).toBe(0);

  await browse([{ do: 'go-to', url: inner.url }, ...visit, ...commit], { readOnly: false });
  const paths = ['/fetch', '/redirect', '/img', '/iframe', '/worker', '/socket', '/post'];
  expect(inner.calls.map((call) => call.url)).toEqual(expect.arrayContaining(paths));
});

/** A channel of its own, to which a name means what `addressOf` says. */
function channelWith(addressOf) {
  const dialled = [];
  const channel = new BrowserChannel({
    ...{ blobs: masar.installation.blobs, chromium: process.env.CHROMIUM, rules: new AddressRules(['127.0.0.1']) },
    network: { resolve: (_name, done) => done(null, [{ address: addressOf(), family: 4 }]) },
    dial(options) {
      options.lookup('', {}, (_error, [{ address }]) => dialled.push(address));
      return connect(options);
    },
  });
  onTestFinished(() => channel.close());
  const read = (key, urls, connectWithinMs = 60_000) =>
    channel.send(
      {
        stage: 'read',
        skipTlsVerification: false,
        operations: urls.map((url) => ({ do: 'go-to', url, field: 'page' })),
      },
      { key, connectWithinMs, plan: { hosts: new Set() } },
    );
  return { read, dialled };
}

test('a name that turns to another address is checked again', async () => {
  const site = await startService((_call, response) => void response.setHeader('connection', 'close').end('Hello'));
  const { read, dialled } = channelWith(() => (site.calls.length === 0 ? '127.0.0.1' : '127.0.0.2'));
  const url = site.url.replace('127.0.0.1', 'turning.test');
  // Chromium may have opened a spare connection while the first address held.
  const outcome = await read(
    'a',
    [1, 2, 3, 4].map((page) => `${url}/${page}`),
  );
  expect(outcome).toMatchObject({
    kind: 'permanent',
    message: expect.stringContaining('turning.test (127.0.0.2) is not'),
  });
  expect(new Set(dialled)).toEqual(new Set(['127.0.0.1']));
});

test('visits past the cap wait for a place', async () => {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const site = await startService(() => released);
  const { read } = channelWith();
  const visits = Array.from({ length: limits.browserVisits + 1 }, (_, at) => read(`${at}`, [`${site.url}/page`]));
  await eventually(() => expect(site.callsTo('/page')).toHaveLength(limits.browserVisits), 60_000);
  expect(await read('late', [site.url], 1)).toMatchObject({
    kind: 'temporary',
    message: expect.stringContaining('busy'),
  });
  release({});
  expect((await Promise.all(visits)).map(({ kind }) => kind)).toEqual(visits.map(() => 'done'));
});
