import type { JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appStep, appTranslator, asTextOf, codeOf, optional, renamed, required, rowsOf, same } from './app.ts';
import { sendAndWait } from './send-and-wait.ts';

const MORE = 'additionalFields';

const partiesOf = (node: NodeReader): Options => ({
  from: required(node, 'phoneNumberId'),
  to: required(node, 'recipientPhoneNumber'),
});

export const translators = [
  appStep({
    node: 'whatsApp',
    versions: [1, 1.1],
    family: 'whatsapp',
    credentials: { accessToken: 'whatsAppApi' },
    stale: ['messagingProduct', 'textBody', 'mediaLink', 'mediaId', 'mediaPropertyName'],
    resources: {
      message: {
        sendTemplate: (node) => ({
          type: 'send-template',
          ...partiesOf(node),
          template: required(node, 'template'),
          components: node.rows('components.component').map((row) => componentOf(node, row)),
        }),
        send: (node) => ({ ...messageOf(node), ...partiesOf(node) }),
        sendAndWait: (node) => ({ ...sendAndWait(node), ...partiesOf(node) }),
      },
      media: {
        mediaUpload: (node) => ({
          type: 'upload',
          from: required(node, 'phoneNumberId'),
          file: node.value('mediaPropertyName', 'data'),
          fileName: optional(node, `${MORE}.mediaFileName`),
        }),
        mediaUrlGet: (node) => ({ type: 'get-file', id: required(node, 'mediaGetId'), linkOnly: true }),
        mediaDelete: (node) => ({ type: 'delete-file', id: required(node, 'mediaDeleteId') }),
      },
    },
  }),
  appTranslator(
    { node: 'facebookGraphApi', versions: [1], family: 'facebook', credentials: { accessToken: 'facebookGraphApi' } },
    'step',
    graphRequestOf,
  ),
];

function messageOf(node: NodeReader): Translation {
  const kind = node.choice('messageType', ['text', 'location', 'image', 'video', 'audio', 'document']);
  if (kind === 'text')
    return { type: 'send', text: node.value('textBody', ''), preview: node.value(`${MORE}.previewUrl`) };
  if (kind === 'location')
    return {
      type: 'send-location',
      latitude: required(node, 'latitude'),
      longitude: required(node, 'longitude'),
      ...renamed(node, `${MORE}.nameAndAddress`, { name: 'title', address: 'address' }),
    };
  const source = node.pick('mediaPath', { useMediaLink: 'mediaLink', useMediaId: 'mediaId', useMedian8n: '' });
  const [name, otherName] = [optional(node, 'mediaFilename'), optional(node, `${MORE}.mediaFilename`)];
  return {
    type: 'send-file',
    kind,
    ...(source ? { source: required(node, source) } : { file: node.value('mediaPropertyName', 'data') }),
    fileName: otherName ?? name,
    caption: optional(node, `${MORE}.mediaCaption`),
  };
}

function componentOf(node: NodeReader, row: string): JsonObject {
  const type = node.choice(`${row}.type`, ['body', 'header', 'button']);
  const at = `${row}.${type}Parameters.parameter`;
  if (type !== 'button') return { type, parameters: node.rows(at).map((each) => parameterOf(node, each, 'text')) };
  return {
    type,
    sub_type: node.value(`${row}.sub_type`, 'quick_reply'),
    index: node.value(`${row}.index`, 0),
    parameters: [parameterOf(node, at, 'payload')],
  };
}

function parameterOf(node: NodeReader, row: string, usual: 'text' | 'payload'): JsonObject {
  const type = node.choice(`${row}.type`, [usual, 'text', 'currency', 'date_time', 'image']);
  const get = (name: string) => asTextOf(node.value(`${row}.${name}`, ''));
  if (type === 'image') return { type, image: { link: get('imageLink') } };
  if (type === 'date_time') return { type, date_time: { fallback_value: get('date_time') } };
  if (type !== 'currency') return { type, [type]: get(type) };
  // The field holds the amount itself, whatever its name says.
  const amount = `{{ Math.round(${codeOf(node.value(`${row}.amount_1000`, 0))} * 1000) }}`;
  return { type, currency: { code: get('code'), amount_1000: amount, fallback_value: get('fallback_value') } };
}

function graphRequestOf(node: NodeReader): Translation {
  const type = node.pick('httpRequestMethod', { GET: 'get', POST: 'post', DELETE: 'delete' });
  node.choice('authType', ['accessToken']);
  // Meta has deprecated the second, and takes videos on the first.
  node.choice('hostUrl', ['graph.facebook.com', 'graph-video.facebook.com']);
  if (node.flag('allowUnauthorizedCerts')) node.safer("Facebook's certificate is always checked");
  const select = node.rows('options.fields.field').map((row) => node.value(`${row}.name`, ''));
  const [uploads, file] = [node.flag('sendBinaryData'), optional(node, 'binaryPropertyName') ?? 'data'];
  return {
    type,
    node: required(node, 'node'),
    ...renamed(node, '', { edge: 'edge', graphApiVersion: 'version', 'options.queryParametersJson': 'moreParameters' }),
    parameters: rowsOf(node, 'options.queryParameters.parameter', same('name', 'value'))?.filter(({ name }) => name),
    select: type === 'get' && select.length > 0 ? select : undefined,
    // It may be written as `field:file`.
    file: type === 'post' && uploads ? String(file).replace(/^\w+:(?=\w+$)/, '') : undefined,
  };
}
