// Answers one POST of the MCP protocol. It keeps no session, so any process can take the next.

import type { IncomingHttpHeaders } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { excessInJson } from '../../workflow/size.ts';
import type { Answer } from '../define.ts';

/** Both give results in the protocol's form. */
export interface Offering {
  name: string;
  instructions: string | undefined;
  list(): Promise<JsonObject>;
  call(name: string, given: JsonObject): Promise<JsonObject>;
}

export async function answerMcp(offering: Offering, headers: IncomingHttpHeaders, body: Buffer): Promise<Answer> {
  const text = body.toString();
  const excess = excessInJson(text);
  if (excess) throw new MasarError('too-large', `the body ${excess}`);
  const { name, instructions } = offering;
  const server = new Server({ name, version: '1' }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler(ListToolsRequestSchema, () => offering.list());
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    offering.call(params.name, (params.arguments ?? {}) as JsonObject),
  );
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const passed = ['content-type', 'mcp-protocol-version'].flatMap((key) =>
    headers[key] ? [[key, String(headers[key])]] : [],
  );
  const request = new Request('http://localhost/', {
    method: 'POST',
    headers: { ...Object.fromEntries(passed), accept: 'application/json, text/event-stream' },
    body: text,
  });
  try {
    const response = await transport.handleRequest(request);
    return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
  } finally {
    await server.close();
  }
}
