import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { approval } from '../ai/approval.ts';
import { toolNames, toolsIn } from '../ai/prompt.ts';
import { Toolkit } from '../ai/toolkit.ts';
import { defineStep } from '../define.ts';

export const MCP_TRIGGER = 'mcp.server';

export const mcpAnswer = defineStep({
  type: 'mcp.answer',
  summary: `Follows an \`${MCP_TRIGGER}\` trigger: lists the tools to the client, or runs the one that it calls.`,
  options: z.strictObject({ tools: toolNames, approval }),
  literal: ['tools'],
  evaluates: 'first',
  needsTrigger: MCP_TRIGGER,
  tools: toolsIn,
  async run(context, services) {
    const { tools, approval: settings } = context.options();
    const [item] = context.items;
    if (!item || context.items.length > 1) throw new MasarError('bad-input', 'it needs the one item of its trigger');
    const toolkit = await Toolkit.open({ context, services, index: 0 }, tools, settings);
    const { name, arguments: given = {} } = item.json;
    let result: JsonObject;
    if (name === undefined) {
      const listed = toolkit.offers.map(({ name, description, inputSchema, changes }) => ({
        name,
        description,
        inputSchema,
        annotations: { readOnlyHint: !changes },
      }));
      result = { tools: listed };
    } else {
      const { text, failed } = await toolkit.use('call', String(name), given);
      result = { content: [{ type: 'text', text }], isError: failed };
    }
    await context.answer(result);
    return [[{ json: result, from: item }]];
  },
});
