import { History } from '../../engine/history.ts';
import type { Entry } from '../../engine/journal.ts';
import { maskerOf } from '../../engine/masking.ts';
import type { Plan } from '../../engine/plan.ts';
import type { Ports } from '../../engine/ports.ts';
import type { ExecutionRow } from '../../engine/store.ts';
import { Walk } from '../../engine/walk.ts';
import { countWrites } from '../../store/record.ts';
import { MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { weightOf } from '../../workflow/size.ts';
import type { Workplace } from '../workplace.ts';

/** An execution read back from its journal, to be looked at and never changed. */
export interface OpenedExecution {
  row: ExecutionRow;
  plan: Plan;
  /** Without their items, which are in `walk`. */
  journal: Entry[];
  history: History;
  walk: Walk;
  /** All of its data goes through this on the way to a person. */
  shown<T>(data: T): T;
}

/** A journal this long is kept in memory while someone pages through it, so that each page does not read it again. */
const KEPT_FROM_BYTES = 256 * 1024;
const KEPT_FOR_MS = 30_000;
const MOST_KEPT = 3;

const kept = new Map<string, { opened: OpenedExecution; writes: number; masks: string; timer: NodeJS.Timeout }>();

/** Fields that the published version masks are hidden in older executions too. */
async function masksOf({ library }: Ports, { workflowId }: ExecutionRow): Promise<readonly string[]> {
  return (await library.published(workflowId))?.masked ?? [];
}

export async function openExecution({ ports, queries }: Workplace, id: string): Promise<OpenedExecution> {
  const known = kept.get(id);
  const row = known && (await ports.store.find(id));
  if (
    known &&
    row &&
    known.writes === (await countWrites(queries, id)) &&
    known.masks === String(await masksOf(ports, row))
  ) {
    known.timer.refresh();
    return { ...known.opened, row };
  }
  forgetExecution(id);

  const stored = await ports.store.load(id);
  if (!stored) throw new MasarError('not-found', `there is no execution ${id}`);
  const { entries, position: writes } = stored;
  const parsed = entries.map((line): Entry => JSON.parse(line));
  const history = History.of(parsed);
  const journal = parsed.map(withoutItems);
  const plan = await ports.library.version(stored.row.versionId);
  const masks = await masksOf(ports, stored.row);
  const shown = maskerOf(history, masks);
  const opened = { row: stored.row, plan, journal, history, walk: Walk.resume(plan, history), shown };
  const weight = entries.reduce((sum, line) => sum + weightOf(line), 0);
  // Those that are kept must leave most of the heap to the executions that run.
  if (weight >= KEPT_FROM_BYTES && weight * MOST_KEPT <= limits.executionBytes / 2) {
    for (const old of [...kept.keys()].slice(0, 1 - MOST_KEPT)) forgetExecution(old);
    kept.set(id, {
      opened,
      writes,
      masks: String(masks),
      timer: setTimeout(() => forgetExecution(id), KEPT_FOR_MS).unref(),
    });
  }
  return opened;
}

function forgetExecution(id: string): void {
  clearTimeout(kept.get(id)?.timer);
  kept.delete(id);
}

function withoutItems(entry: Entry): Entry {
  if (entry.type === 'start') return { ...entry, items: [], given: undefined };
  if (entry.type === 'begin') return { ...entry, inputs: undefined };
  return entry.type === 'step' ? { ...entry, outputs: [] } : entry;
}
