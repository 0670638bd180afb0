import { DateTime } from 'luxon';
import type { Plan } from '../engine/plan.ts';
import type { ExecutionRow } from '../engine/store.ts';
import { addTrigger, triggersArePaused } from '../store/triggers/rows.ts';
import { Ledger, Overtaken } from '../triggers/ledger.ts';
import { isoIn, itemOf } from '../triggers/schedule/item.ts';
import { type ScheduleOptions, scheduleOptions } from '../triggers/schedule/options.ts';
import { cover, type Period, placeIn, uncovered } from '../triggers/schedule/periods.ts';
import type { Timetable } from '../triggers/schedule/timetable.ts';
import { timetableOf } from '../triggers/schedule/timing.ts';
import { optionsOf, triggerFields } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { type Following, Foreground } from './foreground.ts';
import { requireRunnable } from './workflows/validity.ts';
import { requireWorkflow, versionInForce } from './workflows/versions.ts';
import type { Workplace } from './workplace.ts';

export interface BackfillRequest {
  workflowId: string;
  /** Needed when the workflow has several schedules. */
  trigger?: string | undefined;
  /** Periods that begin at or after `from` and before `to`. Without an offset, they are in the schedule's time zone. */
  from: string;
  to?: string | undefined;
  /** Also the periods that have run. */
  again?: boolean | undefined;
}

/** Past periods of one schedule, to be run in this process, oldest first and one at a time. */
export class Backfill {
  /** Those still to run. */
  periods: Period[] = [];
  /** How many of the chosen periods had run before. */
  done = 0;
  private readonly workplace: Workplace;
  private readonly plan: Plan;
  private readonly key: { workflowId: string; name: string };
  private readonly options: ScheduleOptions;
  private readonly timetable: Timetable;
  private readonly again: boolean;

  private constructor(workplace: Workplace, plan: Plan, { workflowId, trigger, again = false }: BackfillRequest) {
    const schedules = plan.version.workflow.triggers.filter(({ type, disabled }) => type === 'schedule' && !disabled);
    const [chosen, another] = schedules.filter(({ name }) => trigger === undefined || name === trigger);
    if (!chosen)
      throw new MasarError(
        'not-found',
        `workflow ${workflowId} has no schedule${trigger ? ` named "${trigger}"` : ''}`,
      );
    if (another) {
      const names = schedules.map(({ name }) => `"${name}"`).join(', ');
      throw new MasarError('ambiguous', `workflow ${workflowId} has several schedules; choose one of ${names}`);
    }
    this.workplace = workplace;
    this.plan = plan;
    this.key = { workflowId, name: chosen.name };
    this.options = scheduleOptions.parse(optionsOf(chosen, triggerFields));
    this.timetable = timetableOf(this.options, plan.settings.timezone);
    this.again = again;
  }

  /** Works out what is to run, on the published version or else the newest. */
  static async prepare(workplace: Workplace, request: BackfillRequest): Promise<Backfill> {
    const row = await requireWorkflow(workplace.queries, request.workflowId);
    const plan = await workplace.ports.library.version(versionInForce(row));
    requireRunnable(plan.version.workflow, workplace.catalog);
    const backfill = new Backfill(workplace, plan, request);
    await backfill.choose(request);
    return backfill;
  }

  describe(period: Period): { from: string; to: string } {
    return { from: isoIn(this.timetable.zone, period[0]), to: isoIn(this.timetable.zone, period[1]) };
  }

  /** Gives each period's execution once it has ended; none if something else has started that period meanwhile. */
  async *run(following: Following): AsyncGenerator<{ period: Period; execution: ExecutionRow | undefined }> {
    const { queries, ports, triggerStore, rateLimits } = this.workplace;
    if (await triggersArePaused(queries))
      throw new MasarError('paused', 'triggers are paused; `masar triggers resume` lets them go on');
    await rateLimits.load(this.plan.version.workflow);
    const foreground = new Foreground(ports);
    const open = (): Promise<Ledger> => Ledger.open(this.key, triggerStore, foreground.engine);
    const finish = async (ledger: Ledger, eventId: string | undefined): Promise<ExecutionRow | undefined> => {
      const id = eventId && (await ledger.executionOf(eventId));
      if (id) await foreground.follow(id, following);
      return id ? ports.store.find(id) : undefined;
    };
    try {
      // A backfill that was cut short may have left its last period half-way.
      const first = await open();
      await finish(first, placeIn(first.record).lastBackfilled);
      for (const period of this.periods) {
        if (following.signal.aborted) return;
        yield { period, execution: await finish(first, await this.start(period, open)) };
      }
    } finally {
      await foreground.stop();
    }
  }

  private async choose(request: BackfillRequest): Promise<void> {
    const { queries, ports, triggerStore } = this.workplace;
    const { timetable, key } = this;
    const now = ports.clock.now();
    const [from, to] = [this.timeIn(request.from), request.to === undefined ? now : this.timeIn(request.to)];
    if (from >= to) throw new MasarError('bad-option', 'the start of a backfill must come before its end');
    await addTrigger(queries, key.workflowId, { name: key.name, type: 'schedule' });
    const { covered } = placeIn(await triggerStore.read(key));

    let start = timetable.after(from - 1);
    while (start !== undefined && start < to) {
      const end = timetable.after(start);
      if (end === undefined || end > now) return;
      const parts: Period[] = this.again ? [[start, end]] : uncovered(covered, [start, end]);
      if (parts.length === 0) this.done++;
      if (this.periods.push(...parts) + this.done > limits.backfillPeriods)
        throw new MasarError('too-large', `that is more than the limit of ${limits.backfillPeriods} periods`);
      start = end;
    }
  }

  private timeIn(written: string): number {
    const time = DateTime.fromISO(written.trim().replace(' ', 'T'), { zone: this.timetable.zone });
    if (time.isValid && /^\s*\d{4}(-|\d{4})/.test(written)) return time.toMillis();
    throw new MasarError('bad-option', `"${written}" is not a date or a time such as 2025-03-01 or 2025-03-01T09:30`);
  }

  /** Gives the event's id, if the period was still there to take. */
  private async start(period: Period, open: () => Promise<Ledger>): Promise<string | undefined> {
    const ledger = await open();
    const place = placeIn(ledger.record);
    const parts = this.again ? [period] : uncovered(place.covered, period);
    const events = parts.map((part) => ({
      id: this.workplace.ports.random.id(),
      items: [{ json: itemOf(this.options.item, this.timetable.zone, part) }],
    }));
    const id = events.at(-1)?.id;
    try {
      await ledger.advance({
        place: { ...place, covered: cover(place.covered, parts), lastBackfilled: id ?? place.lastBackfilled },
        start: { versionId: this.plan.version.id, events },
      });
      return id;
    } catch (error) {
      if (error instanceof Overtaken) return this.start(period, open);
      throw error;
    }
  }
}
