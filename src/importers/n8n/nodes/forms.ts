import { MasarError } from '../../../workflow/error.ts';
import { isObject, type Json, readJson } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation, Translator } from '../translator.ts';
import { fieldsExpression, listedFields, type N8nField, nativeFields } from './form-fields.ts';
import { authOf, listIn } from './webhook.ts';

const UNITS = { hours: 'h', minutes: 'm', days: 'd' } as const;

export const formTrigger: Translator = {
  nodeType: 'n8n-nodes-base.formTrigger',
  versions: [1, 2, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6],
  kind: 'trigger',
  translate(node) {
    const { version } = node;
    const [old, current] = [node.value('path'), node.value('options.path')];
    const path = (version < 2.2 ? old : current) || node.node.webhookId || node.fallbackPath;
    node.ignore('options.appendAttribution', 'options.includeUserInOutput');
    leaveOutStyle(node);
    node.safer('the answers are checked on the server too, and a page that is sent twice starts one execution');
    return {
      type: 'form',
      path: version === 1 ? `/webhook/${path}/n8n-form` : path,
      auth: authOf(node),
      allowFrom: listIn(node.value('options.ipWhitelist')),
      refuseBots: node.flag('options.ignoreBots') || undefined,
      title: node.value('formTitle'),
      description: node.value('formDescription'),
      html: true,
      fields: listedFields(node),
      button: node.value('options.buttonLabel'),
      wait: node.choice('responseMode', ['onReceived', 'lastNode', 'responseNode']) !== 'onReceived' || undefined,
      ending: endingOf(node),
      include: [
        'submittedAt',
        'formMode',
        'formQueryParameters',
        ...(node.flag('options.showHeaders') ? ['headers'] : []),
      ],
      utc: !node.flag('options.useWorkflowTimezone', version > 2) || undefined,
    };
  },
};

export const formNode: Translator = {
  nodeType: 'n8n-nodes-base.form',
  versions: [1, 2.3, 2.4, 2.5],
  kind: 'step',
  translate(node) {
    leaveOutStyle(node);
    const translation = node.choice('operation', ['page', 'completion']) === 'page' ? pageOf(node) : completionOf(node);
    // Each operation and kind of answer leaves the settings of the others in the file.
    node.ignore('defineForm', 'jsonOutput', 'respondWith', 'redirectUrl', 'responseText', 'inputDataFieldName');
    node.ignore('completionTitle', 'completionMessage', 'options.appendAttribution', 'options.formTitle');
    node.ignore('options.formDescription', 'options.buttonLabel');
    node.ignore('limitWaitTime', 'limitType', 'resumeAmount', 'resumeUnit', 'maxDateAndTime');
    if (!('fields' in translation) || node.raw('defineForm') === 'json') node.ignore('formFields');
    return translation;
  },
};

export function endingOf(node: NodeReader): Options | undefined {
  const at = 'options.respondWithOptions.values';
  const [old, text, url] = ['options.formSubmittedText', `${at}.formSubmittedText`, `${at}.redirectUrl`].map((path) =>
    node.value(path),
  );
  if (node.choice(`${at}.respondWith`, ['text', 'redirect']) === 'redirect' && url) return { redirect: url };
  return text || old ? { description: text || old } : undefined;
}

function pageOf(node: NodeReader): Translation {
  return {
    type: 'form-page',
    title: node.value('options.formTitle'),
    description: node.value('options.formDescription'),
    html: true,
    ...(node.choice('defineForm', ['fields', 'json']) === 'json' ? fieldsInJson(node) : { fields: listedFields(node) }),
    button: node.value('options.buttonLabel'),
    include: ['submittedAt', 'formMode'],
    ...patienceOf(node, node.flag('limitWaitTime') ? '' : undefined),
  };
}

export function fieldsInJson(node: NodeReader): Options {
  const data = node.value('jsonOutput', '');
  if (typeof data === 'string' && isTemplate(data)) return { fieldsFrom: { data, by: fieldsExpression(node.version) } };
  const list = typeof data === 'string' ? readJson(data) : data;
  if (!Array.isArray(list) || !list.every(isObject))
    throw new MasarError('bad-option', 'jsonOutput is not a list of fields');
  return { fields: nativeFields(list as N8nField[], node.version) as Json[] };
}

function completionOf(node: NodeReader): Translation {
  const kind = node.choice('respondWith', ['text', 'redirect', 'showText', 'returnBinary']);
  if (kind === 'showText') return { type: 'respond', body: node.value('responseText', ''), html: true };
  if (kind === 'redirect') return { type: 'form-ending', redirect: node.value('redirectUrl', '') };
  return {
    type: 'form-ending',
    title: node.value('completionTitle'),
    description: node.value('completionMessage'),
    html: true,
    file: kind === 'returnBinary' ? node.value('inputDataFieldName', 'data') : undefined,
  };
}

/** `at` is where the node keeps its limit on waiting, if it has one. */
export function patienceOf(node: NodeReader, at: string | undefined): Options {
  if (at === undefined) {
    node.safer('with no answer in 30 days this branch ends, where n8n would wait for ever');
    return { timeout: '30d' };
  }
  const [amount, time] = [node.value(`${at}resumeAmount`, 1), node.value(`${at}maxDateAndTime`, '')];
  const unit = UNITS[node.choice(`${at}resumeUnit`, ['hours', 'minutes', 'days'])];
  const isSpan = node.choice(`${at}limitType`, ['afterTimeInterval', 'atSpecifiedTime']) === 'afterTimeInterval';
  return { timeout: isSpan ? `${amount}${unit}` : time, onTimeout: 'continue' };
}

export function leaveOutStyle(node: NodeReader): void {
  if (node.raw('options.customCss'))
    node.differs("its custom CSS was left out, since it styles the parts of n8n's page");
}
