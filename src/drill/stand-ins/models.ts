// What a model says, in the protocol that it was asked in. `{}` would be no answer in any of them.
import { hash } from 'node:crypto';
import type { Sending } from '../../engine/ports.ts';
import { asText, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import type { ScriptedReply } from '../script.ts';

type Call = { id: string; tool: string; input: Json };

const PROTOCOLS: [path: RegExp, asks: string, speak: (text: string, calls: Call[]) => JsonObject][] = [
  [
    /\/chat\/completions$/,
    'messages',
    (content, calls) => {
      const tool_calls = calls.map(({ id, tool, input }) => ({
        id,
        type: 'function',
        function: { name: tool, arguments: JSON.stringify(input) },
      }));
      const message = { role: 'assistant', content, ...(calls.length > 0 && { tool_calls }) };
      return { choices: [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }] };
    },
  ],
  [
    /\/v1\/messages$/,
    'max_tokens',
    (text, calls) => ({
      type: 'message',
      content: [
        { type: 'text', text },
        ...calls.map(({ id, tool, input }) => ({ type: 'tool_use', id, name: tool, input })),
      ],
      stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 0, output_tokens: 0 },
    }),
  ],
  [
    /:generateContent$/,
    'contents',
    (text, calls) => {
      const parts = [{ text }, ...calls.map(({ tool, input }) => ({ functionCall: { name: tool, args: input } }))];
      return { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] };
    },
  ],
];

/** Undefined for a request that is not to a model. Where the test is silent, a step's `sample` has `says` or `calls`. */
export function modelReply(
  url: string,
  request: Json,
  scripted: ScriptedReply,
  { key, sample }: Sending,
): Json | undefined {
  const { pathname } = new URL(url);
  const [, , speak] = PROTOCOLS.find(([path, asks]) => path.test(pathname) && valueAt(request, [asks])) ?? [];
  if (!speak) return undefined;
  const isSilent = scripted.says === undefined && !scripted.calls;
  const { calls = [], says = calls.length > 0 ? '' : 'OK' } = isSilent
    ? ((sample?.() ?? {}) as ScriptedReply)
    : scripted;
  const numbered = calls.map((call, index) => ({ id: `call-${hash('sha256', key).slice(0, 8)}-${index}`, ...call }));
  return speak(asText(says), numbered);
}
