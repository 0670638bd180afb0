import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { noteConnection } from '../server/arrivals.ts';
import type { Server } from '../server/server.ts';
import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { leaveBodiesUnread } from './body.ts';
import { guardConnections, hangUpSoon } from './connections.ts';
import { addHealthRoutes, type Exposure } from './health.ts';
import { addOauth2Callback } from './oauth2-callback.ts';
import { addTriggerRoutes, type TriggerRouteSettings } from './trigger-routes.ts';
import { addApi } from './v1/mount.ts';
import type { ApiSettings } from './v1/visit.ts';
import { addWebApp } from './web-app.ts';

const STATUS_BY_CODE: Record<string, number> = {
  forbidden: 403,
  'not-found': 404,
  'too-large': 413,
  'unknown-encoding': 415,
  'bad-body': 422,
  unavailable: 503,
};
const RETRY_AFTER_SECONDS = '5';

export function createApp(server: Server, settings: TriggerRouteSettings & ApiSettings & Exposure): FastifyInstance {
  const app = Fastify({
    requestTimeout: limits.requestArrivalMs,
    exposeHeadRoutes: false,
    trustProxy: settings.trustProxy ?? false,
  });
  guardConnections(app.server, { most: limits.connections, silenceMs: limits.callerSilenceMs });
  app.server.on('connection', noteConnection);
  leaveBodiesUnread(app);
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    const status = (error instanceof MasarError ? STATUS_BY_CODE[error.code] : error.statusCode) ?? 500;
    if (status === 500) server.log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    if (status === 503) reply.header('retry-after', RETRY_AFTER_SECONDS);
    if (status === 413) hangUpSoon(request.raw);
    return reply
      .code(status)
      .send({ message: status === 500 ? 'The server failed; its log says why.' : error.message });
  });
  addHealthRoutes(app, server, settings);
  addOauth2Callback(app, server);
  app.register(async (scope) => addTriggerRoutes(scope, server, settings));
  app.register(async (scope) => addApi(scope, server, settings));
  addWebApp(app, settings);
  return app;
}
