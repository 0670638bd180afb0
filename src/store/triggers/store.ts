import type { Cipher } from '../../credentials/cipher.ts';
import type { Queries } from '../database.ts';
import { SeenItems } from './items.ts';
import { TRIGGER_COLUMNS, type TriggerKey, type TriggerRow, type TriggerStanding } from './rows.ts';

export interface TriggerRecord extends TriggerRow {
  /** Rises with every change; a change made from an older reading is refused. */
  revision: number;
  /** How far the trigger has come, in its own terms, as JSON. */
  place: unknown;
  /** Someone asked it to go on from now, and it has not yet. */
  skipsBacklog: boolean;
  /** Events that were stored with `place`, and may not all be executions yet. */
  outbox: unknown;
}

export type TriggerChange = Partial<TriggerStanding & Pick<TriggerRecord, 'place' | 'skipsBacklog' | 'outbox'>>;

type Work = (transaction: Queries) => Promise<boolean>;

/** Where schedules and pollers stand. Changes that come together, from any triggers, share one commit. */
export class TriggerStore {
  readonly items: SeenItems;
  private readonly queries: Queries;
  private readonly cipher: Cipher;
  private gathering: { works: Work[]; results: Promise<boolean[]> } | undefined;

  constructor(queries: Queries, cipher: Cipher) {
    this.queries = queries;
    this.cipher = cipher;
    this.items = new SeenItems(queries);
  }

  async read({ workflowId, name }: TriggerKey): Promise<TriggerRecord> {
    const { place, outbox, skips_backlog, ...row } = await this.queries
      .selectFrom('triggers')
      .select([...TRIGGER_COLUMNS, 'revision', 'skips_backlog', 'place', 'outbox'])
      .where('workflow_id', '=', workflowId)
      .where('name', '=', name)
      .executeTakeFirstOrThrow();
    return {
      ...row,
      skipsBacklog: skips_backlog === 1,
      place: place && JSON.parse(place),
      outbox: outbox && JSON.parse(this.cipher.open(outbox)),
    };
  }

  withOutbox(): Promise<(TriggerKey & { versionId: string | null })[]> {
    const keys = this.queries
      .selectFrom('triggers')
      .select(['workflow_id as workflowId', 'name', 'version_id as versionId']);
    return keys.where('outbox', 'is not', null).execute();
  }

  /** Stores the change and the ids of the items that it deals with, or nothing if `record` is out of date. */
  change(record: TriggerRecord, change: TriggerChange, seen?: { ids: string[]; at: number }): Promise<boolean> {
    const { place, outbox, skipsBacklog } = change;
    const columns = {
      revision: record.revision + 1,
      due_at: change.dueAt,
      checked_at: change.checkedAt,
      fired_at: change.firedAt,
      skipped_at: change.skippedAt,
      trouble: change.trouble,
      troubled_at: change.troubledAt,
      skips_backlog: skipsBacklog === undefined ? undefined : Number(skipsBacklog),
      place: place === undefined ? undefined : JSON.stringify(place),
      outbox: outbox ? this.cipher.seal(JSON.stringify(outbox)) : undefined,
    };
    return this.soon(async (transaction) => {
      if (!(await update(transaction, record, columns))) return false;
      if (seen) await new SeenItems(transaction).add(record, seen.ids, seen.at);
      return true;
    });
  }

  /** Says whether `record` was still up to date. */
  emptyOutbox(record: TriggerRecord): Promise<boolean> {
    return this.soon((transaction) => update(transaction, record, { outbox: null }));
  }

  private async soon(work: Work): Promise<boolean> {
    this.gathering ??= { works: [], results: new Promise(setImmediate).then(() => this.commit()) };
    const { works, results } = this.gathering;
    const index = works.push(work) - 1;
    return (await results)[index] === true;
  }

  private commit(): Promise<boolean[]> {
    const works = this.gathering?.works ?? [];
    this.gathering = undefined;
    return this.queries.transaction().execute(async (transaction) => {
      const results = [];
      for (const work of works) results.push(await work(transaction));
      return results;
    });
  }
}

async function update(
  transaction: Queries,
  { workflowId, name, revision }: TriggerRecord,
  columns: Record<string, string | number | null | undefined>,
): Promise<boolean> {
  const { numUpdatedRows } = await transaction
    .updateTable('triggers')
    .set(columns)
    .where('workflow_id', '=', workflowId)
    .where('name', '=', name)
    .where('revision', '=', revision)
    .executeTakeFirst();
  return numUpdatedRows > 0;
}
