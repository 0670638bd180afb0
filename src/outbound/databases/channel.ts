import type { ChannelCredentials } from '../../credentials/credentials.ts';
import type { Channel, Outcome, Sending } from '../../engine/ports.ts';
import type { Json } from '../../workflow/json.ts';
import type { SocketReach } from '../socket.ts';
import type { DatabaseRequest } from './request.ts';
import type { Databases } from './send.ts';

export type DatabaseReach = SocketReach & { credentials: ChannelCredentials };

/** Transactions on other systems' databases. Nothing is loaded before the first one. */
export class DatabaseChannel implements Channel {
  private readonly reach: DatabaseReach;
  private databases: Promise<Databases> | undefined;

  constructor(reach: DatabaseReach) {
    this.reach = reach;
  }

  async send(request: Json, sending: Sending): Promise<Outcome> {
    this.databases ??= import('./send.ts').then(({ Databases }) => new Databases(this.reach));
    return (await this.databases).send(request as DatabaseRequest, sending);
  }

  replyFrom(body: Json): Json {
    return { stated: body };
  }

  async close(): Promise<void> {
    (await this.databases)?.close();
  }
}
