export const hook = (rest = {}) => ({
  name: 'Order',
  type: 'webhook',
  path: 'orders',
  auth: 'none',
  eventId: '{{ $json.body.id }}',
  ...rest,
});

export const flow = (steps, trigger = hook(), rest = {}) => ({
  name: 'Orders',
  owner: 'ops@example.com',
  triggers: [trigger],
  steps,
  ...rest,
});

export const post = (name, rest = {}) => ({
  name,
  type: 'http',
  method: 'POST',
  url: `https://api.example.com/${name}`,
  json: { id: "{{ $('Order').first().json.body.id }}" },
  ...rest,
});

export const event = { id: 'A-1' };
