import { hash } from 'node:crypto';
import { isIP, type Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import ipaddr from 'ipaddr.js';
import { Scrubber } from '../../credentials/scrub.ts';
import type { Outcome, Sending } from '../../engine/ports.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { openSocket } from '../socket.ts';
import { unsent } from '../unsent.ts';
import type { DatabaseReach } from './channel.ts';
import { type Connection, Pool } from './pool.ts';
import type { DatabaseRequest } from './request.ts';
import type { Driver, Server } from './session.ts';
import { transact, Watch } from './transaction.ts';

const DRIVERS: Record<DatabaseRequest['kind'], () => Promise<{ driver: Driver }>> = {
  postgres: () => import('./postgres.ts'),
  mysql: () => import('./mysql.ts'),
  redis: () => import('./redis.ts'),
};
const CONNECT_MS = 30_000;

export class Databases {
  private readonly reach: DatabaseReach;
  /** By all the values of a credential, so that a changed one never finds the old one's connections. */
  private readonly pools = new Map<string, Pool>();

  constructor(reach: DatabaseReach) {
    this.reach = reach;
  }

  async send(request: DatabaseRequest, sending: Sending): Promise<Outcome> {
    const { driver } = await DRIVERS[request.kind]();
    let server: Server | undefined;
    let outcome: Outcome;
    try {
      const credentials = this.reach.credentials.usedBy(sending.plan.version.id);
      server = (await credentials.get(request.credential, [request.kind])).values;
      outcome = await this.pooled(driver, server, request, sending);
    } catch (error) {
      outcome = unreached(error, driver, server?.host);
    }
    if (outcome.kind === 'done' || !server?.password) return outcome;
    return new Scrubber([server.password]).scrub(outcome);
  }

  close(): void {
    for (const pool of this.pools.values()) pool.close();
  }

  /** Throws only while nothing has been sent. */
  private async pooled(driver: Driver, server: Server, request: DatabaseRequest, sending: Sending): Promise<Outcome> {
    const key = hash('sha256', JSON.stringify([request.kind, server]));
    const pool = this.pools.get(key) ?? new Pool();
    this.pools.set(key, pool);
    let connection = await pool.take(sending.connectWithinMs);
    try {
      connection ??= await this.open(driver, server, Math.min(sending.connectWithinMs, CONNECT_MS));
      return await transact(driver, connection, request, sending);
    } finally {
      pool.give(connection?.socket.destroyed ? undefined : connection);
    }
  }

  private async open(driver: Driver, server: Server, withinMs: number, hasTried = false): Promise<Connection> {
    const socket = await openSocket(this.reach, server, withinMs);
    // An idle connection may break at any time, and the pool then passes it over.
    socket.setNoDelay(true).on('error', () => {});
    const watch = new Watch(socket, withinMs);
    const mode = modeOf(server, socket);
    const withTls = mode === 'offered' ? driver.negotiatesTls !== hasTried : mode !== 'off';
    try {
      const session = await watch.over(driver.open(socket, server, withTls ? tlsFor(server, mode) : undefined));
      return { socket, session, openedAt: performance.now() };
    } catch (error) {
      socket.destroy();
      if (mode === 'offered' && !hasTried && driver.wantsOtherWay(error))
        return this.open(driver, server, withinMs, true);
      throw error;
    } finally {
      watch.end();
    }
  }
}

/** A server inside the house seldom has a certificate that could be verified. */
function modeOf({ tls, ca }: Server, { remoteAddress = '' }: Socket): Server['tls'] {
  if (tls !== 'auto') return tls;
  return ca || ipaddr.process(remoteAddress).range() === 'unicast' ? 'verified' : 'offered';
}

function tlsFor({ host, ca, certificate: cert, privateKey: key }: Server, mode: Server['tls']): ConnectionOptions {
  return { host, servername: isIP(host) ? undefined : host, ca, cert, key, rejectUnauthorized: mode === 'verified' };
}

function unreached(error: unknown, driver: Driver, host = 'the database'): Outcome {
  if (error instanceof MasarError) return unsent(error);
  const cause = messageOf(error);
  const kind = driver.refusal(error);
  if (kind) return { kind, message: `${host} refused the login: ${cause}` };
  if (/certificate|altnames|not support (SSL|secure)|wrong version number/i.test(cause))
    return {
      kind: 'permanent',
      message: `no trusted TLS with ${host}: ${cause}; see \`tls\` and \`ca\` in the credential`,
    };
  return { kind: 'temporary', message: `could not reach ${host}: ${cause}` };
}
