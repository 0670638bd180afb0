import { beforeEach, describe, expect, test } from 'vitest';
import { loadTypesIn, readDocument } from '../../../src/importers/index.ts';
import { translateN8nCredential } from '../../../src/importers/n8n/credentials/index.ts';
import { useFlows } from '../../support/flows.ts';
import { errorOf, itemsOf, useInstallation } from '../../support/in-process.ts';
import { eventually } from '../../support/masar.ts';
import { Answer } from '../../support/stand-in.ts';
import { useTriggers } from '../../support/triggers.ts';
import { partsOf, state, useServices } from './stand-ins.ts';

beforeEach(() => Object.assign(state, { posts: [], mail: [] }));

const locator = (value, mode = 'id') => ({ __rl: true, mode, value });
const mail = (id) => ({
  ...{ id, internetMessageId: `<${id}@example.com>`, hasAttachments: true },
  ...{ from: { emailAddress: { address: 'shop@example.com' } }, toRecipients: [] },
});

describe('steps', () => {
  // A request with a page's own token has no credential to name the stand-in's host.
  const masar = useInstallation({ allowHost: ['127.0.0.1'] });
  const { telegram, slack, hook, discord, meta, microsoft, twilio, others } = useServices(masar);
  const step = (credential, type, options, event) => masar.runSteps([{ type, credential, ...options }], event);
  const node = (service, ...given) => masar.run(service.workflow(...given), { items: [{ n: 5 }] });
  const filesOf = ({ steps }) => steps.at(-1).outputs[0][0].files;

  /** The node gets an item with the file `data`. */
  function nodeWithFile(service, ...given) {
    const { nodes, connections } = service.workflow(...given);
    nodes[1] = { ...telegram.workflow('telegram', 1.2, { resource: 'file', fileId: 'f' }).nodes[2], name: 'Items' };
    return masar.run({ nodes, connections });
  }

  test("Telegram: text stays text natively, and an import has n8n's defaults and buttons", async () => {
    await itemsOf(step('telegram', 'telegram.send', { chat: -100, text: 'a_b' }));
    expect(telegram.sent()).toEqual({ chat_id: '-100', text: 'a_b' });
    const buttons = [{ text: '={{ $json.n }}', additionalFields: { callback_data: 'yes' } }];
    const parameters = {
      ...{ chatId: '1', text: '*a*', additionalFields: { reply_to_message_id: '={{ $json.n }}' } },
      ...{ replyMarkup: 'inlineKeyboard', inlineKeyboard: { rows: [{ row: { buttons } }] } },
    };
    expect(await itemsOf(node(telegram, 'telegram', 1, parameters))).toEqual([{ ok: true, result: { message_id: 7 } }]);
    expect(telegram.sent()).toMatchObject({
      ...{ parse_mode: 'Markdown', link_preview_options: { is_disabled: true }, reply_parameters: { message_id: 5 } },
      reply_markup: { inline_keyboard: [[{ text: '5', callback_data: 'yes' }]] },
    });
  });

  test('Telegram: a file is fetched and sent on', async () => {
    const additionalFields = { caption: 'صوت', performer: 'Desk' };
    await itemsOf(
      nodeWithFile(telegram, 'telegram', 1.2, {
        operation: 'sendAudio',
        chatId: '1',
        binaryData: true,
        additionalFields,
      }),
    );
    expect(await partsOf(telegram.calls.at(-1))).toEqual({
      chat_id: '1',
      ...additionalFields,
      audio: ['file_1.oga', 'content'],
    });
    expect(telegram.sent()).toContain('Content-Type: audio/ogg');
  });

  test('Telegram: a message that is gone counts as deleted only after a lost reply', async () => {
    const route = 'POST /bot{token}/deleteMessage';
    const gone = new Answer(400, {
      ok: false,
      error_code: 400,
      description: 'Bad Request: message to delete not found',
    });
    const remove = () => step('telegram', 'telegram.delete', { chat: 1, message: 7, retry: { delay: '1ms' } });
    telegram.refuseNext(route, gone);
    expect(await errorOf(remove())).toContain('message to delete not found');
    telegram.loseNextReply(route);
    telegram.refuseNext(route, gone);
    await itemsOf(remove());
  });

  test('a rate limit that is named in the body is waited out, and uses no attempt', async () => {
    const retry = { attempts: 1 };
    telegram.refuseNext(
      'POST /bot{token}/sendMessage',
      new Answer(429, { error_code: 429, parameters: { retry_after: 0 } }),
    );
    await itemsOf(step('telegram', 'telegram.send', { chat: 1, text: 'a', retry }));
    discord.refuseNext('POST /channels/{id}/messages', new Answer(429, { retry_after: 0.01 }));
    await itemsOf(step('discord', 'discord.send', { channel: '2', text: 'a', retry }));
    expect([telegram.calls.length, discord.calls.length]).toEqual([2, 2]);
  });

  test.each([
    [{}, '&lt;!channel&gt; &lt;https://a.example|*a*&gt;', false],
    [{ markup: true }, '&lt;!channel> <https://a.example|*a*>', true],
    [{ markup: true, mentions: true }, '<!channel> <https://a.example|*a*>', true],
  ])('Slack: text with %j', async (options, text, mrkdwn) => {
    await itemsOf(
      step('slack', 'slack.send', { channel: '#ops', text: '<!channel> <https://a.example|*a*>', ...options }),
    );
    expect(slack.sent()).toEqual({ channel: '#ops', text, mrkdwn });
  });

  test('Slack: an error inside a 200 fails the step, and one that may have applied is a doubt', async () => {
    const send = () => step('slack', 'slack.send', { channel: '#ops', text: 'a' });
    slack.refuseNext('POST /chat.postMessage', { ok: false, error: 'channel_not_found' });
    expect(await send()).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining('channel_not_found') },
    });
    slack.refuseNext('POST /chat.postMessage', { ok: false, error: 'fatal_error' });
    expect((await send()).status).toBe('in-doubt');
  });

  test('Slack: a message whose reply is lost is found by its own key', async () => {
    const send = () => step('slack', 'slack.send', { channel: 'https://x.slack.com/archives/C0123456', text: 'a' });
    await itemsOf(send());
    slack.loseNextReply('POST /chat.postMessage');
    expect(await itemsOf(send())).toMatchObject([{ channel: 'C0123456', ts: '1700000000.000001' }]);
    slack.refuseNext('POST /chat.postMessage', { ok: false, error: 'fatal_error' });
    expect((await step('slack', 'slack.send', { channel: 'C0123456', text: 'a', settleWithin: '1ms' })).status).toBe(
      'in-doubt',
    );
    expect(state.posts).toHaveLength(2);
  });

  test("Slack: imports give n8n's fields", async () => {
    const otherOptions = { thread_ts: { replyValues: { thread_ts: 1700000000.1234 } } };
    const blocks = {
      messageType: 'block',
      blocksUi: '={ "blocks": [{ "type": "divider", "block_id": "{{ $json.n }}" }] }',
    };
    const parameters = { select: 'user', user: locator('desk', 'username'), ...blocks, otherOptions };
    expect(await itemsOf(node(slack, 'slack', 2.3, parameters))).toEqual([
      { ok: true, channel: '@desk', message_timestamp: '1700000000.000000' },
    ]);
    expect(slack.sent()).toMatchObject({ thread_ts: '1700000000.123400', blocks: [{ block_id: '5' }] });
    const attachments = [{ color: '#f00', fields: { item: [{ title: 'n', value: '={{ $json.n }}' }] } }];
    expect(await itemsOf(node(slack, 'slack', 1, { channel: 'ops', text: '<!here>', attachments }))).toMatchObject([
      { ts: '1700000000.000001' },
    ]);
    expect(slack.sent()).toMatchObject({ text: '<!here>', attachments: [{ fields: [{ value: '5', short: true }] }] });
    state.posts.push({ ts: '1' });
    const history = {
      resource: 'channel',
      operation: 'history',
      channelId: locator('C1'),
      filters: { oldest: '2023-01-01' },
    };
    expect(await itemsOf(node(slack, 'slack', 2.2, history))).toHaveLength(3);
    expect(slack.calls.at(-1).query.oldest).toBe('1672531200');
  });

  test('Slack: a file is uploaded in three requests', async () => {
    const parameters = { resource: 'file', binaryData: true, options: { channelIds: ['C1'] } };
    expect(await itemsOf(nodeWithFile(slack, 'slack', 1, parameters))).toEqual([{ id: 'F1', title: 'file_1.oga' }]);
    expect(slack.sent().channel_id).toBe('C1');
  });

  test('a trigger that fetches becomes a webhook and a step of the same name', async () => {
    const imported = async (service, type, parameters, event) => {
      const nodes = [service.workflow(type, 1, parameters).nodes[2]];
      await loadTypesIn({ nodes }, masar.installation.catalog);
      const { triggers, steps } = masar.checked({ nodes, connections: {} });
      expect([triggers[0].type, steps[0].name, steps[0].after]).toEqual(['webhook', 'App', triggers[0].name]);
      return masar.runSteps([{ ...steps[0], after: 'Start' }], event);
    };
    const download = { updates: ['message'], additionalFields: { download: true, imageSize: 'medium' } };
    const update = { message: { photo: [{ file_id: 's' }, { file_id: 'm' }, { file_id: 'l' }] } };
    const run = await imported(telegram, 'telegramTrigger', download, update);
    expect([run.items, filesOf(run).data.size, telegram.calls[0].body]).toEqual([[update], 7, { file_id: 'm' }]);
    expect((await imported(telegram, 'telegramTrigger', download, { message: {} })).items).toEqual([{ message: {} }]);

    const resolve = { trigger: ['message'], watchWorkspace: true, downloadFiles: true, options: { resolveIds: true } };
    const files = [{ name: 'a.txt', url_private_download: `${slack.url}/download` }];
    const read = await imported(slack, 'slackTrigger', resolve, { user: 'U1', channel: 'C1', files });
    expect(read.items).toMatchObject([{ user_resolved: 'desk', channel_resolved: 'ops' }]);
    expect(filesOf(read).file_0.fileName).toBe('a.txt');
  });

  test('Discord: text notifies nobody and keeps its links, in a direct message', async () => {
    const text = '@everyone *a* [b](c) https://a.example/a_b';
    expect(await itemsOf(step('discord', 'discord.send', { user: '3', text }))).toEqual([
      { id: '9', channel_id: '55' },
    ]);
    expect(discord.sent()).toMatchObject({
      content: '@everyone \\*a\\* \\[b\\](c) https://a.example/a_b',
      allowed_mentions: { parse: [] },
    });
  });

  test('Discord: imports post embeds and files through a webhook, and read a channel', async () => {
    const embeds = { values: [{ title: 't', author: 'me', color: '#ff0000', image: 'https://a.example/i' }] };
    const parameters = { authentication: 'webhook', content: '*a*', embeds, options: { flags: ['SUPPRESS_EMBEDS'] } };
    expect(await itemsOf(node(hook, 'discord', 2, parameters))).toEqual([{ success: true }]);
    expect(hook.sent()).toEqual({
      ...{ content: '*a*', flags: 4 },
      embeds: [{ title: 't', author: { name: 'me' }, color: 16711680, image: { url: 'https://a.example/i' } }],
    });
    await itemsOf(
      nodeWithFile(hook, 'discord', 2, { authentication: 'webhook', content: 'a', files: { values: [{}] } }),
    );
    expect(await partsOf(hook.calls.at(-1))).toEqual({
      payload_json: '{"content":"a"}',
      'files[0]': ['file_1.oga', 'content'],
    });
    const channelId = locator('https://discord.com/channels/1/2', 'url');
    const all = { resource: 'message', operation: 'getAll', channelId, returnAll: true, options: { simplify: true } };
    expect(await itemsOf(node(discord, 'discord', 2, all))).toEqual([{ id: '3' }, { id: '2' }, { id: '1' }]);
    expect(discord.calls[0].params.id).toBe('2');
  });

  test("Discord: a webhook's URL becomes a credential", async () => {
    const webhookUri = 'https://discord.com/api/webhooks/1/abcdefghijklmnop';
    expect(translateN8nCredential({ name: 'd', type: 'discordWebhookApi', data: { webhookUri } })).toMatchObject({
      written: { token: '1/abcdefghijklmnop', baseUrl: 'https://discord.com/api' },
    });
    await masar.publish({ id: 'early', ...hook.workflow('discord', 1, { webhookUri, text: 'a' }) });
    const saved = await masar.installation.queries.selectFrom('versions').selectAll().execute();
    expect(JSON.stringify(saved)).toContain('webhooks/1/{credential}');
    expect(JSON.stringify(saved)).not.toContain('abcdefghijklmnop');
  });

  test('WhatsApp: a template, a file, and an error with its details', async () => {
    const parties = { phoneNumberId: '1', recipientPhoneNumber: '+966 (50) 000-0000' };
    const parameter = [{ text: '={{ $json.n }}' }, { type: 'currency', code: 'SAR', amount_1000: 1.1 }];
    const components = { component: [{ bodyParameters: { parameter } }] };
    await itemsOf(node(meta, 'whatsApp', 1, { ...parties, template: 'paid|ar', components }));
    expect(meta.sent().template).toMatchObject({
      language: { code: 'ar' },
      components: [{ type: 'body', parameters: [{ text: '5' }, { currency: { amount_1000: 1100 } }] }],
    });
    const file = { ...parties, operation: 'send', messageType: 'document', mediaPath: 'useMedian8n' };
    await itemsOf(nodeWithFile(meta, 'whatsApp', 1.1, file));
    expect(meta.sent().document).toEqual({ id: '88', filename: 'file_1.oga' });
    const error = { code: 3, message: 'Capability', error_data: { details: 'no permission' } };
    meta.refuseNext('POST /v23.0/{number}/messages', new Answer(500, { error }));
    expect(await step('meta', 'whatsapp.send', { from: 1, to: 2, text: 'a' })).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining('no permission') },
    });
  });

  test("Facebook: a page's own token takes the place of the credential", async () => {
    const parameter = [
      { name: 'message', value: 'a&b' },
      { name: 'access_token', value: '={{ $json.n }}' },
    ];
    const target = { httpRequestMethod: 'POST', graphApiVersion: 'v22.0', node: '1', edge: 'feed' };
    await itemsOf(node(meta, 'facebookGraphApi', 1, { ...target, options: { queryParameters: { parameter } } }));
    expect(meta.calls[0].query).toEqual({ message: 'a&b', access_token: '5' });
  });

  test('Outlook: a mail whose reply is lost is found in Sent Items', async () => {
    microsoft.loseNextReply('POST /v1.0/me/sendMail');
    const additionalFields = { attachments: { attachments: [{ binaryPropertyName: 'data' }] } };
    const parameters = { toRecipients: 'a@example.com; b@example.com', bodyContent: '<b>', additionalFields };
    expect(await itemsOf(nodeWithFile(microsoft, 'microsoftOutlook', 2, parameters))).toEqual([{ success: true }]);
    expect(state.posts).toMatchObject([
      { toRecipients: { length: 2 }, body: { contentType: 'text' }, attachments: [{ contentBytes: btoa('content') }] },
    ]);
  });

  test('Outlook: data stays text in a filter and in an answer', async () => {
    state.mail = [mail('m1')];
    const filtersUI = { values: { filters: { sender: "o'x", readStatus: 'unread' } } };
    const run = await node(microsoft, 'microsoftOutlook', 2, {
      operation: 'getAll',
      filtersUI,
      options: { downloadAttachments: true },
    });
    expect(run.items).toMatchObject([{ id: 'm1', from: 'shop@example.com', to: [] }]);
    expect(filesOf(run).attachment_0).toMatchObject({ fileName: 'a.txt', mimeType: 'text/plain' });
    expect(microsoft.calls[0].query.$filter).toMatch(/eq 'o''x'\) and \(isRead eq false\)$/);
    await itemsOf(step('microsoft', 'outlook.reply', { message: 'm1', text: '<b>\n' }));
    expect(microsoft.calls.slice(-2).map(({ body }) => body)).toEqual([{ comment: '&#60;b&#62;<br>' }, undefined]);
  });

  test('Outlook: an event of one whole day ends at the next midnight', async () => {
    const options = { start: '2025-03-01T22:00:00Z', end: '2025-03-02', allDay: true, timezone: 'Asia/Riyadh' };
    expect(await itemsOf(step('microsoft', 'outlook.create-event', options))).toMatchObject([
      {
        start: { dateTime: '2025-03-02T00:00:00.000' },
        end: { dateTime: '2025-03-03T00:00:00.000', timeZone: 'Asia/Riyadh' },
      },
    ]);
  });

  test('Teams: an answer in a thread', async () => {
    const parameters = {
      resource: 'channelMessage',
      teamId: 't',
      channelId: '19:a@thread',
      message: 'a',
      options: { makeReply: '4' },
    };
    expect(await itemsOf(node(microsoft, 'microsoftTeams', 1, parameters))).toEqual([
      { team: 't', channel: '19:a@thread', thread: '4' },
    ]);
  });

  test('Twilio: a WhatsApp message, a call whose text stays text, and a lost reply', async () => {
    const parties = { from: '+1', to: '+2' };
    expect(await itemsOf(node(twilio, 'twilio', 1, { ...parties, message: 'a', toWhatsapp: true }))).toEqual([
      { From: 'whatsapp:+1', To: 'whatsapp:+2', Body: 'a' },
    ]);
    twilio.loseNextReply('POST /2010-04-01/Accounts/AC1/Calls.json');
    expect((await step('twilio', 'twilio.call', { ...parties, text: '<Dial>' })).status).toBe('in-doubt');
    expect(twilio.calls.slice(1).map(({ body }) => body.Twiml)).toEqual([
      '<Response><Say>&#60;Dial&#62;</Say></Response>',
    ]);
  });

  test('SendGrid: a mail gives its id', async () => {
    const parameters = {
      resource: 'mail',
      fromEmail: 'a@example.com',
      toEmail: 'b@example.com',
      subject: 's',
      contentValue: 'c',
    };
    expect(await itemsOf(node(others, 'sendGrid', 1, parameters))).toEqual([{ messageId: 'sg1' }]);
  });

  test('X: errors inside a 200 fail a step only when there is no data', async () => {
    const additionalFields = { inReplyToStatusId: locator('https://x.com/a/status/12?s=1', 'url') };
    expect(await itemsOf(node(others, 'twitter', 2, { text: 'a', additionalFields }))).toMatchObject([
      { id: '1', reply: { in_reply_to_tweet_id: '12' } },
    ]);
    expect(await itemsOf(step('others', 'x.search', { query: 'a', limit: 1 }))).toEqual([{ id: '1' }]);
    expect(await errorOf(step('others', 'x.get-user', { user: '@nobody' }))).toContain('Could not find user');
  });

  test('LinkedIn: a post with a picture is not cut off at a bracket', async () => {
    const parameters = { postAs: 'organization', organization: '7', text: 'a (b) #عرض', shareMediaCategory: 'IMAGE' };
    expect(await itemsOf(nodeWithFile(others, 'linkedIn', 1, parameters))).toEqual([{ urn: 'urn:li:share:1' }]);
    expect(others.sent()).toMatchObject({
      ...{ author: 'urn:li:organization:7', commentary: 'a \\(b\\) #عرض' },
      content: { media: { id: 'urn:li:image:1' } },
    });
  });
});

describe('send and wait', () => {
  const flows = useFlows();
  const services = useServices(
    {
      get installation() {
        return flows.server.installation;
      },
    },
    ['telegram', 'slack', 'discord', 'meta', 'microsoft'],
  );

  test.each([
    ['telegram', 'telegram', 1.2, { chatId: '1' }],
    ['slack', 'slack', 2.3, { user: locator('U1') }],
    ['discord', 'discord', 2, { resource: 'message', channelId: locator('2') }],
    ['whatsApp', 'meta', 1, { phoneNumberId: '1', recipientPhoneNumber: '2' }],
    ['microsoftOutlook', 'microsoft', 2, { toRecipients: 'boss@example.com' }],
    ['microsoftTeams', 'microsoft', 2, { resource: 'chatMessage', chatId: locator('c') }],
  ])('%s sends a link, and goes on with the decision', async (type, name, version, parameters) => {
    const service = services[name];
    const exported = service.workflow(type, version, { operation: 'sendAndWait', message: 'Well?', ...parameters });
    await loadTypesIn(exported, flows.server.installation.catalog);
    const { workflow } = readDocument(exported, flows.server.installation.catalog);
    const { after, ...step } = workflow.steps.at(-1);
    const execution = await flows.start([step]);
    const link = await eventually(() => /http:[^\s"\\]+/.exec(JSON.stringify(service.sent()))[0]);
    await fetch(link, { method: 'POST', body: new URLSearchParams({ _decision: 'approved' }) });
    expect((await execution.is('succeeded')).itemsOf('App')).toEqual([{ data: { approved: true } }]);
  });
});

describe('triggers', () => {
  const world = useTriggers();
  const { microsoft } = useServices(world.masar, ['microsoft']);

  test('Outlook starts once for a mail, even when it gets another id', async () => {
    await world.masar.publish({
      id: world.id,
      nodes: [{ ...microsoft.workflow('microsoftOutlookTrigger', 1, { output: 'raw' }).nodes[2], name: 'Trigger' }],
      connections: {},
    });
    await world.start();
    await world.settled();
    for (const id of ['m1', 'moved']) {
      state.mail = [{ ...mail('m1'), id }];
      world.pass(60_000);
      await world.settled();
    }
    expect(await world.items()).toEqual([mail('m1')]);
  });
});
