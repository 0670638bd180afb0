import { generateKeyPairSync } from 'node:crypto';
import { simpleParser } from 'mailparser';
import { beforeEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { History } from '../../../src/engine/history.ts';
import { maskerOf } from '../../../src/engine/masking.ts';
import { loadTypesIn } from '../../../src/importers/index.ts';
import { addCredential } from '../../../src/operations/credentials/credentials.ts';
import { useFlows } from '../../support/flows.ts';
import { errorOf, itemsOf, useInstallation } from '../../support/in-process.ts';
import { eventually } from '../../support/masar.ts';
import { startService } from '../../support/service.ts';
import { n8nWorkflow, TOKEN } from '../../support/stand-in.ts';
import { addMail, replies, reset, state } from './models.ts';
import { locator, refusal, useGoogle } from './stand-in.ts';

const masar = useInstallation();
const google = useGoogle(masar, replies, {
  'PUT /session': {
    body: z.string(),
    reply: ({ bytes, headers }) => ({ size: bytes.length, range: headers['content-range'] }),
  },
});
beforeEach(reset);

const lastCall = () => google.calls.at(-1);

describe('Sheets', () => {
  const APPEND = 'POST /v4/spreadsheets/{spreadsheetId}/values/{range}:append';
  const sheets = (name, options, items) =>
    google.step(
      {
        type: `google-sheets.${name}`,
        spreadsheet: 'https://docs.google.com/spreadsheets/d/s1/edit',
        sheet: "Q1's orders",
        ...options,
      },
      items,
    );
  const node = (version, parameters, items) =>
    google.node(
      'googleSheets',
      version,
      { documentId: locator('s1'), sheetName: locator('gid=0'), ...parameters },
      items,
    );
  const orders = () => [['id', 'status', 'note'], [1, 'new'], [], [2, 'paid', 'x'], [3, 'new']];

  test.each([
    [
      'clean',
      [
        ['id', 'name'],
        [1, 'Tea'],
      ],
    ],
    ['with a title and empty rows', [['Orders'], [], ['id', 'name'], [], [1, 'Tea']]],
    [
      'away from the left edge',
      [
        ['', 'id', 'name'],
        ['', 1, 'Tea'],
      ],
    ],
  ])('a table %s is read and added to', async (_, grid) => {
    state.grid = grid;
    await itemsOf(sheets('append', {}, [{ ' Name': 'Rice', ID: 2 }]));
    expect(await itemsOf(sheets('read', { bare: true }))).toEqual([
      { id: 1, name: 'Tea' },
      { id: 2, name: 'Rice' },
    ]);
  });

  test('many rows go in one request, with a header and new columns, and text stays text', async () => {
    const rows = [
      { a: '=1+1', b: '007' },
      { a: { x: 1 }, c: true, d: null, e: 5, row_number: 9 },
    ];
    expect(await itemsOf(sheets('append', {}, rows))).toEqual(rows);
    expect(state.grid).toEqual([[...'abcde'], ['=1+1', '007'], ['{"x":1}', '', true, '', 5]]);
    expect(google.callsTo(APPEND)).toHaveLength(1);
  });

  test('an import reads numbers as n8n does, and only the formulas that its author wrote', async () => {
    state.grid = [['n', 'text', 'phone', 'link']];
    const value = {
      n: '={{ $json.n }}',
      text: '={{ $json.text }}',
      phone: '+96611',
      link: '==ROW()+{{ $json.n }}',
      gone: 'x',
    };
    const [item] = await itemsOf(
      node(4.7, { operation: 'append', columns: { value } }, [{ n: '-5', text: '=IMAGE("x")' }]),
    );
    expect(state.grid[1]).toEqual([-5, '=IMAGE("x")', '+96611', { formula: '=ROW()+-5' }]);
    expect(item).toMatchObject({ n: '-5', gone: 'x' });
  });

  test.each([
    [4.7, {}, [2, 5, 4]],
    [4.7, { options: { returnFirstMatch: true } }, [2, 4]],
    [4.4, {}, [2, 4]],
    [4, { options: { returnAllMatches: 'returnAllMatches' } }, [2, 5]],
  ])('version %s looks rows up with %j', async (version, more, numbers) => {
    state.grid = orders();
    const filtersUI = { values: [{ lookupColumn: 'status', lookupValue: '={{ $json.is }}' }] };
    const items = await itemsOf(node(version, { filtersUI, ...more }, [{ is: 'new' }, { is: 'paid' }]));
    expect(items.map(({ row_number }) => row_number)).toEqual(numbers);
    expect([items[0], google.calls.length]).toEqual([{ row_number: 2, id: 1, status: 'new', note: '' }, 2]);
  });

  test('update changes only the given cells of the rows that match', async () => {
    state.grid = orders();
    const columns = { matchingColumns: ['id'], value: { id: '={{ $json.id }}', status: 'sent' } };
    expect(await itemsOf(node(4.5, { operation: 'update', columns }, [{ id: '2' }, { id: 8 }]))).toEqual([
      { id: '2', status: 'sent' },
    ]);
    await itemsOf(sheets('update', { match: 'row_number' }, [{ row_number: 2, status: null }]));
    expect(state.grid.slice(1)).toEqual([[1, ''], [], [2, 'sent', 'x'], [3, 'new']]);
  });

  test('an update that matches no row fails before anything is written, or fails that item alone', async () => {
    state.grid = orders();
    const changes = [1, 8].map((id) => ({ id, status: 'sent' }));
    expect(await errorOf(sheets('update', { match: 'id' }, changes))).toBe('no row has ["8"] in id');
    expect(state.grid).toEqual(orders());
    const items = await itemsOf(sheets('update', { match: 'id', onError: 'continue' }, changes));
    expect([items[1].error.code, state.grid[1]]).toEqual(['no-such-row', [1, 'sent']]);
  });

  test('upsert adds each new key once, even when the reply is lost', async () => {
    state.grid = orders();
    google.loseNextReply(APPEND);
    await itemsOf(
      sheets('upsert', { match: 'id' }, [
        { id: 4, status: 'a' },
        { id: 3, note: 'y' },
        { id: 4, note: 'b' },
      ]),
    );
    expect(state.grid.slice(4)).toEqual([
      [3, 'new', 'y'],
      [4, 'a', 'b'],
    ]);
  });

  test('a row of totals is no record, except to a workflow from n8n', async () => {
    state.grid = [
      ['item', 'price'],
      ['tea', 1],
      ['rice', 2],
      ['Total', 3],
    ];
    expect(await itemsOf(sheets('read', {}))).toHaveLength(2);
    expect(await itemsOf(node(4.7, {}))).toHaveLength(3);
  });

  /** Each item is an execution of a workflow of its own. */
  const together = (name, options, items) => Promise.all(items.map((item) => itemsOf(sheets(name, options, [item]))));

  test('executions that upsert one new key at once add it once', async () => {
    state.grid = orders();
    await together('upsert', { match: 'id' }, [{ id: 4, status: 'a' }, { id: 4, note: 'b' }, { id: 4 }]);
    expect(state.grid.slice(5)).toEqual([[4, 'a', 'b']]);
  });

  test('executions that add a column each do not take the same one', async () => {
    state.grid = [['id']];
    await together('append', {}, [
      { id: 1, a: 1 },
      { id: 2, b: 2 },
    ]);
    expect(state.grid[0].toSorted()).toEqual(['a', 'b', 'id']);
  });

  test('one that is held in doubt keeps no other waiting', async () => {
    state.grid = orders();
    google.loseNextReply('POST /v4/spreadsheets/{spreadsheetId}:batchUpdate');
    expect((await sheets('delete', { row: 2 }, [{}])).status).toBe('in-doubt');
    await together('upsert', { match: 'id' }, [{ id: 4 }]);
  });

  test('a plain append whose reply is lost is in doubt', async () => {
    google.loseNextReply(APPEND);
    expect([(await sheets('append', {}, [{ a: 1 }])).status, state.grid.length]).toEqual(['in-doubt', 2]);
  });

  test.each([
    ['={{ $json.row }}', [1, undefined]],
    [2, [2, 3]],
  ])('deleting row %s for each item', async (startIndex, left) => {
    state.grid = orders();
    await itemsOf(node(4.7, { operation: 'delete', startIndex }, [{ row: 4 }, { row: 5 }]));
    expect(state.grid.slice(1).map(([id]) => id)).toEqual(left);
  });

  test.each([
    ['read', { where: [{ column: 'state' }] }, 'there is no column "state"; row 1 names id, status, note'],
    ['read', { sheet: undefined, sheetId: 5 }, `has no tab "5"; it has "Q1's orders" (0)`],
    ['update', { match: 'id' }, 'there is no value for "id"'],
    ['append', { values: { size: 1 }, newColumns: 'fail' }, 'has no column for size'],
    ['clear', { range: '{{ $json.nothing }}' }, 'none were cleared'],
    ['append', { spreadsheet: '' }, 'an id is needed'],
  ])('%s with %j fails, and changes nothing', async (name, options, message) => {
    state.grid = orders();
    expect(await errorOf(sheets(name, options))).toContain(message);
    expect(google.calls.filter(({ route }) => !route.startsWith('GET'))).toEqual([]);
  });

  test('tabs and spreadsheets are made and cleared', async () => {
    state.grid = orders();
    await itemsOf(node(4.7, { operation: 'clear', keepFirstRow: true }));
    expect(state.grid).toHaveLength(1);
    await itemsOf(node(4.7, { operation: 'clear', clear: 'specificColumns', startIndex: 'Z', columnsToDelete: 2 }));
    expect(lastCall().params.range).toBe("'Q1''s orders'!Z:AA");
    const tabs = await itemsOf(
      node(4.7, { operation: 'create', title: '={{ $json.t }}' }, [{ t: 'Q2' }, { t: "q1's orders" }]),
    );
    expect(tabs).toEqual([{ spreadsheetId: 's1', sheetId: 9, title: 'Q2' }]);
    const made = await itemsOf(
      node(4.7, { resource: 'spreadsheet', title: 'Book', sheetsUi: { sheetValues: [{ title: 'A' }] } }),
    );
    expect(made).toEqual([
      { spreadsheetId: 'new', properties: { title: 'Book' }, sheets: [{ properties: { title: 'A' } }] },
    ]);
  });

  test('versions 2 and 3 name their columns in their own ways', async () => {
    state.grid = orders();
    await itemsOf(
      google.node('googleSheets', 2, { operation: 'update', sheetId: 's1' }, [{ id: 1, note: 'two', other: 0 }]),
    );
    const fieldsUi = { values: [{ column: 'status', fieldValue: 'three' }] };
    await itemsOf(node(3, { operation: 'update', columnToMatchOn: 'id', valueToMatchOn: '1', fieldsUi }));
    const lookup = {
      operation: 'lookup',
      sheetId: 's1',
      range: "Q1's orders!A:C",
      lookupColumn: 'id',
      lookupValue: '1',
    };
    expect(await itemsOf(google.node('googleSheets', 2, lookup))).toEqual([{ id: 1, status: 'three', note: 'two' }]);
  });
});

describe('Drive and Docs', () => {
  const drive = (parameters, items) => google.node('googleDrive', 3, parameters, items);

  test('a file goes down and up unchanged, and is made once when the reply is lost', async () => {
    const content = Buffer.from([0, 255, 13, 10, 200]);
    state.files.push({ id: 'f1', name: 'صورة.png', mimeType: 'image/png', content });
    google.loseNextReply('POST /upload/drive/v3/files');
    const steps = [
      { type: 'google-drive.download', file: 'f1' },
      { type: 'google-drive.upload', folder: 'https://drive.google.com/drive/folders/d9' },
    ];
    const items = await itemsOf(masar.runSteps(steps.map((step) => ({ ...step, credential: 'google' }))));
    expect([items[0].id, state.files.slice(1)]).toMatchObject([
      'f2',
      [{ name: 'صورة.png', parents: ['d9'], type: 'image/png', content }],
    ]);
  });

  test('large content goes through an upload session', async () => {
    const items = await itemsOf(
      google.step({ type: 'google-drive.upload', text: '{{ $json.text }}' }, [{ text: 'x'.repeat(5_000_001) }]),
    );
    expect(items).toEqual([{ size: 5_000_001, range: 'bytes 0-5000000/5000001' }]);
  });

  test("Google's own documents are exported", async () => {
    state.files.push({ id: 'f1', name: 'Plan', mimeType: 'application/vnd.google-apps.document' });
    const options = { googleFileConversion: { conversion: { docsToFormat: 'text/plain' } } };
    const { steps } = await drive({ operation: 'download', fileId: locator('f1', 'id'), options }, [{ kept: 1 }]);
    expect(steps.at(-1).outputs[0]).toMatchObject([
      { json: { kept: 1 }, files: { data: { fileName: 'Plan.txt', size: 8 } } },
    ]);
  });

  test.each([
    [
      { queryString: '={{ $json.name }}', filter: { folderId: locator('d1') } },
      "name contains 'a\\' or \\\\' and 'd1' in parents and trashed = false",
    ],
    [
      { searchMethod: 'query', queryString: "=name = 'x? {{ $json['name'] }}' and trashed = true" },
      "(name = 'x? a\\' or \\\\' and trashed = true)",
    ],
  ])('data stays text in the search %j', async (parameters, q) => {
    await itemsOf(drive({ resource: 'fileFolder', ...parameters }, [{ name: "a' or \\" }]));
    expect(lastCall().query).toMatchObject({ q, pageSize: 50 });
  });

  test('a native search refuses an expression inside quotes, and a folder that is empty', async () => {
    await expect(google.step({ type: 'google-drive.search', query: "name = '{{ $json.a }}'" })).rejects.toThrow(
      'break out',
    );
    expect(await errorOf(google.step({ type: 'google-drive.search', folder: '{{ $json.none }}' }))).toBe(
      'no folder is named',
    );
  });

  test.each([
    [{ operation: 'move', folderId: locator('d2') }, { query: { addParents: 'd2', removeParents: 'd1' } }],
    [{ operation: 'copy', name: 'Copy', sameFolder: false }, { body: { name: 'Copy', parents: ['root'] } }],
    [
      { operation: 'share', permissionsUi: { permissionsValues: { role: 'reader', type: 'anyone' } } },
      { body: { role: 'reader', type: 'anyone' } },
    ],
    [{ operation: 'deleteFile' }, { body: { trashed: true } }],
    [{ operation: 'update', newUpdatedFileName: 'New' }, { body: { name: 'New' } }],
    [
      { operation: 'createFromText', content: 'é', options: { convertToGoogleDocument: true } },
      { media: { content: Buffer.from('é') } },
    ],
    [{ resource: 'folder', name: 'A', driveId: locator('shared') }, { body: { name: 'A', parents: ['shared'] } }],
  ])('%j', async (parameters, call) => {
    state.files.push({ id: 'f1', parents: ['d1'] });
    await itemsOf(drive({ fileId: locator('f1'), ...parameters }));
    expect(lastCall()).toMatchObject(call);
  });

  test('a 404 means "deleted" only after a reply was lost', async () => {
    const deleting = { type: 'google-drive.delete', file: 'f1', permanently: true, retry: { delay: '1ms' } };
    state.files.push({ id: 'f1' });
    google.loseNextReply('DELETE /drive/v3/files/{fileId}');
    expect(await itemsOf(google.step(deleting))).toEqual([{ id: 'f1', success: true }]);
    expect(await errorOf(google.step(deleting))).toContain('404 Not Found: notFound');
  });

  test('a document is made, changed and read', async () => {
    const docs = (parameters, items) => itemsOf(google.node('googleDocs', 2, parameters, items));
    expect(await docs({ title: 'Plan', folderId: 'default' })).toMatchObject([{ id: 'f1', name: 'Plan' }]);
    const actionFields = [
      { action: 'replaceAll', text: '{{total}}', replaceText: '={{ $json.total }}' },
      { action: 'insert', text: 'End', locationChoice: 'location' },
      { object: 'tableRow', action: 'insert' },
    ];
    const changed = await docs({ operation: 'update', documentURL: 'f1', actionsUi: { actionFields } }, [{ total: 5 }]);
    expect(changed).toEqual([{ documentId: 'f1', occurrencesChanged: 2 }]);
    expect(lastCall().body.requests[0].replaceAllText).toEqual({
      containsText: { text: '{{total}}', matchCase: false },
      replaceText: '5',
    });
    expect(await docs({ operation: 'get', documentURL: 'f1' })).toEqual([
      { documentId: 'f1', content: 'Hello\nCell\n' },
    ]);
  });
});

describe('Gmail', () => {
  const SEND = 'POST /upload/gmail/v1/users/{userId}/messages/send';
  const gmail = (parameters, items) => google.node('gmail', 2.1, parameters, items);

  test('data stays text in the headers of a mail', async () => {
    const subject = 'فاتورة\r\nBcc: other@example.com';
    const options = { bccList: 'audit@example.com', senderName: 'Ops, "Night"\r\nX: y' };
    const items = await itemsOf(
      gmail(
        { sendTo: 'a@example.com; b@example.com', subject: '={{ $json.subject }}', message: '<b>مرحبا</b>', options },
        [{ subject }],
      ),
    );
    expect(items).toEqual([{ id: 's1', threadId: 't-new', labelIds: ['SENT'] }]);
    const [{ to, bcc, from, html, headers, ...mail }] = state.sent;
    expect([to.text, bcc.text, from.value.length, html.trim(), headers.has('x')]).toEqual([
      'a@example.com, b@example.com',
      'audit@example.com',
      1,
      '<b>مرحبا</b>',
      false,
    ]);
    expect(mail.subject).toBe('فاتورة Bcc: other@example.com');
    expect(await errorOf(gmail({ sendTo: 'nobody', subject: 'x' }))).toBe('"nobody" is not a mail address');
  });

  test('a mail whose reply is lost is found, or else held in doubt, and never sent again', async () => {
    const sending = { type: 'gmail.send', to: 'a@example.com', text: 'x', settleWithin: '0s' };
    google.loseNextReply(SEND);
    expect(await itemsOf(google.step(sending))).toEqual([{ id: 's1' }]);
    google.refuseNext(SEND, refusal(500, 'backendError'));
    expect([(await google.step(sending)).status, google.callsTo(SEND).length]).toEqual(['in-doubt', 2]);
  });

  test('a 403 is a pause when it is a rate limit, and otherwise a failure', async () => {
    google.refuseNext(SEND, Object.assign(refusal(403, 'userRateLimitExceeded'), { headers: { 'retry-after': '0' } }));
    google.refuseNext(SEND, refusal(403, 'domainPolicy', 'Turned off by the administrator'));
    expect(await errorOf(gmail({ sendTo: 'a@example.com' }))).toContain(
      '403 Forbidden: Turned off by the administrator (sent 2 times)',
    );
  });

  test('an answer joins its thread, and carries the attachments that were read', async () => {
    addMail('m1');
    const steps = [
      { type: 'gmail.get', id: 'm1', attachments: true },
      { type: 'gmail.reply', message: '{{ $json.id }}', text: '{{ $json.text }}', attachments: 'attachment_0' },
    ];
    await itemsOf(masar.runSteps(steps.map((step) => ({ ...step, credential: 'google' }))));
    const [{ attachments, ...mail }] = state.sent;
    expect(mail).toMatchObject({
      metadata: { threadId: 't1' },
      subject: 'Invoice m1',
      inReplyTo: '<m1@supplier.example>',
      text: 'Please pay.',
    });
    expect([mail.to.value.length, attachments[0].filename, `${attachments[0].content}`]).toEqual([
      1,
      'lines.csv',
      'a,b',
    ]);
    await itemsOf(gmail({ operation: 'reply', messageId: 'm1', message: 'x' }));
    expect(state.sent[1].to.value.map(({ address }) => address)).toEqual([
      'billing@supplier.example',
      'team@example.com',
    ]);
  });

  test('a search gives summaries or whole mails, as an expression says', async () => {
    addMail('m1');
    const filters = {
      sender: '={{ $json.from }}',
      readStatus: 'unread',
      receivedAfter: '2025-01-01',
      labelIds: ['Label_7'],
    };
    const parameters = {
      operation: 'getAll',
      returnAll: '={{ $json.all }}',
      limit: 2,
      simple: '={{ $json.all }}',
      filters,
    };
    const [summary, whole] = await itemsOf(gmail(parameters, [{ all: true, from: 'a" OR b' }, { all: false }]));
    expect(summary).toMatchObject({
      id: 'm1',
      Subject: 'Invoice m1',
      labels: [{ id: 'INBOX', name: 'INBOX' }],
      snippet: 'Please pay.',
    });
    expect(whole).toMatchObject({
      id: 'm1',
      subject: 'Invoice m1',
      from: { value: [{ name: 'Supplier' }] },
      labelIds: ['INBOX'],
    });
    expect(
      google.callsTo('GET /gmail/v1/users/{userId}/messages').map(({ query }) => [query.q, query.maxResults]),
    ).toEqual([
      ['from:"a  OR b" is:unread after:1735689600', 500],
      ['is:unread after:1735689600', 2],
    ]);
  });

  test.each([
    [
      { operation: 'addLabels', labelIds: ['invoices'] },
      { id: 'm1', addLabelIds: ['Label_7'] },
    ],
    [{ operation: 'markAsRead' }, { id: 'm1', removeLabelIds: ['UNREAD'] }],
    [{ operation: 'delete' }, { success: true }],
    [{ resource: 'draft', subject: 'Draft', options: { threadId: 't1' } }, { id: 's1' }],
    [
      { resource: 'draft', operation: 'getAll' },
      { id: 'r-m1', messageId: 'm1', subject: 'Invoice m1' },
    ],
    [{ resource: 'label', operation: 'create', name: 'New' }, { name: 'New' }],
    [{ resource: 'thread' }, { id: 't1' }],
    [
      { resource: 'thread', operation: 'get' },
      { id: 't1', messages: [{ Subject: 'Invoice m1' }] },
    ],
    [{ resource: 'thread', operation: 'trash' }, { id: 't1' }],
    [
      { resource: 'thread', operation: 'removeLabels', labelIds: ['INBOX'] },
      { id: 't1', removeLabelIds: ['INBOX'] },
    ],
  ])('%j', async (parameters, item) => {
    addMail('m1');
    expect(await itemsOf(gmail({ messageId: 'm1', threadId: 't1', ...parameters }))).toMatchObject([item]);
  });
});

describe('send and wait', () => {
  const flows = useFlows();
  useGoogle(
    {
      get installation() {
        return flows.server.installation;
      },
    },
    replies,
  );
  const links = (count) =>
    eventually(() => {
      expect(state.sent).toHaveLength(count);
      return state.sent.map(({ text, html }) => /http:[^\s"]+/.exec(html || text)[0]);
    });
  const answer = (link, fields) => fetch(link, { method: 'POST', body: new URLSearchParams(fields) });

  test('each item leaves by its decision or by the deadline, and the record holds no link', async () => {
    const ask = {
      name: 'Ask',
      type: 'gmail.ask',
      credential: 'google',
      to: 'boss@example.com',
      message: 'موافقة '.repeat(50),
      title: '{{ $json.n }}',
      deadline: '1h',
    };
    const execution = await flows.start(
      [ask, { name: 'Late', type: 'no-op', after: { step: 'Ask', output: 'timeout' } }],
      [{ n: 1 }, { n: 2 }],
    );
    const link = (await links(2))[state.sent.findIndex(({ subject }) => subject === '2')];
    await execution.is('waiting');
    expect((await answer(link, { _decision: 'rejected' })).status).toBe(200);
    flows.skip(3_600_001);
    const { itemsOf } = await execution.is('succeeded');
    expect([0, 1, 2].map((output) => itemsOf('Ask', output))).toMatchObject([
      [],
      [{ n: 2, task: { by: 'boss@example.com' } }],
      [{ n: 1 }],
    ]);
    expect(state.sent).toHaveLength(2);
    const history = History.read((await flows.server.installation.ports.store.load(execution.id)).entries);
    const requests = [...history.actions.values()].map(({ plan }) => plan.request).filter(({ body }) => body);
    const shown = await Promise.all(maskerOf(history)(requests).map(({ body }) => simpleParser(body[1] + body[2])));
    expect(shown.map(({ to }) => to.text)).toEqual(['boss@example.com', 'boss@example.com']);
    expect(shown.map(({ text }) => text).join()).not.toContain(link.slice(-12));
  });

  test.each([
    [{ approvalOptions: { values: { approvalType: 'double' } } }, { _decision: 'rejected' }, { approved: false }],
    [{ responseType: 'freeText' }, { _decision: 'submitted', text: 'Yes' }, { text: 'Yes' }],
  ])("an import with %j gives n8n's data", async (more, fields, data) => {
    const parameters = {
      operation: 'sendAndWait',
      sendTo: 'boss@example.com',
      subject: 'Order',
      message: 'Well?',
      ...more,
    };
    const exported = n8nWorkflow('gmail', 2.1, parameters, { gmailOAuth2: 'google' });
    await loadTypesIn(exported, masar.installation.catalog);
    const { after, ...step } = masar.checked(exported).steps.at(-1);
    const execution = await flows.start([step]);
    await answer((await links(1))[0], fields);
    expect((await execution.is('succeeded')).itemsOf('App')).toEqual([{ data }]);
  });
});

describe('Calendar', () => {
  const calendar = (parameters) =>
    google.node('googleCalendar', 1.3, { calendar: locator('team@example.com'), ...parameters });

  test("an event is made once, in the workflow's zone, even when the reply is lost", async () => {
    google.loseNextReply('POST /calendar/v3/calendars/{calendarId}/events');
    const step = {
      type: 'google-calendar.create',
      credential: 'google',
      start: '2025-03-01 09:00',
      end: '2025-03-01T07:00:00Z',
    };
    const items = await itemsOf(masar.runSteps([step], {}, { settings: { timezone: 'Asia/Riyadh' } }));
    expect(items).toEqual(state.events);
    expect(items).toMatchObject([
      { start: { dateTime: '2025-03-01T09:00:00+03:00' }, end: { dateTime: '2025-03-01T07:00:00Z' } },
    ]);
  });

  test('whole days, guests, repeats and a call', async () => {
    const additionalFields = {
      ...{
        allday: 'yes',
        attendees: ['a@example.com, b@example.com'],
        repeatFrecuency: 'weekly',
        repeatUntil: '2025-04-01',
      },
      conferenceDataUi: { conferenceDataValues: { conferenceSolution: 'hangoutsMeet' } },
    };
    const [{ id, ...event }] = await itemsOf(calendar({ start: '2025-03-01', end: '2025-03-01', additionalFields }));
    expect(event).toMatchObject({ end: { date: '2025-03-02' }, recurrence: ['RRULE:FREQ=WEEKLY;UNTIL=20250401'] });
    const updateFields = { attendeesUi: { values: { attendees: ['B@example.com', 'c@example.com'] } } };
    const attendees = [...'abc'].map((name) => ({ email: `${name}@example.com` }));
    expect(await itemsOf(calendar({ operation: 'update', eventId: id, updateFields }))).toEqual([{ id, attendees }]);
    expect(await itemsOf(calendar({ operation: 'getAll' }))).toEqual(state.events);
    expect(Date.parse(lastCall().query.timeMax) - Date.parse(lastCall().query.timeMin)).toBeGreaterThan(6 * 86_400_000);
    expect(await itemsOf(calendar({ operation: 'delete', eventId: id }))).toEqual([{ success: true }]);
  });

  test('a calendar that cannot be read is not called free', async () => {
    expect(await itemsOf(calendar({ resource: 'calendar' }))).toEqual([{ available: true }]);
    expect(await errorOf(calendar({ resource: 'calendar', calendar: locator('closed') }))).toContain('cannot be read');
  });
});

test('a service account gets one token for each service', async () => {
  const tokens = await startService(() => ({ access_token: TOKEN, expires_in: 3600 }));
  const privateKey = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  });
  const written = { email: 'robot@example.com', privateKey, tokenUrl: tokens.url, baseUrl: google.url };
  await addCredential(masar.installation, { name: 'robot', kind: 'google-service-account', owner: 'test', written });
  for (const type of ['gmail.list-labels', 'google-drive.search', 'gmail.list-labels'])
    await itemsOf(google.step({ type, credential: 'robot' }));
  const scopeOf = ({ body }) => JSON.parse(Buffer.from(body.split('.').at(-2), 'base64url')).scope;
  expect(tokens.calls.map(scopeOf)).toEqual(['https://mail.google.com/', 'https://www.googleapis.com/auth/drive']);
});
