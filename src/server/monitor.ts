import type { Logger } from 'pino';
import type { Plan } from '../engine/plan.ts';
import type { Observer, RefusedCall } from '../engine/ports.ts';
import type { Standing, Status } from '../engine/store.ts';
import type { Sighting } from '../operations/monitoring/sightings.ts';
import { isBuiltIn } from '../workflow/definition.ts';
import { describeFailure } from '../workflow/error.ts';

/** Anyone can send calls that are refused, and must not be able to fill the log with them. */
const REFUSAL_LOG_GAP_MS = 60_000;
/** The refusals that are no fault of the caller, so that the owner must hear of them. */
const OWN_REFUSALS: Record<string, string> = {
  credential: 'its credential cannot be used',
  overload: 'more come than can be dealt with',
};

/** Logs what goes wrong, with the owner who must hear of it, and keeps the counts behind the metrics. */
export class Monitor implements Observer {
  /** By workflow and status, since this process started. */
  readonly endings = new Map<string, Partial<Record<Status, number>>>();
  readonly succeededMs = new Map<string, number>();
  readonly openBreakers = new Set<string>();
  readonly refusals = new Map<string, { call: RefusedCall; count: number; loggedAt: number }>();
  onEnded: ((id: string) => void) | undefined;
  private readonly heldWork = new Map<string, Sighting>();
  private readonly log: Logger;

  constructor(log: Logger) {
    this.log = log;
  }

  ended(id: string, { version }: Plan, { status, deadLetter, failure }: Standing, ms = 0): void {
    if (isBuiltIn(version.workflowId)) return;
    this.onEnded?.(id);
    const counts = this.endings.get(version.workflowId) ?? {};
    counts[status] = (counts[status] ?? 0) + 1;
    this.endings.set(version.workflowId, counts);
    if (status === 'succeeded')
      this.succeededMs.set(version.workflowId, (this.succeededMs.get(version.workflowId) ?? 0) + ms);
    if (!deadLetter) return;
    const about = { execution: id, workflow: version.workflowId, owner: version.workflow.owner, status };
    this.log.error(about, `dead letter: ${failure && describeFailure(failure)}`);
  }

  breaker(destination: string, open: boolean): void {
    if (open) this.openBreakers.add(destination);
    else this.openBreakers.delete(destination);
    this.log.warn(
      { destination },
      open ? 'the destination keeps failing; work for it waits' : 'the destination answers again',
    );
  }

  credential(about: { id: string; owner: string }, { version }: Plan, reason: string | undefined): void {
    const facts = {
      credential: about.id,
      credentialOwner: about.owner,
      workflow: version.workflowId,
      owner: version.workflow.owner,
    };
    const { workflowId } = version;
    const key = `${workflowId} ${about.id}`;
    if (reason) this.heldWork.set(key, { kind: 'held-work', workflowId, subject: about.id, message: reason });
    else this.heldWork.delete(key);
    if (reason) this.log.error(facts, `work waits for a credential: ${reason}`);
    else this.log.info(facts, 'the credential works again');
  }

  refused(call: RefusedCall, cause: string): void {
    const key = JSON.stringify(call);
    const tally = this.refusals.get(key) ?? { call, count: 0, loggedAt: 0 };
    this.refusals.set(key, tally);
    tally.count++;
    if (Date.now() - tally.loggedAt < REFUSAL_LOG_GAP_MS) return;
    tally.loggedAt = Date.now();
    this.log[call.reason in OWN_REFUSALS ? 'error' : 'warn'](
      { ...call, count: tally.count },
      `refused a call: ${cause}`,
    );
  }

  /** Work that waits for a credential, and triggers that have turned calls away since that time. */
  sightings(since: number): Sighting[] {
    const refusing = [...this.refusals.values()].filter(
      ({ call, loggedAt }) => call.reason in OWN_REFUSALS && loggedAt >= since,
    );
    return [
      ...this.heldWork.values(),
      ...refusing.map(({ call: { workflow, trigger, reason } }): Sighting => {
        const message = `"${trigger}" turns calls away, since ${OWN_REFUSALS[reason]}`;
        return { kind: 'trigger', workflowId: workflow, subject: trigger, message };
      }),
    ];
  }

  trouble(doing: string, error: unknown): void {
    this.log.error({ err: error }, `trouble ${doing}`);
  }
}
