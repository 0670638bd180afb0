import { describe, expect, test } from 'vitest';
import { settle } from '../../src/engine/interventions.ts';
import { lookUpFor } from '../../src/steps/http/verify.ts';
import { planOf, post, World } from '../simulation/world.ts';

const HOUR = 3_600_000;
const verify = { url: 'http://outside.test/find', query: { effect: '/invoice A' } };
const get = (rest) => post('stock', { method: 'GET', ...rest });

/** Sends order A through the steps. Its requests meet `faults` in turn, and then none. */
async function story(steps, faults, waitMs = 2 * HOUR) {
  const plan = planOf('flow', steps);
  const world = new World([plan]);
  world.faultFor = () => faults.shift();
  const report = await world.run(world.send(plan, 'A', { waitMs }));
  const { requests } = world.outside;
  return { world, report, requests, gaps: requests.slice(1).map(({ at }, index) => at - requests[index].at) };
}

describe('outcomes', () => {
  test.each([
    ['unreachable', 'succeeded', 2],
    ['unavailable', 'succeeded', 2],
    ['limited', 'succeeded', 2],
    ['refused', 'failed', 1],
    ['brokenAfter', 'in-doubt', 1],
    ['droppedAfter', 'in-doubt', 1],
    ['silent', 'in-doubt', 1],
    ['late', 'succeeded', 1],
  ])('a plain POST that is %s ends %s after %i sends', async (fault, status, sends) => {
    const { report, requests } = await story([post('invoice')], [fault]);
    expect([report.status, requests.length]).toEqual([status, sends]);
  });

  test.each([
    ['a GET', get()],
    ['a PUT', post('invoice', { method: 'PUT' })],
    ['a repeatable POST', post('invoice', { repeatable: true })],
    ['a POST with its own key', post('invoice', { idempotencyKey: 'A' })],
    ['a POST to a model', post('ask', { url: 'https://api.openai.com/v1/chat/completions' })],
  ])('%s is sent again under the same key when its outcome is unknown', async (_name, step) => {
    const { report, requests } = await story([step], ['droppedAfter', 'silent']);
    expect(report.status).toBe('succeeded');
    expect(requests.map(({ key }) => key)).toEqual(Array(3).fill(requests[0].key));
  });

  test('later attempts send the very request of the first, though its expressions would now give another', async () => {
    const plan = planOf('flow', [post('invoice', { body: '{{ $vars.price }}' })]);
    const world = new World([plan]);
    world.ports.instance.variables = () => ({ price: String(world.outside.requests.length) });
    world.faultFor = () => (world.outside.requests.length === 1 ? 'unavailable' : 'none');
    await world.run(world.send(plan, 'A'));
    expect(world.outside.requests.map(({ body }) => body)).toEqual(['0', '0']);
  });

  test('a read that is never answered fails, and is not in doubt', async () => {
    const { report } = await story([get({ retry: { attempts: 2 } })], ['silent', 'silent']);
    expect(report).toMatchObject({ status: 'failed', failedCleanly: true });
  });

  test('a refusal does not clear the doubt about an earlier send', async () => {
    const { report } = await story([post('invoice', { idempotencyKey: 'A' })], ['droppedAfter', 'refused']);
    expect(report).toMatchObject({ status: 'in-doubt', failedCleanly: false });
  });

  test('a key is not trusted past 24 hours', async () => {
    const step = post('invoice', { idempotencyKey: 'A', retry: { delay: '30h', within: '7d' } });
    const { report, requests } = await story([step], ['droppedAfter'], 48 * HOUR);
    expect([report.status, requests.length]).toEqual(['in-doubt', 1]);
  });

  test('a step that may not resend lets even a GET fail after a 500, but retries a 503', async () => {
    const { report, requests } = await story(
      [get({ retry: { resendUnanswered: false } })],
      ['unavailable', 'brokenBefore'],
    );
    expect([report.status, requests.length]).toEqual(['failed', 2]);
  });
});

describe('settling', () => {
  test('silence is waited out for two minutes, and a dropped connection not at all', async () => {
    const waited = async (fault) => {
      const { world, requests } = await story([post('invoice')], [fault]);
      return Math.round((world.ended[0].endedAt - requests[0].at) / 1000);
    };
    expect([await waited('silent'), await waited('droppedAfter')]).toEqual([120, 0]);
  });

  test('a look-up that finds it finishes the action at once', async () => {
    const { report, requests, gaps } = await story([post('invoice', { verify })], ['droppedAfter']);
    expect(report.last.outputs[0].items[0].json).toEqual({ ok: true });
    expect(requests.map(({ method }) => method)).toEqual(['POST', 'GET']);
    expect(gaps[0]).toBeLessThan(100);
  });

  test('not finding it counts only after the window, and allows one more send', async () => {
    const { report, requests } = await story([post('invoice', { verify, retry: { attempts: 1 } })], ['droppedBefore']);
    const [first, second, third] = requests.filter(({ method }) => method === 'POST');
    expect([report.status, second.key, third]).toEqual(['succeeded', first.key, undefined]);
    expect(second.at - first.at).toBeGreaterThanOrEqual(120_000);
  });

  test.each([
    [{ id: 7, lines: [] }, true],
    [{ data: [{ number: 7 }], more: false }, true],
    [{ invoices: [], page: 1 }, false],
    [{ result: { total: 0 } }, false],
    [{ status: 'not_found' }, false],
    [{ error: 'no such invoice', path: '/invoices' }, false],
    [{ data: null, errors: [{ message: 'no such invoice' }] }, false],
    [{}, false],
    ['No invoices', false],
  ])('with no `found`, does the reply %j show the action? %s', async (body, shows) => {
    const { judge } = lookUpFor({ written: {}, evaluate() {} }, 0, {
      url: verify.url,
      verify: { ...verify, method: 'GET' },
    });
    const reply = { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    expect(await judge({ kind: 'done', reply }).catch(({ code }) => code)).toEqual(shows ? { body } : 'look-up-failed');
  });

  test('a look-up that fails proves nothing', async () => {
    const { report, requests } = await story(
      [post('invoice', { verify })],
      ['droppedBefore', ...Array(50).fill('unavailable')],
    );
    expect([report.status, requests.filter(({ method }) => method === 'POST').length]).toEqual(['in-doubt', 1]);
  });

  test('"it happened" goes on with the reply that the person gives', async () => {
    const { world, report, requests } = await story(
      [post('invoice'), post('notify', { body: '{{ $json.number }}' })],
      ['droppedAfter'],
    );
    await settle(world.ports, report.id, { verdict: 'happened', reply: { number: 'INV-7' }, by: 'person' });
    await world.pass(60_000);
    expect(requests.map(({ path, body }) => `${path} ${body}`)).toEqual(['/invoice A', '/notify INV-7']);
    expect(world.rows[0]).toMatchObject({ status: 'succeeded', deadLetter: false });
  });

  test('"send it again" keeps the key', async () => {
    const { world, report, requests } = await story([post('invoice')], ['droppedBefore']);
    await settle(world.ports, report.id, { verdict: 'resend', by: 'person' });
    await world.pass(60_000);
    expect([world.rows[0].status, requests.length, requests[1].key]).toEqual(['succeeded', 2, requests[0].key]);
  });
});

describe('a step with its own error handling', () => {
  test('hands a doubt on, marked, and leaves a dead letter', async () => {
    const { world, report, requests } = await story(
      [post('invoice', { onError: 'continue' }), post('report', { body: '{{ $json.error.inDoubt }}' })],
      ['droppedAfter'],
    );
    expect(requests[1].body).toBe('true');
    expect(world.rows[0]).toMatchObject({ status: 'in-doubt', deadLetter: true });
    expect(report.last.step).toBe('report');
  });

  test('cannot repeat a doubtful request by looping back to it', async () => {
    const loop = post('invoice', { onError: 'branch', after: ['Start', { step: 'invoice', output: 'error' }] });
    const { world, report, requests } = await story([loop], ['droppedAfter']);
    expect([report.status, requests.length]).toEqual(['in-doubt', 1]);
    await settle(world.ports, report.id, { verdict: 'happened', by: 'person' });
    await world.pass(60_000);
    expect([world.rows[0].status, requests.length]).toEqual(['succeeded', 1]);
  });

  test('waits 1, 2, 4 and 8 s between five attempts, whatever the breaker says', async () => {
    const { report, gaps } = await story([post('invoice', { onError: 'continue' })], Array(9).fill('unavailable'));
    expect(report.last.outputs[0].items[0].json.error.details.status).toBe(503);
    expect(gaps.map((gap, index) => Math.abs(gap / (1000 * 2 ** index) - 1) < 0.12)).toEqual([true, true, true, true]);
  });
});

describe('retry', () => {
  test('none means one attempt', async () => {
    const { report, requests } = await story([post('invoice', { retry: 'none' })], ['limited']);
    expect([report.status, requests.length]).toEqual(['failed', 1]);
  });

  test('Retry-After is obeyed and uses no attempt', async () => {
    const { report, gaps } = await story([post('invoice', { retry: { attempts: 2 } })], Array(8).fill('limited'));
    expect([report.status, gaps.length]).toEqual(['succeeded', 8]);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(2000);
  });

  test('the breaker opens before a last attempt is spent', async () => {
    const { report } = await story([post('invoice', { retry: { attempts: 3 } })], Array(20).fill('unreachable'));
    expect(report.status).toBe('succeeded');
  });

  test('all waiting ends in failure after an hour', async () => {
    const { world, report, requests, gaps } = await story([post('invoice')], Array(999).fill('unavailable'));
    expect(report.status).toBe('failed');
    expect(Math.round((world.ended[0].endedAt - requests[0].at) / 60_000)).toBe(60);
    expect(Math.max(...gaps)).toBeLessThan(30_100);
  });
});
