elements:
  start: { type: webhook, path: process, auth: none, respond: result, items: "{{ { id: -1, last: $json.body.last } }}" }
  double: { type: set, fields: { total: "{{ $json.id * 2 }}" } }
