// The nodes that are attached to an agent as tools. Each becomes a step with the field `tool`.
import { objectSchema } from '../../../steps/ai/schema.ts';
import type { Json } from '../../../workflow/json.ts';
import { optional, renamed, required } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import { mappedInputs } from '../nodes/sub-workflow.ts';
import { credentialOf } from '../options.ts';
import type { Translator } from '../translator.ts';
import { chosenSchema } from './schemas.ts';
import { type Options, PACKAGE, type Translate, translator } from './shared.ts';

export const INPUT = "{{ $fromAI('input') }}";

const ONE_TEXT = objectSchema([{ name: 'input', schema: { type: 'string' }, required: false }]);

/** `own` is what the translator says of the tool. n8n asks nobody before a tool acts, and tells only the model if it fails. */
function toolStep(node: NodeReader, { tool: own, ...step }: ReturnType<Translate>): ReturnType<Translate> {
  node.ignore('descriptionType');
  const written = optional(node, 'toolDescription');
  const description = node.raw('descriptionType') === 'auto' ? undefined : written;
  const mergesItem = node.neighbours.users.some(
    ({ type, typeVersion }) => type.startsWith(`${PACKAGE}agent`) && typeVersion >= 3,
  );
  return {
    ...step,
    tool: { description, item: mergesItem ? 'both' : 'agent', approval: false, fatal: false, ...(own as Options) },
  };
}

export function toolTranslator(name: string, newest: number[], translate: Translate, families?: string[]): Translator {
  return translator(name, newest, (node) => toolStep(node, translate(node)), { kind: 'tool', families });
}

/** For the `…Tool` variant of a node. */
export function asTool(base: Translator): Translator {
  const translate: Translate = (node) => toolStep(node, { ...base.translate(node), tool: { reply: shortened(node) } });
  return { ...base, kind: 'tool', translate: translate as Translator['translate'] };
}

/** Early versions have a name apart from the node's. */
export function aboutTool(
  node: NodeReader,
  hasOwnName: boolean,
  nameAt = 'name',
  descriptionAt = 'description',
): Options {
  const name = optional(node, nameAt);
  return {
    name:
      hasOwnName && name
        ? String(name)
            .replace(/[^\w-]+/g, '_')
            .slice(0, 64)
        : undefined,
    description: optional(node, descriptionAt),
  };
}

/** What "optimize response" leaves of the reply to a request. */
export function shortened(node: NodeReader): string | undefined {
  if (!/httpRequest/i.test(node.node.type)) return undefined;
  const [field, names, selector, length] = ['dataField', 'fields', 'cssSelector', 'maxLength'].map((name) =>
    optional(node, name),
  );
  const type = node.choice('responseType', ['json', 'html', 'text']);
  const keep = node.choice('fieldsToInclude', ['all', 'selected', 'except']);
  const [isCut, textOnly] = [node.flag('truncateResponse'), node.flag('onlyContent') || type === 'text'];
  const omitted = optional(node, 'elementsToOmit');
  if (!node.flag('optimizeResponse')) return undefined;
  if (type !== 'json') {
    if ((selector ?? 'body') !== 'body' || omitted) node.lacks('choosing parts of a page for the model');
    const bare = ".replace(/<(script|style)\\b[^]*?<\\/\\1>/gi, '').removeTags().replace(/\\s+/g, ' ')";
    const cut = isCut ? `.slice(0, ${Number(length) || 1000})` : '';
    return `{{ String($response[0]?.data ?? JSON.stringify($response))${textOnly ? bare : ''}${cut} }}`;
  }
  const list = String(names ?? '')
    .split(',')
    .flatMap((name) => name.trim() || []);
  if (keep !== 'all' && list.some((name) => /[.{]/.test(name)))
    node.lacks('choosing fields by a path or an expression');
  const entries = field ? `$response.flatMap((item) => item[${JSON.stringify(field)}] ?? [])` : '$response';
  const test = `${keep === 'except' ? '!' : ''}${JSON.stringify(list)}.includes(name)`;
  const chosen = `.map((entry) => Object.fromEntries(Object.entries(entry).filter(([name]) => ${test})))`;
  return `{{ ${entries}${keep === 'all' ? '' : chosen} }}`;
}

/** The arguments of a tool that has one `query`, and the expression that gives it. */
function queryOf(node: NodeReader, requireAll: boolean): { schema: Json; query: string } {
  node.ignore('schemaType', 'jsonSchemaExample', 'inputSchema');
  if (!node.flag('specifyInputSchema')) return { schema: ONE_TEXT, query: "$fromAI('input')" };
  return { schema: chosenSchema(node, { some_input: '' }, requireAll), query: '$fromAI()' };
}

const workflowTool: Translate = (node) => {
  node.choice('source', ['database']);
  node.ignore('workflowJson', 'responsePropertyName');
  const mapped = node.version >= 2 ? mappedInputs(node) : { fields: extraFields(node), convert: true };
  const { schema, query } = queryOf(node, false);
  const asksForFields = node.version >= 2 && /\$fromAI/i.test(JSON.stringify(mapped));
  return {
    type: 'sub-workflow',
    workflow: required(node, 'workflowId'),
    ...mapped,
    fields: [{ name: 'query', value: `{{ ${asksForFields ? '$fromAI()' : query} }}` }, ...(mapped.fields ?? [])],
    fieldsOnly: true,
    tool: {
      ...aboutTool(node, node.version < 2.2),
      arguments: asksForFields ? undefined : schema,
      reply: node.version <= 2 ? '{{ $response[0] }}' : undefined,
    },
  };
};

function extraFields(node: NodeReader): Options[] {
  return node.rows('fields.values').map((row) => {
    const kind = node.choice(`${row}.type`, [
      'stringValue',
      'numberValue',
      'booleanValue',
      'arrayValue',
      'objectValue',
    ]);
    const value = node.value(`${row}.${kind}`, kind === 'booleanValue' ? true : '');
    return { name: node.value(`${row}.name`, ''), value, type: kind.replace('Value', '') };
  });
}

const codeTool: Translate = (node) => {
  if (node.choice('language', ['javaScript', 'python']) === 'python') node.lacks('Python');
  node.ignore('pythonCode');
  const { schema, query } = queryOf(node, node.version >= 1.3);
  const source = node.raw('jsCode') ?? 'return query.toUpperCase()';
  return {
    type: 'code',
    // The wrapping keeps the numbers of the lines.
    code: `const query = ${query}; const response = await (async () => { ${source}\n})();\nreturn [{ json: { response } }];`,
    tool: { ...aboutTool(node, node.version < 1.2), arguments: schema, reply: '{{ $response[0].response }}' },
  };
};

const think: Translate = (node) => ({
  type: 'no-op',
  tool: {
    description:
      optional(node, 'description') ?? 'A place to think a hard step through. It fetches and changes nothing.',
    item: 'arguments',
    arguments: ONE_TEXT,
    reply: '{{ $response[0].input }}',
  },
});

const calculator: Translate = () => ({
  type: 'ai.calculate',
  formula: INPUT,
  tool: { reply: '{{ $response[0].result }}' },
});

const wikipedia: Translate = () => ({
  type: 'http',
  url: 'https://en.wikipedia.org/w/api.php',
  query: {
    action: 'query',
    format: 'json',
    formatversion: 2,
    generator: 'search',
    gsrsearch: INPUT,
    gsrlimit: 3,
    prop: 'extracts',
    exintro: 1,
    explaintext: 1,
  },
  tool: {
    description: 'Searches Wikipedia, and gives the opening of the best articles.',
    reply: '{{ $response[0].query?.pages ?? [] }}',
  },
});

const serpApi: Translate = (node) => {
  const names = ['gl', 'hl', 'device', 'no_cache', 'google_domain'].map((name) => [name, name]);
  return {
    type: 'http',
    url: 'https://serpapi.com/search.json',
    credential: credentialOf(node, 'serpApi'),
    query: { q: INPUT, ...renamed(node, 'options', Object.fromEntries(names)) },
    tool: {
      description: 'Searches the web.',
      reply:
        '{{ $response[0].answer_box ?? $response[0].organic_results?.map(({ title, link, snippet }) => ({ title, link, snippet })) ?? [] }}',
    },
  };
};

export const tools = [
  toolTranslator('toolWorkflow', [1.3, 2.2], workflowTool),
  toolTranslator('toolCode', [1.3], codeTool),
  toolTranslator('toolThink', [1.1], think),
  toolTranslator('toolCalculator', [1], calculator),
  toolTranslator('toolWikipedia', [1], wikipedia),
  toolTranslator('toolSerpApi', [1], serpApi),
];
