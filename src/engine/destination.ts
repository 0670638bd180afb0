import { Line, type Ticket } from './line.ts';
import type { Clock, Outcome } from './ports.ts';

const FAILURES_TO_OPEN = 3;
const FIRST_PROBE_GAP_MS = 1000;
const LONGEST_PROBE_GAP_MS = 30_000;
/** Pacing ends when nobody has had to wait for this long. */
const CALM_MS = 10_000;
const REMEMBERED_ACCEPTANCES = 1024;
/** Sends a second, and what each accepted one adds to that. */
const DRAIN = { rate: 5, growth: 0.25 };
const GROWTH_AFTER_RATE_LIMIT = 0.05;
/** A busy server's timers fire late. So much of that is made up for, or the line would move by one at each. */
const MADE_UP_MS = 500;

/** What one process learns of a destination that the others should know too. */
export interface Health {
  breakerOpen: boolean;
  pausedUntil: number;
  probeGapMs: number;
  nextProbeAt: number;
}

export interface DestinationListener {
  breaker(open: boolean): void;
  learnt(health: Health): void;
}

/**
 * Decides when sends may go to one origin with one credential, for all executions: the pause that `Retry-After` asks
 * for, the breaker, and the gentle pace after either. Whoever must wait stands in one line and is woken in turn.
 */
export class Destination {
  breakerOpen = false;
  pausedUntil = 0;
  /** The workflows that have met the open breaker, and when each last did. */
  readonly heldUp = new Map<string, number>();
  private readonly clock: Clock;
  private readonly listener: DestinationListener;
  private failures = 0;
  private probeGapMs = FIRST_PROBE_GAP_MS;
  private probeSentAt: number | undefined;
  private nextSendAt = 0;
  private pace: { rate: number; growth: number } | undefined;
  /** Set during a pause: how far back to look for the rate that was being accepted. */
  private lookBack: { from: number; spanMs: number } | undefined;
  private lastHeldAt = 0;
  private readonly acceptedAt: number[] = [];
  private accepted = 0;
  private readonly line = new Line();
  private readonly turns = new Set<string>();
  private cancelTimer: (() => void) | undefined;

  constructor(clock: Clock, listener: DestinationListener) {
    this.clock = clock;
    this.listener = listener;
  }

  /** Nothing is held back, so a send needs no ticket. */
  isFree(now: number): boolean {
    if (this.breakerOpen || !this.line.isEmpty || this.lookBack) return false;
    if (this.pace && now - this.lastHeldAt > CALM_MS && now >= this.nextSendAt) {
      this.pace = undefined;
      this.turns.clear();
    }
    return !this.pace;
  }

  /** Whether it is the action's turn, which it keeps until it leaves. If not, it is in line. */
  admit(ticket: Ticket, now: number): boolean {
    if (this.turns.has(ticket.id)) return true;
    if (this.breakerOpen && ticket.skipsBreaker && now >= this.pausedUntil) return true;
    if (this.line.isEmpty && this.takeTurn(now)) {
      this.turns.add(ticket.id);
      return true;
    }
    this.line.add(ticket);
    this.lastHeldAt = now;
    this.planNextTurn(now);
    return false;
  }

  leave(ticket: Ticket): void {
    this.line.remove(ticket);
    this.turns.delete(ticket.id);
  }

  report(outcome: Outcome, sentAt: number, now: number): void {
    const { breakerOpen, pausedUntil } = this;
    if (outcome.kind === 'done' || outcome.kind === 'permanent') this.answered(now);
    else if (outcome.kind === 'temporary' && outcome.retryAfterMs !== undefined) this.pause(outcome.retryAfterMs, now);
    else this.failed(sentAt, now);
    if (breakerOpen || this.breakerOpen || pausedUntil !== this.pausedUntil) this.tellOthers();
    if (!this.line.isEmpty) this.planNextTurn(now);
  }

  /** Takes in what another process has learnt. */
  hear({ breakerOpen, pausedUntil, probeGapMs, nextProbeAt }: Health, now: number): void {
    if (pausedUntil > Math.max(now, this.pausedUntil)) this.pause(pausedUntil - now, now);
    if (!breakerOpen) this.closeBreaker(now);
    else {
      if (!this.breakerOpen) this.openBreaker(now);
      [this.probeGapMs, this.nextSendAt] = [probeGapMs, nextProbeAt];
    }
    if (!this.line.isEmpty) this.planNextTurn(now);
  }

  private tellOthers(): void {
    const { breakerOpen, pausedUntil, probeGapMs, nextSendAt: nextProbeAt } = this;
    this.listener.learnt({ breakerOpen, pausedUntil, probeGapMs, nextProbeAt });
  }

  private answered(now: number): void {
    this.acceptedAt[this.accepted++ % REMEMBERED_ACCEPTANCES] = now;
    if (this.pace) this.pace.rate += this.pace.growth;
    this.closeBreaker(now);
  }

  private pause(ms: number, now: number): void {
    this.closeBreaker(now);
    const spanMs = Math.max(ms, 1000);
    this.lookBack ??= { from: now - spanMs, spanMs };
    this.pausedUntil = Math.max(this.pausedUntil, now + ms);
    this.turns.clear();
  }

  private failed(sentAt: number, now: number): void {
    if (this.breakerOpen) {
      // Sends from before the probe say nothing new.
      if (this.probeSentAt === undefined || sentAt < this.probeSentAt) return;
      this.probeGapMs = Math.min(this.probeGapMs * 2, LONGEST_PROBE_GAP_MS);
      this.nextSendAt = Math.min(now + this.probeGapMs, this.nextSendAt);
      this.probeSentAt = undefined;
    } else if (++this.failures >= FAILURES_TO_OPEN) this.openBreaker(now);
  }

  private openBreaker(now: number): void {
    this.breakerOpen = true;
    this.probeGapMs = FIRST_PROBE_GAP_MS;
    this.nextSendAt = now + FIRST_PROBE_GAP_MS;
    this.turns.clear();
    for (const ticket of this.line.tickets()) if (ticket.skipsBreaker) this.dismiss(ticket);
    this.listener.breaker(true);
  }

  private closeBreaker(now: number): void {
    this.failures = 0;
    if (!this.breakerOpen) return;
    this.breakerOpen = false;
    this.heldUp.clear();
    this.probeSentAt = undefined;
    this.nextSendAt = now;
    if (!this.line.isEmpty) this.pace = { ...DRAIN };
    this.listener.breaker(false);
  }

  private takeTurn(now: number, slackMs = 5): boolean {
    if (now < this.pausedUntil || now < this.nextSendAt) return false;
    if (this.lookBack) this.resumeAfterPause(this.lookBack, now);
    if (this.breakerOpen) {
      this.probeSentAt = now;
      this.nextSendAt = now + LONGEST_PROBE_GAP_MS;
      this.tellOthers();
    } else if (this.pace) {
      this.nextSendAt = Math.max(this.nextSendAt, this.pausedUntil, now - slackMs) + 1000 / this.pace.rate;
    }
    return true;
  }

  private resumeAfterPause({ from, spanMs }: { from: number; spanMs: number }, now: number): void {
    const recent = this.acceptedAt.filter((at) => at > from);
    const measuredMs =
      recent.length === REMEMBERED_ACCEPTANCES ? Math.max(1000, from + spanMs - Math.min(...recent)) : spanMs;
    this.pace =
      recent.length > 1 ? { rate: (1000 * recent.length) / measuredMs, growth: GROWTH_AFTER_RATE_LIMIT } : { ...DRAIN };
    this.lookBack = undefined;
    this.lastHeldAt = now;
  }

  private planNextTurn(now: number): void {
    this.cancelTimer?.();
    const dueAt = now < this.pausedUntil ? this.pausedUntil : this.nextSendAt;
    this.cancelTimer = this.clock.after(Math.max(0, Math.ceil(dueAt - now)), () => this.giveTurns());
  }

  private giveTurns(): void {
    const now = this.clock.now();
    if (this.breakerOpen && now >= this.pausedUntil) {
      for (const ticket of this.line.tickets()) if (ticket.skipsBreaker) this.dismiss(ticket);
    }
    while (!this.line.isEmpty && this.takeTurn(now, MADE_UP_MS)) {
      const ticket = this.nextInLine();
      this.turns.add(ticket.id);
      this.lastHeldAt = now;
      this.dismiss(ticket);
    }
    if (!this.line.isEmpty) this.planNextTurn(now);
  }

  /** A probe that goes unanswered puts a write in doubt, unless it is repeatable. */
  private nextInLine(): Ticket {
    if (this.breakerOpen) for (const ticket of this.line.tickets()) if (ticket.repeatable) return ticket;
    return this.line.takeNext();
  }

  private dismiss(ticket: Ticket): void {
    this.line.remove(ticket);
    ticket.wake();
  }
}
