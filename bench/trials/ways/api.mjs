import { ADMIN } from '../browser.mjs';
import { chain, FAILING, ITEMS, MANY, OK, order, orderText, range } from './samples.mjs';
import { expectCount, perSecond, spelled, timed, until } from './timing.mjs';

const GOES = 9;

async function drafts(site, time) {
  for (const length of [5, 200]) {
    const workflow = chain(`chain-${length}`, length);
    const path = `/workflows/${workflow.id}`;
    let { version } = await site.api('POST', '/workflows', { workflow });
    await time(`save ${length} steps`, async (go) => {
      ({ version } = await site.api('PUT', path, {
        workflow: { ...workflow, description: `${go}` },
        basedOn: version,
      }));
    });
    await time(`publish ${length} steps`, () => site.api('POST', `${path}/publish`, {}));
    await time(`run a draft of ${length} steps to its end`, (go) => site.execute(workflow, order(go)));
  }
}

async function largeExecution(site, time) {
  let id;
  const run = async () => {
    id = await site.executeLarge();
  };
  await time(`run ${spelled(ITEMS)} items to their end`, run, 1);
  await time('open that execution', () => site.api('GET', `/executions/${id}`), 1);
  await time('read 100 of its items', async (go) => {
    const { data } = await site.api('GET', `/executions/${id}/items?step=Total&offset=${go * 2000}`);
    expectCount('items', data, 100);
  });
  await time('download all of it', () => site.api('GET', `/executions/${id}/record`), 1);
}

async function deadLetters(site, time) {
  await site.load('failing', orderText).run({ callers: 64, count: MANY });
  const ids = (await site.whenAll('failing', 'failed', MANY)).map(({ id }) => id);
  const applyTo = async (verb, body) => {
    const { results } = await site.api('POST', `/executions/${verb}`, { ids, ...body });
    expectCount(
      `took "${verb}"`,
      results.filter(({ result }) => result),
      MANY,
    );
  };
  await time('list 100 executions', async () =>
    expectCount('listed', (await site.api('GET', '/executions')).data, 100),
  );
  await time(`group ${spelled(MANY)} dead letters`, () => site.api('GET', '/dead-letters'));
  await time('replay them', () => applyTo('replay'), 1);
  await site.whenAll('failing', 'failed', MANY);
  await time('dismiss them', () => applyTo('dismiss', { reason: 'a trial' }), 1);
}

async function tables(site, time) {
  const path = '/tables/orders/rows';
  const columns = [
    { name: 'order_id', type: 'string' },
    { name: 'amount', type: 'number' },
  ];
  await site.api('POST', '/tables', { name: 'orders', columns });
  await time('add 1 row to a table', (go) => site.api('POST', path, { rows: [order(-1 - go)] }));
  await time(`add ${spelled(MANY)} rows`, (go) => site.api('POST', path, { rows: range(MANY, go * MANY).map(order) }));
  await time(`find 1 row among ${spelled(GOES * MANY)}`, async (go) => {
    const where = JSON.stringify([{ column: 'order_id', is: '=', value: order(go * MANY).order_id }]);
    expectCount('rows', await site.all(path, { where }), 1);
  });
  await time('read them all', () => site.all(path), 1);
}

async function tasks(site, time, note) {
  const query = { for: 'anyone', status: 'open' };
  const open = async () => {
    await site.load('asking', orderText).run({ callers: 64, count: MANY });
    await until('the tasks are open', async () => (await site.all('/tasks', query)).length === MANY, 100);
  };
  await time(`open ${spelled(MANY)} tasks`, open, 1);
  await time('list 100 tasks', () => site.api('GET', `/tasks?${new URLSearchParams(query)}`));
  const all = await site.all('/tasks', query);
  const decide = (number) => site.api('POST', `/tasks/${all[number].id}/decide`, { decision: 'approved' });
  await time('decide 1 task', (go) => decide(MANY - 1 - go));
  note('tasks decided a second, by 8 callers', await perSecond(decide, { count: 200, callers: 8 }), '');
}

export async function api(sites, note) {
  const site = await sites.get('api');
  await site.admit();
  await site.publish('failing', FAILING, OK);
  await site.publish('asking', [{ name: 'Approve', type: 'task', title: 'Pay', assignees: ADMIN.email }], OK);
  await site.start();
  const time = async (what, work, goes = GOES) => note(what, await timed(work, goes), 'ms');
  for (const part of [drafts, largeExecution, deadLetters, tables, tasks]) await part(site, time, note);
}
