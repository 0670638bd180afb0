import type { FastifyInstance } from 'fastify';
import type { Server } from '../../server/server.ts';
import type { ApiSettings } from './visit.ts';

/** The routes are loaded at the first request, so a server that only takes webhooks does not pay for them. */
export function addApi(app: FastifyInstance, server: Server, settings: ApiSettings): void {
  let loading: Promise<typeof import('./http.ts')> | undefined;
  app.all('/api/v1/*', async (request, reply) => {
    loading ??= import('./http.ts');
    const { status, headers = {}, body } = await (await loading).answer(server, settings, request, reply);
    return reply.code(status).headers(headers).send(body);
  });
}
