// A day of someone who looks after the order flow.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { ADMIN, LANGUAGES, PHONE, useApp } from './support/app.ts';
import { approval, openShop, publish } from './support/shop.ts';

const MARKUP = '<img src=x onerror=alert(1)><b id="bold">fragile</b>';

describe.each(LANGUAGES)('in %s', (language) => {
  const app = useApp();
  const statuses = async (workflowId) =>
    (await app.api('GET /executions', { workflowId })).data.map(({ status }) => status);
  const until = (workflowId, expected) => eventually(async () => expect(await statuses(workflowId)).toEqual(expected));

  test('an order that failed is found by its number and replayed, and the rest in bulk', async () => {
    const { billing, order } = await openShop(app, 'orders');
    const { page, t, button, link, field, text, inspect } = await app.open('/executions', { language });
    const rows = page.locator('tbody tr');
    await text('executions:empty').waitFor();
    await order('A-1000');
    await rows.filter({ has: text('ui:status.succeeded') }).waitFor();

    billing.mood = 'refusing';
    for (const number of ['A-1001', 'A-1002', 'A-1003']) await order(number, MARKUP);
    await rows
      .filter({ has: text('ui:status.failed') })
      .nth(2)
      .waitFor();
    await inspect('executions');
    await field('executions:search').fill('A-1002');
    await rows.nth(1).waitFor({ state: 'detached' });
    await rows.getByRole('link').click();

    await text('executions:failedAt', { step: 'Create invoice' }).waitFor();
    await page.getByRole('cell', { name: MARKUP }).waitFor();
    await text('executions:moment.action').click();
    await page.getByText(/^POST http.*\/invoices$/).waitFor();
    expect(await page.locator('#bold, img[src=x]').count()).toBe(0);
    await inspect('execution-failed');

    billing.mood = 'busy';
    await button('dead-letters:replay.one').click();
    await page
      .locator('main > header')
      .filter({ has: text('ui:status.succeeded') })
      .waitFor();
    await text('executions:moment.result.temporary').waitFor();
    await page.getByRole('cell', { name: 'Invoice INV-2' }).waitFor();
    await inspect('execution-replayed');
    expect(await page.getByText(t('executions:moment.wait', { time: '' }).slice(0, 5)).count()).toBe(1);
    await page.locator('.react-flow__node', { hasText: 'Order received' }).click();
    await page.getByRole('columnheader', { name: /body.*order/ }).waitFor();

    await link('shell:nav.overview').click();
    await text('overview:failures', { count: 2 }).waitFor();
    await inspect('overview');
    await link('overview:review').click();
    await button('dead-letters:show').click();
    await button('dead-letters:replay.one').nth(1).waitFor();
    await inspect('dead-letters');
    await button('dead-letters:replay.all').click();
    await inspect('dead-letters-replay');
    await button('dead-letters:replay.all').click();
    await text('dead-letters:replays.done', { done: 2, total: 2 }).waitFor();
    await text('dead-letters:empty').waitFor();
    await inspect('dead-letters-replayed');
    expect(billing.invoices.map(({ order }) => order).sort()).toEqual(['A-1000', 'A-1001', 'A-1002', 'A-1003']);
  });

  test('a failed visit shows its screenshot and its pictures, and is replayed on the mended version', async () => {
    const { url } = await startService((call, response) => {
      const isPicture = call.url === '/logo.png';
      response.setHeader('content-type', isPicture ? 'image/png' : 'text/html');
      response.end(isPicture ? readFileSync('docs/images/editor.png') : '<p class=error>Closed</p>');
    });
    const visit = (wait) => ({
      id: 'portal',
      name: 'Portal',
      triggers: [{ name: 'Start', type: 'webhook', path: 'portal', auth: 'none' }],
      steps: [
        { name: 'Logo', type: 'http', url: `${url}/logo.png` },
        {
          name: 'Visit',
          type: 'browser',
          readOnly: true,
          operations: [
            { do: 'go-to', url },
            { do: 'wait', ...wait },
          ],
        },
      ],
    });
    await publish(app, visit({ on: 'form', unless: '.error' }));
    const { body } = await app.masar.post('portal', {});
    await until('portal', ['failed']);
    await app.masar.publish(visit({ on: '.error' }));

    const { page, t, button, inspect } = await app.open(`/executions/${body.id}`, { language });
    for (const name of ['logo.png', t('executions:screenshot')]) {
      const picture = page.getByRole('img', { name, exact: true });
      await picture.scrollIntoViewIfNeeded();
      await expect.poll(() => picture.evaluate((img) => img.naturalWidth), { timeout: 20_000 }).toBeGreaterThan(0);
    }
    await inspect('execution-pictures');
    await button('dead-letters:replay.newest').click();
    await until('portal', ['succeeded']);
  });

  test('on a phone, one doubt is said to have happened, and another is sent again', async () => {
    const { billing, order } = await openShop(app, 'doubts');
    billing.mood = 'dropping';
    await order('B-1');
    await until('doubts', ['in-doubt']);
    const { page, button, field, text, inspect } = await app.open('/dead-letters?workflow=doubts', {
      language,
      viewport: PHONE,
      hasTouch: true,
      isMobile: true,
      colorScheme: 'dark',
    });
    await page.getByText(billing.invoices[0].key).waitFor();
    await page.getByText('B-1', { exact: true }).waitFor();
    await inspect('doubt-phone');
    await button('dead-letters:happened.one').tap();
    await field('dead-letters:happened.reply').fill('{ invoice');
    await button('dead-letters:happened.one').tap();
    await text('dead-letters:happened.notJson').waitFor();
    await inspect('doubt-settle-phone');
    await field('dead-letters:happened.reply').fill('{ "invoice": "INV-77" }');
    await button('dead-letters:happened.one').tap();
    await until('doubts', ['succeeded']);
    const [{ id }] = (await app.api('GET /executions', { workflowId: 'doubts' })).data;
    const { data } = await app.api('GET /executions/:id/items', { id, step: 'Summarise' });
    expect(data[0].json.summary).toBe('Invoice INV-77');

    await order('B-2');
    await page.getByText('B-2', { exact: true }).waitFor();
    billing.mood = 'fine';
    await button('dead-letters:resend.one').tap();
    await text('dead-letters:resend.hint').waitFor();
    await button('dead-letters:resend.one').tap();
    await until('doubts', ['succeeded', 'succeeded']);
    expect(billing.invoices.map(({ order }) => order)).toEqual(['B-1', 'B-2', 'B-2']);
    expect(billing.invoices[2].key).toBe(billing.invoices[1].key);
  });

  test('doubts are settled together, and a failure is dismissed with a reason', async () => {
    const { billing, order } = await openShop(app, 'together');
    billing.mood = 'refusing';
    await order('C-1');
    await until('together', ['failed']);
    billing.mood = 'dropping';
    for (const number of ['C-2', 'C-3']) await order(number);
    await until('together', ['in-doubt', 'in-doubt', 'failed']);
    const { page, button, field, role, text, inspect } = await app.open('/dead-letters?workflow=together', {
      language,
    });
    await page.getByText('C-2', { exact: true }).waitFor();
    await inspect('doubts');
    await button('ui:more').first().click();
    await role('menuitem', 'dead-letters:happened.all').click();
    await button('dead-letters:happened.all').click();
    await until('together', ['succeeded', 'succeeded', 'failed']);
    // Only the group of the failure is left.
    await expect.poll(() => button('ui:more').count(), { timeout: 20_000 }).toBe(1);
    await button('ui:more').click();
    await role('menuitem', 'dead-letters:dismiss.all').click();
    await field('dead-letters:dismiss.reason').fill('Invoiced by hand');
    await button('dead-letters:dismiss.one').click();
    await text('dead-letters:empty').waitFor();
    expect(billing.invoices).toHaveLength(2);
  });

  test('a task is approved, with a comment and a file', async () => {
    const fields = [
      { name: 'way', label: 'Pay back by', type: 'radio', choices: ['Card', 'Voucher'] },
      { name: 'told', label: 'Already told', type: 'checkboxes', choices: ['Customer', 'Warehouse'] },
      { name: 'proof', label: 'Proof', type: 'file' },
    ];
    await publish(app, approval('refunds', ADMIN.email, fields));
    const { page, button, link, text, inspect } = await app.open('/tasks', { language });
    await text('tasks:empty').waitFor();
    await app.masar.post('refunds', { order: 'A-1002', amount: 240, reason: MARKUP });
    await page.getByRole('link', { name: 'Refund order A-1002' }).click();
    await page.getByText(MARKUP).waitFor();
    await page.getByLabel('Comment').fill('Within policy');
    await page.getByLabel('Voucher').check();
    await page.getByLabel('Warehouse').check();
    await page
      .getByLabel('Proof')
      .setInputFiles({ name: 'proof.txt', mimeType: 'text/plain', buffer: Buffer.from('photo') });
    await inspect('task');
    await page.setViewportSize(PHONE);
    await inspect('task-phone');
    await button('tasks:decision.approved').click();
    await text('tasks:outcome.approved').waitFor();
    await until('refunds', ['succeeded']);
    const [{ id }] = (await app.api('GET /tasks', {})).data;
    expect((await app.api('GET /tasks/:id', { id })).answers).toEqual({
      comment: 'Within policy',
      way: 'Voucher',
      told: ['Warehouse'],
      proof: { filename: 'proof.txt', mimetype: 'text/plain', size: 5 },
    });
    await link('tasks:execution').click();
    await page.getByRole('link', { name: /proof\.txt/ }).waitFor();
    await inspect('execution-phone');
  });
});
