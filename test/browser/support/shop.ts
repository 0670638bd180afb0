// An order flow, and the billing system that it calls, which a test can break.
import { startService } from '../../support/service.ts';

/** `billing.mood` is `fine`, `refusing` (422), `busy` (503 once) or `dropping` (it takes the invoice, and hangs up). */
export async function openShop(app, id) {
  const billing = { mood: 'fine', invoices: [] };
  const { url } = await startService(({ method, body, headers }, response) => {
    if (method === 'GET') return { ok: true };
    const { mood } = billing;
    if (mood === 'refusing' || mood === 'busy') {
      response.statusCode = mood === 'busy' ? 503 : 422;
      if (mood === 'busy') billing.mood = 'fine';
      return { error: 'the ledger is closed' };
    }
    billing.invoices.push({ ...JSON.parse(body), key: headers['idempotency-key'] });
    if (mood === 'dropping') return void response.destroy();
    return { invoice: `INV-${billing.invoices.length}`, ...JSON.parse(body) };
  });
  const workflow = {
    id,
    name: 'Order to invoice',
    description: 'Invoices each paid order.',
    triggers: [{ name: 'Order received', type: 'webhook', path: id, auth: 'none' }],
    steps: [
      {
        name: 'Create invoice',
        type: 'http',
        method: 'POST',
        url: `${url}/invoices`,
        json: { order: '{{ $json.body.order }}', amount: '{{ $json.body.amount }}', note: '{{ $json.body.note }}' },
      },
      { name: 'Summarise', type: 'set', fields: { summary: 'Invoice {{ $json.invoice }}' } },
    ],
  };
  await publish(app, workflow);
  const order = (order, note = 'Leave at the door') => app.masar.post(id, { order, amount: 240, note });
  return { url, billing, order };
}

export async function publish({ api }, workflow) {
  const { id } = await api('POST /workflows', { workflow });
  await api('POST /workflows/:id/publish', { id });
}

export const approval = (id, assignees, fields = []) => ({
  id,
  name: 'Refund approval',
  triggers: [{ name: 'Refund asked', type: 'webhook', path: id, auth: 'none' }],
  steps: [
    {
      name: 'Approve',
      type: 'task',
      title: 'Refund order {{ $json.body.order }}',
      details: { Amount: '{{ $json.body.amount }}', Reason: '{{ $json.body.reason }}' },
      fields: [{ name: 'comment', label: 'Comment', type: 'textarea', required: true }, ...fields],
      assignees,
    },
  ],
});
