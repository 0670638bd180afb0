import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

/** A workflow runs 1,000 executions at once, so this makes its capacity 200 a second. */
export const SLOW_MS = 5000;
const TENFOLD = 2000;
const MB = 1024 * 1024;
const textOf = (bytes) => Buffer.from(JSON.stringify({ text: 'x'.repeat(bytes) }));
const ROWS = Array.from({ length: 5000 }, (_, id) => ({ id, note: `row ${id}`.padEnd(80, '.') }));
export const ROWS_REPLY = Buffer.from(JSON.stringify(ROWS));
const head = (path) => `POST /webhook/${path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\n`;
const forSeconds =
  (seconds, end = Date.now() + seconds * 1000) =>
  () =>
    Date.now() < end;
const burst = (crowd, path, left, options) => crowd.repeat(`/webhook/${path}`, 50, () => left-- > 0, options);

function fillQueue(crowd, path) {
  const inTime = forSeconds(120);
  return crowd.repeat(`/webhook/${path}`, 200, () => inTime() && crowd.answers.at(-1000)?.status !== 503);
}

export async function publishFlows(stage, url) {
  const send = (pace) => ({
    name: 'Send',
    type: 'http',
    method: 'POST',
    url: `${url}/${pace}`,
    body: '{{ $json.query.ref }}',
  });
  const code = 'for (const end = Date.now() + 10; Date.now() < end; ); return $input.all();';
  await stage.publish('slow-result', [send('slow')], { respond: 'result' });
  await stage.publish('slow', [send('slow')]);
  await stage.publish('down', [send('down')]);
  await stage.publish('quick-result', [send('quick')], { respond: 'result' });
  await stage.publish('quick', [send('quick')]);
  await stage.publish('costly', [{ name: 'Compute', type: 'code', code }, send('quick')], { respond: 'result' });
  const lineSteps = Array.from({ length: 10 }, (_, at) => ({
    name: `Set ${at}`,
    type: 'set',
    fields: { at },
    keep: false,
  }));
  const split = { name: 'Split', type: 'split-out', field: 'body.lines' };
  const sendOne = { ...send('quick'), body: "{{ $('Event').first().json.query.ref }}" };
  const grown = (name, ...steps) =>
    stage.publish(name, [...steps, { name: 'First', type: 'limit', count: 1 }, sendOne]);
  await grown('lists', split, ...lineSteps);
  await grown('replies', { name: 'Fetch', type: 'http', url: `${url}/rows` });
  await grown('files', { name: 'Read', type: 'from-spreadsheet' });
  await grown('made', {
    name: 'Make',
    type: 'code',
    code: 'return Array.from({ length: 2000 }, (_, at) => ({ at }));',
  });
  await stage.publish('report', [send('quick')], { response: { body: 'x'.repeat(8 * MB) } });
  // Its limit sends every event through the queue.
  await stage.publish('other', [{ name: 'Pass', type: 'no-op' }], {
    respond: 'result',
    settings: { concurrency: { atOnce: 100 } },
  });
}

/** Each ends when its load does. `sheds`: some calls must be refused. `takesAll`: none may be. */
export const SCENES = {
  waiting: {
    title: 'Tenfold, callers wait, slow destination',
    sheds: true,
    play: (crowd) => crowd.flood('/webhook/slow-result', { rate: TENFOLD, seconds: 8 }),
  },
  acknowledged: {
    title: 'Tenfold or more, acknowledged at once, until the queue is full',
    sheds: true,
    play: (crowd) => fillQueue(crowd, 'slow'),
  },
  outage: {
    title: 'The destination is down, until the queue is full',
    sheds: true,
    play: (crowd) => fillQueue(crowd, 'down'),
  },
  computing: {
    title: 'Tenfold, callers wait, 10 ms of code',
    play: (crowd) => crowd.flood('/webhook/costly', { rate: 1000, seconds: 4 }),
  },
  lists: {
    title: 'Tenfold, acknowledged at once, 1,000 items through ten steps',
    play(crowd) {
      const body = JSON.stringify({ lines: Array(1000).fill(1) });
      return crowd.flood('/webhook/lists', { rate: 600, seconds: 3, body });
    },
  },
  replies: {
    title: '1,000 events at once, each of which fetches 500 KB from a slow destination',
    async play(crowd) {
      await burst(crowd, 'replies', 1000);
      await sleep(SLOW_MS);
    },
  },
  files: {
    title: '400 events at once, each with a CSV file of 5,000 rows',
    play(crowd) {
      const body = ['id,note', ...ROWS.map(({ id, note }) => `${id},${note}`)].join('\n');
      const headers = { 'content-type': 'application/octet-stream' };
      return burst(crowd, 'files', 400, { body, headers });
    },
  },
  made: {
    title: '1,000 events at once, each of whose code makes 2,000 items',
    play: (crowd) => burst(crowd, 'made', 1000),
  },
  crowded: {
    title: '6,000 callers who wait, at full speed',
    play: (crowd) => crowd.repeat('/webhook/quick-result', 6000, forSeconds(8)),
  },
  slow: {
    title: '2,000 senders who take 5 s over a body',
    takesAll: true,
    async play(crowd) {
      async function trickle(sending) {
        for (const character of '{"a":1234}') await sleep(500, sending.write(character));
        sending.end();
      }
      await (await crowd.flood('/webhook/quick', { rate: 1000, seconds: 2, body: trickle })).answered;
    },
  },
  stalled: {
    title: '12,000 connections: silent, or stalled in the headers or the body',
    async play(crowd) {
      const texts = ['', head('other'), `${head('other')}content-length: ${15 * MB}\r\n\r\n{"text":"`];
      for (let round = 0; round < 40; round++)
        await Promise.all(Array.from({ length: 300 }, (_, at) => crowd.stall(texts[at % texts.length])));
      for (const inTime = forSeconds(45); inTime() && crowd.stalled > 0; ) await sleep(250);
      return { faults: crowd.stalled > 0 ? [`${crowd.stalled} connections were still open after 45 s`] : [] };
    },
  },
  unread: {
    title: '400 callers who never read a reply of 8 MB',
    sheds: true,
    async play(crowd) {
      for (let count = 0; count < 400; count++)
        await sleep(25, await crowd.stall(`${head('report')}content-length: 0\r\n\r\n`, { reads: false }));
      await crowd.call('/webhook/report');
    },
  },
  large: {
    title: '100 senders of 15 MB, slow destination',
    sheds: true,
    play: (crowd) => crowd.repeat('/webhook/slow', 100, forSeconds(6), { body: textOf(15 * MB) }),
  },
  compressed: {
    title: '100 senders of 15 MB, compressed to 15 KB',
    sheds: true,
    play(crowd) {
      const packed = { body: gzipSync(textOf(15 * MB)), headers: { 'content-encoding': 'gzip' } };
      return crowd.repeat('/webhook/slow', 100, forSeconds(4), packed);
    },
  },
};
