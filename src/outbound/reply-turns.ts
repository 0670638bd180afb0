// A reply's bytes lie outside the heap until they are read as text. When a thousand large replies end in one turn of the
// event loop, they are read a few in each turn, so that their executions can be stored and leave memory in between.
import { nextTurn } from '../engine/turns.ts';
import { limits } from '../workflow/limits.ts';

const BYTES_PER_TURN = 1_000_000;

const line: { bytes: number; go(): void }[] = [];
let bytesThisTurn = 0;

/** Gives no promise when the reply may be read at once. */
export function turnToRead(bytes: number): Promise<void> | undefined {
  if (bytes <= limits.lightExecutionBytes) return undefined;
  if (bytesThisTurn >= BYTES_PER_TURN) return new Promise((go) => line.push({ bytes, go }));
  count(bytes);
  return undefined;
}

function count(bytes: number): void {
  if (bytesThisTurn === 0) void nextTurn().then(letMoreOn);
  bytesThisTurn += bytes;
}

function letMoreOn(): void {
  bytesThisTurn = 0;
  while (bytesThisTurn < BYTES_PER_TURN) {
    const next = line.shift();
    if (!next) return;
    count(next.bytes);
    next.go();
  }
}
