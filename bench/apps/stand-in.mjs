// What the cases call: an echo, a list in pages, and a model that uses its first tool once and then repeats the result.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

function completion({ model, messages, tools }) {
  const { role, content } = messages.at(-1);
  const input = typeof content === 'string' ? content : content[0].text;
  const call = { name: tools[0].function.name, arguments: JSON.stringify({ input }) };
  const [finish_reason, said] =
    role === 'tool'
      ? ['stop', { content: input }]
      : ['tool_calls', { content: null, tool_calls: [{ id: 'call', type: 'function', function: call }] }];
  const choices = [{ index: 0, finish_reason, message: { role: 'assistant', ...said } }];
  const usage = { prompt_tokens: 20, completion_tokens: 5, total_tokens: 25 };
  return { id: 'turn', object: 'chat.completion', created: 1, model, choices, usage };
}

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
  const body = request.method === 'POST' ? await json(request) : { id: Number(searchParams.get('page')) };
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(pathname.endsWith('/completions') ? completion(body) : body));
}).listen(Number(process.argv[2]), '127.0.0.1');
