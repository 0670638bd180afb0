# A robot reads screens that were made for people, so it checks what it sees and stops when a page has changed.
name: Browser robot
# description: what it is for
# costOfFailure: what it costs when it goes wrong or stops
# whenDown: what to do by hand while it is down
# personalData: which personal data it handles, or none
triggers:
  - name: Event received
    type: webhook
    path: browser-robot
    # masar credentials add caller --kind bearer --stdin token
    auth: { type: token, credential: caller }
    eventId: "{{ $json.body.id }}" # a second delivery starts nothing
steps:
  - name: Request
    type: set
    keep: false
    fields: { id: "{{ $json.body.id }}" }
  - name: Read the page
    type: browser
    # masar credentials add portal --kind basic --host portal.example.com --set user=robot --stdin password
    credential: portal
    login:
      - { do: go-to, url: "https://portal.example.com/login" }
      - { do: fill, on: { label: User }, stored: user }
      - { do: fill, on: { label: Password }, stored: password }
      - { do: click, on: { role: button, text: Sign in } }
      - { do: wait, on: { text: Sign out }, unless: .error }
    operations:
      - { do: go-to, url: "https://portal.example.com/records/{{ $json.id }}" }
      - { do: read, on: "#status", as: status }
  - name: Found?
    type: if
    when: "{{ $json.status !== '' }}"
  # slot: approval
  - name: Pass it on
    type: http
    method: PUT
    url: https://tool.example.com/records/{{ $('Request').item.json.id }}
    credential: tool
    json: { status: "{{ $json.status }}" }
  - name: The page has changed
    type: stop
    after: { step: Found?, output: "false" }
    message: The page no longer shows a status where it did.
