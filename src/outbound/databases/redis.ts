import { once } from 'node:events';
import { connect } from 'node:tls';
import { Redis, type RedisOptions } from 'ioredis';
import type { Json } from '../../workflow/json.ts';
import type { Driver } from './session.ts';

const TEMPORARY = /^(LOADING|BUSY |TRYAGAIN|MASTERDOWN|READONLY|OOM|NOREPLICAS|ERR max number of clients)/;

export const driver: Driver = {
  async open(socket, { database, user, password }, tls) {
    const stream = tls ? connect({ ...tls, socket }) : socket;
    if (tls) await once(stream, 'secureConnect');
    class Dialled {
      check = (): boolean => true;
      connect = async (): Promise<typeof stream> => stream;
      disconnect = (): void => void socket.destroy();
    }
    // Left alone, the library would connect again and resend whatever had no answer.
    const client = new Redis({
      Connector: Dialled as unknown as RedisOptions['Connector'],
      lazyConnect: true,
      retryStrategy: null,
      enableOfflineQueue: false,
      enableReadyCheck: false,
      disableClientInfo: true,
    });
    await client.on('error', () => {}).connect();
    // A port that wants TLS hangs up on this, before any password has gone to it in the clear.
    if (!tls) await client.ping().catch((error) => (driver.refusal(error) ? undefined : Promise.reject(error)));
    if (password) await client.call('auth', ...(user ? [user] : []), password);
    if (database) await client.call('select', database);

    let queues = false;
    return {
      async begin(reads) {
        if (!reads) await client.call('multi');
        queues = !reads;
        return true;
      },
      run: ({ parts: [command = ''], values }) => client.call(command, ...(values as string[])) as Promise<Json>,
      async commit() {
        if (!queues) return undefined;
        queues = false;
        const results = (await client.call('exec')) as (Json | Error)[];
        // Redis undoes nothing, and goes on after a command that fails.
        const failure = results.find((result) => result instanceof Error);
        if (failure)
          throw results.every((result) => result instanceof Error || result === 0)
            ? failure
            : new Error(failure.message);
        return results as Json[];
      },
      async rollback() {
        if (queues) await client.call('discard');
        queues = false;
        return true;
      },
    };
  },
  negotiatesTls: false,
  wantsOtherWay: (error) => !driver.refusal(error),
  refusal(error) {
    if (!(error instanceof Error) || error.name !== 'ReplyError') return undefined;
    return TEMPORARY.test(error.message) ? 'temporary' : 'permanent';
  },
};
