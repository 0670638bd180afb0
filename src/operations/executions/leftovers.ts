// Files that no journal names: the uploads of calls that were refused or repeated, and what a crash cut short.
import { sql } from 'kysely';
import type { Queries } from '../../store/database.ts';
import { removeIfUnused } from '../../store/removal.ts';
import { limits } from '../../workflow/limits.ts';
import { DAY } from '../../workflow/time.ts';
import { Definitions } from '../monitoring/definitions.ts';
import type { Workplace } from '../workplace.ts';

/** The first file of a call is stored while the rest of it is still arriving. */
const SHORTEST_MS = limits.requestArrivalMs + 60_000;

/** How long such a file is kept. Nothing says whose it is, so the shortest retention holds for all. */
export async function leftoverMs(queries: Queries): Promise<number> {
  const workflows = await queries.selectFrom('workflows').select('published_version').execute();
  const versionIds = workflows.flatMap(({ published_version }) => published_version ?? []);
  const definitions = Definitions.in(queries);
  await definitions.load(versionIds);
  let shortest = DAY;
  for (const id of versionIds) shortest = Math.min(shortest, (await definitions.of(id)).settings.retention);
  return Math.max(shortest, SHORTEST_MS);
}

export async function* pruneFiles(workplace: Workplace, now: number): AsyncGenerator<void> {
  const { queries, blobs } = workplace;
  const writtenBy = Math.max(now - DAY, Math.min(now - (await leftoverMs(queries)), (await busySince(queries)) - 1));
  await blobs.removePartial(writtenBy);
  for await (const blob of blobs.shelf.list()) yield await removeIfUnused(workplace, blob, writtenBy);
}

/** A file written since then may yet be named, by a running execution or by the events that a look at a source finds. */
async function busySince(queries: Queries): Promise<number> {
  const { rows } = await sql<{ since: number | null }>`
    select min(started_at) as since from executions where status <> 'succeeded' and status = 'running'
    union all
    select min(case when outbox is null then coalesce(checked_at, since) else since end) from triggers
    where version_id is not null and type <> 'schedule'`.execute(queries);
  return Math.min(...rows.map(({ since }) => since ?? Number.POSITIVE_INFINITY));
}
