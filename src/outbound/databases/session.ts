import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { ValuesOf } from '../../credentials/kinds/index.ts';
import type { Json } from '../../workflow/json.ts';
import type { DatabaseRequest, Statement } from './request.ts';

export type Server = ValuesOf<DatabaseRequest['kind']>;

/** Ends the connection once a result has grown past a limit. */
export interface Tally {
  row(cells: number): void;
  /** Whether there is room for the values in the text of a cell that is JSON or an array. */
  admits(text: string): boolean;
}

/** One connection that is logged in. */
export interface Session {
  /** Gives false if writes may take effect before the commit all the same. */
  begin(reads: boolean, withinMs: number): Promise<boolean>;
  run(statement: Statement, tally: Tally): Promise<Json>;
  /** Gives the results, where the server tells them only now. */
  commit(): Promise<Json[] | undefined>;
  /** Gives false if something could not be undone. */
  rollback(): Promise<boolean>;
  /** Whether the error has shown a way to run the statement after all. */
  learns?(error: unknown, statement: Statement): boolean;
}

export interface Driver {
  open(socket: Socket, server: Server, tls: ConnectionOptions | undefined): Promise<Session>;
  /** One port serves both with TLS and without, so TLS is tried first. Otherwise it serves one way, and plain is. */
  negotiatesTls: boolean;
  /** Whether a failure to open shows that the server cannot be reached in the way that was tried first. */
  wantsOtherWay(error: unknown): boolean;
  /** For an error by which the server says that it did not do something. Any other, such as a goodbye, proves nothing. */
  refusal(error: unknown): 'temporary' | 'permanent' | undefined;
}
