import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { NotApplied, StepError, stepType, workflow, z } from '../../src/index.ts';
import { describeCode } from '../../src/sdk/codebase.ts';
import { declareStepType } from '../../src/sdk/custom.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { ledger, useCode } from './support.ts';

const masar = useCode();
const quickly = { delay: '1ms' };
const manual = [{ name: 'Start', type: 'manual' }];
const failing = (error) => () => {
  throw error;
};
const post = (path, body, headers) =>
  masar.send('POST', path, { body, headers: { 'content-type': 'application/json', ...headers } });

describe('a function as an action', () => {
  it('gives what the journal keeps, and runs once however often the workflow does', async () => {
    const { done, did } = ledger();
    const id = await masar.begin(async ({ step }) => {
      const results = [];
      for (const value of [{ at: new Date(0), gone: undefined }, [1], 'text', 0, undefined, { data: 1 }])
        results.push(await step.run('Give', did('give', value)));
      const chance = step.remember('chance', Math.random);
      step.log('half way');
      await step.signal('Go');
      return { results, chance };
    });
    const { journal } = await masar.reach(id, 'waiting');
    await masar.signal(id, 'Go');
    const record = await masar.reach(id);
    expect(record.output).toEqual({
      results: [{ at: '1970-01-01T00:00:00.000Z' }, [1], 'text', 0, null, { data: 1 }],
      chance: journal.find(({ type }) => type === 'note').value,
    });
    expect(done).toHaveLength(6);
    expect(record.journal.filter(({ type }) => type === 'log')).toHaveLength(1);
  });

  it('is held in doubt after a throw, with nothing caught or undone, until a person settles it', async () => {
    const { done, did } = ledger();
    const record = await masar.run(async ({ step }) => {
      step.compensate(() => step.run('Undo', did('undo')));
      const charge = () => failing(new Error('socket hang up'))(done.push('charge'));
      return step.run('Charge', { input: { cents: 5 } }, charge).catch(did('caught'));
    });
    expect(record).toMatchObject({
      status: 'in-doubt',
      doubts: [{ step: 'Charge', request: { input: { cents: 5 } } }],
    });
    const { id } = record;
    await expect(masar.local('POST /executions/:id/settle', { id, verdict: 'resend', always: true })).rejects.toThrow(
      'say `repeatable: true` there',
    );
    await masar.local('POST /executions/:id/settle', { id, verdict: 'happened', reply: { charge: 'ch_1' } });
    expect((await masar.reach(id)).output).toEqual({ charge: 'ch_1' });
    expect(done).toEqual(['charge']);
  });

  it.each([
    [{ repeatable: true }, new Error('reset')],
    [{ repeatable: 'keyed' }, new Error('reset')],
    [{ readOnly: true }, new Error('reset')],
    [{}, new NotApplied('busy', { retry: true })],
  ])('is tried again with the same key and input under %o after %s', async (options, error) => {
    const calls = [];
    const { output } = await masar.run(({ step }) =>
      step.run('Send', { ...options, retry: quickly, input: { list: [1] } }, ({ key, input }) => {
        if (calls.push([key, input.list.pop()]) < 3) throw error;
        return { sent: true };
      }),
    );
    expect(output).toEqual({ sent: true });
    expect(calls).toEqual(Array(3).fill([calls[0][0], 1]));
  });

  it('is looked up when it has timed out', async () => {
    let aborted = null;
    const options = { timeout: '1ms', settleWithin: '1ms', verify: ({ input }) => ({ found: input }), input: 'A' };
    const { output } = await masar.run(({ step }) =>
      step.run('Hang', options, ({ signal }) => {
        aborted = signal;
        return new Promise(() => {});
      }),
    );
    expect([output, aborted.aborted]).toEqual([{ found: 'A' }, true]);
  });

  it('gets a stored credential, whose secret stays out of the record', async () => {
    const token = 'sk-live-0123456789';
    await masar.local('POST /credentials', { name: 'pay', kind: 'bearer', values: { token }, hosts: ['a.example'] });
    const record = await masar.run(({ step }) =>
      step.run('Echo', { credential: 'pay' }, ({ credential }) => ({
        right: credential.token === token,
        ...credential,
      })),
    );
    expect(record.output.right).toBe(true);
    const { data: register } = await masar.local('GET /register', {});
    expect(register.find(({ id }) => id === record.workflowId).credentials).toEqual(['pay']);
    expect(JSON.stringify(record)).not.toContain(token);
  });
});

describe('failures', () => {
  it('go on from the failed step on a replay, while one that was handled stands', async () => {
    const { done, did } = ledger();
    let stock = 0;
    const failed = await masar.run(async ({ step }) => {
      const refuse = () => failing(new NotApplied('declined', { details: { why: 'funds' } }))(done.push('card'));
      const error = await step.run('Card', refuse).catch((caught) => caught);
      await step.run('Invoice', did('invoice'));
      await Promise.all([
        step.run('Ship', () => (stock > 0 ? done.push('ship') : failing(new NotApplied('sold out'))())),
        step.run('Label', did('label')).then(() => step.run('Print', did('print'))),
      ]);
      return { own: error instanceof StepError, step: error.step, details: error.details };
    });
    expect(failed).toMatchObject({ status: 'failed', deadLetter: true, error: { step: 'Ship', message: 'sold out' } });
    stock = 1;
    expect((await masar.replay(failed.id)).output).toEqual({ own: true, step: 'Card', details: { why: 'funds' } });
    expect(done.toSorted()).toEqual(['card', 'invoice', 'label', 'print', 'ship']);
  });

  it('of a step that nobody awaited fail the execution', async () => {
    const { error } = await masar.run(async ({ step }) => void step.run('Lost', failing(new NotApplied('no'))));
    expect(error).toMatchObject({ step: 'Lost', message: 'no' });
  });

  it('hold code that asks for a step inside another', async () => {
    const { done, did } = ledger();
    const record = await masar.run(({ step }) =>
      step.run('Outer', { readOnly: true }, () => step.run('Inner', did('in'))),
    );
    expect([record.error.code, record.error.step, done]).toEqual(['out-of-turn', 'Inner', []]);
  });

  it('are undone in reverse, past a wait and a failed undoing, and with a step that ends after the failure', async () => {
    const { done, did } = ledger();
    let refunds = false;
    let release = null;
    const id = await masar.begin(async ({ step }) => {
      await step.run('Charge', did('charge'));
      step.compensate(() =>
        step.run('Refund', () => (refunds ? done.push('refund') : failing(new NotApplied('shut'))())),
      );
      const reserve = async () => {
        await step.run('Reserve', () => new Promise((resolve) => (release = resolve)).then(did('reserve')));
        step.compensate(() => step.signal('Back').then(() => step.run('Release', did('release'))));
        await step.run('Pack', did('pack'));
      };
      const ship = step.run('Ship', failing(new NotApplied('no carrier'))).finally(() => release());
      await Promise.all([reserve(), step.sleep('Idle', '9d'), ship]);
    });
    expect((await masar.reach(id, 'waiting')).dueAt).toBeUndefined();
    await masar.signal(id, 'Back');
    expect((await masar.reach(id)).error).toMatchObject({ code: 'undo-failed', step: 'Refund' });
    refunds = true;
    const { error, deadLetter } = await masar.replay(id);
    expect([error.code, error.step, deadLetter]).toEqual(['rolled-back', 'Ship', true]);
    expect(done).toEqual(['charge', 'reserve', 'release', 'refund']);
    await expect(masar.replay(id)).rejects.toThrow('has undone its steps');
  });

  it('wait for a person after a cancel, and a replay runs them and nothing else', async () => {
    const { done, did } = ledger();
    const id = await masar.begin(async ({ step }) => {
      await step.run('Charge', did('charge'));
      step.compensate(() => step.signal('Back').then(() => step.run('Refund', did('refund'))));
      await step.sleep('Cool off', '9d');
      await step.run('Ship', did('ship'));
    });
    await masar.reach(id, 'waiting');
    await masar.local('POST /executions/:id/cancel', { id });
    expect(await masar.reach(id, 'canceled')).toMatchObject({ deadLetter: true, error: { code: 'not-undone' } });
    await masar.local('POST /executions/:id/replay', { id });
    await masar.reach(id, 'waiting');
    await masar.signal(id, 'Back');
    expect([(await masar.reach(id, 'canceled')).deadLetter, done]).toEqual([false, ['charge', 'refund']]);
    await expect(masar.replay(id)).rejects.toThrow('is canceled');
  });

  it('also undo the step that was under way at the cancel', async () => {
    const { done, did } = ledger();
    let finish = null;
    const id = await masar.begin(async ({ step }) => {
      await step.run('Charge', () => new Promise((resolve) => (finish = resolve)).then(did('charge')));
      step.compensate(() => step.run('Refund', did('refund')));
      await step.run('Ship', did('ship'));
    });
    await eventually(() => expect(finish).not.toBeNull());
    await masar.local('POST /executions/:id/cancel', { id });
    masar.server.engine.pollAt(0);
    await eventually(async () => expect((await masar.server.installation.ports.store.load(id)).signals).toEqual([]));
    finish();
    expect((await masar.reach(id, 'canceled')).deadLetter).toBe(true);
    await masar.local('POST /executions/:id/replay', { id });
    expect([(await masar.reach(id, 'canceled')).deadLetter, done]).toEqual([false, ['charge', 'refund']]);
  });
});

describe('parallel branches', () => {
  it('hear the same results in the same order each time that the function runs', async () => {
    const shapes = fc.sample(fc.array(fc.array(fc.nat(4), { minLength: 1 }), { minLength: 2 }), {
      seed: 7,
      numRuns: 8,
    });
    for (const shape of shapes) {
      const passes = [];
      const id = await masar.begin(async ({ step }) => {
        const heard = [];
        passes.push(heard);
        const branch = async (delays, number) => {
          for (const [place, ms] of delays.entries()) {
            const work = () => new Promise((resolve) => setTimeout(resolve, ms, `${number}/${place}`));
            const result = await (ms === 4 ? step.sleep('Nap', '1ms') : step.run('Work', { readOnly: ms > 1 }, work));
            if (ms < 4) expect(result).toBe(`${number}/${place}`);
            for (let hop = 0; hop < ms; hop++) await null;
            heard.push(`${number}/${place}`);
          }
        };
        await Promise.all(shape.map(branch));
        await step.signal('Go');
      });
      await eventually(async () => expect((await masar.reach(id, 'waiting', 'failed')).waitingFor).toBe('signal'));
      await masar.signal(id, 'Go');
      expect((await masar.reach(id)).status).toBe('succeeded');
      expect(passes.at(-1)).toEqual(passes.at(-2));
      expect(passes.at(-1)).toHaveLength(shape.flat().length);
    }
  });
});

describe('waits', () => {
  it('sleep for days out of memory, and a race ends without its loser', async () => {
    const id = await masar.begin(({ step }) => Promise.race([step.sleep('Cool off', '3d'), step.signal('Hurry')]));
    const { dueAt, startedAt } = await masar.reach(id, 'waiting');
    expect(Math.round((Date.parse(dueAt) - Date.parse(startedAt)) / 3_600_000)).toBe(72);
    await masar.signal(id, 'Hurry', { now: true });
    expect((await masar.reach(id)).output).toEqual({ now: true });
    await expect(masar.signal(id, 'Hurry')).rejects.toThrow('has already ended');
  });

  it('take signals in order: early ones, once for each key, and only those that fit', async () => {
    const id = await masar.begin(async ({ step }) => {
      await step.signal('Go');
      const next = () => step.signal('Paid', { payload: z.number(), timeout: '1ms' });
      return [await next(), await next(), (await next()) ?? 'none'];
    });
    for (const [payload, key] of [[1, 'a'], [1, 'a'], ['one'], [2]]) await masar.signal(id, 'Paid', payload, key);
    await masar.signal(id, 'Go');
    const { output, journal } = await masar.reach(id);
    expect(output).toEqual({ data: [1, 2, 'none'] });
    expect(journal.find(({ type }) => type === 'log').message).toMatch(/passed over.*expected number/);
  });

  it('end on a call to a signal URL, which the record does not show', async () => {
    let url = '';
    const id = await masar.begin(async ({ step }) => {
      url = step.signalUrl('دفع');
      await step.run('Register', { input: url }, () => {});
      return step.signal('دفع');
    });
    expect(JSON.stringify(await masar.reach(id, 'waiting'))).not.toContain(url);
    const path = new URL(url).pathname;
    expect([(await masar.send('GET', path)).status, (await post(`${path}x`, {})).status]).toEqual([405, 404]);
    expect((await post(path, { paid: 5 })).status).toBe(202);
    expect((await masar.reach(id)).output).toEqual({ paid: 5 });
    expect((await post(path, { paid: 5 })).status).toBe(409);
  });

  it('get the file that a call to a signal URL brings', async () => {
    let url = '';
    const id = await masar.begin(async ({ step }) => {
      url = step.signalUrl('Signed');
      return (await step.use('Read', 'from-file', { format: 'text' }, [await step.signal('Signed')])).items[0].json;
    });
    await masar.reach(id, 'waiting');
    await post(new URL(url).pathname, 'the contract', { 'content-type': 'application/octet-stream' });
    expect((await masar.reach(id)).output).toEqual({ data: 'the contract' });
  });

  it('ask a person, who is told once, and give nothing after a deadline', async () => {
    const told = [];
    const id = await masar.begin(async ({ step }) => {
      const notify = (notice) => step.run('Tell', () => told.push(notice));
      const late = await step.ask('Quick', { title: 'Now?', assignees: 'a@example.com', deadline: '1ms' });
      return { late, ...(await step.ask('Approve', { title: 'Refund {{ 1 }}?', assignees: 'a@example.com', notify })) };
    });
    await eventually(() => expect(told).toHaveLength(1));
    await masar.reach(id, 'waiting');
    const [task] = (await masar.local('GET /tasks', { executionId: id, status: 'open' })).data;
    await masar.local('POST /tasks/:id/decide', { id: task.id, decision: 'rejected' });
    expect((await masar.reach(id)).output).toEqual({
      decision: 'rejected',
      by: 'tester',
      at: expect.any(String),
      answers: {},
    });
    expect(told).toMatchObject([{ to: 'a@example.com', title: 'Refund {{ 1 }}?', reason: 'assigned' }]);
  });
});

describe('built-in steps', () => {
  it('run on the items that code gives, and take its text as text', async () => {
    const { url, calls } = await startService(() => [{ id: 1 }, { id: 2 }]);
    const coded = workflow({ name: 'Built in', hosts: [url] }, async ({ step }) => {
      const reply = await step.http('List', { method: 'POST', url, json: { note: '{{ 1 + 1 }}' } });
      const items = reply.data.map((json) => ({ json }));
      const merged = await step.use('Both', 'merge', {}, items, [{ json: { id: 3 } }]);
      const sheet = await step.use('Sheet', 'to-spreadsheet', { format: 'csv' }, merged.items);
      await step.signal('Go');
      const rows = await step.use('Rows', 'from-spreadsheet', {}, sheet.items);
      const { output } = await step.use('Branch', 'if', { when: false });
      return { ids: rows.items.map(({ json }) => Number(json.id)), output };
    });
    const id = await masar.begin(coded);
    await masar.reach(id, 'waiting', 'failed');
    await masar.signal(id, 'Go');
    expect(await masar.reach(id)).toMatchObject({ error: undefined, output: { ids: [1, 2, 3], output: 'false' } });
    expect(calls).toMatchObject([
      { body: '{"note":"{{ 1 + 1 }}"}', headers: { 'idempotency-key': expect.any(String) } },
    ]);
  });

  it('reach no private host that comes from data', async () => {
    const { url, calls } = await startService();
    const { error } = await masar.run(({ step, input }) => step.http('Fetch', { url: input.url }), { url });
    expect([error.message, calls]).toEqual([expect.stringContaining('does not spell it out'), []]);
  });

  it.each([
    ['http', { url: 'https://a.example', metod: 'GET' }, 'metod', 'unknown option'],
    ['http', {}, 'url', 'a value is required'],
    ['http', { url: 'https://a.example', retry: { delay: 5 } }, 'retry.delay', 'expected a duration'],
    ['htp', {}, undefined, 'unknown step type "htp"'],
    ['task', {}, undefined, 'use `step.ask`'],
  ])('name the mistake in %s %j', async (type, options, field, message) => {
    const { error } = await masar.run(({ step, input }) => step.use('Wrong', input.type, input.options), {
      type,
      options,
    });
    expect([error.step, error.field, error.message]).toEqual(['Wrong', field, expect.stringContaining(message)]);
  });
});

describe('among other workflows', () => {
  const double = workflow({ name: 'Double', input: z.object({ n: z.number() }) }, async ({ input }) => ({
    n: input.n * 2,
  }));

  it('calls and is called by drawn ones', async () => {
    await masar.load(double);
    const steps = [{ name: 'Call', type: 'sub-workflow', workflow: 'double' }];
    await masar.load({ name: 'Drawn', triggers: [{ name: 'In', type: 'workflow-call' }], steps });
    const { output } = await masar.run(async ({ step }) => {
      const [drawn] = await step.call('Drawn', 'drawn', await step.call('Coded', double, { n: 1 }));
      return { ...drawn, refused: await step.call('Wrong', 'double', { n: 'x' }).catch(({ message }) => message) };
    });
    expect(output).toEqual({ n: 4, refused: expect.stringContaining('the input is not valid: n: expected number') });
  });

  it('answers a webhook once for each event id, and with 422 for input that does not fit', async () => {
    const { done, did } = ledger();
    const triggers = [{ type: 'webhook', path: 'coded', auth: 'none', respond: 'result' }];
    const input = z.object({ id: z.string() });
    await masar.load(
      workflow({ name: 'Hook', triggers, input }, ({ step, input }) => step.run('Do', did('do', input))),
    );
    for (const _ of [1, 2])
      expect(await post('/webhook/coded', { id: 'a' }, { 'idempotency-key': 'k' })).toMatchObject({
        body: { id: 'a' },
      });
    const { status, body } = await post('/webhook/coded', { id: 1 });
    expect([status, body.message, done]).toEqual([422, expect.stringContaining('id: expected string'), ['do']]);
    expect((await masar.reach(body.id)).deadLetter).toBe(true);
  });

  it('has a caller wait for its own respond step, and not for one elsewhere in its source', async () => {
    const triggers = [{ type: 'webhook', path: 'responds', auth: 'none' }];
    const responds = workflow({ name: 'Responds', triggers }, ({ step }) =>
      step.use('Say', 'respond', { status: 201 }),
    );
    await masar.load(responds);
    expect((await post('/webhook/responds', {})).status).toBe(201);
    const { catalog } = masar.server.installation;
    expect(describeCode(double, String(responds.body), catalog).workflow.code.types).toEqual([]);
  });

  it('shows its named steps and their data as a drawn one does', async () => {
    const { id } = await masar.run(async ({ step }) => {
      await step.run('First', () => ({ n: 1 }));
      await Promise.all([step.sleep('Left', '1ms'), step.run('Right', failing(new NotApplied('no'))).catch(() => {})]);
    });
    const { graph, steps } = await masar.local('GET /executions/:id', { id });
    expect(graph.edges.map(({ from, to }) => `${from}>${to}`).join(' ')).toBe(
      'workflow-call>First First>Left First>Right Left>Function Right>Function',
    );
    expect(steps.filter(({ unfinished }) => unfinished).map(({ step }) => step)).toEqual(['Right']);
    expect((await masar.local('GET /executions/:id/items', { id, step: 'First' })).data[0].json).toEqual({ n: 1 });
    const timeline = await masar.local('GET /executions/:id/timeline', { id, step: 'Right' });
    expect(timeline.data.map(({ type }) => type).join(' ')).toBe('begin action attempt result give-up throw');
  });

  it('cannot come in or be changed through the API', async () => {
    const stored = await masar.load(double);
    const text = "import { workflow } from 'masar'; export default workflow({ name: 'x' }, async () => {});";
    const files = [
      { name: 'x.ts', text },
      { name: 'x.json', text: JSON.stringify(stored) },
    ];
    const { results } = await masar.local('POST /imports', { files, publish: true });
    expect(results.map(({ findings }) => findings[0].code)).toEqual(['in-code', 'in-code']);
    await expect(masar.local('POST /workflows', { workflow: stored })).rejects.toThrow('neither imported nor edited');
    const admin = await masar.person('admin@example.com', 'admin');
    await expect(admin('POST /executions', { workflow: stored })).rejects.toThrow('neither imported nor edited');
  });

  it("uses a type of step of the user's own, which a process without it leaves waiting", async () => {
    const { catalog } = masar.server.installation;
    const greet = stepType({
      type: 'greet',
      summary: 'Greets.',
      options: z.object({ whom: z.string().transform((name) => name.toUpperCase()) }),
      run: ({ options, item }) => ({ text: `${options.whom} ${item.n}` }),
    });
    declareStepType(greet, catalog);
    expect(() => declareStepType({ ...greet, type: 'http' }, catalog)).toThrow('has the name of a built-in one');
    const used = await masar.run(
      async ({ step }) => (await step.use('Greet', greet, { whom: 'a' }, [{ json: { n: 1 } }])).json,
    );
    expect(used.output).toEqual({ text: 'A 1' });

    const steps = [{ name: 'Greet', type: 'greet', whom: '{{ $json.name }}' }];
    const drawn = await masar.load({ name: 'Greeting', triggers: manual, steps });
    catalog.steps.delete('greet');
    const id = await masar.trial(drawn, { name: 'b', n: 2 });
    expect((await masar.reach(id, 'waiting')).waitingFor).toBe('code');
    declareStepType(greet, catalog);
    expect((await masar.reach(id)).steps.at(-1).outputs).toEqual([[{ json: { text: 'B 2' } }]]);
  });
});

describe('code that changes under an execution', () => {
  let count = 0;
  /** Runs the old code up to its signal, and the new code from there. */
  async function change(before, after) {
    const options = { name: `Changing ${++count}` };
    const id = await masar.begin(workflow(options, before));
    await masar.reach(id, 'waiting');
    await masar.load(workflow(options, after));
    await masar.signal(id, 'Go');
    return { ...(await masar.reach(id)), restore: () => masar.load(workflow(options, before)) };
  }
  const { done, did } = ledger();
  const act = (step, name, input) => step.run(name, { input }, did(input ?? name));
  const old = async ({ step }) => {
    await act(step, 'A');
    for (const id of ['x', 'y']) await act(step, 'Charge', id);
    await step.signal('Go');
    await act(step, 'Z');
  };

  it('finishes when the steps that acted are still there, in any order', async () => {
    done.length = 0;
    const { status } = await change(old, async ({ step }) => {
      for (const id of ['x', 'y']) await act(step, 'Charge', id);
      if (step.since('check')) await act(step, 'Check');
      await act(step, 'A');
      await step.signal('Go');
      if (step.since('thanks')) await act(step, 'Thanks');
    });
    expect([status, done]).toEqual(['succeeded', ['A', 'x', 'y', 'Thanks']]);
  });

  it.each([
    ['renames a step', 'A', 'goes on without it', async ({ step }) => act(step, 'B')],
    ['ends early', 'Charge', 'goes on without it', async ({ step }) => act(step, 'A')],
    ['turns a loop round', 'Charge', 'other options', async ({ step }) => act(step, 'Charge', 'y')],
    ['changes the type of a step', 'A', 'makes it a sleep step', async ({ step }) => step.sleep('A', '1s')],
    [
      'throws on the way',
      'A',
      'fails before it gets there (oops)',
      async ({ step }) => {
        step.compensate(() => step.since('never') && act(step, 'Undo'));
        throw new Error('oops');
      },
    ],
  ])('is held when it %s, and goes on once the old code is back', async (_, step, why, after) => {
    done.length = 0;
    const { id, error, deadLetter, restore } = await change(old, after);
    expect(error).toMatchObject({ code: 'code-changed', step, message: expect.stringContaining(why) });
    expect([deadLetter, done]).toEqual([true, ['A', 'x', 'y']]);
    await restore();
    expect([(await masar.replay(id)).status, done]).toEqual(['succeeded', ['A', 'x', 'y', 'Z']]);
  });

  it('takes other options as done only when a person replays it on the newest version', async () => {
    done.length = 0;
    const { id } = await change(
      ({ step }) => act(step, 'Mail', 'old words').then(() => step.signal('Go')),
      ({ step }) => act(step, 'Mail', 'new words').then(() => act(step, 'Z')),
    );
    expect((await masar.replay(id)).error.code).toBe('code-changed');
    expect([(await masar.replay(id, true)).status, done]).toEqual(['succeeded', ['old words', 'Z']]);
  });

  it('is left alone by a process that has only older code', async () => {
    const { codebase } = masar.server.installation;
    await masar.load(workflow({ name: 'Rolling' }, async () => ({ by: 'old' })));
    const older = codebase.get('rolling');
    const loaded = await masar.load(workflow({ name: 'Rolling' }, async () => ({ by: 'new' })));
    const newer = codebase.get('rolling');
    codebase.set('rolling', older);
    const id = await masar.trial(loaded, {});
    expect((await masar.reach(id, 'waiting', 'succeeded')).waitingFor).toBe('code');
    codebase.set('rolling', newer);
    expect((await masar.reach(id)).output).toEqual({ by: 'new' });
  });

  it('keeps the parent of a held sub-workflow waiting', async () => {
    const child = workflow({ name: 'Held child' }, ({ step }) => act(step, 'A').then(() => step.signal('Go')));
    await masar.load(child);
    const id = await masar.begin(({ step }) => step.call('Child', child, {}));
    const { executionId } = (await masar.reach(id, 'waiting')).journal.find(({ type }) => type === 'child');
    await masar.reach(executionId, 'waiting');
    await masar.load(workflow(child.options, ({ step }) => act(step, 'B')));
    await masar.signal(executionId, 'Go', { late: true });
    expect((await masar.reach(executionId)).deadLetter).toBe(true);
    await masar.load(child);
    await masar.replay(executionId);
    expect((await masar.reach(id)).output).toEqual({ late: true });
  });
});
