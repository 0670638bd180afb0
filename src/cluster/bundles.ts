// Puts due executions into jobs, many to each, since a job costs the database more than a short execution does.
import type { JobsOptions } from 'bullmq';
import type { Database } from '../store/database.ts';
import { rows } from '../store/work.ts';

export const MOST_IN_BUNDLE = 32;
/** So many of a workflow's due executions have a job. The rest wait in the journal, where they hold nobody up. */
const WINDOW = 250;
/** A job that has had no effect for this long is added again, in case the queue has lost it. */
const AGAIN_AFTER_MS = 5000;

const DUE = `select id, claim, ahead from json_array_elements_text(?::json) as busy (workflow), lateral (
    select id, claim, row_number() over (order by due_at) - 1 as ahead from (
      select id, claim, due_at from executions
      where workflow_id = workflow collate "C" and due_at <= ? order by due_at limit ${WINDOW}) as first) as due
  order by ahead`;

export interface Due {
  id: string;
  claim: number;
  /** How many of its workflow have been due for longer. */
  ahead: number;
}

export interface Bundle {
  name: string;
  data: Due[];
  opts: JobsOptions;
}

const keyOf = ({ id, claim }: Due): string => `${id}-${claim}`;

/** The first of each workflow go ahead of the backlog of any other. */
export function bundleOf(data: Due[]): Bundle {
  const [first, last] = [data[0], data.at(-1)] as [Due, Due];
  const jobId = first === last ? keyOf(first) : `${keyOf(first)}-${keyOf(last)}-${data.length}`;
  const opts = { jobId, priority: first.ahead + 1, removeOnComplete: true, removeOnFail: true };
  return { name: first.id, data, opts };
}

export class Bundler {
  private readonly database: Database;
  /** The job of each due execution. It is added again as it was, so that a queue which still has it takes no second. */
  private added = new Map<string, { bundle: Bundle; at: number }>();

  constructor(database: Database) {
    this.database = database;
  }

  /** Gives `add` the jobs that are lacking. */
  async handOut(workflowIds: string[], now: number, add: (bundles: Bundle[]) => Promise<void>): Promise<void> {
    const due = await this.database.read(rows<Due>(DUE, JSON.stringify(workflowIds), now));
    const added: typeof this.added = new Map();
    const bundles = new Set<Bundle>();
    const fresh: Due[] = [];
    for (const each of due) {
      const known = this.added.get(keyOf(each));
      if (known && known.at > now - AGAIN_AFTER_MS) added.set(keyOf(each), known);
      else if (known) bundles.add(known.bundle);
      else fresh.push(each);
    }
    // The end of a long line can wait until it fills a job.
    const isEnough = fresh.length >= MOST_IN_BUNDLE || fresh.some(({ ahead }) => ahead < WINDOW - MOST_IN_BUNDLE);
    while (isEnough && fresh.length > 0) bundles.add(bundleOf(fresh.splice(0, MOST_IN_BUNDLE)));
    if (bundles.size > 0) await add([...bundles]);
    for (const bundle of bundles) for (const each of bundle.data) added.set(keyOf(each), { bundle, at: now });
    this.added = added;
  }
}
