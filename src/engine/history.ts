import type { Failure } from '../workflow/error.ts';
import { listOf } from '../workflow/fields.ts';
import type { Json } from '../workflow/json.ts';
import { weightOf } from '../workflow/size.ts';
import { type Abridged, restore } from './abridge.ts';
import { ActionState } from './action-state.ts';
import {
  type ActionEntry,
  CHILD_SIGNAL,
  type ChildResult,
  COMPENSATES,
  type Entry,
  RESUME_SIGNAL,
  type StartEntry,
  type StepEntry,
  TASK_SIGNAL,
  type UseEntry,
  type UseResult,
  VISITOR_SIGNAL,
} from './journal.ts';
import { NamedRuns, type Run, runId } from './named-runs.ts';
import { countItems } from './runs.ts';

type ChildEntry = Extract<Entry, { type: 'child' }>;
type ReplayEntry = Extract<Entry, { type: 'replay' }>;

const SIGNALS_WITH_SECRETS = [CHILD_SIGNAL, RESUME_SIGNAL, TASK_SIGNAL, VISITOR_SIGNAL];

const WEIGHTS = { entry: 150, run: 500, item: 20 };

/** The journal folded into what the engine needs to go on. A live execution and a recovered one hold the same. */
export class History {
  readonly start: StartEntry;
  /** The finished runs of steps, in the order in which they finished. */
  readonly steps: StepEntry[] = [];
  readonly actions = new Map<string, ActionState>();
  /** The actions that were given up in doubt and have not been settled. */
  readonly held = new Set<ActionState>();
  readonly notes = new Map<string, Json>();
  /** The payloads of each name, in the order in which they came. */
  readonly signals = new Map<string, Json[]>();
  readonly children = new Map<string, ChildEntry>();
  /** The uses of tools, by name. */
  readonly uses = new Map<string, { entry: UseEntry; result?: UseResult }>();
  /** How many runs of each tool have begun. */
  readonly useCounts = new Map<string, number>();
  /** The values of each label. */
  readonly labels = new Map<string, Set<string>>();
  readonly secrets = new Set<string>();
  /** How often a replay has given each action a new key. */
  readonly generations = new Map<string, number>();
  /** The answer to the trigger's caller. */
  answer: Json | undefined;
  /** The latest caller has had no answer. */
  owesAnswer = true;
  failure: Failure | undefined;
  logLines = 0;
  /** Of the journal's text. */
  length = 0;
  /** Its length, and a share for the objects that each entry and item is in memory. */
  weight = 0;
  /** Only for a workflow in code. */
  named: NamedRuns | undefined;
  canceledBy: string | undefined;
  /** It was replayed after a cancel, so all that is left to run is its compensations. */
  isUndoing = false;
  /** When it started, or when a person last let it go on. */
  goingSince: number;

  constructor(start: StartEntry) {
    this.start = start;
    this.goingSince = start.at;
    this.carry(start.secrets);
  }

  static read(lines: readonly string[]): History {
    const history = History.of(lines.map((line) => JSON.parse(line) as Entry));
    for (const line of lines) {
      history.length += line.length;
      history.weight += weightOf(line);
    }
    return history;
  }

  static of([start, ...rest]: readonly Entry[]): History {
    const history = new History(start as StartEntry);
    for (const entry of rest) history.apply(entry);
    return history;
  }

  apply(entry: Entry): void {
    this.weight += WEIGHTS.entry;
    switch (entry.type) {
      case 'start':
      case 'dismiss':
        break;
      case 'step':
        this.steps.push(entry);
        this.weight += WEIGHTS.run + countItems(entry.outputs) * WEIGHTS.item;
        this.named?.end(entry);
        break;
      case 'begin':
        this.namedRuns().begin(entry);
        break;
      case 'throw':
        this.named?.end(entry);
        break;
      case 'action':
        this.actions.set(entry.action, new ActionState(entry.abridged ? this.unabridged(entry) : entry));
        this.carry(entry.secrets);
        break;
      case 'use':
        this.uses.set(entry.name, { entry });
        this.useCounts.set(entry.step, entry.run + 1);
        break;
      case 'used':
        Object.assign(this.uses.get(entry.name) ?? {}, { result: entry.result });
        break;
      case 'twin':
        this.actions.set(entry.action, this.action(entry.of));
        break;
      case 'note':
        this.notes.set(entry.name, entry.value);
        break;
      case 'secrets':
        this.carry(entry.secrets);
        break;
      case 'child':
        this.children.set(entry.name, entry);
        break;
      case 'signal':
        this.receive(entry.name, entry.payload);
        break;
      case 'label':
        this.labels.set(entry.name, (this.labels.get(entry.name) ?? new Set<string>()).add(entry.value));
        break;
      case 'answer':
        this.answer ??= entry.answer;
        this.owesAnswer = false;
        this.carry(entry.secrets);
        break;
      case 'log':
        this.logLines++;
        break;
      case 'end':
        this.failure = entry.failure;
        if (entry.status === 'canceled') this.canceledBy = entry.by ?? '';
        break;
      case 'replay':
        this.replay(entry);
        break;
      default: {
        const action = this.action(entry.action);
        action.apply(entry);
        if (entry.type === 'settle') this.goingSince = entry.at;
        if (entry.type === 'result') this.carry(entry.outcome.secrets);
        if (action.failure?.inDoubt) this.held.add(action);
        else this.held.delete(action);
      }
    }
  }

  namedRuns(): NamedRuns {
    this.named ??= new NamedRuns();
    return this.named;
  }

  /** It carries secrets or masked fields, so what it writes is encrypted. */
  get isSealed(): boolean {
    return this.secrets.size > 0 || this.start.masked !== undefined;
  }

  /** The writes that may or may not have been applied. */
  doubts(): ActionState[] {
    const doubts: ActionState[] = [];
    for (const [id, action] of this.actions) if (action.inDoubt && action.plan.action === id) doubts.push(action);
    return doubts;
  }

  hasKey(key: string): boolean {
    return [...this.actions.values()].some(({ plan }) => plan.key === key);
  }

  resultOf(child: ChildEntry): ChildResult | undefined {
    return this.signals.get(CHILD_SIGNAL + child.executionId)?.at(-1) as ChildResult | undefined;
  }

  /** The runs that changed something outside, or may have. For a tool, so did the runs that used it. */
  runsWithEffects(): Run[] {
    const writes = [...this.actions.values()].filter((action) => action.mayHaveChangedOutside).map(({ plan }) => plan);
    const children = [...this.children.values()].filter((child) => this.resultOf(child)?.changedOutside !== false);
    const runs: Run[] = [...writes, ...children];
    if (this.uses.size === 0) return runs;
    const users = new Map([...this.uses.values()].map(({ entry }) => [runId(entry), entry.by]));
    for (const run of runs) runs.push(...listOf(users.get(runId(run))));
    return runs;
  }

  /** It has compensations, and has changed something for them to undo. */
  get canUndo(): boolean {
    return this.notes.has(COMPENSATES) && this.runsWithEffects().length > 0;
  }

  /** The sub-workflows that an unfinished run waits for, or failed on. */
  openChildren(): ChildEntry[] {
    const finished = this.endedRuns();
    return [...this.children.values()].filter(
      (child) => child.awaited && !finished.has(runId(child)) && this.resultOf(child)?.status !== 'succeeded',
    );
  }

  private endedRuns(): Set<string> {
    const used = [...this.uses.values()].flatMap(({ entry, result }) => (result ? entry : []));
    return new Set([...this.steps, ...(this.named?.failed() ?? []), ...used].map(runId));
  }

  private unabridged(entry: ActionEntry): ActionEntry {
    const abridged = entry.request as Abridged;
    return { ...entry, request: restore(abridged, this.action(abridged.like).plan.request) };
  }

  private action(id: string): ActionState {
    const action = this.actions.get(id);
    if (!action) throw new Error(`the journal has no action ${id}`);
    return action;
  }

  private receive(name: string, payload: Json): void {
    const earlier = this.signals.get(name);
    if (earlier) earlier.push(payload);
    else this.signals.set(name, [payload]);
    if (name === RESUME_SIGNAL) this.owesAnswer = true;
    if (SIGNALS_WITH_SECRETS.some((kind) => name.startsWith(kind)))
      this.carry((payload as { secrets?: string[] }).secrets);
  }

  private carry(secrets: readonly string[] | undefined): void {
    if (secrets) for (const secret of secrets) this.secrets.add(secret);
  }

  private replay({ at, upgrade }: ReplayEntry): void {
    this.goingSince = at;
    this.isUndoing = this.canceledBy !== undefined;
    if (upgrade) this.steps.length = upgrade.keep;
    this.named?.reopenLastFailures();
    const finished = this.endedRuns();
    const acted = new Set(this.runsWithEffects().map(runId));
    const afresh = new Set<string>();
    // A reply that its step could not use would fail the same way for ever, so it is read again.
    const readsAgain = (place: UseEntry['by']): boolean =>
      !acted.has(runId(place)) &&
      (upgrade !== undefined ||
        (place.step === this.failure?.step && place.item === (this.failure.item ?? place.item)));
    // What a model is asked again, it may answer with other uses.
    for (const [name, { entry }] of this.uses)
      if (!finished.has(runId(entry.by)) && readsAgain(entry.by)) this.uses.delete(name);
    for (const [id, action] of this.actions) {
      const { plan } = action;
      if (plan.action !== id || finished.has(runId(plan))) continue;
      if (action.result && (action.isWrite || !readsAgain(plan))) continue;
      this.held.delete(action);
      if (action.inDoubt || (action.isWrite && action.everUnknown && !upgrade)) {
        action.reopen(at);
        continue;
      }
      this.actions.delete(id);
      if (!acted.has(runId(plan))) afresh.add(`${plan.step}/${plan.run}/`);
      // Services cache a refusal by its key.
      if (action.sends > 0 && !action.everUnknown) this.generations.set(id, (this.generations.get(id) ?? 0) + 1);
    }
    // A run that changed nothing starts over, without the times and the like that it built its requests from.
    for (const run of afresh) for (const name of this.notes.keys()) if (name.startsWith(run)) this.notes.delete(name);
    for (const child of this.openChildren()) {
      if (upgrade && !acted.has(runId(child))) this.children.delete(child.name);
      this.signals.delete(CHILD_SIGNAL + child.executionId);
    }
    this.failure = undefined;
  }
}
