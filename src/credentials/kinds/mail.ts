import { z } from 'zod';
import { defineKind, filled, flag, port } from './define.ts';

const connection = {
  host: filled,
  secure: flag.default(true).describe('TLS from the first byte. Otherwise the connection starts plain.'),
  allowSelfSigned: flag.default(false),
  startTls: flag.default(true).describe('Turn a plain connection into TLS when the server offers it.'),
};

export const imap = defineKind({
  kind: 'imap',
  summary: 'A login to a mailbox.',
  fields: z.strictObject({ ...connection, port: port.default(993), user: filled, password: filled }),
  shown: ['host', 'port', 'secure', 'allowSelfSigned', 'startTls', 'user'],
});

export const smtp = defineKind({
  kind: 'smtp',
  summary: 'A server that sends mail.',
  fields: z.strictObject({
    ...connection,
    port: port.default(465),
    clientName: filled.optional().describe('The name that Masar greets the server with.'),
    user: filled.optional(),
    password: filled.optional(),
  }),
  shown: ['host', 'port', 'secure', 'allowSelfSigned', 'startTls', 'clientName', 'user'],
});
