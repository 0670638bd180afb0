import { isUnavailable, MasarError } from '../workflow/error.ts';
import type { Engine, EngineOptions } from './engine.ts';
import { Execution } from './execution.ts';
import { History } from './history.ts';
import { setAside, unreadable } from './interventions.ts';
import type { Candidate, StoredExecution } from './store.ts';
import { CRASH_LOOP, DEATHS } from './suspects.ts';

const CLAIMS_PER_POLL = 250;
/** A workflow whose work has been due for longer than this has a backlog, which new events join. */
const PATIENCE_WITH_JOBS_MS = 1000;

/** Brings into memory the executions that are due, as far as there is room. */
export class Claims {
  /** The workflows with due executions that found no room. */
  behind: ReadonlySet<string> = new Set();
  /** Waiting executions to claim as soon as there is room, due or not, by workflow. */
  private readonly woken = new Map<string, Set<string>>();
  private readonly engine: Engine;
  private readonly options: EngineOptions;

  constructor(engine: Engine, options: EngineOptions) {
    this.engine = engine;
    this.options = options;
  }

  get hasWoken(): boolean {
    return this.woken.size > 0;
  }

  wake(id: string, workflowId: string): void {
    this.woken.set(workflowId, (this.woken.get(workflowId) ?? new Set<string>()).add(id));
  }

  async poll(): Promise<void> {
    const { engine } = this;
    const { ports, cluster, residents } = engine;
    const now = ports.clock.now();
    await engine.backlog.recount(ports.store, now);

    const { due, signals } = await ports.store.outlook(engine.worker);
    for (const signal of signals) residents.live.get(signal.executionId)?.receive(signal);
    for (const { dueAt } of due) if (dueAt > now) engine.pollAt(dueAt);
    const dueNow = due
      .filter(({ dueAt }) => dueAt <= now)
      .sort((a, b) => a.dueAt - b.dueAt)
      .map(({ workflowId }) => workflowId);

    const quotas = residents.shares.quotas([...new Set([...this.woken.keys(), ...dueNow])], CLAIMS_PER_POLL);
    const woken = this.takeWoken(quotas);
    if (cluster) {
      const { crowded } = await this.claim(now, woken, new Map());
      const late = due.filter(({ dueAt }) => dueAt < now - PATIENCE_WITH_JOBS_MS).map(({ workflowId }) => workflowId);
      // With no job in hand, the queue may be down, and events had better run here than join it.
      this.behind = new Set([...crowded, ...(engine.offers.taken.size > 0 ? late : [])]);
      if (dueNow.length > 0) cluster.handOut(dueNow, now);
      return;
    }
    const { claimed, crowded } = await this.claim(now, woken, quotas);
    for (const { row } of claimed)
      if (!woken.has(row.id)) quotas.set(row.workflowId, (quotas.get(row.workflowId) ?? 0) - 1);
    const full = this.options.family === undefined ? dueNow.filter((id) => (quotas.get(id) ?? 0) <= 0) : [];
    this.behind = new Set([...crowded, ...full]);
  }

  /** They go first, and use up the quotas. One that is still on its way out of memory is claimed once it has left. */
  private takeWoken(quotas: Map<string, number>): Map<string, string> {
    const taken = new Map<string, string>();
    for (const [workflowId, ids] of this.woken) {
      let quota = quotas.get(workflowId) ?? 0;
      for (const id of ids) {
        if (quota === 0) break;
        if (this.engine.holds(id)) continue;
        taken.set(id, workflowId);
        quotas.set(workflowId, --quota);
      }
    }
    return taken;
  }

  private forget(id: string, workflowId: string): void {
    const ids = this.woken.get(workflowId);
    if (ids?.delete(id) && ids.size === 0) this.woken.delete(workflowId);
  }

  /** `crowded` are the workflows of those that were too heavy for now. */
  private async claim(
    now: number,
    woken: ReadonlyMap<string, string>,
    quotas: ReadonlyMap<string, number>,
  ): Promise<{ claimed: StoredExecution[]; crowded: Set<string> }> {
    const { ports, cluster, worker, leaseMs, residents, offers, freePlaces, backlog, destinations } = this.engine;
    const offered = offers
      .all()
      .filter((id) => !residents.live.has(id))
      .slice(0, Math.max(0, freePlaces));
    const crowded = new Set<string>();
    if (quotas.size + woken.size + offered.length === 0) return { claimed: [], crowded };

    const [reserved, refused] = [new Set<string>(), new Set<string>()];
    const fits = (candidate: Candidate): boolean => {
      const { id, workflowId, deaths } = candidate;
      if (reserved.has(id) || deaths >= DEATHS.deadLetter) return true;
      // Lighter ones that came later would keep a heavy one out for ever.
      const answer = crowded.has(workflowId) ? 'crowded' : residents.reserve(candidate);
      if (answer === 'crowded') crowded.add(workflowId);
      (answer === 'reserved' ? reserved : refused).add(id);
      return answer === 'reserved';
    };
    try {
      const request = { worker, now, leaseUntil: now + leaseMs, quotas, offered, woken: [...woken.keys()], fits };
      const claimed = await ports.store.claim({ ...request, family: this.options.family });
      for (const { row } of claimed) backlog.change(row.workflowId, -1);
      for (const [id, workflowId] of woken) {
        if (refused.has(id)) continue;
        this.forget(id, workflowId);
        if (!reserved.has(id)) destinations.forfeit(id);
      }
      for (const stored of claimed) await this.resume(stored);
      const mayBeMore = (!cluster && claimed.length > 0) || [...woken.keys()].some((id) => !refused.has(id));
      if (mayBeMore) this.engine.pollAt(now);
      offers.tried(offered, refused);
      return { claimed, crowded };
    } finally {
      for (const id of reserved) residents.unreserve(id);
    }
  }

  private async resume(stored: StoredExecution): Promise<void> {
    const { engine } = this;
    const { store, library, clock, observer } = engine.ports;
    const { row, entries, position, signals } = stored;
    const { id, claim, deaths } = row;
    if (deaths >= DEATHS.deadLetter) {
      observer.trouble(`running execution ${id}`, MasarError.from(CRASH_LOOP));
      // A replay may well do the same again, so it starts out as a suspect.
      await store.commit([{ ...setAside(stored, CRASH_LOOP, clock.now()), deaths: DEATHS.alone }]);
      return;
    }
    let execution: Execution;
    try {
      const plan = await library.version(row.versionId);
      const history = History.read(entries);
      execution = new Execution(engine, { id, claim, position, origin: row, plan, history, deaths });
    } catch (error) {
      observer.trouble(`resuming execution ${id}`, error);
      // A database that is away says nothing about the execution, which is due again when its lease runs out.
      if (isUnavailable(error)) return;
      await store.commit([setAside(stored, unreadable(error), clock.now())]);
      return;
    }
    engine.hold(execution);
    engine.residents.weigh(execution);
    for (const signal of signals) execution.receive(signal);
    engine.residents.start(execution, deaths);
  }
}
