import { afterAll, beforeAll, expect, test } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { exported, node, said, useModels } from '../ai/support.ts';
import { useInstallation } from '../support/in-process.ts';
import { Postgres, psql, startRedis } from '../support/servers.ts';

const masar = useInstallation();
const models = useModels(() => masar.installation);
const postgres = new Postgres();
let redis: Awaited<ReturnType<typeof startRedis>>;

beforeAll(async () => {
  [, redis] = await Promise.all([postgres.start(), startRedis()]);
  const logins = {
    postgres: { port: postgres.port, user: 'masar', database: 'postgres' },
    redis: { port: Number(new URL(redis.url).port) },
  };
  for (const [kind, login] of Object.entries(logins))
    await addCredential(masar.installation, {
      name: kind,
      kind,
      owner: 'test',
      written: { host: '127.0.0.1', ...login },
    });
});
afterAll(async () => {
  postgres.dispose();
  await redis.stop();
});

test.each([
  ['memoryPostgresChat', 'postgres', {}],
  ['memoryRedisChat', 'redis', { sessionTTL: 60 }],
])('%s gives each session its latest exchanges', async (type, kind, more) => {
  const memory = [
    { ...node('Memory', type, 1.3, { contextWindowLength: 2, ...more }), credentials: { [kind]: { id: kind } } },
  ];
  const document = exported(
    node('Agent', 'agent', 2, {}, { memory, languageModel: [node('Model', 'lmChatOpenAi', 1.2)] }),
  );
  for (const [who, chatInput] of ['a1', 'a2', 'b3', 'a4', 'a5']) {
    models.say(`re ${chatInput}`);
    expect((await masar.run(document, { sessionId: `${who}'`, chatInput })).error).toBeUndefined();
  }
  expect(said(models.turns[2])).toEqual(['user: 3']);
  expect(said(models.turns[4])).toEqual(['user: 2', 'assistant: re 2', 'user: 4', 'assistant: re 4', 'user: 5']);
  if (kind === 'postgres')
    expect(
      await psql(`${postgres.url}/postgres`, "select message->>'type' from n8n_chat_histories where id = 2"),
    ).toContain('ai');
});
