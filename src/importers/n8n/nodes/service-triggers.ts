// The triggers for which n8n registers a webhook with a service. Here a person does that, as the findings tell them.
import { hash } from 'node:crypto';
import type { SenderName } from '../../../triggers/gate/senders.ts';
import { listOf } from '../../../workflow/fields.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../../../workflow/json.ts';
import { signingReference } from '../credentials/signing.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf } from '../options.ts';
import type { Translator } from '../translator.ts';

interface Hook {
  /** The type of the node's n8n credential. */
  credential: string;
  events: string[];
  /** Expressions, all of which must hold. */
  conditions?: (string | false)[];
  /** An expression. Default: the body. */
  items?: string;
  auth?: JsonObject;
  /** A step that fetches what n8n adds to the event. */
  sequel?: JsonObject | undefined;
}

const TELEGRAM_UPDATES = ['message', 'edited_message', 'channel_post', 'edited_channel_post'];
const TELEGRAM_QUERIES = ['callback_query', 'inline_query', 'pre_checkout_query', 'shipping_query'];
/** These happen in no channel that could be chosen. */
const SLACK_WORKSPACE_EVENTS = ['app_home_opened', 'channel_created', 'file_public', 'team_join'];

export const serviceTriggers: Translator[] = [
  trigger('githubTrigger', [1], 'github', github),
  trigger('hubspotTrigger', [1], 'hubspot', hubspot),
  trigger('jiraTrigger', [1, 1.1], 'jira', jira),
  trigger('typeformTrigger', [1, 1.1], 'typeform', typeform),
  trigger('shopifyTrigger', [1], 'shopify', shopify),
  trigger('slackTrigger', [1], 'slack', slack),
  trigger('stripeTrigger', [1], 'stripe', stripe),
  trigger('telegramTrigger', [1, 1.1, 1.2, 1.3, 1.4, 1.5], 'telegram', telegram),
  trigger('whatsAppTrigger', [1], 'whatsapp', whatsApp),
  trigger('wooCommerceTrigger', [1], 'woocommerce', (node) => ({
    credential: 'wooCommerceApi',
    events: valuesOf(node, 'event'),
  })),
];

function trigger(
  name: string,
  versions: number[],
  signature: SenderName,
  read: (node: NodeReader) => Hook,
): Translator {
  return {
    nodeType: `n8n-nodes-base.${name}`,
    versions,
    kind: 'trigger',
    translate(node) {
      const { credential, events, conditions = [], items = '$json.body', auth, sequel } = read(node);
      const onlyIf = conditions.filter(Boolean).join(' && ');
      node.safer('a call without the right signature or secret is refused, and a second delivery starts nothing');
      return {
        type: 'webhook',
        path: `${node.node.webhookId ?? idOf(node)}/webhook`,
        auth: { signature, credential: signingReference(credentialOf(node, credential)), ...auth },
        events: events.length === 0 || events.includes('*') ? undefined : events,
        onlyIf: onlyIf ? `{{ ${onlyIf} }}` : undefined,
        items: `{{ ${items} }}`,
        sequel: sequel && { ...sequel, credential: credentialOf(node, credential) },
      };
    },
  };
}

function idOf({ node }: NodeReader): string {
  return String(valueAt(node.original, ['id']) ?? hash('sha256', JSON.stringify(node.original)).slice(0, 16));
}

/** A list, a chosen resource or text with commas, as a list of texts. */
function valuesOf(node: NodeReader, path: string, fallback: Json = []): string[] {
  const given = node.raw(path) ?? fallback;
  const text = listOf(isObject(given) ? given.value : given).join();
  if (text.includes('{{')) node.lacks(`an expression in ${path}`);
  return text.replace(/^=/, '').match(/[^\s,]+/g) ?? [];
}

const isAmong = (values: string[], expression: string): string => `${JSON.stringify(values)}.includes(${expression})`;

function github(node: NodeReader): Hook {
  // They say where the webhook is registered, and how.
  node.ignore('owner', 'repository', 'options.insecureSSL');
  const types = { accessToken: 'githubApi', oAuth2: 'githubOAuth2Api', githubAppApi: 'githubAppApi' };
  return {
    credential: node.pick('authentication', types),
    events: valuesOf(node, 'events'),
    items: '({ body: $json.body, headers: $json.headers, query: $json.query })',
  };
}

/** n8n names the id by its kind of object. One call can hold many events, and each that is wanted becomes an item. */
function hubspot(node: NodeReader): Hook {
  node.ignore('additionalFields.maxConcurrentRequests');
  const wanted = node.rows('eventsUi.eventValues').map((row) => {
    const [name, property] = [String(node.raw(`${row}.name`) ?? 'contact.creation'), node.raw(`${row}.property`)];
    return { name, key: name.endsWith('.propertyChange') ? `${name} ${property}` : name };
  });
  const isWanted = isAmong(
    wanted.map(({ key }) => key),
    "subscriptionType + (subscriptionType.endsWith('.propertyChange') ? ' ' + propertyName : '')",
  );
  const events = `$json.body.filter(({ subscriptionType, propertyName }) => ${wanted.length > 0 ? isWanted : true})`;
  return {
    credential: 'hubspotDeveloperApi',
    events: wanted.map(({ name }) => name),
    conditions: [`${events}.length > 0`],
    items: `${events}.map(({ objectId, ...event }) => ({ ...event, [event.subscriptionType.split('.')[0] + 'Id']: objectId }))`,
  };
}

function jira(node: NodeReader): Hook {
  // The signature takes the place of a secret in the address.
  node.ignore('authenticateWebhook', 'incomingAuthentication');
  const filter = node.raw('additionalFields.filter');
  const message = `enter the JQL filter ${filter} for the webhook in Jira`;
  if (filter) node.note('setup', message);
  const types = {
    cloud: 'jiraSoftwareCloudApi',
    server: 'jiraSoftwareServerApi',
    serverPat: 'jiraSoftwareServerPatApi',
    cloudOAuth2: 'jiraSoftwareCloudOAuth2Api',
  };
  return {
    credential: node.pick('jiraVersion', types),
    events: valuesOf(node, 'events'),
  };
}

function typeform(node: NodeReader): Hook {
  node.ignore('formId');
  const form = '$json.body.form_response';
  const title = `${form}.definition.fields.find(({ id }) => id === answer.field.id).title.replace(/\\x7b\\x7b/g, '[').replace(/\\x7d\\x7d/g, ']')`;
  const value = 'answer[answer.type].label ?? answer[answer.type].labels ?? answer[answer.type]';
  const answers = node.flag('simplifyAnswers', true)
    ? `Object.fromEntries(${form}.answers.map((answer) => [${title}, ${value}]))`
    : node.version > 1 && node.flag('onlyAnswers', true)
      ? `Object.fromEntries(${form}.answers.map((answer) => [answer.field.id, answer]))`
      : `${form}.answers`;
  return {
    credential:
      node.choice('authentication', ['accessToken', 'oAuth2']) === 'oAuth2' ? 'typeformOAuth2Api' : 'typeformApi',
    events: ['form_response'],
    items: node.flag('onlyAnswers', true)
      ? answers
      : `({ ...$json.body, form_response: { ...${form}, answers: ${answers} } })`,
  };
}

function shopify(node: NodeReader): Hook {
  const types = { apiKey: 'shopifyApi', accessToken: 'shopifyAccessTokenApi', oAuth2: 'shopifyOAuth2Api' };
  return {
    credential: node.pick('authentication', types),
    events: valuesOf(node, 'topic'),
  };
}

function stripe(node: NodeReader): Hook {
  const version = node.raw('apiVersion');
  const message = `choose the API version ${version} for the endpoint at Stripe`;
  if (version) node.note('setup', message);
  return { credential: 'stripeApi', events: valuesOf(node, 'events') };
}

function slack(node: NodeReader): Hook {
  node.choice('authentication', ['accessToken']);
  const [download, names] = [node.flag('downloadFiles'), node.flag('options.resolveIds')];
  const chosen = valuesOf(node, 'trigger');
  const event = '$json.body.event';
  const inChannel = !node.flag('watchWorkspace') && chosen.some((name) => !SLACK_WORKSPACE_EVENTS.includes(name));
  node.ignore('channelId');
  const channels = inChannel ? valuesOf(node, 'channelId').map((given) => /(\w*)\/?$/.exec(given)?.[1] ?? given) : [];
  if (inChannel && channels.length === 0) node.lacks('watching a channel without naming it');
  const ignored = valuesOf(node, 'options.userIds');
  const emojis = valuesOf(node, 'options.reactionEmojis').map((name) => name.replaceAll(':', '').toLowerCase());
  const channel = `${event}.channel ?? ${event}.item?.channel ?? ${event}.channel_id`;
  return {
    credential: 'slackApi',
    events: chosen.map((name) => ({ any_event: '*', file_share: 'message.file_share' })[name] ?? name),
    conditions: [
      event,
      inChannel && `(${isAmong(channels, channel)} || ${isAmong(SLACK_WORKSPACE_EVENTS, `${event}.type`)})`,
      ignored.length > 0 && `!${isAmong(ignored, `${event}.user ?? ${event}.message?.user`)}`,
      emojis.length > 0 && `(${event}.type !== 'reaction_added' || ${isAmong(emojis, `${event}.reaction`)})`,
    ],
    items: event,
    sequel: download || names ? { type: 'slack.read-event', download, names } : undefined,
  };
}

function telegram(node: NodeReader): Hook {
  const size = node.choice('additionalFields.imageSize', ['large', 'small', 'medium', 'extraLarge']);
  const download = { type: 'telegram.read-update', size: size === 'extraLarge' ? 'largest' : size };
  const limitedTo = (path: string, holders: string[], field: string): string | false => {
    const ids = valuesOf(node, `additionalFields.${path}`);
    const holder = holders.map((name) => `$json.body.${name}`).join(' ?? ');
    return ids.length > 0 && isAmong(ids, `String((${holder})?.${field}?.id)`);
  };
  return {
    credential: 'telegramApi',
    events: valuesOf(node, 'updates'),
    conditions: [
      limitedTo('chatIds', [...TELEGRAM_UPDATES, 'callback_query?.message'], 'chat'),
      limitedTo('userIds', [...TELEGRAM_UPDATES, ...TELEGRAM_QUERIES], 'from'),
    ],
    sequel: node.flag('additionalFields.download') ? download : undefined,
  };
}

/** One call can hold many changes. Each that is wanted becomes an item. */
function whatsApp(node: NodeReader): Hook {
  const events = valuesOf(node, 'updates');
  const statuses = valuesOf(node, 'options.messageStatusUpdates', 'all');
  const items = [
    '$json.body.entry.flatMap((entry) => entry.changes ?? [])',
    events.length > 0 && `filter(({ field }) => ${isAmong(events, 'field')})`,
    !statuses.includes('all') &&
      `filter(({ value }) => value.messages || !value.statuses || value.statuses.some(({ status }) => ${isAmong(statuses, 'status')}))`,
    'map(({ value, field }) => ({ ...value, field }))',
  ];
  return {
    credential: 'whatsAppTriggerApi',
    events,
    items: items.filter(Boolean).join('.'),
    auth: { verifyToken: idOf(node) },
  };
}
