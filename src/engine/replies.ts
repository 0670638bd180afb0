import { limits } from '../workflow/limits.ts';
import { nextTurn } from './turns.ts';

const BYTES_PER_TURN = 1_000_000;
const LOOK_AGAIN_MS = 5;

/**
 * A reply's bytes lie outside the heap until they are read as text. When a thousand large ones end together, a few are
 * read in each turn, and none while the executions that must make room for them are still on their way to disk.
 */
export class Replies {
  private readonly isDiskBehind: () => boolean;
  private readonly line: { bytes: number; go(): void }[] = [];
  private bytesThisTurn = 0;

  constructor(isDiskBehind: () => boolean) {
    this.isDiskBehind = isDiskBehind;
  }

  /** Gives no promise when the reply may be read at once. */
  readonly turnToRead = (bytes: number): Promise<void> | undefined => {
    if (bytes <= limits.lightExecutionBytes) return undefined;
    if (this.bytesThisTurn >= BYTES_PER_TURN) return new Promise((go) => this.line.push({ bytes, go }));
    this.count(bytes);
    return undefined;
  };

  private count(bytes: number): void {
    if (this.bytesThisTurn === 0) void this.letMoreOn();
    this.bytesThisTurn += bytes;
  }

  private async letMoreOn(): Promise<void> {
    await nextTurn();
    while (this.isDiskBehind()) await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS).unref());
    this.bytesThisTurn = 0;
    while (this.bytesThisTurn < BYTES_PER_TURN) {
      const next = this.line.shift();
      if (!next) return;
      this.count(next.bytes);
      next.go();
    }
  }
}
