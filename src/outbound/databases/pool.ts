import type { Socket } from 'node:net';
import { limits } from '../../workflow/limits.ts';
import { Places } from '../places.ts';
import type { Session } from './session.ts';

/** Well within the time after which servers and firewalls drop a silent connection. */
const IDLE_MS = 10_000;
const LIFE_MS = 300_000;

export interface Connection {
  socket: Socket;
  session: Session;
  openedAt: number;
}

/** The connections of one login. */
export class Pool {
  private readonly idle = new Map<Connection, NodeJS.Timeout>();
  private readonly places = new Places(limits.databaseConnections);

  /** Waits for a place, and gives an idle connection if there is one. Call `give` when done, with or without one. */
  async take(withinMs: number): Promise<Connection | undefined> {
    if (!(await this.places.enter(withinMs)))
      throw new Error(`all ${limits.databaseConnections} connections stayed busy`);
    for (const [connection, timer] of [...this.idle].reverse()) {
      clearTimeout(timer);
      this.idle.delete(connection);
      if (connection.socket.writable) return connection;
      connection.socket.destroy();
    }
    return undefined;
  }

  give(connection: Connection | undefined): void {
    if (connection && performance.now() - connection.openedAt > LIFE_MS) connection.socket.destroy();
    else if (connection) this.idle.set(connection, setTimeout(() => this.drop(connection), IDLE_MS).unref());
    this.places.leave();
  }

  close(): void {
    for (const connection of this.idle.keys()) this.drop(connection);
  }

  private drop(connection: Connection): void {
    clearTimeout(this.idle.get(connection));
    this.idle.delete(connection);
    connection.socket.destroy();
  }
}
