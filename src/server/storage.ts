// The only place that picks SQLite or PostgreSQL, and a folder or a bucket.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Blobs } from '../store/blobs.ts';
import { DATABASE_FILE, type Database, type Queries } from '../store/database.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import { SqliteDatabase } from '../store/sqlite/database.ts';
import { MasarError } from '../workflow/error.ts';

export const MOVED_FILE = 'masar.db.moved';
const MARKER = 'marker-file';

export async function openDatabase(folder: string, url: string | undefined): Promise<Database> {
  if (url) return (await import('../store/postgres/database.ts')).PostgresDatabase.open(url);
  if (existsSync(join(folder, MOVED_FILE)) && !existsSync(join(folder, DATABASE_FILE)))
    throw new MasarError('moved', `${folder} has moved to PostgreSQL; give --database, or set MASAR_DATABASE`);
  return SqliteDatabase.open(join(folder, DATABASE_FILE));
}

export function openMemoryDatabase(): Promise<Database> {
  return SqliteDatabase.open(':memory:');
}

export async function openBlobs(folder: string, place: string | undefined): Promise<Blobs> {
  const own = join(folder, 'blobs');
  if (!place?.startsWith('s3://')) return new Blobs(place ? resolve(place) : own);
  return new Blobs(own, new (await import('../store/shelves/bucket.ts')).BucketShelf(place));
}

/** Any process may have to read a file that another stored, so each must find the marker that the first one left. */
export async function requireSharedBlobs(queries: Queries, blobs: Blobs): Promise<void> {
  const marker = (await readSetting(queries, MARKER)) ?? (await leaveMarker(queries, blobs));
  if (await blobs.has(marker)) return;
  throw new MasarError(
    'bad-setting',
    'this process would not see the files of the others on this database; give them all the same --blobs, a shared folder or s3://bucket',
  );
}

/** Gives the marker of whichever process was first. A bucket can be slow, so no transaction waits for it. */
async function leaveMarker(queries: Queries, blobs: Blobs): Promise<string> {
  const { blob } = await blobs.put(Buffer.from(randomUUID()), { mimeType: '' });
  return queries.transaction().execute(async (transaction) => {
    const first = await readSetting(transaction, MARKER);
    if (first) return first;
    await transaction.insertInto('file_uses').values({ execution_id: '', blob }).execute();
    await writeSetting(transaction, MARKER, blob);
    return blob;
  });
}

/** Copies the files that a database names, and checks each against its hash. Gives how many there are. */
export async function copyFiles(
  queries: Queries,
  from: Blobs,
  to: Blobs,
  onProgress: (message: string) => void,
): Promise<number> {
  const named = await queries.selectFrom('file_uses').select('blob').distinct().execute();
  let copied = 0;
  for (const [index, { blob }] of named.entries()) {
    if (index % 1000 === 0) onProgress(`Copying files: ${index} of ${named.length}`);
    // Retention may have removed it meanwhile, and an event may hold text that only looks like the name of a file.
    if (!(await from.has(blob))) continue;
    const copy = await to.put(from.stream({ blob }), { mimeType: '' });
    if (copy.blob !== blob) throw new MasarError('damaged', `the file ${blob} is damaged: its content has changed`);
    copied++;
  }
  return copied;
}
