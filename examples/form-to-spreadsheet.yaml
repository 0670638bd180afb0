# Needs the credential `google`, and the address of your spreadsheet below. Publish it, and open /form/sign-up.
name: Form to spreadsheet
description: Keeps one row for each guest who signs up.
owner: events@example.com
deputy: office@example.com
triggers:
  - name: Sign-up
    type: form
    path: sign-up
    auth: none
    title: Sign up for the open day
    fields:
      - { name: name, label: Full name, required: true }
      - { name: email, label: Email, type: email, required: true }
      - { name: seats, label: Seats, type: number, min: 1, max: 4, required: true }
steps:
  # Unlike `append`, `upsert` can be looked up after a lost reply. What a guest types stays text, even `=1+1`.
  - name: Save the row
    type: google-sheets.upsert
    credential: google
    spreadsheet: https://docs.google.com/spreadsheets/d/YOUR-ID/edit
    sheet: Guests
    match: Email
    values: { Email: "{{ $json.email.toLowerCase() }}", Name: "{{ $json.name }}", Seats: "{{ $json.seats }}" }
