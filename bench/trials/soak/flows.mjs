/** What each webhook's event must bring about, and how many of every twenty events go to it. */
export const WEBHOOKS = {
  orders: { effects: ['invoices', 'notices'], weight: 9 },
  reminders: { effects: ['reminders'], weight: 4 },
  shipments: { effects: ['labels', 'shipments'], weight: 3 },
  documents: { effects: ['archive'], weight: 2 },
  pings: { effects: ['pings'], weight: 2, hasNoId: true },
};

/** Every third has the same content, so retention removes a file while others still use it. */
export function documentFor(ref) {
  return Buffer.alloc(20_000, Number(ref.split('-')[1]) % 3 === 0 ? 'the same' : ref);
}

export async function publishFlows(stage, url, retention) {
  const settings = { retention };
  const post = (effect, ref, options = { json: {} }) => ({
    name: effect,
    type: 'http',
    method: 'POST',
    url: `${url}/${effect}/{{ ${ref} }}`,
    ...options,
  });
  const [sent, passedOn] = ['$json.query.ref', '$json.ref'];
  const invoice = { json: '{{ $json.body }}', idempotencyKey: `{{ ${sent} }}`, timeout: '5s' };
  const code = 'return $input.all().map(({ json }) => ({ ref: json.query.ref, due: json.body.amount * 1.15 }));';

  await stage.publish('orders', [post('invoices', sent, invoice), post('notices', passedOn)], {
    settings,
    respond: 'result',
    eventId: `{{ ${sent} }}`,
  });
  await stage.publish(
    'reminders',
    [{ name: 'Wait', type: 'wait', for: '3s' }, { name: 'Work out', type: 'code', code }, post('reminders', passedOn)],
    { settings },
  );
  await stage.publishWhole({
    name: 'labels',
    settings,
    triggers: [{ name: 'Call', type: 'workflow-call' }],
    steps: [post('labels', sent)],
  });
  await stage.publish(
    'shipments',
    [{ name: 'Label', type: 'sub-workflow', workflow: 'labels' }, post('shipments', passedOn)],
    { settings: { ...settings, concurrency: { atOnce: 500, key: `{{ ${sent} }}` } } },
  );
  await stage.publish('documents', [post('archive', sent, { file: 'data' })], { settings });
  await stage.publish('pings', [post('pings', sent)], { settings });
  await stage.publishWhole({
    name: 'ticks',
    settings,
    triggers: [{ name: 'Every second', type: 'schedule', every: '1s', overlap: 'allow' }],
    steps: [post('ticks', "Date.parse($json.period.from) + '-' + Date.parse($json.period.to)")],
  });
}
