# A human process: Masar gathers the facts, asks, reminds and records, and a person decides.
name: Human process
# description: what it is for
# costOfFailure: what it costs when it goes wrong or stops
# whenDown: what to do by hand while it is down
# personalData: which personal data it handles, or none
triggers:
  - name: Request
    type: form
    path: human-process
    # masar credentials add staff --kind basic --set user=staff --stdin password
    auth: { type: basic, credential: staff }
    title: New request
    fields:
      - { name: id, label: Reference, required: true }
steps:
  # slot: gather
  # slot: approval
  - name: Record the decision
    type: http
    method: PUT
    url: https://tool.example.com/requests/{{ $('Request').item.json.id }}
    credential: tool
    json: { status: approved, by: "{{ $json.task?.by }}" }
