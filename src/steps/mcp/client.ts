// The tools of other MCP servers.

import { z } from 'zod';
import type { FileHandle, NewItem } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import type { McpRequest } from '../../outbound/mcp/channel.ts';
import { CALL_IT_REPEATABLE, type Effect } from '../../workflow/effect.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration, text } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { jsonLanguage } from '../../workflow/languages/index.ts';
import { optionIn } from '../../workflow/languages/language.ts';
import { objectOrText } from '../ai/options.ts';
import { convert } from '../data/convert.ts';
import { fieldNames } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { httpEffect } from '../http/effect.ts';
import { type Described, requestOptions } from '../http/options.ts';
import { prepare } from '../http/request.ts';
import { actionFor } from '../http/send.ts';

const server = z.strictObject({
  url: z.string().describe('Where the server is.'),
  transport: z
    .enum(['http', 'sse'])
    .default('http')
    .describe('Streamable HTTP, or the older one with server-sent events.'),
  credential: requestOptions.shape.credential,
  timeout: duration.prefault('1m').describe('How long to wait for the server.'),
});

type Listed = { name: string; description?: string; inputSchema: JsonObject; annotations?: { readOnlyHint?: boolean } };
type Part = { type: string; text?: string; file?: FileHandle };
type Result = { content: Part[]; structuredContent?: JsonObject; isError?: boolean };

function effect({ url = '' }: JsonObject): Effect {
  return { safety: 'once', systems: httpEffect({ url }).systems, remedy: CALL_IT_REPEATABLE };
}

export const mcpTools = defineStep({
  type: 'mcp.tools',
  summary:
    'Gives an agent the tools of an MCP server. Those that the server does not call read-only wait for approval.',
  options: server.extend({
    only: fieldNames.optional().describe('The names of the tools to offer. Default: all.'),
    except: fieldNames.default([]).describe('The names of those to leave out.'),
  }),
  neverEmpty: ['only'],
  toolbox: true,
  effect,
  run: (context) =>
    context.each(async (_, options) => {
      const { name, arguments: given, readOnly } = context.toolArguments ?? {};
      if (name === undefined) {
        const { only, except } = options;
        return ((await send(context, 0, options, true)) as Listed[])
          .filter((tool) => (only?.includes(tool.name) ?? true) && !except.includes(tool.name))
          .map(({ name, description = '', inputSchema, annotations }) => ({
            json: { name, description, inputSchema, readOnly: annotations?.readOnlyHint === true },
          }));
      }
      const result = await call(context, 0, options, readOnly === true, {
        name: String(name),
        arguments: given as JsonObject,
      });
      return itemOf({ content: result.content, ...(result.content.length === 0 && result) });
    }),
});

export const mcpCall = defineStep({
  type: 'mcp.call',
  languageOf: optionIn('arguments', jsonLanguage),
  summary: 'Calls one tool of an MCP server for each item, and gives its `content` and any `structuredContent`.',
  options: server.extend({
    call: text.describe('The name of the tool.'),
    arguments: objectOrText.default({}).describe('What the tool is given.'),
    parseText: z.boolean().default(false).describe('Read text in the result that is a JSON object or list.'),
  }),
  effect,
  run: (context) =>
    context.each(async (_, options, index) => {
      const result = await call(context, index, options, false, { name: options.call, arguments: options.arguments });
      const parsed = (said: string): Json => convert(said, 'object') ?? convert(said, 'array') ?? said;
      const content = result.content.map((part) =>
        options.parseText && part.text ? { ...part, text: parsed(part.text) } : part,
      );
      return itemOf({ ...result, content } as Result);
    }),
});

async function call(...given: Required<Parameters<typeof send>>): Promise<Result> {
  const { isError, ...result } = (await send(...given)) as Result;
  if (!isError) return result;
  const said = result.content.flatMap((part) => part.text ?? []).join('\n');
  throw new MasarError('tool-failed', said || 'the tool failed, and did not say why');
}

function send(
  context: StepContext<unknown>,
  item: number,
  { url, credential, transport, timeout }: z.output<typeof server>,
  reads: boolean,
  called?: McpRequest['call'],
): Promise<Json> {
  const prepared = prepare({ method: 'GET', url, credential } as Described);
  const request: McpRequest = { server: prepared.request, transport, ...(called && { call: called }) };
  return context.act(item, {
    ...actionFor(prepared, timeout),
    channel: 'mcp',
    safety: reads ? 'read' : 'once',
    request,
    sample: () => (called ? { content: [] } : []),
  });
}

/** Images and audio become the item's files. */
function itemOf(result: Result): NewItem {
  const files: Record<string, FileHandle> = {};
  const content = result.content.map(({ file, ...part }) => {
    if (!file) return part;
    const key = `data_${Object.keys(files).length}`;
    files[key] = file;
    return { ...part, file: key };
  });
  return { json: { ...result, content } as JsonObject, ...(Object.keys(files).length > 0 && { files }) };
}
