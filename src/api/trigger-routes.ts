import { finished } from 'node:stream/promises';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Shares } from '../engine/shares.ts';
import type { Server } from '../server/server.ts';
import type { Answer, Call, Route } from '../triggers/define.ts';
import { wantsPage } from '../triggers/pages/address.ts';
import { errorPage } from '../triggers/pages/notices.ts';
import { Resumer } from '../triggers/resume.ts';
import type { Router } from '../triggers/router.ts';
import { MasarError } from '../workflow/error.ts';
import type { JsonObject } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { readBody } from './body.ts';
import { corsHeaders, methodsAt } from './cors.ts';
import { CALL_BYTES, Seat } from './seat.ts';
import { answerSignalUrl } from './signal-url.ts';
import { answerTaskLink, redirectToTask } from './task-pages.ts';

export interface TriggerRouteSettings {
  maxBody: number;
  /** Where the server is reached from outside. */
  baseUrl(): string;
}

/** An answer may carry users' content, which must not run as a page of this origin. */
const SANDBOX = 'sandbox allow-downloads allow-forms allow-modals allow-popups allow-scripts';

/** Hands calls to the triggers with their bytes untouched, since a signature is made over those. */
export function addTriggerRoutes(app: FastifyInstance, server: Server, settings: TriggerRouteSettings): void {
  const { triggers, engine, installation, monitor } = server;
  const { maxBody } = settings;
  // The largest body must fit, both as it came and decompressed.
  const lobby = new Shares(Math.max(limits.callsUnderWayBytes, 8 * maxBody));

  async function handle(request: FastifyRequest, reply: FastifyReply, tests?: Router): Promise<unknown> {
    const { method, url, headers } = request;
    const queryAt = url.indexOf('?');
    const path = queryAt < 0 ? url : url.slice(0, queryAt);
    const preflightFor = method === 'OPTIONS' ? headers['access-control-request-method'] : undefined;
    let router = tests ?? triggers.router;
    let match = router.find(preflightFor ?? method, path);
    if (!match && !tests) {
      // A script that publishes and then calls at once must not meet a 404.
      await triggers.refresh();
      router = triggers.router;
      match = router.find(preflightFor ?? method, path);
      // A sender gives up on a 404.
      if (!match && triggers.isBehind) throw new MasarError('unavailable', 'the published workflows cannot be read');
    }
    if (!match) {
      const methods = methodsAt(router, path).join(', ');
      if (methods && method === 'OPTIONS') return reply.code(204).header('allow', methods).send();
      const nobody = tests ? 'nobody is listening for a test event at' : 'no published workflow answers';
      throw new MasarError('not-found', `${nobody} ${method} ${path}${methods && `; use ${methods}`}`);
    }
    // Set first, so that a page can read a refusal too.
    if (headers.origin) reply.headers(corsHeaders(match.route, methodsAt(router, path), headers));
    if (preflightFor) return reply.code(204).send();

    return serve(request, reply, match.route, match.params);
  }

  async function serve(
    request: FastifyRequest,
    reply: FastifyReply,
    route: Pick<Route, 'of' | 'handle'>,
    params: Call['params'] = {},
  ): Promise<unknown> {
    const { method, url, headers } = request;
    const { of } = route;
    const seat = new Seat(
      lobby,
      of?.workflow ?? '',
      (why) => of && monitor.refused({ ...of, reason: 'overload' }, why),
    );
    try {
      const body = await readBody(request, maxBody, seat);
      seat.hold(CALL_BYTES);
      const answer = await route.handle({
        method,
        url,
        headers,
        params,
        query: { ...(request.query as JsonObject) },
        body,
        maxBody,
        hold: seat.hold,
        address: () => request.ip,
        baseUrl: settings.baseUrl(),
      });
      if (typeof answer.body === 'string') seat.keepFor(reply.raw, answer.body.length);
      return send(reply, answer);
    } finally {
      seat.leave();
    }
  }

  for (const root of ['webhook', 'mcp']) app.all(`/${root}/*`, handle);
  for (const root of ['form', 'chat']) app.all(`/${root}/*`, { onSend: asPage }, handle);
  for (const root of ['webhook', 'form', 'chat', 'mcp'])
    app.all(`/${root}-test/*`, async (request, reply) => {
      const { Listeners } = await import('../server/listeners.ts');
      return handle(request, reply, await Listeners.of(server).router());
    });

  const resumer = new Resumer(engine, installation.services, (...asked) => redirectToTask(installation, ...asked));
  const links: Record<string, (rest: string, call: Call) => Promise<Answer>> = {
    '/resume/': (rest, call) => resumer.receive(rest, call),
    '/signal/': (token, call) => answerSignalUrl(server, token, call),
    '/task/': (token, call) => answerTaskLink(server, token, call),
  };
  for (const [root, answer] of Object.entries(links))
    app.all(`${root}*`, { onSend: asPage }, (request, reply) =>
      serve(request, reply, { handle: (call) => answer(call.url.slice(root.length).replace(/\?.*/s, ''), call) }),
    );
}

/** A person in a browser is told of an error by a page. */
async function asPage(request: FastifyRequest, reply: FastifyReply, payload: unknown): Promise<unknown> {
  const isJson = String(reply.getHeader('content-type')).includes('json');
  if (reply.statusCode < 400 || !isJson || !wantsPage(request)) return payload;
  // A browser shows no answer that comes before it has finished sending.
  await finished(request.raw.resume()).catch(() => {});
  const { headers, body } = errorPage(reply.statusCode, request.headers['accept-language']);
  reply.headers(headers);
  return body;
}

function send(reply: FastifyReply, { status, headers = {}, body }: Answer): FastifyReply {
  const own = headers['content-security-policy'];
  // A browser enforces every policy that it is given, so a workflow's own can only add to the sandbox.
  const policy = own ? [own, SANDBOX].flat() : SANDBOX;
  return reply.code(status).headers(headers).header('content-security-policy', policy).send(body);
}
