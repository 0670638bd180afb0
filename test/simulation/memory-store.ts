import { isHeldUp } from '../../src/engine/store.ts';

/** The store contract in memory. It passes the same suite as the real store. */
export class MemoryStore {
  executions = new Map();
  deliveries = new Map();
  signals = [];
  #signalIds = 0;
  #places = new Map();

  async commit(writes) {
    return writes.map((write) => this.apply(write));
  }

  apply(write) {
    const { id, claim, create, standing } = write;
    if (create) {
      const { delivery, worker, ...origin } = create;
      const key = delivery && `${origin.workflowId}/${origin.trigger}/${delivery.eventId}`;
      if (this.deliveries.has(key)) return 'repeat';
      if (key) this.deliveries.set(key, { ...delivery, executionId: id });
      this.executions.set(id, { row: { id, claim, deaths: 0, ...origin }, worker, chunks: [], weight: 0 });
    }
    const execution = this.executions.get(id);
    if (execution.row.claim !== claim) return 'fenced';
    if (write.position !== execution.chunks.length) throw new Error(`write ${write.position} of ${id} is out of order`);
    execution.chunks.push(write.entries);
    execution.row.deaths = write.deaths ?? execution.row.deaths;
    execution.weight = write.weight ?? execution.weight;
    if (standing) {
      const { status, dueAt, waitingFor, endedAt, deadLetter = false, failure, fingerprint } = standing;
      Object.assign(execution.row, { status, dueAt, waitingFor, endedAt, deadLetter, failure, fingerprint });
      if (status !== 'running') this.#release(execution);
    }
    if (write.queueing && standing) this.#queue(execution.row, write.queueing);
    execution.row.versionId = write.versionId ?? execution.row.versionId;
    this.signals = this.signals.filter((signal) => !write.consumed?.includes(signal.id));
    this.#wakeIfSignalled(id);
    for (const child of write.children ?? []) this.apply(child);
    for (const signal of write.signals ?? []) this.signal(signal);
    for (const { row } of write.supersedes ? this.executions.values() : []) {
      if (row.fingerprint === write.supersedes)
        Object.assign(row, { deadLetter: false, fingerprint: undefined, claim: row.claim + 1 });
    }
    return 'ok';
  }

  async claim({ worker, now, leaseUntil, quotas, offered = [], woken, family, fits = () => true }) {
    const all = [...this.executions.values()];
    const due = all.filter(({ row }) => row.dueAt <= now && (!family || row.id === family || row.rootId === family));
    due.sort((a, b) => a.row.dueAt - b.row.dueAt);
    const wanted = [
      ...all.filter(({ row }) => woken.includes(row.id) && row.status === 'waiting'),
      ...[...quotas].flatMap(([id, quota]) => due.filter(({ row }) => row.workflowId === id).slice(0, quota)),
      ...due.filter(({ row }) => offered.includes(row.id)),
    ];
    const deathsOf = (row) => row.deaths + (row.status === 'running' ? 1 : 0);
    const taken = new Set(wanted.filter(({ row, weight }) => fits({ ...row, weight, deaths: deathsOf(row) })));
    return [...taken].map((execution) => {
      execution.worker = worker;
      Object.assign(execution.row, {
        status: 'running',
        deaths: deathsOf(execution.row),
        claim: execution.row.claim + 1,
        dueAt: leaseUntil,
        waitingFor: undefined,
      });
      return this.#read(execution.row.id);
    });
  }

  async renew(ids, worker, leaseUntil) {
    const held = ids.filter((id) => this.executions.get(id)?.worker === worker);
    for (const id of held) this.executions.get(id).row.dueAt = leaseUntil;
    return held;
  }

  async recover(worker) {
    for (const execution of this.executions.values()) {
      if (execution.row.waitingFor === 'destination') execution.row.dueAt = 1;
      if (execution.worker !== worker) continue;
      Object.assign(execution.row, { status: 'queued', dueAt: 0, deaths: execution.row.deaths + 1 });
      this.#release(execution);
    }
  }

  async outlook(worker) {
    const earliest = new Map();
    for (const { row } of this.executions.values())
      if (row.dueAt < (earliest.get(row.workflowId) ?? Infinity)) earliest.set(row.workflowId, row.dueAt);
    const signals = this.signals.filter(({ executionId }) => this.executions.get(executionId).worker === worker);
    return { due: [...earliest].map(([workflowId, dueAt]) => ({ workflowId, dueAt })), signals };
  }

  async countQueued() {
    return this.#count(({ status }) => status === 'queued');
  }

  async countHeldUp() {
    return this.#count(isHeldUp);
  }

  async find(id) {
    return this.#read(id)?.row;
  }

  async load(id) {
    return this.#read(id);
  }

  async loadAll(ids) {
    return ids.flatMap((id) => this.#read(id) ?? []);
  }

  async findDelivery(workflowId, trigger, eventId) {
    return this.deliveries.get(`${workflowId}/${trigger}/${eventId}`);
  }

  async signal(signal) {
    this.signals.push({ id: ++this.#signalIds, ...signal });
    this.#wakeIfSignalled(signal.executionId);
  }

  #count(isCounted) {
    const counts = new Map();
    for (const { row } of this.executions.values())
      if (isCounted(row)) counts.set(row.workflowId, (counts.get(row.workflowId) ?? 0) + 1);
    return counts;
  }

  #read(id) {
    const execution = this.executions.get(id);
    const signals = this.signals.filter(({ executionId }) => executionId === id);
    return (
      execution && {
        row: { ...execution.row },
        entries: execution.chunks.flat(),
        position: execution.chunks.length,
        signals,
      }
    );
  }

  #queue(row, queueing) {
    if (row.endedAt !== undefined) this.#places.delete(row.id);
    else if (!this.#places.has(row.id))
      this.#places.set(row.id, { ...queueing, row: Object.assign(row, { dueAt: undefined }) });
    const places = [...this.#places.values()].filter((place) => place.row.workflowId === row.workflowId);
    for (const place of places) {
      if (place.admitted || (place.key && places.find(({ key }) => key === place.key) !== place)) continue;
      if (places.filter(({ admitted }) => admitted).length >= place.atOnce) return;
      place.admitted = true;
      place.row.dueAt = place.row.startedAt;
    }
  }

  #release(execution) {
    execution.row.claim++;
    execution.worker = undefined;
  }

  #wakeIfSignalled(id) {
    const { row } = this.executions.get(id);
    if (row.status === 'waiting' && this.signals.some(({ executionId }) => executionId === id)) row.dueAt = 0;
  }
}
