import { createHmac } from 'node:crypto';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { History } from '../../../src/engine/history.ts';
import { addCredential } from '../../../src/operations/credentials/credentials.ts';
import { listExecutions } from '../../../src/store/record.ts';
import { useFlows } from '../../support/flows.ts';
import { useInstallation } from '../../support/in-process.ts';
import { Answer, n8nWorkflow, TOKEN, useStandIn } from '../../support/stand-in.ts';
import { useTriggers } from '../../support/triggers.ts';
import { PAGE, reset, routes, state } from './routes.ts';

const TYPES = [
  'airtableTokenApi',
  'notionApi',
  'githubApi',
  'hubspotAppToken',
  'jiraSoftwareCloudApi',
  'stripeApi',
  'youTubeOAuth2Api',
  'wordpressApi',
];
const KEY_TYPES = ['supabaseApi', 'shopifyAccessTokenApi', 'baserowTokenApi', 'trelloApi', 'jotFormApi'];
const attached = Object.fromEntries([...TYPES.map((type) => [type, 'app']), ...KEY_TYPES.map((type) => [type, 'key'])]);
const locator = (value, mode = 'list') => ({ __rl: true, mode, value });
const TRICKY = `x") OR 'a', \\ ?&b=1`;
const TABLE = { base: locator('https://airtable.com/appA1/tblB2', 'url'), table: locator('My table') };
const triggerNode = (type, typeVersion, parameters, credentials) => ({
  nodes: [{ name: 'Trigger', type: `n8n-nodes-base.${type}`, webhookId: type, typeVersion, parameters, credentials }],
  connections: {},
});
beforeEach(reset);

function useApps(masar) {
  const app = useStandIn(masar, { name: 'app', routes });
  beforeAll(() =>
    addCredential(masar.installation, {
      name: 'key',
      kind: 'header',
      owner: 'test',
      written: { name: 'Authorization', value: `Bearer ${TOKEN}`, baseUrl: app.url },
    }),
  );
  return app;
}

describe('steps', () => {
  const masar = useInstallation();
  const app = useApps(masar);

  const run = (type, version, parameters, items = [{}]) =>
    masar.run(n8nWorkflow(type, version, parameters, attached), { items });
  const step = (options, items = [{}]) =>
    masar.runSteps(
      [
        { type: 'split-out', field: 'items' },
        { credential: 'app', ...options },
      ],
      { items },
    );
  async function itemsOf(running) {
    const { status, error, items } = await running;
    expect(status, error?.message).toBe('succeeded');
    return items;
  }
  const node = (...given) => itemsOf(run(...given));
  const errorOf = async (running) => (await running).error?.message;
  const sent = () => app.calls.at(-1).body;

  describe('Airtable', () => {
    test('a search reads every page, and data stays text in its formula', async () => {
      state.records = Array.from({ length: 101 }, (_, n) => ({ id: `rec${n}`, fields: { n } }));
      const items = await node(
        'airtable',
        2.1,
        { ...TABLE, operation: 'search', filterByFormula: "={Who's it?} = 'to {{ $json.who }}'" },
        [{ who: TRICKY }],
      );
      expect([items.length, items[100]]).toEqual([101, { id: 'rec100', n: 100 }]);
      expect(sent().filterByFormula).toBe(`{Who's it?} = ${JSON.stringify(`to ${TRICKY}`)}`);
      expect(app.calls[0].params).toEqual({ base: 'appA1', table: 'My table' });
    });

    test('version 1 lists once, and adds ten at a time', async () => {
      const early = { application: 'appA1', table: 'T' };
      const items = Array.from({ length: 11 }, (_, n) => ({ id: 'old', n }));
      await node('airtable', 1, { ...early, operation: 'list' }, items);
      const added = await node('airtable', 1, { ...early, operation: 'append' }, items);
      expect(added.map(({ fields }) => fields)).toEqual(items.map(({ n }) => ({ n })));
      expect(app.calls).toHaveLength(3);
    });

    test('an upsert changes the first match or merges, and refuses an empty key', async () => {
      const columns = {
        value: { Email: '={{ $json.email }}', Age: '={{ $json.age }}' },
        matchingColumns: ['Email'],
        schema: [{ id: 'Age', type: 'number' }],
      };
      const upsert = (email) => run('airtable', 2.1, { ...TABLE, operation: 'upsert', columns }, [{ email, age: '7' }]);
      const fields = { Email: 'a@example.com', Age: 7 };
      await itemsOf(upsert(fields.Email));
      expect(sent()).toMatchObject({ performUpsert: { fieldsToMergeOn: ['Email'] }, records: [{ fields }] });
      state.records = [{ id: 'recX' }, { id: 'recY' }];
      expect(await itemsOf(upsert(fields.Email))).toEqual([{ id: 'recX', createdTime: 't', fields }]);
      expect(await errorOf(upsert(''))).toMatch('no value for "Email"');
      expect(await errorOf(step({ type: 'airtable.update', base: 'a', table: 't', match: 'Email' }, [fields]))).toMatch(
        'several records',
      );
    });
  });

  describe('Notion', () => {
    test("a page is made from n8n's rows, with long text in pieces, and comes back in n8n's simple form", async () => {
      const propertyValues = [
        { key: 'Notes|rich_text', textContent: '={{ $json.long }}' },
        { key: 'Score|number', numberValue: '={{ "5" }}' },
        { key: 'Site|url', urlValue: '', ignoreIfEmpty: true },
        { key: 'Day|date', date: '2025-03-01T10:00:00', includeTime: false },
        { key: 'At|date', date: '2025-03-01T10:00:00', timezone: 'Asia/Riyadh' },
      ];
      const long = '😀'.repeat(1500);
      const databaseId = locator(`https://www.notion.so/team/Tasks-${'a'.repeat(32)}?v=${'b'.repeat(32)}`, 'url');
      const items = await node(
        'notion',
        2.2,
        { resource: 'databasePage', databaseId, title: 'Pay', propertiesUi: { propertyValues } },
        [{ long }],
      );
      const { Notes, ...others } = sent().properties;
      expect(Notes.rich_text.map(({ text }) => text.content)).toEqual(['😀'.repeat(1000), '😀'.repeat(500)]);
      expect([sent().parent, others]).toEqual([
        { database_id: 'a'.repeat(32) },
        {
          title: { title: [{ text: { content: 'Pay' } }] },
          Score: { number: 5 },
          Day: { date: { start: '2025-03-01', end: null } },
          At: { date: { start: '2025-03-01T10:00:00.000+03:00', end: null } },
        },
      ]);
      expect(items).toEqual([
        {
          id: 'p1',
          name: 'Pay rent',
          url: PAGE.url,
          property_task: 'Pay rent',
          property_due_date: { start: '2025-03-01' },
          property_api_key: 3,
          property_الحالة: 'جديد',
        },
      ]);
    });

    test('a native step asks the database for types, and sends blocks past the hundredth afterwards', async () => {
      const create = (properties) =>
        step({ type: 'notion.create', database: 'd', properties, blocks: Array(101).fill({ text: 'x' }) });
      await itemsOf(create({ Score: '2', Tags: 'a, b' }));
      expect(app.calls[1].body.properties).toEqual({
        Score: { number: 2 },
        Tags: { multi_select: [{ name: 'a' }, { name: 'b' }] },
      });
      expect(sent().children).toHaveLength(1);
      expect(await errorOf(create({ Scor: 1 }))).toMatch('no property "Scor"; there are Score, Tags');
    });

    test('a 503 leaves a new page in doubt', async () => {
      app.refuseNext('POST /v1/pages', new Answer(503, { code: 'service_unavailable' }));
      expect(await step({ type: 'notion.create', parent: 'p', title: 'A' })).toMatchObject({ status: 'in-doubt' });
      expect(app.calls).toHaveLength(1);
    });

    test('filters', async () => {
      const getAll = { resource: 'databasePage', operation: 'getAll', databaseId: locator('d') };
      const conditions = [
        { key: 'Done|checkbox', condition: 'equals' },
        { key: 'Due|date', condition: 'past_week' },
      ];
      await node('notion', 2.2, { ...getAll, filterType: 'manual', filters: { conditions } });
      expect(sent().filter).toEqual({
        or: [
          { property: 'Done', checkbox: { equals: false } },
          { property: 'Due', date: { past_week: {} } },
        ],
      });
      await node(
        'notion',
        2.2,
        { ...getAll, filterType: 'json', filterJson: '={"property":"A?","title":{"equals":"{{ $json.a }}"} }' },
        [{ a: TRICKY }],
      );
      expect(sent().filter).toEqual({ property: 'A?', title: { equals: TRICKY } });
    });

    test('nested blocks follow the one that holds them', async () => {
      const items = await node('notion', 2.2, {
        resource: 'block',
        operation: 'getAll',
        blockId: locator('p1'),
        fetchNestedBlocks: true,
      });
      expect(items).toMatchObject([
        { content: 'p1', root_id: 'p1' },
        { content: 'p1+', parent_id: 'p1+', root_id: 'p1' },
      ]);
    });
  });

  describe('GitHub', () => {
    const repo = { owner: locator('https://github.com/acme', 'url'), repository: locator('site') };
    const file = { ...repo, resource: 'file', filePath: 'docs/a #1.md' };

    test('a commit whose reply is lost is found by its content, and made once', async () => {
      const PUT = 'PUT /repos/{owner}/{repo}/contents/docs/{name}';
      await node('github', 1.1, { ...file, fileContent: 'one', commitMessage: 'm' });
      app.loseNextReply(PUT);
      const [{ content }] = await node('github', 1.1, {
        ...file,
        operation: 'edit',
        fileContent: 'مرحبا',
        commitMessage: 'm',
      });
      expect([content.sha, app.callsTo(PUT).length]).toEqual([state.files['a #1.md'].sha, 2]);
    });

    test('a large file comes with its content', async () => {
      state.files['a #1.md'] = { sha: 's', content: '', encoding: 'none' };
      expect(await node('github', 1, { ...file, operation: 'get', asBinaryProperty: false })).toMatchObject([
        { content: btoa('large') },
      ]);
    });

    test('an issue whose reply is lost is told from an older twin', async () => {
      state.issues.push({ number: 1, title: 'Down', body: null, created_at: '2020-01-01T00:00:00Z' });
      app.loseNextReply('POST /repos/{owner}/{repo}/issues');
      expect(await node('github', 1, { ...repo, title: 'Down', labels: [{ label: 'ops' }] })).toMatchObject([
        { number: 2, labels: ['ops'] },
      ]);
      expect(state.issues).toHaveLength(2);
    });

    test('a 403 is waited out only when it is a rate limit', async () => {
      const REVIEW = 'POST /repos/{owner}/{repo}/pulls/{number}/reviews';
      const review = () => run('github', 1.1, { ...repo, resource: 'review', pullRequestNumber: 3 });
      app.refuseNext(REVIEW, new Answer(403, {}, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }));
      expect(await itemsOf(review())).toEqual([{ event: 'APPROVE' }]);
      app.refuseNext(REVIEW, new Answer(403, { message: 'Resource not accessible' }, { 'x-ratelimit-remaining': '9' }));
      expect(await errorOf(review())).toMatch('Resource not accessible');
    });
  });

  describe('HubSpot', () => {
    test('a contact is added once though the reply is lost, and has the shape that n8n gives', async () => {
      const customPropertiesUi = { customPropertiesValues: [{ property: 'score', value: '={{ 5 }}' }] };
      const upsert = () =>
        node('hubspot', 2.1, {
          email: 'a+b@example.com',
          additionalFields: { phoneNumber: '050', customPropertiesUi },
        });
      app.loseNextReply('POST /crm/v3/objects/{object}');
      const [contact] = await upsert();
      expect(contact).toMatchObject({ vid: 7, isNew: true });
      expect(contact.properties).toEqual({
        email: { value: 'a+b@example.com' },
        phone: { value: '050' },
        score: { value: '5' },
        city: { value: 'Riyadh' },
      });
      expect(await upsert()).toMatchObject([{ vid: 7, isNew: false }]);
      expect(app.callsTo('POST /crm/v3/objects/{object}')).toHaveLength(1);
    });

    test('a meeting is dated and associated', async () => {
      const metadata = { title: 'Call', startTime: '2025-03-01T00:00:00Z' };
      const items = await node('hubspot', 2, {
        resource: 'engagement',
        type: 'meeting',
        metadata,
        additionalFields: { associations: { contactIds: '1, 2' } },
      });
      expect(items).toMatchObject([{ engagement: { id: 7, type: 'MEETING' } }]);
      expect(sent().properties).toEqual({
        hs_meeting_title: 'Call',
        hs_meeting_start_time: '1740787200000',
        hs_timestamp: '1740787200000',
      });
      expect(sent().associations.map(({ to, types }) => `${to.id} ${types[0].associationTypeId}`)).toEqual([
        '1 200',
        '2 200',
      ]);
    });

    test('a search reads every page', async () => {
      const filterGroupsValues = [{ filtersUi: { filterValues: [{ propertyName: 'email|string', value: 'a' }] } }];
      expect(await node('hubspot', 2.1, { operation: 'search', filterGroupsUi: { filterGroupsValues } })).toHaveLength(
        2,
      );
      expect(sent().filterGroups).toEqual([{ filters: [{ propertyName: 'email', operator: 'EQ', value: 'a' }] }]);
    });
  });

  describe('Supabase', () => {
    test('data stays a value, in conditions and in a filter that is written out', async () => {
      const getAll = (more) => node('supabase', 1, { operation: 'getAll', tableId: 't', ...more }, [{ a: TRICKY }]);
      const quoted = JSON.stringify(TRICKY);
      await getAll({
        filters: {
          conditions: [
            { keyName: 'full name', condition: 'eq', keyValue: '={{ $json.a }}' },
            { keyName: 'b', condition: 'is', keyValue: 'null' },
          ],
        },
      });
      expect(app.calls.at(-1).query.or).toBe(`("full name".eq.${quoted},b.is.null)`);
      await getAll({ filterType: 'string', filterString: '=name=eq.{{ $json.a }}&or=(a.eq.{{ $json.a }},b.eq.1)' });
      expect(app.calls.at(-1).query).toMatchObject({ name: `eq.${TRICKY}`, or: `(a.eq.${quoted},b.eq.1)` });
    });

    test('rows with other columns go apart, and come back in order', async () => {
      const rows = [{ a: 1 }, { b: 2 }, { a: 3 }];
      expect(await node('supabase', 1, { tableId: 't', dataToSend: 'autoMapInputData' }, rows)).toEqual(rows);
      expect(app.calls).toHaveLength(2);
    });

    test('an update with no condition is refused', async () => {
      expect(await errorOf(run('supabase', 1, { operation: 'update', tableId: 't' }))).toMatch('every row');
    });
  });

  describe('Jira', () => {
    test('an issue whose reply is lost is looked up', async () => {
      app.loseNextReply('POST /rest/api/2/issue');
      const additionalFields = { assignee: locator('u1'), priority: locator('2') };
      expect(
        await node('jira', 1, { project: locator('100'), issueType: locator('3'), summary: 'Down', additionalFields }),
      ).toMatchObject([{ key: 'OPS-1' }]);
      expect(state.issues).toMatchObject([
        { fields: { project: { id: '100' }, assignee: { accountId: 'u1' }, priority: { id: '2' } } },
      ]);
    });

    test('a search reads every page, and data stays text', async () => {
      expect(
        await node('jira', 1, { operation: 'getAll', options: { jql: '=summary ~ "{{ $json.a }}"' } }, [{ a: TRICKY }]),
      ).toHaveLength(2);
      expect(sent().jql).toBe(`summary ~ ${JSON.stringify(TRICKY)}`);
    });

    test('a transition is found by its status, and a comment is plain text', async () => {
      await itemsOf(step({ type: 'jira.update', issue: 'OPS-1', transition: 'done' }));
      expect(sent()).toEqual({ transition: { id: '31' } });
      expect(await errorOf(step({ type: 'jira.update', issue: 'OPS-1', transition: 'x' }))).toMatch(
        'it has Finish (31)',
      );
      await node('jira', 1, { resource: 'issueComment', issueKey: 'OPS-1', comment: '*a*' });
      expect(sent().body.content[0].content).toEqual([{ type: 'text', text: '*a*' }]);
    });
  });

  describe('Stripe', () => {
    test('a lost reply is asked for again with the same key', async () => {
      app.loseNextReply('POST /v1/customers');
      await itemsOf(
        step({ type: 'stripe.create', resource: 'customers', values: { name: 'A' }, retry: { delay: '1ms' } }),
      );
      const [first, second] = app.calls.map(({ headers }) => headers['idempotency-key']);
      expect([app.calls.length, second]).toEqual([2, first ?? 'a key']);
    });

    test("n8n's fields become a form, and a list reads every page", async () => {
      const additionalFields = {
        metadata: { metadataProperties: [{ key: 'order', value: '7' }] },
        address: { details: { city: 'Jeddah' } },
      };
      await node('stripe', 1, { resource: 'customer', operation: 'create', name: 'A', additionalFields });
      expect(sent()).toEqual({ name: 'A', 'metadata[order]': '7', 'address[city]': 'Jeddah' });
      expect(await node('stripe', 1, { resource: 'customer', operation: 'getAll', returnAll: true })).toEqual([
        { id: 'cus_1' },
        { id: 'cus_1_1' },
      ]);
    });
  });

  test.each([
    [
      'shopify',
      1,
      { operation: 'getAll', options: { financialStatus: 'partiallyPaid', createdAtMin: '2025-01-01' } },
      [
        { limit: '50', status: 'open', financial_status: 'partially_paid', created_at_min: '2025-01-01' },
        { page_info: '2' },
      ],
    ],
    [
      'shopify',
      1,
      { resource: 'product', operation: 'update', productId: '1', updateFields: { tags: 'a', images: [{ src: 'u' }] } },
      [{ tags: 'a', images: [{ src: 'u' }] }],
    ],
    [
      'baserow',
      1,
      { operation: 'update', tableId: 1, rowId: 2, fieldsUi: { fieldValues: [{ fieldId: 58, fieldValue: 'A' }] } },
      [{ Title: 'A' }],
    ],
    [
      'baserow',
      1,
      { tableId: 1, additionalOptions: { filters: { fields: [{ field: 58, value: 'A' }] } } },
      [
        {
          user_field_names: 'true',
          size: '50',
          filters: '{"filter_type":"AND","filters":[{"field":"Title","type":"equal","value":"A"}]}',
        },
      ],
    ],
    [
      'youTube',
      1,
      { resource: 'video', operation: 'update', videoId: 'v', title: 'New', regionCode: 'SA' },
      [{ id: 'v', snippet: { title: 'New', description: 'Kept' }, status: { privacyStatus: 'unlisted' } }],
    ],
  ])('%s %d: %j', async (type, version, parameters, items) => {
    expect(await node(type, version, parameters)).toEqual(items);
  });

  test.each([
    [
      'wordpress',
      'POST /wp-json/wp/v2/posts',
      { title: 'News', additionalFields: { authorId: 1, status: 'publish' } },
      { id: 9 },
    ],
    ['trello', 'POST /1/cards', { listId: 'l', name: 'A' }, { n: 1 }],
  ])('%s: what was made is looked up when the reply is lost', async (type, route, parameters, item) => {
    app.loseNextReply(route);
    expect(await node(type, 1, parameters)).toMatchObject([item]);
    expect(app.callsTo(route)).toHaveLength(1);
  });

  describe('GraphQL', () => {
    const send = (version, query, more) =>
      run(
        'graphql',
        version,
        {
          endpoint: `${app.url}/graphql`,
          query,
          headerParametersUi: { parameter: [{ name: 'Authorization', value: `Bearer ${TOKEN}` }] },
          ...more,
        },
        [{ a: TRICKY }],
      );

    test('data stays text in the document and in its variables', async () => {
      await itemsOf(send(1, '={ user(name: "{{ $json.a }}") { id } } # who?'));
      expect(sent()).toBe(`{ user(name: ${JSON.stringify(TRICKY)}) { id } } # who?`);
      expect(await itemsOf(send(1.1, '{ a }', { variables: '={ "a": "{{ $json.a }}" }' }))).toEqual([
        { data: { ok: true } },
      ]);
      expect(sent()).toEqual({ query: '{ a }', variables: { a: TRICKY }, operationName: null });
    });

    test('an error inside a 200 fails the step, a limit is waited out, and a query cannot mutate', async () => {
      app.refuseNext(
        'POST /graphql',
        new Answer(200, { errors: [{ extensions: { code: 'THROTTLED' } }] }, { 'retry-after': '0' }),
      );
      app.refuseNext('POST /graphql', new Answer(200, { errors: [{ message: 'no such field' }] }));
      expect(await errorOf(send(1.1, 'mutation { a }'))).toMatch('answered 200 OK: no such field');
      app.refuseNext('POST /graphql', new Answer(200, { data: null, errors: [{ message: 'b failed', path: ['b'] }] }));
      expect(await errorOf(send(1.1, 'mutation { a b }'))).toMatch('applied in part: b failed');
      expect(await errorOf(step({ type: 'graphql.query', url: '/graphql', query: '# x\nmutation { a }' }))).toMatch(
        'use graphql.mutate',
      );
    });
  });
});

describe('polling', () => {
  const world = useTriggers();
  const app = useApps(world.masar);
  async function watch(type, parameters) {
    await world.masar.publish({
      id: world.id,
      ...triggerNode(type, 1, parameters, attached),
    });
    await world.start();
    await world.settled();
  }
  async function look() {
    world.pass(5 * 60_000);
    await world.settled();
    return world.items();
  }

  test('Airtable: a record starts again only when its time changes', async () => {
    await watch('airtableTrigger', { baseId: TABLE.base, tableId: TABLE.table, triggerField: 'Changed' });
    expect(app.calls[0].body.filterByFormula).toBe('IS_AFTER({Changed}, DATETIME_PARSE("2025-03-01T00:00:29.000Z"))');
    const [first, second] = ['t1', 't2'].map((Changed) => ({ id: 'rec1', fields: { Changed } }));
    state.records = [first];
    await look();
    expect(await look()).toEqual([first]);
    state.records = [second];
    expect(await look()).toEqual([first, second]);
  });

  test('Jotform: each new submission starts once, even one from the hour that the clocks repeat', async () => {
    const submit = (id, created_at) =>
      state.records.push({
        id,
        created_at,
        answers: {
          1: { type: 'control_head', text: 'Form' },
          2: { type: 'control_textbox', text: 'Name', answer: id },
        },
      });
    submit('old', '2024-01-01 00:00:00');
    submit('known', '2024-11-03 01:50:00');
    await watch('jotFormTrigger', { form: '1' });
    submit('new', '2024-11-03 01:05:00');
    await look();
    expect(await look()).toEqual([{ Name: 'new' }]);
  });

  test('Notion: two changes within one minute both start', async () => {
    await watch('notionTrigger', { databaseId: locator('d'), event: 'pagedUpdatedInDatabase' });
    expect(app.calls[0].body.filter.last_edited_time).toEqual({ on_or_after: '2025-03-01T00:00:00.000Z' });
    for (const number of [1, 1, 2]) {
      state.pages = [{ ...PAGE, last_edited_time: 't', properties: { N: { type: 'number', number } } }];
      await look();
    }
    expect((await world.items()).map(({ N }) => N)).toEqual([1, 2]);
  });
});

describe('webhooks', () => {
  const flows = useFlows();
  const SECRET = 'a-signing-secret';
  const signed = (text, encoding) => createHmac('sha256', SECRET).update(text).digest(encoding);
  const change = { subscriptionType: 'deal.propertyChange', objectId: 5 };

  test.each([
    [
      'hubspotTrigger',
      'hubspotDeveloperApi',
      { eventsUi: { eventValues: [{ name: 'deal.propertyChange', property: 'amount' }] } },
      [
        { ...change, propertyName: 'amount' },
        { ...change, propertyName: 'other' },
      ],
      (text, url, time = Date.now()) => ({
        'x-hubspot-request-timestamp': `${time}`,
        'x-hubspot-signature-v3': signed(`POST${url}${text}${time}`, 'base64'),
      }),
      { subscriptionType: 'deal.propertyChange', propertyName: 'amount', dealId: 5 },
    ],
    [
      'jiraTrigger',
      'jiraSoftwareCloudApi',
      { events: ['jira:issue_created'] },
      { webhookEvent: 'jira:issue_created' },
      (text) => ({ 'x-hub-signature': `sha256=${signed(text, 'hex')}` }),
      { webhookEvent: 'jira:issue_created' },
    ],
    [
      'typeformTrigger',
      'typeformApi',
      { formId: 'f' },
      {
        event_id: 'e',
        event_type: 'form_response',
        form_response: {
          definition: { fields: [{ id: 'a', title: 'City, {{name}}?' }] },
          answers: [{ type: 'choice', choice: { label: 'Abha' }, field: { id: 'a' } }],
        },
      },
      (text) => ({ 'typeform-signature': `sha256=${signed(text, 'base64')}` }),
      { 'City, [name]?': 'Abha' },
    ],
  ])('%s takes a signed call once, and no other', async (type, credential, parameters, body, sign, item) => {
    await addCredential(flows.server.installation, {
      name: `${credential}-signing`,
      kind: 'signing-secret',
      owner: 'test',
      written: { secret: SECRET },
    });
    await flows.publish({ id: type, ...triggerNode(type, 1, parameters) });
    const url = `${flows.url}/webhook/${type}/webhook`;
    expect((await flows.post(url, body, sign('other', url))).status).toBe(401);
    for (const _delivery of [1, 2])
      expect((await flows.post(url, body, sign(JSON.stringify(body), url))).status).toBeLessThan(300);
    const [execution, ...others] = await listExecutions(flows.server.installation.queries, { workflowId: type });
    const { entries } = await flows.server.installation.ports.store.load(execution.id);
    expect([History.read(entries).start.items.map(({ json }) => json), others]).toEqual([[item], []]);
  });
});
