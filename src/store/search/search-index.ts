// Finds executions by a value in their event or by a label.
//
// The index follows the journal from behind, so taking an event costs nothing extra. It is cut into parts, each for a
// stretch of the journal, and a part into buckets by hash. Writing touches only the newest part, and a search reads one
// small bucket of each.
import { isDeepStrictEqual } from 'node:util';
import { type SelectQueryBuilder, sql } from 'kysely';
import type { Cipher } from '../../credentials/cipher.ts';
import type { Database, Queries } from '../database.ts';
import { entriesIn } from '../journal-text.ts';
import type { Tables } from '../tables.ts';
import { runWithin } from '../work.ts';
import { offsetsIn, Postings } from './postings.ts';
import { normalized, placeOf } from './terms.ts';

type Part = Tables['search_parts'];
/** What some rows of the journal add to a part. */
type Stretch = { added: Tables['search_postings'][]; rows: number; hasMore: boolean };

const PART_BYTES = 500_000;
const PASS = { rows: 1000, bytes: 2_000_000 };
const IDS_AT_ONCE = 200;

export class SearchIndex {
  private readonly database: Database;
  private readonly queries: Queries;
  private readonly cipher: Cipher;
  private rowsAtOnce = 10;

  constructor(database: Database, cipher: Cipher) {
    this.database = database;
    this.queries = database.queries;
    this.cipher = cipher;
  }

  /** Indexes the next few milliseconds' worth of the journal. Says whether there may be more. */
  async advance(): Promise<boolean> {
    const newest = await newestPart(this.queries);
    const indexed = newest?.last_row ?? 0;
    if (!(await searchableRows(this.queries, indexed).select('number').limit(1).executeTakeFirst())) return false;
    const part = newest && newest.bytes < PART_BYTES ? { ...newest } : emptyPart(indexed + 1);
    // A large event takes long to read, and no commit could be made if that were done in the transaction.
    const stretch = await this.read(this.queries, part, await this.database.settledRow());
    if (!stretch) return false;
    return this.queries.transaction().execute(async (transaction) => {
      const left = await searchableRows(transaction, indexed)
        .where('number', '<=', part.last_row)
        .select('number')
        .execute();
      const isCurrent = left.length === stretch.rows && isDeepStrictEqual(await newestPart(transaction), newest);
      if (isCurrent) await store(transaction, part, stretch);
      return stretch.hasMore || !isCurrent;
    });
  }

  /** The ids of the executions that have the value, a few at a time, the newest first. */
  async *find(value: string): AsyncGenerator<string[]> {
    const { bucket, mark } = placeOf(normalized(value));
    for (let before = Number.MAX_SAFE_INTEGER; ; ) {
      const found = await this.queries
        .selectFrom('search_postings')
        .select(['part', 'postings'])
        .where(
          'part',
          'in',
          this.queries.selectFrom('search_parts').select('first_row').where('first_row', '<', before),
        )
        .where('bucket', '=', bucket)
        .where('postings', 'like', `% ${mark}:%`)
        .orderBy('part', 'desc')
        .limit(1)
        .executeTakeFirst();
      if (!found) return;
      before = found.part;
      const numbers = offsetsIn(found.postings, mark).map((offset) => found.part + offset);
      numbers.sort((a, b) => b - a);
      for (let at = 0; at < numbers.length; at += IDS_AT_ONCE) {
        const some = numbers.slice(at, at + IDS_AT_ONCE);
        const rows = await this.queries
          .selectFrom('journal')
          .select('execution_id')
          .where('number', 'in', some)
          .execute();
        if (rows.length > 0) yield rows.map((row) => row.execution_id);
      }
    }
  }

  /** Makes one part again from what is left of its journal, if more than this share has gone. Says whether there was one. */
  async compact(share: number): Promise<boolean> {
    const worn = this.queries
      .selectFrom('search_parts')
      .selectAll()
      .where(sql<boolean>`removed > indexed * cast(${share} as real)`);
    const old = await worn.limit(1).executeTakeFirst();
    if (!old) return false;
    await this.queries.transaction().execute(async (transaction) => {
      const within = transaction.deleteFrom('search_parts').where('first_row', '=', old.first_row);
      const gone = await within.returning('last_row').executeTakeFirst();
      await transaction.deleteFrom('search_postings').where('part', '=', old.first_row).execute();
      const part = emptyPart(old.first_row);
      while (gone) {
        const stretch = await this.read(transaction, part, gone.last_row);
        if (stretch) await store(transaction, part, stretch);
        if (!stretch?.hasMore) break;
      }
    });
    return true;
  }

  /** Reads the next rows, and counts them in `part`. */
  private async read(queries: Queries, part: Part, lastRow: number): Promise<Stretch | undefined> {
    const before = part.indexed;
    const wanted = this.rowsAtOnce;
    const rows = await searchableRows(queries, part.last_row)
      .where('number', '<=', lastRow)
      .select(['number', 'execution_id', 'entries'])
      .limit(wanted)
      .execute();
    if (rows.length === 0) return undefined;

    const postings = new Postings();
    let bytesRead = 0;
    for (const row of rows) {
      const entries = await runWithin(queries, entriesIn(row, this.cipher));
      await postings.add(row.number - part.first_row, entries);
      for (const { length } of entries) bytesRead += length;
      part.last_row = row.number;
      part.indexed++;
      if (bytesRead > PASS.bytes) break;
    }
    this.rowsAtOnce = Math.min(PASS.rows, 2 * wanted, Math.ceil((PASS.bytes * rows.length) / bytesRead));

    const added = [...(await postings.byBucket())].map(([bucket, text]) => ({
      part: part.first_row,
      bucket,
      postings: text,
    }));
    for (const row of added) part.bytes += row.postings.length;
    return { added, rows: part.indexed - before, hasMore: rows.length === wanted || bytesRead > PASS.bytes };
  }
}

async function store(transaction: Queries, part: Part, { added }: Stretch): Promise<void> {
  if (added.length > 0)
    await transaction
      .insertInto('search_postings')
      .values(added)
      .onConflict((conflict) =>
        conflict
          .columns(['part', 'bucket'])
          .doUpdateSet({ postings: sql`search_postings.postings || excluded.postings` }),
      )
      .execute();
  await transaction
    .insertInto('search_parts')
    .values(part)
    .onConflict((conflict) => conflict.column('first_row').doUpdateSet(part))
    .execute();
}

/** Counts rows that are about to leave the journal against their parts. */
export async function noteRemoval(transaction: Queries, executionIds: string[]): Promise<void> {
  const counts = await sql<{ part: number | null; count: number }>`
    select (select max(first_row) from search_parts where first_row <= number) as part, count(*) as count
    from journal where searchable = 1 and execution_id in (${sql.join(executionIds)}) group by 1`.execute(transaction);
  for (const { part, count } of counts.rows)
    await sql`update search_parts set removed = removed + ${count} where first_row = ${part}`.execute(transaction);
}

function emptyPart(firstRow: number): Part {
  return { first_row: firstRow, last_row: firstRow - 1, bytes: 0, indexed: 0, removed: 0 };
}

function newestPart(queries: Queries): Promise<Part | undefined> {
  return queries.selectFrom('search_parts').selectAll().orderBy('first_row', 'desc').limit(1).executeTakeFirst();
}

function searchableRows(queries: Queries, after: number): SelectQueryBuilder<Tables, 'journal', object> {
  return queries.selectFrom('journal').where('number', '>', after).where('searchable', '=', 1).orderBy('number');
}
