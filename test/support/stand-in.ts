// A local stand-in for a service. It takes only the requests that the service's own documents define, and a test fails
// if any other reaches it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { z } from 'zod';
import { addCredential } from '../../src/operations/credentials/credentials.ts';

export const TOKEN = 'stand-in-token-0123456789';

/** A reply other than 200 with JSON. A body that is text or bytes is sent as it is. */
export class Answer {
  constructor(status, body, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

/**
 * Serves `routes` for all the tests of a file, and stores a credential named `name` that leads to them.
 *
 * A route is `'POST /v1/things/{id}': { query, body, reply }`. `query` is a zod shape, and other parameters are refused;
 * `body` is a zod schema for the JSON, the form or else the text. `reply({ params, query, body, bytes, headers })` gives
 * JSON or an `Answer`.
 */
export function useStandIn(masar, { name, routes, credential, isSigned }) {
  const faults = [];
  const violations = [];
  const standIn = {
    url: '',
    /** The requests of the current test. */
    calls: [],
    callsTo: (route) => standIn.calls.filter((call) => call.route === route),
    /** The next request for the route gets this answer, and is not applied. */
    refuseNext: (route, answer) => faults.push({ route, answer }),
    /** The next request for the route is applied, and its connection is cut before the reply. */
    loseNextReply: (route) => faults.push({ route, lost: true }),
  };
  const patterns = Object.keys(routes).map((route) => {
    const source = route.replace(/[.$()*+?]/g, '\\$&').replace(/\{(\w+)\}/g, '(?<$1>[^/]+?)');
    return { route, pattern: new RegExp(`^${source}$`) };
  });
  const signed = isSigned ?? (({ headers }) => headers.authorization === `Bearer ${TOKEN}`);

  async function answer(request) {
    const url = new URL(request.url, standIn.url);
    const line = `${request.method} ${url.pathname}`;
    // Of two routes that fit, the one that spells more out is meant.
    const [found] = patterns
      .filter(({ pattern }) => pattern.test(line))
      .sort((a, b) => b.route.length - a.route.length);
    if (!found) throw new Error('there is no such route');
    const { route, pattern } = found;
    const { query = {}, body = z.undefined(), reply } = routes[route];
    const bytes = Buffer.concat(await request.toArray());
    const params = Object.entries(pattern.exec(line).groups ?? {}).map(([key, part]) => [
      key,
      decodeURIComponent(part),
    ]);
    const { headers } = request;
    const call = { route, url, headers, bytes, params: Object.fromEntries(params) };
    if (!signed(call)) throw new Error('it lacks the credential');
    call.query = z.strictObject(query).parse(fieldsOf(url.searchParams));
    call.body = body.parse(contentOf(bytes, headers['content-type']));
    standIn.calls.push(call);
    const at = faults.findIndex((fault) => fault.route === route);
    const [fault] = at < 0 ? [] : faults.splice(at, 1);
    const result = fault?.answer ?? (await reply(call));
    return fault?.lost ? undefined : result instanceof Answer ? result : new Answer(200, result);
  }

  const server = createServer(async (request, response) => {
    const given = await answer(request).catch((error) => {
      violations.push(`${request.method} ${request.url}: ${error.issues ? z.prettifyError(error) : error.stack}`);
      return new Answer(400, violations.at(-1));
    });
    if (!given) return response.destroy();
    const isJson = typeof given.body === 'object' && !Buffer.isBuffer(given.body);
    response.writeHead(given.status, { ...(isJson && { 'content-type': 'application/json' }), ...given.headers });
    response.end(isJson ? JSON.stringify(given.body) : given.body);
  });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    standIn.url = `http://127.0.0.1:${server.address().port}`;
    const { kind, ...values } = credential ?? { kind: 'bearer', token: TOKEN };
    const written = { ...values, baseUrl: standIn.url + (values.baseUrl ?? '') };
    await addCredential(masar.installation, { name, kind, owner: 'test', written });
  });
  afterEach(() => {
    standIn.calls.length = 0;
    expect({ violations: violations.splice(0), unusedFaults: faults.splice(0) }).toEqual({
      violations: [],
      unusedFaults: [],
    });
  });
  afterAll(() => {
    server.close();
    server.closeAllConnections();
  });
  return standIn;
}

/** A name that comes several times has a list. */
function fieldsOf(parameters) {
  return Object.fromEntries(
    [...parameters].map(([name, value]) => [
      name,
      parameters.getAll(name).length > 1 ? parameters.getAll(name) : value,
    ]),
  );
}

function contentOf(bytes, type = '') {
  if (bytes.length === 0) return undefined;
  if (type.startsWith('application/json')) return JSON.parse(bytes);
  return type.startsWith('application/x-www-form-urlencoded') ? fieldsOf(new URLSearchParams(`${bytes}`)) : `${bytes}`;
}

/** An n8n export in which one app node gets an item for each entry of the event's `items`. */
export function n8nWorkflow(type, typeVersion, parameters, credentials, more = {}) {
  const node = (name, nodeType, rest) => ({ name, type: `n8n-nodes-base.${nodeType}`, typeVersion: 1, ...rest });
  const to = (name) => ({ main: [[{ node: name, type: 'main', index: 0 }]] });
  const attached = Object.entries(credentials).map(([credentialType, id]) => [credentialType, { id }]);
  return {
    nodes: [
      node('Start', 'manualTrigger'),
      node('Items', 'splitOut', { parameters: { fieldToSplitOut: 'items' } }),
      node('App', type, { typeVersion, parameters, credentials: Object.fromEntries(attached), ...more }),
    ],
    connections: { Start: to('Items'), Items: to('App') },
  };
}
