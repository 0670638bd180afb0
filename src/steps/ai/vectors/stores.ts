// Where texts are kept with their vectors. In other systems they are laid out as LangChain lays them out, so that
// what is there already can be searched.
import { z } from 'zod';
import { HTTP_KINDS } from '../../../credentials/kinds/index.ts';
import { packVector, type VectorOperation } from '../../../store/state/vectors.ts';
import type { Safety } from '../../../workflow/effect.ts';
import { text } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { Client } from '../../connectors/client.ts';
import { path, type Request, type Service, type Sparse } from '../../connectors/service.ts';
import { operate } from '../../state/operate.ts';
import { stateOf, type Work } from '../endpoint.ts';

export const store = z
  .strictObject({
    kind: z
      .enum(['built-in', 'pinecone', 'qdrant', 'supabase'])
      .default('built-in')
      .describe('Every workflow shares the built-in ones.'),
    name: text.describe('Of the store, index, collection or table.'),
    credential: z
      .string()
      .min(1)
      .optional()
      .meta({ description: 'For Qdrant and Supabase, with a `baseUrl`.', credentialKinds: HTTP_KINDS }),
    namespace: text.optional().describe('For Pinecone: a part of the index.'),
    function: text.default('match_documents').describe('For Supabase: the function that searches.'),
  })
  .describe('Where the texts are kept.');

type Settings = z.output<typeof store>;
export type Entry = { id: string; text: string; metadata: JsonObject; vector: number[] };
export type Found = { text: string; metadata: JsonObject; score: number };

export interface Store {
  add(entries: Entry[]): Promise<unknown>;
  search(vector: number[], top: number, where: JsonObject): Promise<Found[]>;
  clear?(): Promise<unknown>;
}

const TIMEOUT_MS = 60_000;

export function openStore(work: Work, settings: Settings): Store {
  return { 'built-in': builtIn, pinecone, qdrant, supabase }[settings.kind](work, settings);
}

function builtIn(work: Work, { name }: Settings): Store {
  const place = { on: 'vectors', store: name } as const;
  const apply = async (operation: VectorOperation): Promise<Json | undefined> =>
    (await operate(stateOf(work), operation.do === 'search' ? 'read' : 'write', [operation]))[0];
  return {
    add: (entries) =>
      apply({ ...place, do: 'add', entries: entries.map((each) => ({ ...each, vector: packVector(each.vector) })) }),
    search: async (vector, top, where) =>
      (await apply({ ...place, do: 'search', vector: packVector(vector), top, where })) as Found[],
    clear: () => apply({ ...place, do: 'clear' }),
  };
}

function connect({ context, services, index }: Work, { kind, credential }: Settings, service: Partial<Service> = {}) {
  const api = new Client({
    service: {
      name: kind,
      title: kind,
      credentials: HTTP_KINDS,
      errors: { messages: ['message', 'error.message', 'status.error'] },
      ...service,
    },
    credentials: services.credentials,
    sender: context,
    credential,
    timeout: TIMEOUT_MS,
    index,
    safety: 'read',
  });
  /** Vectors are sent from a file, which keeps them out of the journal. */
  async function send<Body>(safety: Safety, request: Request, json: Sparse): Promise<Body> {
    const file = await services.blobs.put(Buffer.from(JSON.stringify(json)), { mimeType: 'application/json' });
    return api.send<Body>({ method: 'POST', safety, content: [file], contentType: file.mimeType, ...request });
  }
  return { api, send };
}

function pinecone(work: Work, settings: Settings): Store {
  const { name, namespace, credential } = settings;
  const { api, send } = connect(work, settings, {
    baseUrl: 'https://api.pinecone.io',
    headers: { 'X-Pinecone-Api-Version': '2025-04' },
  });
  let origin: string | undefined;
  async function at(route: string): Promise<Request> {
    if (!origin) {
      const { host } = await api.send<{ host: string }>({
        path: path`/indexes/${name}`,
        sample: () => ({ host: 'index.pinecone.invalid' }),
      });
      const isPlain = credential && (await work.services.credentials.baseUrl(credential))?.startsWith('http:');
      origin = `${isPlain ? 'http' : 'https'}://${host.replace(/^https?:\/\//, '')}`;
    }
    return { path: origin + route };
  }
  return {
    async add(entries) {
      const vectors = entries.map(({ id, text, metadata, vector }) => ({
        id,
        values: vector,
        metadata: { ...metadata, text },
      }));
      return send('repeatable', await at('/vectors/upsert'), { vectors, namespace });
    },
    async search(vector, topK, where) {
      const query = {
        vector,
        topK,
        namespace,
        includeMetadata: true,
        filter: Object.keys(where).length > 0 ? where : undefined,
      };
      const { matches } = await send<{ matches: { score: number; metadata?: JsonObject }[] }>(
        'read',
        { ...(await at('/query')), sample: () => ({ matches: [] }) },
        query,
      );
      return matches.map(({ score, metadata: { text = '', ...metadata } = {} }) => ({
        text: String(text),
        metadata,
        score,
      }));
    },
    // A namespace that has never held anything is not found.
    clear: async () =>
      send(
        'repeatable',
        { ...(await at('/vectors/delete')), rules: [{ status: [404], means: 'done' }] },
        { deleteAll: true, namespace },
      ),
  };
}

function qdrant(work: Work, settings: Settings): Store {
  const { api, send } = connect(work, settings);
  const collection = path`/collections/${settings.name}`;
  let exists: boolean | undefined;
  return {
    async add(entries) {
      const asking = { path: `${collection}/exists`, sample: () => ({ result: { exists: true } }) };
      exists ??= (await api.send<{ result: { exists: boolean } }>(asking)).result.exists;
      const json = { vectors: { size: entries[0]?.vector.length, distance: 'Cosine' } };
      if (!exists)
        await api.send({
          method: 'PUT',
          path: collection,
          json,
          safety: 'repeatable',
          rules: [{ status: [409], means: 'done' }],
        });
      exists = true;
      const points = entries.map(({ id, text, metadata, vector }) => ({
        id,
        vector,
        payload: { content: text, metadata },
      }));
      return send('repeatable', { method: 'PUT', path: `${collection}/points`, query: { wait: true } }, { points });
    },
    async search(query, limit, where) {
      const must = Object.entries(where).map(([name, value]) => ({ key: `metadata.${name}`, match: { value } }));
      type Reply = { result: { points: { score: number; payload?: { content?: string; metadata?: JsonObject } }[] } };
      const { result } = await send<Reply>(
        'read',
        { path: `${collection}/points/query`, sample: () => ({ result: { points: [] } }) },
        { query, limit, with_payload: true, filter: { must } },
      );
      return result.points.map(({ score, payload }) => ({
        text: payload?.content ?? '',
        metadata: payload?.metadata ?? {},
        score,
      }));
    },
  };
}

function supabase(work: Work, settings: Settings): Store {
  const { send } = connect(work, settings);
  return {
    add: (entries) =>
      send(
        'once',
        { path: path`/rest/v1/${settings.name}` },
        entries.map(({ text, metadata, vector }) => ({ content: text, metadata, embedding: vector })),
      ),
    async search(query_embedding, match_count, filter) {
      type Row = { content: string; metadata: JsonObject | null; similarity: number };
      const rows = await send<Row[]>(
        'read',
        { path: path`/rest/v1/rpc/${settings.function}`, sample: () => [] },
        { query_embedding, match_count, filter },
      );
      return rows.map(({ content, metadata, similarity }) => ({
        text: content,
        metadata: metadata ?? {},
        score: similarity,
      }));
    },
  };
}
