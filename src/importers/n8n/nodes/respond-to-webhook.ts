import type { JsonObject } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf, type Options } from '../options.ts';
import type { Translator } from '../translator.ts';

export const respondToWebhook: Translator = {
  nodeType: 'n8n-nodes-base.respondToWebhook',
  versions: [1, 1.1, 1.2, 1.3, 1.4, 1.5],
  kind: 'step',
  translate(node) {
    const content = contentOf(node);
    const secondOutput = node.flag('enableResponseOutput');
    // Streaming is asked for by the webhook. The others stay in the file when another kind of answer is chosen.
    node.ignore('options.enableStreaming', 'options.responseKey', 'responseBody', 'redirectURL', 'payload');
    node.ignore('responseDataSource', 'inputFieldName');
    return {
      type: 'respond',
      status: node.value('options.responseCode') ?? ('redirect' in content ? 307 : undefined),
      headers: responseHeaders(node),
      ...content,
      outputReply: node.version === 1.3 || (node.version > 1.3 && secondOutput) || undefined,
    };
  },
};

function contentOf(node: NodeReader): Options {
  const under = node.value('options.responseKey') || undefined;
  const kinds = [
    'firstIncomingItem',
    'allIncomingItems',
    'json',
    'text',
    'binary',
    'jwt',
    'redirect',
    'noData',
  ] as const;
  switch (node.choice('respondWith', kinds)) {
    case 'firstIncomingItem':
      return { under };
    case 'allIncomingItems':
      return { items: 'all', under };
    case 'json':
      return { jsonText: node.value('responseBody', '{"myField":"value"}') };
    case 'text':
      return { body: node.value('responseBody', ''), html: true };
    case 'binary': {
      const named = node.choice('responseDataSource', ['automatically', 'set']) === 'set';
      return { file: named ? node.value('inputFieldName', 'data') : true, download: false };
    }
    case 'jwt':
      return {
        jwt: { credential: credentialOf(node, 'jwtAuth') ?? '', claims: node.value('payload', '{"myField":"value"}') },
      };
    case 'redirect':
      return { redirect: node.value('redirectURL', '') };
    case 'noData':
      return { items: 'none' };
  }
}

/** Of two headers with one name, n8n sends the later. */
export function responseHeaders(node: NodeReader): JsonObject | undefined {
  const entries = node.rows('options.responseHeaders.entries').flatMap((row) => {
    const [name, value] = [String(node.value(`${row}.name`, '')).trim(), node.value(`${row}.value`, '')];
    if (isTemplate(name)) node.lacks('an expression as the name of a header');
    return name ? [[name.toLowerCase(), value]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
