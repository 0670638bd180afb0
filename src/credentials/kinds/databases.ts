import { z } from 'zod';
import { defineKind, filled, port } from './define.ts';

const server = {
  host: filled,
  password: filled.optional(),
  tls: z
    .enum(['auto', 'verified', 'unverified', 'offered', 'off'])
    .default('auto')
    .describe(
      '`auto` is `verified` for a public address or with a `ca`, and otherwise `offered`: unverified TLS if the server has it.',
    ),
  ca: filled.optional().describe("The certificate that the server's is signed with, as PEM."),
  certificate: filled.optional().describe("Masar's own certificate, as PEM, for a server that asks for one."),
  privateKey: filled.optional().describe('The key of that certificate, as PEM.'),
};
const shown = ['host', 'port', 'database', 'user', 'tls', 'ca', 'certificate'];

export const postgres = defineKind({
  kind: 'postgres',
  summary: 'A login to a PostgreSQL database.',
  fields: z.strictObject({ ...server, port: port.default(5432), database: filled, user: filled }),
  shown,
});

export const mysql = defineKind({
  kind: 'mysql',
  summary: 'A login to a MySQL or MariaDB database.',
  fields: z.strictObject({ ...server, port: port.default(3306), database: filled, user: filled }),
  shown,
});

export const redis = defineKind({
  kind: 'redis',
  summary: 'A Redis or Valkey server.',
  fields: z.strictObject({
    ...server,
    port: port.default(6379),
    database: z.coerce.number('expected the number of a database').int().min(0).default(0),
    user: filled.optional(),
  }),
  shown,
});
