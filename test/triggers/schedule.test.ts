import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Backfill } from '../../src/operations/backfill.ts';
import { pauseTriggers, resumeTriggers } from '../../src/operations/triggers.ts';
import { timetableOf, timing } from '../../src/triggers/schedule/timing.ts';
import { startService } from '../support/service.ts';
import { soon, useTriggers } from '../support/triggers.ts';

const world = useTriggers();
const hourly = { type: 'schedule', cron: '0 * * * *' };
const short = (iso) => iso.slice(8, 16);
const periods = async () => (await world.items()).map(({ period }) => `${short(period.from)} ${short(period.to)}`);

async function reach(time) {
  world.setTime(time);
  await world.settled();
}

function slots(written, from, count, zone = 'America/New_York') {
  const timetable = timetableOf(timing.parse(written), zone);
  let time = Date.parse(from);
  return Array.from({ length: count }, () => {
    time = timetable.after(time);
    return new Date(time).toISOString().slice(5, 16);
  });
}

describe('the slots', () => {
  test.each([
    [
      'a time that is skipped runs as the gap ends',
      { cron: '30 2 * * *' },
      '2025-03-08',
      ['03-08T07:30', '03-09T07:00', '03-10T06:30'],
    ],
    [
      'a time that comes twice runs once',
      { cron: '30 1,2 * * *' },
      '2025-11-02',
      ['11-02T05:30', '11-02T07:30', '11-03T06:30'],
    ],
    [
      'a wildcard runs through the repeated hour',
      { cron: '0 * * * *' },
      '2025-11-02T04:30Z',
      ['11-02T05:00', '11-02T06:00', '11-02T07:00'],
    ],
    [
      'an interval is elapsed time',
      { every: '45m', anchor: '2025-03-09 01:00' },
      '2025-03-09T06:00Z',
      ['03-09T06:45', '03-09T07:30', '03-09T08:15'],
    ],
    [
      'whole days keep their time of day',
      { every: '2d', anchor: '2025-03-01T09:00' },
      '2025-03-06',
      ['03-07T14:00', '03-09T13:00', '03-11T13:00'],
    ],
    [
      'every other week',
      { cron: '0 9 * * MON,fri', onlyEvery: '2 weeks' },
      '2024-01-02',
      ['01-05T14:00', '01-15T14:00', '01-19T14:00'],
    ],
    [
      'every five months, across a year',
      { cron: '0 0 1 * *', onlyEvery: '5 months' },
      '2024-02-01',
      ['06-01T04:00', '11-01T04:00', '04-01T04:00'],
    ],
    [
      'times that coincide are one',
      { every: '2h', also: [{ every: '3h' }], timezone: 'UTC' },
      '2025-01-01T03:00Z',
      ['01-01T04:00', '01-01T06:00', '01-01T08:00'],
    ],
  ])('%s', (_name, written, from, expected) => expect(slots(written, from, 3)).toEqual(expected));

  test('are the same forwards and backwards, around clock changes', () => {
    const rules = [
      { cron: '30 2 * * *' },
      { cron: '0 0 * * *' },
      { cron: '*/20 0-3 * * *' },
      { every: '7h' },
      { every: '3d' },
      { cron: '0 0 * * 0', onlyEvery: '3 weeks' },
    ];
    const changes = [
      ['America/New_York', '2025-03-09'],
      ['America/New_York', '2025-11-02'],
      ['Africa/Cairo', '2025-04-25'],
      ['Africa/Cairo', '2025-10-31'],
      ['Australia/Lord_Howe', '2023-04-02'],
    ];
    const near = fc.integer({ min: -2 * 86_400_000, max: 86_400_000 });
    fc.assert(
      fc.property(fc.constantFrom(...rules), fc.constantFrom(...changes), near, (rule, [zone, day], offset) => {
        const timetable = timetableOf(timing.parse(rule), zone);
        const time = Date.parse(day) + offset;
        const [before, after] = [timetable.upTo(time), timetable.after(time)];
        expect(before <= time && time < after).toBe(true);
        expect([timetable.after(before), timetable.upTo(after - 1), timetable.upTo(after)]).toEqual([
          after,
          before,
          after,
        ]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.each([
    [{}, /say when/],
    [{ cron: '61 * * * *' }, /not a cron pattern.*61/],
    [{ cron: '2025-03-01T09:00:00' }, /not a cron pattern/],
    [{ cron: '0 0 30 2 *' }, /no date matches/],
    [{ cron: '* * * * *', every: '1h' }, /either/],
    [{ every: '500ms' }, /whole number of seconds/],
    [{ every: '1h', timezone: 'Riyadh' }, /time zone/],
  ])('%j is refused', (written, message) =>
    expect(world.publish({ type: 'schedule', ...written })).rejects.toThrow(message),
  );
});

describe('a schedule', () => {
  test('starts each slot once, with two servers, a restart and a new version', async () => {
    const riyadh = { settings: { timezone: 'Asia/Riyadh' } };
    await world.publish(hourly, riyadh);
    await Promise.all([world.start(), world.start(), world.start()]);
    await reach('2025-03-01T01:00:00Z');
    await world.stop();
    await world.start();
    await world.publish(hourly, { ...riyadh, description: 'changed' });
    await reach('2025-03-01T02:00:10Z');
    expect(await periods()).toEqual(['01T03:00 01T04:00', '01T04:00 01T05:00']);
    const [first, second] = await world.executions();
    expect(first.items[0].json.time).toBe('2025-03-01T04:00:00+03:00');
    expect(second.versionId).toBe(`${world.id}@2`);
  });

  test.each([
    ['merge', ['01T00:00 01T03:00']],
    ['each', ['01T00:00 01T01:00', '01T01:00 01T02:00', '01T02:00 01T03:00']],
    ['skip', ['01T02:00 01T03:00']],
  ])('with `missed: %s`', async (missed, expected) => {
    await world.publish({ ...hourly, missed });
    world.setTime('2025-03-01T03:00:20Z');
    await world.start();
    await world.settled();
    expect(await periods()).toEqual(expected);
    expect((await world.health()).skippedAt).toBe(missed === 'skip' ? Date.parse('2025-03-01T02:00Z') : null);
  });

  test('misses nothing from before its times changed, and leaves no time out', async () => {
    await world.publish({ type: 'schedule', cron: '0 9 * * *' });
    await world.start();
    await reach('2025-03-01T09:00Z');
    await reach('2025-03-01T15:00Z');
    await world.publish({ type: 'schedule', cron: '0 12 * * *' });
    await reach('2025-03-02T12:00Z');
    expect(await periods()).toEqual(['28T09:00 01T09:00', '01T09:00 02T12:00']);
  });

  test.each([
    ['wait', ['01T00:00 01T01:00', '01T01:00 01T02:00']],
    ['skip', ['01T00:00 01T01:00']],
    ['allow', ['01T00:00 01T01:00', '01T01:00 01T02:00']],
  ])('with `overlap: %s`', async (overlap, expected) => {
    let release = (_reply) => {};
    const released = new Promise((resolve) => (release = resolve));
    const slow = await startService(() => released);
    await world.publish(
      { ...hourly, overlap },
      { steps: [{ name: 'Slow', type: 'http', url: slow.url, timeout: '3h' }] },
    );
    await world.start();
    await reach('2025-03-01T01:00Z');
    world.setTime('2025-03-01T02:02Z');
    if (overlap === 'wait') {
      await soon(async () => expect((await world.health()).trouble).toMatch(/slot of 2025-03-01T02:00:00Z waits/));
      expect(await periods()).toHaveLength(1);
      release({});
      await soon(async () => {
        world.pass(1000);
        expect(await periods()).toHaveLength(2);
      });
    }
    await world.settled();
    expect(await periods()).toEqual(expected);
    expect((await world.health()).status).toBe('healthy');
    release({});
  });

  test('starts a slot that was stored but not started, once, even after it is unpublished', async () => {
    const { store } = world.masar.installation.ports;
    await world.publish(hourly);
    await world.start();
    const full = vi.spyOn(store, 'commit').mockRejectedValue(new Error('the disk is full'));
    world.setTime('2025-03-01T01:00Z');
    await soon(async () => expect((await world.health()).status).toBe('unhealthy'));
    await world.stop();
    await world.unpublish();
    full.mockRestore();
    await Promise.all([world.start(), world.start()]);
    expect(await periods()).toEqual(['01T00:00 01T01:00']);
  });

  test('is overdue when no server runs', async () => {
    await world.publish(hourly);
    expect((await world.health()).status).toBe('healthy');
    world.setTime('2025-03-01T01:30Z');
    expect((await world.health()).status).toBe('overdue');
  });

  test.each([
    [[], ['01T00:00 01T02:00', '01T02:00 01T03:00']],
    ['all', ['01T02:00 01T03:00']],
  ])('starts nothing while paused, and resumes from now for %j', async (fromNow, expected) => {
    const { installation } = world.masar;
    const hook = { name: 'Hook', type: 'webhook', path: 'paused', auth: 'none' };
    await world.publish({}, { triggers: [{ name: 'Trigger', ...hourly }, hook] });
    const triggers = await world.start();
    await pauseTriggers(installation.queries);
    await soon(() =>
      expect(triggers.router.find('POST', '/webhook/paused').route.handle({})).rejects.toThrow('paused'),
    );
    world.setTime('2025-03-01T02:30Z');
    await world.stop();
    await world.start();
    expect((await world.health()).status).toBe('paused');
    await resumeTriggers(installation, fromNow);
    await soon(async () =>
      expect((await installation.triggerStore.read({ workflowId: world.id, name: 'Trigger' })).skipsBacklog).toBe(
        false,
      ),
    );
    await world.settled();
    await reach('2025-03-01T03:00Z');
    expect(await periods()).toEqual(expected);
  });
});

describe('a backfill', () => {
  const daily = { type: 'schedule', cron: '0 0 * * *', timezone: 'America/New_York' };
  async function backfill(range) {
    const prepared = await Backfill.prepare(world.masar.installation, { workflowId: world.id, ...range });
    for await (const { execution } of prepared.run({ signal: new AbortController().signal, onProgress() {} }))
      expect(execution?.status ?? 'succeeded').toBe('succeeded');
    return prepared;
  }

  test('shares each period with the schedule and with other backfills, so that it runs once', async () => {
    world.setTime('2025-03-09T12:00Z');
    await world.publish(daily);
    await world.start();
    await reach('2025-03-10T04:00Z');
    await world.stop();
    world.setTime('2025-03-12T12:00Z');
    await Promise.all([1, 2].map(() => backfill({ from: '2025-03-07', to: '2025-03-11' })));
    expect((await backfill({ from: '2025-03-07', to: '2025-03-11' })).done).toBe(4);
    await world.start();
    await world.settled();
    expect((await periods()).sort()).toEqual(
      [7, 8, 9, 10, 11].map((day) => `${`0${day}`.slice(-2)}T00:00 ${`0${day + 1}`.slice(-2)}T00:00`),
    );
    expect((await world.items())[0].period).toEqual({
      from: '2025-03-09T00:00:00-05:00',
      to: '2025-03-10T00:00:00-04:00',
    });
    await backfill({ from: '2025-03-11', again: true });
    expect((await periods()).slice(5)).toEqual(['11T00:00 12T00:00']);
  });

  test.each([
    [{ from: '01/02/2025' }, /not a date/],
    [{ from: '2025-02-02', to: '2025-02-01' }, /before its end/],
    [{ from: '2025-02-01', trigger: 'Other' }, /no schedule named "Other"/],
  ])('refuses %j', async (range, message) => {
    await world.publish(daily);
    await expect(backfill(range)).rejects.toThrow(message);
  });
});

describe('from n8n', () => {
  const exported = (type, typeVersion, parameters) => ({
    id: world.id,
    settings: { timezone: 'Asia/Riyadh' },
    nodes: [{ name: 'Trigger', type: `n8n-nodes-base.${type}`, typeVersion, parameters }],
  });
  const rule = (...interval) => ['scheduleTrigger', 1.2, { rule: { interval } }];
  const times = (...item) => ['cron', 1, { triggerTimes: { item } }];

  test.each([
    [rule({}), ['03-01T21:00', '03-02T21:00']],
    [rule({ field: 'minutes', minutesInterval: 45, triggerAtHour: 3 }), ['03-01T00:45', '03-01T01:30']],
    [rule({ field: 'hours', hoursInterval: 12, triggerAtMinute: 5 }), ['03-01T09:05', '03-01T21:05']],
    [
      rule({ field: 'weeks', weeksInterval: 2, triggerAtDay: [0, 1], triggerAtHour: 9 }),
      ['03-09T06:00', '03-10T06:00'],
    ],
    [rule({ field: 'months', monthsInterval: 2, triggerAtDayOfMonth: 15 }), ['03-14T21:00', '05-14T21:00']],
    [
      rule({ field: 'cronExpression', expression: '=0 30 20 * * 6' }, { triggerAtHour: 7 }),
      ['03-01T04:00', '03-01T17:30'],
    ],
    [times({}), ['03-01T11:00', '03-02T11:00']],
    [times({ mode: 'everyWeek', hour: 8 }), ['03-03T05:00', '03-10T05:00']],
    [times({ mode: 'everyX' }), ['03-01T01:00', '03-01T03:00']],
    [
      ['interval', 1, { interval: 10, unit: 'minutes' }],
      ['03-01T00:10', '03-01T00:20'],
    ],
  ])('%j', (node, expected) => {
    const { triggers, settings } = world.masar.checked(exported(...node));
    expect(slots(triggers[0], '2025-03-01', 2, settings.timezone)).toEqual(expected);
  });

  test('the item is as n8n gives it', async () => {
    await world.masar.publish(exported(...rule({ triggerAtHour: 13, triggerAtMinute: 9 })));
    await world.start();
    await reach('2025-03-01T10:09Z');
    expect(await world.items()).toEqual([
      {
        timestamp: '2025-03-01T13:09:00.000+03:00',
        'Readable date': 'March 1st 2025, 1:09:00 pm',
        'Readable time': '1:09:00 pm',
        'Day of week': 'Saturday',
        Year: '2025',
        Month: 'March',
        'Day of month': '01',
        Hour: '13',
        Minute: '09',
        Second: '00',
        Timezone: 'Asia/Riyadh (UTC+03:00)',
      },
    ]);
  });
});
