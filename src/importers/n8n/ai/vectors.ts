// The nodes for vector stores, and those that answer from one.
import { optional, required } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import { fieldsOf, rowAt } from '../nodes/http-shared.ts';
import { credentialOf } from '../options.ts';
import { promptOf } from './chains.ts';
import { loaderOf } from './documents.ts';
import { connectionOf, modelsOf } from './models.ts';
import { concurrencyOf, type Options, type Parts, readPart, type Translate, translator } from './shared.ts';
import { aboutTool, INPUT, toolTranslator } from './tools.ts';

const EMBEDDINGS: Parts<Options> = {
  embeddingsOpenAi: [
    1.2,
    (node) =>
      embedder(node, 'openai', 'openAiApi', node.version === 1 ? 'text-embedding-ada-002' : 'text-embedding-3-small'),
  ],
  embeddingsAzureOpenAi: [1, (node) => embedder(node, 'azure', 'azureOpenAiApi', '')],
  embeddingsGoogleGemini: [1, (node) => embedder(node, 'gemini', 'googlePalmApi', 'gemini-embedding-001')],
  embeddingsMistralCloud: [1, (node) => embedder(node, 'mistral', 'mistralCloudApi', 'mistral-embed')],
  embeddingsOllama: [1, (node) => embedder(node, 'ollama', 'ollamaApi', 'llama3.2')],
};

const STORES: Record<string, (node: NodeReader) => Options> = {
  vectorStoreInMemory(node) {
    node.safer('the store is kept on disk, and outlasts a restart');
    const key = optional(node, 'memoryKey') ?? 'vector_store_key';
    // In the early versions each workflow has stores of its own.
    return { name: node.version < 1.2 ? `{{ $workflow.id }}/${key}` : key };
  },
  vectorStorePinecone: (node) => ({
    ...elsewhere(node, 'pinecone', 'pineconeIndex'),
    namespace: optional(node, 'options.pineconeNamespace'),
  }),
  vectorStoreQdrant: (node) => elsewhere(node, 'qdrant', 'qdrantCollection'),
  vectorStoreSupabase: (node) => ({
    ...elsewhere(node, 'supabase', 'tableName'),
    function: optional(node, 'options.queryName'),
  }),
};

function embedder(node: NodeReader, provider: string, credential: string, usual: string): Options {
  node.ignore('options.batchSize', 'options.encodingFormat');
  if (node.flag('options.stripNewLines')) node.differs('line breaks stay in the text that the model is given');
  return {
    ...connectionOf(node, provider, credential, optional(node, 'model') ?? optional(node, 'modelName') ?? usual),
    url: optional(node, 'options.baseURL'),
    dimensions: optional(node, 'options.dimensions'),
  };
}

function elsewhere(node: NodeReader, kind: string, name: string): Options {
  return { kind, name: required(node, name), credential: credentialOf(node, `${kind}Api`) };
}

/** What every use of a store has. */
function common(node: NodeReader, store: (node: NodeReader) => Options): Options {
  const [part] = node.fold('ai_embedding');
  if (!part) node.isIncomplete('no model for embeddings is attached to it');
  if (node.flag('useReranker')) node.lacks('a reranker');
  return { embeddings: readPart(part, EMBEDDINGS), store: store(node) };
}

function searched(node: NodeReader, store: (node: NodeReader) => Options): Options {
  const where = fieldsOf(node.rows('options.metadata.metadataValues').map((row) => rowAt(node, row)));
  return { ...common(node, store), where, top: optional(node, 'topK') };
}

function passageOf(node: NodeReader): Options {
  const metadata = node.flag('includeDocumentMetadata', true) ? '{{ $response.metadata }}' : undefined;
  return { pageContent: '{{ $response.text }}', metadata };
}

const asStep =
  (store: (node: NodeReader) => Options): Translate =>
  (node) => {
    const mode = node.choice('mode', ['retrieve', 'insert', 'load']);
    if (mode === 'retrieve') node.isIncomplete('it is set to be searched by another node, and is attached to none');
    if (mode !== 'insert')
      return {
        type: 'ai.search',
        ...searched(node, store),
        text: required(node, 'prompt'),
        shape: { document: passageOf(node), score: '{{ $response.score }}' },
      };
    node.ignore('embeddingBatchSize');
    node.differs('a passage has only the metadata that the loader names, and one that is there already is kept once');
    return {
      type: 'ai.index',
      ...common(node, store),
      ...loaderOf(node),
      allowEmpty: true,
      clear: optional(node, 'clearStore') ?? optional(node, 'options.clearNamespace'),
      shape: passageOf(node),
    };
  };

const asTool =
  (store: (node: NodeReader) => Options): Translate =>
  (node) => {
    node.choice('mode', ['retrieve-as-tool']);
    const tool = aboutTool(node, node.version < 1.3, 'toolName', 'toolDescription');
    return { type: 'ai.search', ...searched(node, store), text: INPUT, shape: passageOf(node), tool };
  };

const SEARCHED: Parts<Options> = Object.fromEntries(
  Object.entries(STORES).map(([name, store]) => [
    name,
    [
      1.3,
      (node: NodeReader) => {
        node.choice('mode', ['retrieve']);
        return searched(node, store);
      },
    ],
  ]),
);

function attachedStore(node: NodeReader): Options {
  const [part] = node.fold('ai_vectorStore');
  if (!part) node.isIncomplete('no vector store is attached to it');
  return { ...readPart(part, SEARCHED), top: optional(node, 'topK') };
}

const answeringTool: Translate = (node) => ({
  type: 'ai.answer',
  ...modelsOf(node),
  ...attachedStore(node),
  text: INPUT,
  tool: { ...aboutTool(node, node.version === 1), reply: '{{ $response[0].output }}' },
});

const answeringChain: Translate = (node) => {
  const [retriever] = node.fold('ai_retriever');
  if (!retriever) node.isIncomplete('no retriever is attached to it');
  const text = promptOf(node, 'query', { 1: 'input', 1.1: 'chat_input', 1.2: 'chatInput' });
  return {
    type: 'ai.answer',
    ...modelsOf(node),
    ...readPart(retriever, { retrieverVectorStore: [1, attachedStore] }),
    text,
    instructions: optional(node, 'options.systemPromptTemplate')
      ?.toString()
      .replace(/(?<!\{)\{(question|input)\}/g, () => String(text)),
    concurrency: concurrencyOf(node, 'options.batching', node.version >= 1.6 ? 5 : 1),
    shape: { response: node.version < 1.5 ? { text: '{{ $response.text }}' } : '{{ $response.text }}' },
  };
};

export const vectorNodes = [
  ...Object.entries(STORES).flatMap(([name, store]) => [
    translator(name, [1.3], asStep(store)),
    toolTranslator(name, [1.3], asTool(store)),
  ]),
  toolTranslator('toolVectorStore', [1.1], answeringTool),
  translator('chainRetrievalQa', [1.7], answeringChain),
];
