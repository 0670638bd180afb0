import type { Plan } from '../engine/plan.ts';
import { MasarError } from '../workflow/error.ts';
import { isSpelledOut } from '../workflow/hosts.ts';
import type { Credential, CredentialFacts } from './credential.ts';
import type { HttpKindName } from './kinds/index.ts';

const WRITTEN = /^(?:https?:\/\/)?(\*\.)?([^\s/*@]+?)(:\*)?(?:\/.*)?$/i;

/** A host as it is stored. People paste whole URLs, so those will do. */
export function normalHost(written: string): string {
  const [, below = '', host = '', anyPort = ''] = WRITTEN.exec(written) ?? [];
  const url = URL.parse(`${/^http:/i.test(written) || host.endsWith(':80') ? 'http' : 'https'}://${host}`);
  if (!url || (anyPort && url.port))
    throw new MasarError(
      'bad-credential',
      `"${written}" is not a host such as api.example.com, erp.internal:8443, localhost:* or *.example.com`,
    );
  return below + url.host + anyPort;
}

export function covers(hosts: readonly string[], { host, hostname }: URL): boolean {
  return hosts.some((each) => {
    const [pattern, actual] = each.endsWith(':*') ? [each.slice(0, -2), hostname] : [each, host];
    return pattern.startsWith('*.') ? actual.endsWith(pattern.slice(1)) : actual === pattern;
  });
}

/** Only a host that is named in full counts as spelled out: under `*.name`, data would choose it. */
export function namesInFull(hosts: readonly string[], url: URL): boolean {
  return hosts.some((host) => !host.startsWith('*.') && covers([host], url));
}

export function requireCovered({ id, name, hosts, awaitsHosts }: CredentialFacts, url: URL, plan: Plan): void {
  // Until it is bound, a credential is tried out as it would be bound.
  if (covers(awaitsHosts ? [...hosts, ...plan.hosts] : hosts, url)) return;
  throw new MasarError(
    'host-refused',
    `credential "${name}" may not go to ${url.host}, so nothing was sent; if it should, run \`masar credentials update "${id}" --add-host ${url.host}\``,
  );
}

/** A host with no port is bound for both schemes, and data must not be what picks the one without TLS. */
export function refuseDowngrade({ name, values }: Credential<HttpKindName>, url: URL, { plainHosts }: Plan): void {
  if (url.protocol === 'https:' || url.port || values.baseUrl?.startsWith('http:') || isSpelledOut(plainHosts, url))
    return;
  throw new MasarError(
    'host-refused',
    `credential "${name}" would go to ${url.host} without TLS, so nothing was sent; if it should, write ${url.origin} in the workflow`,
  );
}
