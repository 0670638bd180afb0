import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Registry } from 'prom-client';
import { requireAllowed, STRANGER } from '../access/caller.ts';
import { bearerOf, callerOfToken } from '../access/identify.ts';
import type { Server } from '../server/server.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import { failureOf } from '../workflow/error.ts';

/** Either shows that a proxy stands in front of the server. */
export interface Exposure {
  trustProxy?: string[] | undefined;
  publicUrl?: string | undefined;
}

const LOOPBACK = /^(?:localhost|(?:::ffff:)?127\.\d+\.\d+\.\d+|\[?::1\]?)$/i;
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip', 'via'];

export function addHealthRoutes(app: FastifyInstance, server: Server, exposure: Exposure): void {
  app.get('/healthz', async () => ({ status: 'ok' }));

  app.get('/readyz', async (_request, reply) => {
    const reason = await whyNotReady(server).catch(() => 'the database cannot be used');
    return reason ? reply.code(503).send({ status: 'not ready', reason }) : { status: 'ready' };
  });

  let registry: Promise<Registry> | undefined;
  app.get('/metrics', async (request, reply) => {
    try {
      if (!isLocal(request, exposure)) await requireReader(server, request);
    } catch (error) {
      const { code, message } = failureOf(error);
      if (code !== 'unauthenticated') throw error;
      return reply.code(401).header('www-authenticate', 'Bearer').send({ message });
    }
    registry ??= import('../server/metrics.ts').then(({ createRegistry }) => createRegistry(server));
    const ready = await registry;
    return reply.type(ready.contentType).send(await ready.metrics());
  });
}

/** A full queue is no reason: it refuses some workflows, and a proxy that heard of it would cut off all. */
async function whyNotReady({ engine, installation: { queries }, started }: Server): Promise<string | undefined> {
  if (engine.stopping) return 'the server is stopping';
  if (!started) return 'the server is starting';
  // A server that is sent no events makes no commit that could show it to have recovered.
  if (engine.commits.failing) await writeSetting(queries, 'written-at', String(Date.now()));
  else await readSetting(queries, 'revision');
  return undefined;
}

/** Metrics name workflows and tell of the business's volume. Behind a proxy, the whole world comes from loopback. */
function isLocal({ socket, hostname, headers }: FastifyRequest, { trustProxy, publicUrl }: Exposure): boolean {
  if (trustProxy || publicUrl || PROXY_HEADERS.some((name) => name in headers)) return false;
  return LOOPBACK.test(socket.remoteAddress ?? '') && LOOPBACK.test(hostname);
}

async function requireReader({ installation }: Server, { headers }: FastifyRequest): Promise<void> {
  const token = bearerOf(headers.authorization);
  requireAllowed(token ? await callerOfToken(installation.queries, token) : STRANGER, 'status:read');
}
