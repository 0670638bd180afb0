import type { RateLimit } from '../workflow/rate-limit.ts';
import { Line, type Ticket } from './line.ts';
import type { Clock } from './ports.ts';

/** The part of a limit's span within which a request is taken to have reached the service, if no reply shows it sooner. */
const TRANSIT = 0.1;

/** Holds the sends of all executions to one declared limit, as the service would count them. */
export class Limiter {
  limit: RateLimit;

  private readonly clock: Clock;
  private readonly line = new Line();
  /** The tickets that have a permit and have not used it yet, each with its execution. */
  private readonly reserved = new Map<string, string>();
  /** The sends that still count towards the rate, the oldest first. */
  private readonly counted: { countsUntil: number }[] = [];
  private inFlight = 0;
  private cancelTimer: (() => void) | undefined;

  constructor(clock: Clock, limit: RateLimit) {
    this.clock = clock;
    this.limit = limit;
  }

  /** Whether the action is in line or has a permit. */
  knows(ticket: Ticket): boolean {
    return this.reserved.has(ticket.id) || this.line.has(ticket);
  }

  /** Whether the action has a permit, which it keeps until it uses it or leaves. If not, it is in line. */
  admit(ticket: Ticket): boolean {
    if (this.reserved.has(ticket.id)) return true;
    if (this.line.isEmpty && this.hasRoom()) {
      this.reserve(ticket);
      return true;
    }
    this.line.add(ticket);
    this.serve();
    return this.reserved.has(ticket.id);
  }

  /** The first byte is about to leave. Gives the function to call when the send has ended. */
  use(ticket: Ticket): () => void {
    const { perMs } = this.limit;
    const send = { countsUntil: this.clock.now() + perMs * (1 + TRANSIT) };
    this.reserved.delete(ticket.id);
    this.counted.push(send);
    this.inFlight++;
    this.serve();
    return () => {
      send.countsUntil = Math.min(send.countsUntil, this.clock.now() + perMs + 1);
      this.inFlight--;
      this.serve();
    };
  }

  leave(ticket: Ticket): void {
    this.line.remove(ticket);
    if (this.reserved.delete(ticket.id)) this.serve();
  }

  /** Takes back the permits of an execution that will not use them. */
  forfeit(executionId: string, isWanted?: (ticketId: string) => boolean): void {
    const held = [...this.reserved].filter(([id, holder]) => holder === executionId && !isWanted?.(id));
    for (const [id] of held) this.reserved.delete(id);
    if (held.length > 0) this.serve();
  }

  private reserve({ id, executionId }: Ticket): void {
    this.reserved.set(id, executionId);
  }

  private hasRoom(): boolean {
    const { counted, reserved, limit } = this;
    const now = this.clock.now();
    while (counted[0] && counted[0].countsUntil <= now) counted.shift();
    return counted.length + reserved.size < limit.count && this.inFlight + reserved.size < limit.atOnce;
  }

  private serve(): void {
    this.cancelTimer?.();
    while (!this.line.isEmpty && this.hasRoom()) {
      const ticket = this.line.takeNext();
      this.reserve(ticket);
      ticket.wake();
    }
    const [oldest] = this.counted;
    if (oldest && !this.line.isEmpty)
      this.cancelTimer = this.clock.after(Math.ceil(oldest.countsUntil - this.clock.now()), () => this.serve());
  }
}
