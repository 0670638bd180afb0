// An OpenAPI 3 or Swagger 2 file becomes the description of a connector.

import type { DescribedOperation, Description } from '../../steps/connectors/described/description.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import type { Finding } from '../../workflow/finding.ts';
import { type JsonObject, stringOf } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { ApiDocument, brief, objectAt } from './document.ts';
import { operationOf } from './operation.ts';

const METHODS = ['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

export function translateOpenApi(root: JsonObject, fileName: string): { connector: Description; findings: Finding[] } {
  const format = stringOf(root.openapi ?? root.swagger);
  if (!(root.openapi ? /^3(\.[01]\b|$)/ : /^2(\.0)?$/).test(format))
    throw new MasarError('bad-file', `this is OpenAPI ${format}, and only 2.0, 3.0 and 3.1 are known`);
  const api = new ApiDocument(root);
  const operations = new Map<string, DescribedOperation>();
  const findings: Finding[] = [];
  let bytes = 0;
  const attempt = (what: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      findings.push({ level: 'warning', code: 'left-out', message: `${what} was left out: ${messageOf(error)}` });
    }
  };

  for (const [path, written] of Object.entries(objectAt(root.paths))) {
    if (path.startsWith('x-')) continue;
    attempt(path, () => {
      if (!path.startsWith('/')) throw new Error('a path starts with /');
      const shared = api.follow(written);
      for (const [key, operation] of Object.entries(shared)) {
        const method = METHODS.find((each) => each === key.toUpperCase());
        if (!method) continue;
        attempt(`${method} ${path}`, () => {
          const own = objectAt(operation);
          const name = [own.operationId, `${method} ${path.replaceAll('{', 'by ')}`]
            .map((text) => slugOf(stringOf(text ?? '').replace(/(?<=[a-z\d])(?=[A-Z])/g, '-')))
            .find((each) => each && !operations.has(each));
          if (!name) throw new Error('another operation has its name; give it an operationId of its own');
          const described = { name, ...operationOf(api, { path, method, shared, own }) };
          bytes += JSON.stringify(described).length;
          operations.set(name, described);
        });
      }
    });
    if (bytes > limits.connectorBytes)
      throw new MasarError('too-large', `its operations are over the limit of ${limits.connectorBytes} bytes`);
  }
  if (operations.size === 0)
    throw new MasarError('bad-file', `the file describes no operation${findings[0] ? `; ${findings[0].message}` : ''}`);

  if ([...operations.values()].some(({ baseUrl }) => !baseUrl))
    findings.push({
      level: 'warning',
      code: 'no-address',
      message: 'the file gives no full address for the service, so set `baseUrl` in the credential or the step',
    });
  const info = objectAt(root.info);
  const title = brief(info.title) ?? fileName;
  const name = slugOf(title) || slugOf(fileName) || 'api';
  return {
    connector: { name, title, version: stringOf(info.version ?? ''), operations: [...operations.values()] },
    findings,
  };
}

function slugOf(text: string): string {
  return (
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  ).join('-');
}
