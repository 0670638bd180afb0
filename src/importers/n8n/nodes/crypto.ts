import { pem } from '../credentials/data.ts';
import { credentialOf, type Options } from '../options.ts';
import type { Translator } from '../translator.ts';

/** n8n takes the signs out of its random base64. */
const KINDS = { uuid: 'uuid', ascii: 'ascii', base64: 'alphanumeric', hex: 'hex' };

export const crypto: Translator = {
  nodeType: 'n8n-nodes-base.crypto',
  versions: [1, 2],
  kind: 'step',
  translate(node) {
    const action = node.choice('action', ['hash', 'hmac', 'sign', 'generate']);
    const result = { into: node.value('dataPropertyName', 'data'), literalNames: true };
    if (action === 'generate') {
      const kind = KINDS[node.choice('encodingType', ['uuid', 'ascii', 'base64', 'hex'])];
      return { type: 'random', kind, length: node.value('stringLength'), ...result };
    }
    const key = (): Options =>
      node.version === 1
        ? { key: action === 'hmac' ? node.value('secret', '') : pem(node.value('privateKey', '')) }
        : { credential: credentialOf(node, 'crypto') };
    return {
      type: action,
      ...(node.flag('binaryData')
        ? { file: node.value('binaryPropertyName', 'data'), keepFiles: false }
        : { value: node.value('value', '') }),
      algorithm:
        action === 'sign' ? node.value('algorithm', '') : node.value('type', node.version === 1 ? 'MD5' : 'SHA256'),
      encoding: node.value('encoding'),
      ...(action !== 'hash' && key()),
      ...result,
    };
  },
};
