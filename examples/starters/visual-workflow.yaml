# A visual workflow: import it, and go on in the editor.
name: Visual workflow
# description: what it is for
# costOfFailure: what it costs when it goes wrong or stops
# whenDown: what to do by hand while it is down
# personalData: which personal data it handles, or none
triggers:
  - name: Event received
    type: webhook
    path: visual-workflow
    # masar credentials add caller --kind bearer --stdin token
    auth: { type: token, credential: caller }
    eventId: "{{ $json.body.id }}" # a second delivery starts nothing
steps:
  - name: Request
    type: set
    keep: false
    fields: { id: "{{ $json.body.id }}" }
  # slot: gather
  - name: Worth passing on?
    type: filter
    when: "{{ $json.status !== 'draft' }}"
  # slot: approval
  - name: Update the other tool
    type: http
    method: PUT # which can be sent again without harm
    url: https://tool.example.com/records/{{ $('Request').item.json.id }}
    credential: tool
    json: "{{ $json }}"
