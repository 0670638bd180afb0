// A proxy looks a name up by itself, where no rule of ours can see. So it is given a name only if the workflow spells
// that name out; a host that came from data is looked up and checked here, and the proxy is given its address.
import { isIPv6, type Socket } from 'node:net';
import { promisify } from 'node:util';
import { type buildConnector, Client } from 'undici';
import { MasarError } from '../workflow/error.ts';
import { type Guard, resolveChecked } from './connector.ts';
import { guardedConnector } from './http-connector.ts';
import { isForwarded, proxyHeaders } from './http-message.ts';

const TUNNEL_WITHIN_MS = 30_000;

export function proxyConnector(proxy: URL, ofProxy: Guard, ofTarget: Guard): buildConnector.connector {
  const toProxy = guardedConnector(ofProxy);
  const secure = guardedConnector(ofTarget);

  async function connect(target: buildConnector.Options): Promise<Socket> {
    const { protocol, hostname, port } = target;
    const checked = await checkedHost(ofTarget, hostname);
    if (isForwarded(protocol, ofTarget.spelledOut)) {
      const { host, protocol, port } = proxy;
      return dial(toProxy, { host, protocol, port, hostname: proxy.hostname.replace(/^\[|\]$/g, '') });
    }
    const authority = `${isIPv6(checked) ? `[${checked}]` : checked}:${port || (protocol === 'https:' ? 443 : 80)}`;
    const httpSocket = await tunnel(proxy, toProxy, authority);
    return protocol === 'https:' ? dial(secure, { ...target, httpSocket }) : httpSocket;
  }
  return (target, callback) =>
    void connect(target).then(
      (socket) => callback(null, socket),
      (error) => callback(error, null),
    );
}

async function checkedHost(guard: Guard, hostname: string): Promise<string> {
  try {
    const [first] = await promisify(resolveChecked)(guard, hostname);
    return guard.spelledOut ? hostname : String(first?.address);
  } catch (error) {
    // Behind a proxy, it may be that only the proxy can look names up.
    if (guard.spelledOut && !(error instanceof MasarError)) return hostname;
    throw error;
  }
}

function dial(connector: buildConnector.connector, target: buildConnector.Options): Promise<Socket> {
  return new Promise((resolve, reject) =>
    connector(target, (error, socket) => (error ? reject(error) : resolve(socket))),
  );
}

async function tunnel(proxy: URL, connect: buildConnector.connector, authority: string): Promise<Socket> {
  const client = new Client(proxy.origin, { connect, headersTimeout: TUNNEL_WITHIN_MS });
  const { statusCode, socket } = await client
    .connect({ path: authority, headers: { host: authority, ...proxyHeaders(proxy) } })
    .finally(() => client.close());
  if (statusCode === 200) return socket as Socket;
  socket.on('error', () => {}).destroy();
  const message = `the proxy ${proxy.host} answered ${statusCode} when asked for ${authority}`;
  throw statusCode < 500 && statusCode !== 429 ? new MasarError('proxy-refused', message) : new Error(message);
}
