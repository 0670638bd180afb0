// Calls to the addresses of `step.signalUrl`: /signal/EXECUTION.NAME.SIGNATURE.
import { hash } from 'node:crypto';
import { sendSignal } from '../operations/executions/signals.ts';
import type { Server } from '../server/server.ts';
import { partsOf } from '../steps/signed-url.ts';
import { type Answer, type Call, jsonAnswer } from '../triggers/define.ts';
import { contentOf } from '../triggers/webhook/body.ts';
import { MasarError } from '../workflow/error.ts';

const READING = { parse: 'auto', nestKeys: 'all', keepRaw: false } as const;

export async function answerSignalUrl({ installation, engine }: Server, token: string, call: Call): Promise<Answer> {
  const { ports, services } = installation;
  const [id, name = ''] = partsOf(services, 'signal', token) ?? [];
  if (!id) throw new MasarError('not-found', 'this is not a signal URL of this server; it may be incomplete');
  // A preview of a link in a mail or a chat must not count.
  if (call.method !== 'POST') return jsonAnswer(405, { message: 'use POST' }, { allow: 'POST' });
  const { body = null, files, essence } = await contentOf(call, READING, services.blobs);
  try {
    // The same call again is a second delivery.
    await sendSignal(ports, id, Buffer.from(name, 'base64url').toString(), {
      payload: files && Object.keys(files).length > 0 ? { json: body ?? {}, files } : body,
      id: hash('sha256', essence),
    });
  } catch (cause) {
    if (!(cause instanceof MasarError))
      throw new MasarError('unavailable', 'the call could not be stored', {}, { cause });
    if (cause.code === 'refused') return jsonAnswer(409, { id, message: cause.message });
    throw cause;
  }
  engine.pollAt(0);
  return jsonAnswer(202, { id });
}
