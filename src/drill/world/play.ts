import { Engine } from '../../engine/engine.ts';
import type { Plan } from '../../engine/plan.ts';
import type { Observer } from '../../engine/ports.ts';
import type { Installation } from '../../server/installation.ts';
import { activateTrigger } from '../../server/published.ts';
import { listExecutions } from '../../store/record.ts';
import type { Activation } from '../../triggers/define.ts';
import { type Failure, messageOf } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { DAY } from '../../workflow/time.ts';
import type { SkippingClock } from '../clock.ts';
import { Life } from '../life.ts';
import type { Heard } from '../run.ts';
import type { Delivery, Move, Script } from '../script.ts';
import { type Injection, Outside } from '../stand-ins/outside.ts';
import { Alarm } from './alerts.ts';
import { deliver } from './deliver.ts';
import { moveFor, obligingMove, stepOf } from './moves.ts';
import { type Played, resultOf } from './result.ts';

export interface Setting {
  installation: Installation;
  clock: SkippingClock;
  plan: Plan;
}

/** What a drill adds to a script. */
export interface Twist {
  injection?: Injection;
  deliverTwice?: boolean;
  /** Whatever waits for a person or a call, and that the script leaves waiting, gets the plainest answer. */
  obliging?: boolean;
}

const HORIZON_MS = 100 * 365 * DAY;
/** No other process exists, so the engine need not look for its work or renew a claim before the horizon. */
const ALONE = { worker: 'rehearsal', pollMs: 1000 * HORIZON_MS, leaseMs: 1000 * HORIZON_MS };
/** What has just begun to wait is stored as waiting only a little later. */
const COMING_TO_REST_MS = 500;
/** So many looks at the clock with no pause between them count as this much time. */
const [LOOKS_PER_TURN, LONG_TURN_MS] = [10_000, 11];
const RESTART_MS = 1000;
const REDELIVERY_MS = 5000;

class GivenUp extends Error {}

/** One run of a script. It alone moves the clock, and only when no real work is under way. */
export class Play {
  readonly setting: Setting;
  readonly outside: Outside;
  readonly alarm: Alarm;
  readonly startedAt: number;
  readonly answers: (Heard | null)[] = [];
  /** What kept the script from being played as it is written. */
  readonly problems: Failure[] = [];
  /** The waits that were given the plainest answer, each with its step. */
  readonly obliged = new Map<string, string>();
  engine!: Engine;
  readonly observer: Required<Observer> = {
    ended: (_id, _plan, { deadLetter }) => deadLetter && this.#alertMonitors(),
    breaker: () => this.#alertMonitors(),
    credential() {},
    refused: ({ trigger }, message) => this.problems.push({ code: 'call-refused', step: trigger, message }),
    trouble: (doing, error) => {
      // A trigger tries again, so what counts is whether it is still in trouble at the end.
      if (!doing.startsWith('with trigger'))
        this.problems.push({ code: 'trouble', message: `trouble ${doing}: ${messageOf(error)}` });
    },
  };

  readonly #script: Script;
  readonly #twist: Twist;
  readonly #endsAt: number;
  readonly #deadline = performance.now() + limits.rehearsalMs;
  #life = new Life();
  #listening: Activation[] = [];
  #errands = 0;
  #dozing = 0;
  #jumps = 0;
  #looks = 0;
  #longTurns = 0;
  #givenUp = false;

  constructor(setting: Setting, script: Script, twist: Twist) {
    const { clock, installation } = setting;
    this.setting = setting;
    this.#script = script;
    this.#twist = twist;
    this.startedAt = clock.now();
    this.#endsAt = this.startedAt + Math.min(script.runFor ?? HORIZON_MS, HORIZON_MS);
    this.alarm = new Alarm(installation);
    const giveUp = (why: string, step: string): void => this.#giveUp(why, step);
    this.outside = new Outside({ clock, crash: () => this.#crash(), giveUp }, script, twist.injection);
  }

  async run(): Promise<Played> {
    const { later = [] } = this.#script;
    try {
      this.#boot();
      if (!this.listens) await this.#deliver(this.#script, 0);
      await this.#make(later);
      if (this.#twist.deliverTwice) {
        await this.#pass(REDELIVERY_MS);
        this.outside.replies.rewind('used-up');
        await this.#deliver(this.#script, 0);
        await this.#make(later);
      }
      await this.#until(() => false, this.#endsAt + COMING_TO_REST_MS);
    } catch (error) {
      if (!(error instanceof GivenUp)) throw error;
    } finally {
      this.#end();
    }
    return resultOf(this);
  }

  /** A `setTimeout` of sandboxed code. */
  async doze(ms: number): Promise<void> {
    this.#dozing++;
    await this.setting.clock.sleep(ms);
    this.#dozing--;
  }

  /** With no event and a time to run for, schedules and pollers start the workflow themselves. */
  get listens(): boolean {
    const { event, items, runFor } = this.#script;
    const { catalog } = this.setting.installation;
    const keepsTime = this.setting.plan.version.workflow.triggers.some(
      ({ type, disabled }) => !disabled && catalog.triggers.get(type)?.timetable,
    );
    return keepsTime && runFor !== undefined && event === undefined && !items;
  }

  #boot(): void {
    const { installation, plan } = this.setting;
    this.#life = new Life();
    this.engine = new Engine(
      this.#life.limit({ ...installation.ports, clock: { ...this.setting.clock, now: () => this.#now() } }),
      ALONE,
    );
    void this.engine.start();
    const triggers = this.listens ? plan.version.workflow.triggers.filter(({ disabled }) => !disabled) : [];
    this.#listening = triggers.map((trigger) => activateTrigger(installation, this.engine, plan, trigger));
  }

  /** The engine gives way only when time has passed, so a loop that never waits must be seen to take some. */
  #now(): number {
    const { clock } = this.setting;
    if (++this.#looks % LOOKS_PER_TURN !== 0) return clock.time;
    if (++this.#longTurns > limits.rehearsalLongTurns)
      this.#giveUp('steps follow one another without end; does a loop lack an exit?');
    clock.time += LONG_TURN_MS;
    return clock.time;
  }

  #end(): void {
    this.#life.end();
    for (const activation of this.#listening) void activation.stop?.();
  }

  #crash(): void {
    if (!this.#life.alive) return;
    this.#end();
    this.setting.clock.after(RESTART_MS, () => this.#boot());
  }

  #giveUp(why: string, step?: string): void {
    if (!this.#givenUp) this.problems.push({ code: 'endless', step, message: `the run does not end: ${why}` });
    this.#givenUp = true;
  }

  #alertMonitors(): void {
    this.alarm.dueAt = this.setting.clock.now();
  }

  async #deliver(delivery: Delivery, number: number): Promise<void> {
    const stored = async (): Promise<number> => (await listExecutions(this.setting.installation.queries, {})).length;
    const before = await stored();
    const heard = await this.#errand(() => deliver(this, delivery, number));
    if (heard !== undefined || this.#life.alive || (await stored()) > before) {
      this.answers.push(heard ?? null);
      return;
    }
    // The server died before it had the event, so its sender heard nothing and tries again.
    this.outside.replies.rewind('all');
    await this.#pass(REDELIVERY_MS);
    return this.#deliver(delivery, number);
  }

  async #make(moves: Move[]): Promise<void> {
    for (const [index, move] of moves.entries()) {
      const field = `later[${index}]`;
      const isPossible = async (): Promise<boolean> => (await moveFor(this, move)) !== undefined;
      const step = stepOf(move);
      if (step === undefined || (await this.#until(isPossible, this.#endsAt, false)))
        await this.#pass(move.after ?? 0, false);
      if (step === undefined) {
        await this.#deliver(move as Delivery, index + 1);
        continue;
      }
      const make = await moveFor(this, move);
      const problem = make ? await this.#errand(make) : 'nothing waits for this by then';
      if (problem) this.problems.push({ code: make ? 'bad-move' : 'nothing-waits', step, field, message: problem });
    }
  }

  /** Does something to the server, while time passes only if it waits for an answer. Gives undefined if the server dies. */
  async #errand<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!this.#life.alive) await this.#until(() => this.#life.alive, Number.MAX_VALUE, false);
    let done = false;
    const result = Promise.race([work(), this.#life.over.then(() => undefined)]);
    this.#errands++;
    void result
      .catch(() => {})
      .then(() => {
        this.#errands--;
        done = true;
      });
    await this.#until(() => done, Number.MAX_VALUE, false);
    return result;
  }

  async #pass(ms: number, obliging = true): Promise<void> {
    const { clock } = this.setting;
    const time = Math.min(clock.now() + ms, this.#endsAt);
    clock.after(time - clock.now(), () => {});
    await this.#until(() => clock.now() >= time, time, obliging);
  }

  /** Lets time pass until `isOver`, and says whether it came to that before nothing more could happen by `limit`. */
  async #until(isOver: () => boolean | Promise<boolean>, limit = this.#endsAt, obliging = true): Promise<boolean> {
    const { clock } = this.setting;
    for (;;) {
      await clock.settle(() => this.#realWork());
      if (await isOver()) return true;
      const { alive } = this.#life;
      const move = alive && obliging && this.#twist.obliging && (await obligingMove(this));
      if (move) await this.#errand(move);
      else if (alive && this.alarm.dueAt <= clock.now()) await this.#errand(() => this.alarm.check(this.engine));
      else if (alive && this.alarm.dueAt <= Math.min(clock.next, limit)) clock.time = this.alarm.dueAt;
      else if (!clock.skip(limit)) return false;
      if (++this.#jumps > limits.rehearsalJumps)
        this.#giveUp(`time has jumped ${limits.rehearsalJumps} times; set runFor, or give what it waits for`);
    }
  }

  #realWork(): 'none' | 'some' | 'apart' {
    const { engine, outside } = this;
    this.#looks = 0;
    if (performance.now() > this.#deadline) this.#giveUp(`it has taken ${limits.rehearsalMs / 1000} s of real time`);
    if (this.#givenUp) throw new GivenUp();
    if (this.setting.installation.services.sandbox.computing) return 'apart';
    const serverWorks =
      (this.#errands > 0 && engine.callers.isEmpty) ||
      (this.#dozing === 0 && engine.computing) ||
      (outside.waiting + engine.destinations.readsInLine === 0 && this.#listening.some(({ busy }) => busy));
    return outside.working > 0 || (this.#life.alive && serverWorks) ? 'some' : 'none';
  }
}
