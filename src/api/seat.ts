import type { ServerResponse } from 'node:http';
import type { Shares } from '../engine/shares.ts';
import { MasarError } from '../workflow/error.ts';

/** About what a call takes in memory beside its body, with its connection. */
export const CALL_BYTES = 32 * 1024;

/**
 * The memory that one call holds, out of its workflow's share. Bytes count as they arrive, so a sender that announces
 * much and sends little takes nothing from others.
 */
export class Seat {
  private readonly lobby: Shares;
  private readonly workflowId: string;
  private readonly onFull: (message: string) => void;
  private held = 0;

  constructor(lobby: Shares, workflowId: string, onFull: (message: string) => void) {
    this.lobby = lobby;
    this.workflowId = workflowId;
    this.onFull = onFull;
  }

  /** The larger a call, the more room it must leave, so that small ones still get in beside it. */
  require(bytes: number): void {
    if (this.lobby.hasRoom(this.workflowId, this.held + bytes)) return;
    const message = 'too many calls are under way';
    this.onFull(message);
    throw new MasarError('unavailable', message);
  }

  readonly hold = (bytes: number): void => {
    this.require(bytes);
    this.lobby.take(this.workflowId, bytes);
    this.held += bytes;
  };

  leave(): void {
    this.lobby.giveBack(this.workflowId, this.held);
    this.held = 0;
  }

  /** A large answer stays in memory for as long as its caller does not read it. */
  keepFor(response: ServerResponse, bytes: number): void {
    const { socket } = response.req;
    if (bytes <= CALL_BYTES || socket.destroyed) return;
    this.leave();
    const kept = this.lobby.takeUpTo(this.workflowId, bytes);
    const giveBack = (): void => {
      socket.off('close', giveBack);
      response.off('finish', giveBack);
      this.lobby.giveBack(this.workflowId, kept);
    };
    socket.on('close', giveBack);
    response.on('finish', giveBack);
  }
}
