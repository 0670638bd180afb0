import type { ChannelCredentials } from '../../credentials/credentials.ts';
import type { Channel, Outcome, Sending } from '../../engine/ports.ts';
import type { Blobs } from '../../store/blobs.ts';
import { isObject, type Json } from '../../workflow/json.ts';
import type { SocketReach } from '../socket.ts';
import type { MailRequest } from './message.ts';

export type MailReach = SocketReach & { credentials: ChannelCredentials; blobs: Blobs };

/** Mail over SMTP. The library is loaded for the first one. */
export class MailChannel implements Channel {
  private readonly reach: MailReach;

  constructor(reach: MailReach) {
    this.reach = reach;
  }

  async send(request: Json, sending: Sending): Promise<Outcome> {
    const { sendMail } = await import('./send.ts');
    return sendMail(this.reach, request as MailRequest, sending);
  }

  replyFrom(body: Json): Json {
    return { accepted: [], rejected: [], ...(isObject(body) && body) };
  }
}
