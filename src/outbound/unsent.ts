// What every channel does before its first byte leaves.

import type { Sending } from '../engine/ports.ts';
import { isRefusal, messageOf } from '../workflow/error.ts';

export function requireClaim({ mayLeave }: Pick<Sending, 'mayLeave'>): void {
  if (mayLeave?.() === false) throw new Error('another process may have taken over the execution');
}

/** The outcome of an error that came while nothing had been sent. An unusable credential may be mended meanwhile. */
export function unsent(error: unknown): { kind: 'permanent' | 'temporary'; message: string } {
  const lasts = isRefusal(error) && error.code !== 'credential-unusable';
  return { kind: lasts ? 'permanent' : 'temporary', message: messageOf(error) };
}
