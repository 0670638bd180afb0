// The action primitive: every effect on the outside world is keyed, journaled, retried and settled here.

import { isDeepStrictEqual } from 'node:util';
import { statedSafety } from '../workflow/effect.ts';
import { type Failure, MasarError, messageOf } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { abridge } from './abridge.ts';
import { type ActionState, backoffMs } from './action-state.ts';
import type { Destination } from './destination.ts';
import type { Execution } from './execution.ts';
import type { Limiter } from './limiter.ts';
import type { Ticket } from './line.ts';
import type { PlannedStep } from './plan.ts';
import type { Channel, Outcome } from './ports.ts';
import type { Action, LookUp } from './step.ts';
import { abandoned, type Lanes } from './waits.ts';

/** A place in a line can be lost with the process that kept it, so a waiting action asks again this often. */
const ASK_AGAIN_MS = 300_000;
const SHORTEST_PAUSE_MS = 100;
const INTERRUPTED: Outcome = {
  kind: 'unknown',
  message: 'the server stopped before a reply was recorded',
  interrupted: true,
};

export interface Actor extends Lanes {
  readonly live: Execution;
  readonly planned: PlannedStep;
  readonly run: number;
  readonly handlesErrors: boolean;
  /** The last costly action of each item. */
  lastCostly?: Map<number, ActionState>;
}

export function act(actor: Actor, item: number, call: number, action: Action): Promise<Json> {
  const { live, planned, run } = actor;
  if (live.halted || actor.interrupted) return abandoned();
  const { history } = live.recorder;
  const id = `${planned.tag}-${run}-${item}-${action.name ?? call}`;
  if (!history.actions.has(id)) {
    if (!live.staysInMemory()) return abandoned();
    live.requireRoom();
    const { channel, destination, timeoutMs, request, secrets } = action;
    const at = live.ports.clock.now();
    const twin =
      history.held.size > 0 &&
      [...history.held].find(
        ({ plan }) => plan.channel === channel && isDeepStrictEqual(plan.request, JSON.parse(JSON.stringify(request))),
      );
    const generation = history.generations.get(id);
    const key = generation ? `${live.id}-${id}-${generation}` : `${live.id}-${id}`;
    const safety = statedSafety(action.safety, planned.repeatable);
    const earlier = action.costly && actor.lastCostly?.get(item)?.plan;
    live.recorder.record(
      twin
        ? { type: 'twin', at, action: id, of: twin.plan.action }
        : {
            type: 'action',
            at,
            action: id,
            step: planned.name,
            run,
            item,
            channel,
            destination,
            safety,
            timeoutMs,
            key,
            request: earlier ? abridge(request, earlier) : request,
            abridged: earlier ? true : undefined,
            secrets,
          },
    );
  }
  const state = history.actions.get(id) as ActionState;
  const handsOn = (actor.handlesErrors || action.acceptsAnyReply === true) && state.plan.action === id;
  const performance = new Performance(actor, state, handsOn, action);
  if (!action.costly) return performance.perform();
  actor.lastCostly = (actor.lastCostly ?? new Map()).set(item, state);
  return state.result ? performance.perform() : betweenCommits(live, performance);
}

async function betweenCommits({ recorder }: Execution, performance: Performance): Promise<Json> {
  await recorder.flush();
  const reply = await performance.perform();
  // Not waited for, so that a costly action which follows at once shares the commit.
  recorder.hurry();
  return reply;
}

/** Takes one action from wherever the journal left it to a reply, a failure or a doubt. */
export class Performance {
  private readonly actor: Actor;
  private readonly live: Execution;
  private readonly state: ActionState;
  /** The step deals with errors itself, so it is handed even a doubt. */
  private readonly handsOn: boolean;
  private readonly verify: LookUp | undefined;
  private readonly sample: Action['sample'];
  private readonly work: Action['work'];

  constructor(actor: Actor, state: ActionState, handsOn: boolean, { verify, work, sample }: Partial<Action> = {}) {
    this.actor = actor;
    this.live = actor.live;
    this.state = state;
    this.handsOn = handsOn;
    this.verify = verify;
    this.work = work;
    this.sample = sample;
  }

  async perform(): Promise<Json> {
    const { live, state } = this;
    const { clock } = live.ports;
    if (state.unanswered)
      live.recorder.record({ type: 'result', at: clock.now(), action: state.plan.action, outcome: INTERRUPTED });
    while (!state.result) {
      if (live.halted || this.actor.interrupted) return abandoned();
      if (state.failure) {
        // A model that heard of a doubt could try again in other words, so a tool never hands one on.
        if (!state.inDoubt || (this.handsOn && !this.actor.planned.tool)) throw MasarError.from(state.failure);
        live.halt({ reason: 'doubt' });
        return abandoned();
      }
      const now = clock.now();
      const move = state.next(this.actor.planned.retry, now);
      if (move.do === 'give-up') this.giveUp();
      else if (move.do === 'settle') await this.settle(now);
      else if (now < move.notBefore)
        await live.wait(this.actor, { reason: 'retry', until: Math.min(move.notBefore, this.deadline) });
      else await this.sendInTurn(now);
    }
    return state.result.reply;
  }

  private get deadline(): number {
    const { retry } = this.actor.planned;
    return retry === 'none' ? 0 : this.state.since + retry.within;
  }

  private get skipsBreaker(): boolean {
    const { retry } = this.actor.planned;
    return this.handsOn && (retry === 'none' || !retry.waitOutOutages);
  }

  private get channel(): Channel {
    const channel = this.live.ports.channels.get(this.state.plan.channel);
    if (!channel) throw new Error(`there is no channel named ${this.state.plan.channel}`);
    return channel;
  }

  private sendInTurn(now: number): Promise<void> | undefined {
    const { live, state } = this;
    const destination = live.destinations.get(state.plan.destination);
    const limiters = live.destinations.limitersOn(state.plan.destination);
    const free = destination.isFree(now);
    if (free && limiters.length === 0) return this.send(destination, now);

    if (destination.breakerOpen) destination.heldUp.set(live.origin.workflowId, now);
    const ticket = this.ticket(now);
    const patient = this.actor.planned.retry !== 'none';
    const wasLimited = limiters.some((limiter) => limiter.knows(ticket));
    const itsTurn = free || (patient ? destination.admit(ticket, now) : now >= destination.pausedUntil);
    if (itsTurn && !limiters.every((limiter) => limiter.admit(ticket))) return this.waitInLine(now + ASK_AGAIN_MS);
    if (wasLimited && state.sends === 0) live.recorder.record({ type: 'permit', at: now, action: state.plan.action });
    if (itsTurn) {
      destination.leave(ticket);
      return this.sendWithin(limiters, destination, ticket);
    }

    for (const limiter of limiters) limiter.leave(ticket);
    if (now < this.deadline) return this.waitInLine(Math.min(this.deadline, now + ASK_AGAIN_MS));
    const message = destination.breakerOpen ? 'the destination keeps failing' : 'the destination asked for a pause';
    this.giveUp(`${message}, and this was not sent`);
    return undefined;
  }

  private async sendWithin(limiters: Limiter[], destination: Destination, ticket: Ticket): Promise<void> {
    const { live } = this;
    const limits = limiters.map(({ limit }) => limit);
    const giveBack = limits.length > 0 ? await live.host.cluster?.permit(limits, () => live.halted) : undefined;
    if (!live.halted && !this.actor.interrupted)
      await this.send(destination, live.ports.clock.now(), () => limiters.map((limiter) => limiter.use(ticket)));
    giveBack?.();
  }

  private waitInLine(until: number): Promise<void> {
    return this.live.wait(this.actor, { reason: 'destination', topic: this.state.plan.key, until });
  }

  private ticket(now: number): Ticket {
    const { live, state } = this;
    return {
      id: state.plan.key,
      executionId: live.id,
      workflowId: live.origin.workflowId,
      begun: state.sends > 0,
      repeatable: state.isRepeatable(now),
      skipsBreaker: this.skipsBreaker,
      wake: live.waker(state.plan.key),
    };
  }

  private async send(destination: Destination, now: number, usePermits?: () => (() => void)[]): Promise<void> {
    const { live, state } = this;
    const {
      recorder,
      host: { leases },
    } = live;
    const { retry, settleWithin } = this.actor.planned;
    const { action, key, request, timeoutMs } = state.plan;
    const willResend = state.isRepeatable(now) && retry !== 'none' && retry.resendUnanswered;
    // A timeout is not an answer: a write that will not be sent again waits for a late reply.
    const replyWithinMs = state.isWrite && !willResend ? Math.max(timeoutMs, settleWithin) : timeoutMs;
    const sending = {
      key,
      mayBeRepeat: state.everUnknown,
      connectWithinMs: timeoutMs,
      replyWithinMs,
      plan: live.plan,
      mayLeave: () => leases.areSure,
      turnToRead: live.host.replies.turnToRead,
      work: this.work,
      action: state.plan,
      sample: this.sample,
    };
    const { channel } = this;

    live.sendStarted(this.work !== undefined);
    recorder.record({ type: 'attempt', at: now, action });
    if (state.isWrite || live.mayBeRepeat) await recorder.flush();
    if (!leases.areSure) await leases.makeSure();
    if (live.closed) return;
    const returns = usePermits?.();
    let outcome: Outcome;
    try {
      outcome = await channel.send(request, sending);
    } catch (error) {
      outcome = { kind: 'unknown', message: messageOf(error) };
    }
    this.recordResult(outcome, destination, now);
    if (returns) for (const giveBack of returns) giveBack();
    return live.sendEnded();
  }

  private recordResult(outcome: Outcome, destination: Destination, sentAt: number): void {
    const { live, state } = this;
    const { retry } = this.actor.planned;
    const at = live.ports.clock.now();
    destination.report(outcome, sentAt, at);
    if (destination.breakerOpen) destination.heldUp.set(live.origin.workflowId, at);
    let spent: true | undefined;
    let retryAt: number | undefined;
    if (outcome.kind !== 'done' && retry !== 'none') {
      const pauseMs = outcome.kind === 'temporary' ? outcome.retryAfterMs : undefined;
      const excused = pauseMs === undefined ? destination.breakerOpen && !this.skipsBreaker : !retry.countRateLimits;
      if (!excused) spent = true;
      if (pauseMs !== undefined) retryAt = at + Math.max(pauseMs, SHORTEST_PAUSE_MS);
      else if (spent) retryAt = at + backoffMs(retry, state.spent + 1, live.ports.random.fraction());
    }
    live.recorder.record({ type: 'result', at, action: state.plan.action, outcome, spent, retryAt });
    if (state.isWrite) live.recorder.hurry();
  }

  /** One round of settling: looks the action up when a look-up is due, and gives up when none is left to make. */
  private async settle(now: number): Promise<void> {
    const { live, state, verify } = this;
    const windowEnd = state.lastSentAt + this.actor.planned.settleWithin;
    if (!verify || (state.lookUps > 0 && state.lastLookUpAt >= windowEnd)) return this.giveUp();
    const dueAt = state.lookUps === 0 ? now : Math.min(state.lastLookUpAt + 1000 * 2 ** state.lookUps, windowEnd);
    if (now < dueAt) return live.wait(this.actor, { reason: 'verify', until: dueAt });

    const { action, key, timeoutMs } = state.plan;
    const sending = {
      key,
      mayBeRepeat: false,
      connectWithinMs: timeoutMs,
      replyWithinMs: timeoutMs,
      plan: live.plan,
      work: this.work,
    };
    live.sendStarted(this.work !== undefined);
    try {
      const found = await verify.judge(
        await this.channel.send(verify.request, { ...sending, action: state.plan, lookUp: verify }),
        key,
      );
      // Not finding it proves nothing while the first send could still be at work.
      const finding = found ? 'found' : now < windowEnd ? 'not-yet' : 'absent';
      live.recorder.record({
        type: 'verify',
        at: now,
        action,
        finding,
        reply: found && this.channel.replyFrom(found.body),
      });
    } catch (error) {
      live.recorder.record({ type: 'verify', at: now, action, finding: 'error', message: messageOf(error) });
    }
    return live.sendEnded();
  }

  private giveUp(reason?: string): void {
    const { live, state } = this;
    const ticket = this.ticket(live.ports.clock.now());
    live.destinations.get(state.plan.destination).leave(ticket);
    for (const limiter of live.destinations.limitersOn(state.plan.destination)) limiter.leave(ticket);
    live.recorder.record({
      type: 'give-up',
      at: live.ports.clock.now(),
      action: state.plan.action,
      failure: failureOfAction(state, reason),
    });
  }
}

export function failureOfAction({ plan, setback, sends, inDoubt }: ActionState, reason?: string): Failure {
  const place = { step: plan.step, item: plan.item, details: setback?.reply };
  const cause = reason ?? setback?.message ?? 'no reply was recorded';
  if (inDoubt) return { code: 'in-doubt', message: `it may or may not have been applied: ${cause}`, inDoubt, ...place };
  return { code: 'action-failed', message: sends > 1 ? `${cause} (sent ${sends} times)` : cause, ...place };
}
