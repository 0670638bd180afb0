import type { Outcome, Sending } from '../../engine/ports.ts';
import type { LookUp } from '../../engine/step.ts';
import { addNew } from '../../workflow/collections.ts';
import type { Safety } from '../../workflow/effect.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { SkippingClock } from '../clock.ts';
import { Counterpart, FAULTS, type Fault, type FaultName, LATE_BY_MS, OUTAGE_MS } from '../faults.ts';
import type { Script, ScriptedReply } from '../script.ts';
import { entryFor, type Place, Replies } from './replies.ts';
import type { StandIn } from './stand-in.ts';
import { adds, operationsIn, STATE } from './state.ts';

/** One action as the other side met it, over all its sends. */
export interface Seen extends Place {
  /** The same in every execution that comes the same way. Empty for a trigger's read. */
  id: string;
  item: number;
  channel: string;
  operation: string;
  safety: Safety;
  stored: Json;
  request: JsonObject;
  at: number;
  timeoutMs: number;
  sends: number;
  /** How often it changed something. */
  effects: number;
  /** The other side took it for another action with the same key, and did nothing. */
  mistaken?: boolean;
  outcome?: Outcome['kind'];
  /** What the other side would have said, had it been heard. */
  reply?: ScriptedReply;
  lookedUp?: boolean;
  /** No reply of a stand-in's own making shows its look-up that it was applied. */
  unrecognised?: boolean;
}

/** A fault for the first send of one action. */
export interface Injection {
  fault: FaultName;
  workflow: string;
  id: string;
}

export interface Stage {
  clock: SkippingClock;
  crash(): void;
  giveUp(why: string, step: string): void;
}

/** Some time must pass, or a loop that tries again at once would never see an outage end. */
const FAILED_CONNECTION_MS = 1000;
const UNREACHABLE: Outcome = { kind: 'temporary', message: 'the other side could not be reached' };

/** All the other systems, for one run: they answer by the script, suffer the faults, and count what was applied. */
export class Outside {
  /** By the action's key. */
  readonly seen = new Map<string, Seen>();
  readonly replies: Replies;
  /** How many stand-ins are at real work, such as storing a file, and how many are holding a reply back. */
  working = 0;
  waiting = 0;
  readonly #stage: Stage;
  readonly #script: Script;
  readonly #counterpart = new Counterpart<{ outcome: Outcome; first: Seen }>();
  readonly #downUntil = new Map<string, number>();
  readonly #requests = new Set<string>();
  #repeats = 0;
  #injection: Injection | undefined;

  constructor(stage: Stage, script: Script, injection?: Injection) {
    this.#stage = stage;
    this.#script = script;
    this.#injection = injection;
    this.replies = new Replies(script.replies);
  }

  async send(channel: string, standIn: StandIn, request: Json, sending: Sending): Promise<Outcome> {
    const { clock } = this.#stage;
    const seen = this.seen.get(sending.key) ?? (await this.#work(this.#meet(channel, standIn, request, sending)));
    const system = standIn.system?.(request) ?? sending.action?.destination ?? channel;
    const isDown = clock.now() < (this.#downUntil.get(system) ?? 0);
    if (sending.lookUp) return isDown ? UNREACHABLE : this.#work(this.#lookUp(seen, standIn, sending.lookUp, sending));

    seen.sends++;
    let name = this.#injectedInto(seen);
    let reply: ScriptedReply = {};
    if (!isDown && !stops(name && FAULTS[name])) {
      const takes = (each: ScriptedReply): boolean => standIn.takes?.(request, each) ?? true;
      reply = seen.reply && isPlain(seen.reply) ? seen.reply : this.replies.next(seen, seen.request, takes);
      name ??= reply.fault;
    }
    if (name === 'outage') this.#downUntil.set(system, clock.now() + OUTAGE_MS);
    const fault: Fault = isDown ? FAULTS.outage : name ? FAULTS[name] : {};
    let outcome = fault.unreachable
      ? UNREACHABLE
      : await this.#work(standIn.answer(request, (fault.refusal as ScriptedReply) ?? reply, sending));
    if (outcome.kind === 'done') outcome = this.#apply(seen, fault, keyOf(seen, standIn, sending), outcome, reply);

    if (fault.crash) this.#stage.crash();
    const takesMs = reply.delay ?? delayOf(fault, sending);
    const patienceMs = standIn.patient ? takesMs : sending.replyWithinMs;
    this.waiting++;
    await clock.sleep(Math.min(takesMs, patienceMs));
    this.waiting--;
    if (fault.delivery === 'lost') outcome = { kind: 'unknown', message: 'the connection broke before the reply came' };
    if (takesMs > patienceMs) outcome = { kind: 'unknown', message: `no reply within ${patienceMs} ms` };
    seen.outcome = outcome.kind;
    return outcome;
  }

  async #meet(channel: string, standIn: StandIn, stored: Json, sending: Sending): Promise<Seen> {
    const { key, plan, action, trigger = '' } = sending;
    const seen: Seen = {
      workflow: plan.version.workflowId,
      step: action?.step ?? trigger,
      id: action?.action ?? '',
      item: action?.item ?? 0,
      channel,
      operation: standIn.operation(stored, sending),
      stored,
      request: {},
      safety: channel === STATE ? safetyOfState(stored, action?.safety) : (action?.safety ?? 'read'),
      at: this.#stage.clock.now(),
      timeoutMs: sending.connectWithinMs,
      sends: 0,
      effects: 0,
    };
    this.seen.set(key, seen);
    const isNew = addNew(this.#requests, JSON.stringify([seen.step, action?.item, stored]));
    const waitsOutAnOutage = [...this.#downUntil.values()].some((until) => seen.at < until);
    this.#repeats = isNew || !action || waitsOutAnOutage ? 0 : this.#repeats + 1;
    if (this.#repeats >= limits.rehearsalRepeats)
      this.#stage.giveUp(
        `it has asked the same ${limits.rehearsalRepeats} times; give it a reply that ends the loop`,
        seen.step,
      );
    seen.request = await standIn.show(stored, sending);
    return seen;
  }

  #injectedInto({ workflow, id }: Seen): FaultName | undefined {
    const injection = this.#injection;
    if (injection?.workflow !== workflow || injection.id !== id) return undefined;
    this.#injection = undefined;
    return injection.fault;
  }

  #apply(seen: Seen, fault: Fault, key: string | undefined, outcome: Outcome, reply: ScriptedReply): Outcome {
    seen.reply = reply;
    const taken = this.#counterpart.take(fault, key, () => {
      if (seen.safety !== 'read') seen.effects++;
      return { outcome, first: seen };
    });
    if (!taken || seen.safety !== 'keyed') return outcome;
    seen.mistaken = JSON.stringify(taken.result.first.stored) !== JSON.stringify(seen.stored);
    return taken.result.outcome;
  }

  /** Tells the truth about the action, in the test's words or else in whichever the look-up understands. */
  async #lookUp(seen: Seen, standIn: StandIn, { request, judge, builtIn }: LookUp, sending: Sending): Promise<Outcome> {
    seen.lookedUp = true;
    if (seen.channel === STATE) return standIn.answer(request, {}, sending);
    const { found, absent = { status: 404 } } = entryFor(this.#script.lookUps, seen) ?? {};
    const scripted = seen.reply ? found : absent;
    if (scripted) return standIn.answer(request, scripted, sending);
    if (builtIn && seen.reply) {
      const outcome = await standIn.answer(request, seen.reply, sending);
      return outcome.kind === 'done' ? { ...outcome, vouched: true } : outcome;
    }
    const made = seen.reply?.body ?? {};
    for (const body of [made, [made], { data: [made] }]) {
      const outcome = await standIn.answer(request, { body }, sending);
      if (await judge(outcome, sending.key).catch(() => undefined)) return outcome;
    }
    seen.unrecognised = true;
    return { kind: 'temporary', message: 'the test gives no reply for this look-up' };
  }

  #work<T>(work: Promise<T>): Promise<T> {
    this.working++;
    return work.finally(() => this.working--);
  }
}

function delayOf({ unreachable, delivery }: Fault, { connectWithinMs }: Sending): number {
  if (unreachable) return Math.min(FAILED_CONNECTION_MS, connectWithinMs);
  return delivery === 'late' ? connectWithinMs + LATE_BY_MS : 0;
}

const stops = (fault: Fault | undefined): boolean => Boolean(fault?.refusal || fault?.unreachable);

/** An action that has had such a reply gets it again, so a resend does not use up the reply of the next. */
const isPlain = ({ fault, delay }: ScriptedReply): boolean => !fault && !delay;

/** What makes a second request no second effect. That is only ever what the workflow claims. */
function keyOf(
  { safety, workflow, id, operation, stored }: Seen,
  standIn: StandIn,
  sending: Sending,
): string | undefined {
  if (safety === 'repeatable') return `${workflow} ${id} ${operation}`;
  return safety === 'keyed' ? `${operation} ${standIn.ownKey?.(stored, sending) ?? sending.key}` : undefined;
}

/** Every write to the state has a receipt under its key. */
function safetyOfState(request: Json, declared: Safety = 'read'): Safety {
  const operations = operationsIn(request);
  if (declared === 'read') return declared;
  if (operations.some(adds)) return 'keyed';
  return operations.every(({ on }) => on === 'tasks' || on === 'messages') ? 'read' : 'repeatable';
}
