// A backup is a folder that is laid out like a data folder, with a manifest that is written last.

import { constants, existsSync, statSync } from 'node:fs';
import { copyFile, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pauseTriggers } from '../operations/triggers.ts';
import { Blobs } from '../store/blobs.ts';
import { copyDatabase } from '../store/copy.ts';
import { DATABASE_FILE as DATABASE } from '../store/database.ts';
import { holdUnfinished } from '../store/hold.ts';
import { SqliteDatabase } from '../store/sqlite/database.ts';
import { lockFolder } from '../store/sqlite/server-lock.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import { readJson } from '../workflow/json.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { type Installation, type InstallationSettings, prepareFolder } from './installation.ts';
import { keySource, unlock } from './key.ts';
import { copyToPostgres } from './migrate.ts';
import { copyFiles, openBlobs } from './storage.ts';

const [BLOBS, MANIFEST, KEY] = ['blobs', 'backup.json', 'key'];

export interface Manifest {
  madeAt: string;
  files: number;
}

type Progress = (message: string) => void;

/** Works beside a running server. With `withKey`, whoever has the backup can read every secret in it. */
export async function backUp(
  { folder, database, blobs }: Installation,
  { target, withKey }: { target: string; withKey?: boolean | undefined },
  onProgress: Progress,
): Promise<Manifest> {
  if (existsSync(target) && (await readdir(target)).length > 0)
    throw new MasarError('exists', `${target} is not empty; each backup goes into a folder of its own`);
  if (withKey && !existsSync(join(folder, KEY)))
    throw new MasarError('no-key-file', 'the key is not in the data folder, so back it up from where it is kept');
  const partial = `${resolve(target)}.partial`;
  await rm(partial, { recursive: true, force: true });
  prepareFolder(partial);
  try {
    const madeAt = new Date().toISOString();
    onProgress('Copying the database');
    const copy = join(partial, DATABASE);
    if (database instanceof SqliteDatabase) await database.copyTo(copy);
    else
      await SqliteDatabase.during(copy, ({ queries }) =>
        copyDatabase({ from: database.queries, to: queries, sqlite: 'to', onProgress }),
      );
    const manifest = {
      madeAt,
      files: await SqliteDatabase.during(copy, ({ queries }) =>
        copyFiles(queries, blobs, new Blobs(join(partial, BLOBS)), onProgress),
      ),
    };
    if (withKey) await copyFile(join(folder, KEY), join(partial, KEY));
    await synced(join(partial, DATABASE));
    await writeFile(join(partial, MANIFEST), `${JSON.stringify(manifest)}\n`, { flush: true });
    await rename(partial, target);
    await synced(dirname(resolve(target)));
    return manifest;
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

/** Fills a data folder that has no database, or an empty PostgreSQL database. Gives the manifest, and how many unfinished executions are held. */
export async function restore(
  source: string,
  settings: Pick<InstallationSettings, 'data' | 'keyFile' | 'database' | 'blobs'>,
  onProgress: Progress,
): Promise<Manifest & { held: number }> {
  if (!existsSync(join(source, MANIFEST)))
    throw new MasarError('bad-backup', `${source} is not a finished backup: it has no ${MANIFEST}`);
  for (const name of [MANIFEST, KEY])
    if ((statSync(join(source, name), { throwIfNoEntry: false })?.size ?? 0) > limits.backupNoteBytes)
      throw new MasarError('bad-backup', `${join(source, name)} is over ${limitOf('backupNoteBytes', 'bytes')}`);
  const manifest = readJson(await readFile(join(source, MANIFEST), 'utf8')) as Manifest | undefined;
  if (!manifest?.madeAt) throw new MasarError('bad-backup', `${join(source, MANIFEST)} is damaged`);
  const folder = prepareFolder(settings.data);
  const unlockFolder = lockFolder(folder);
  const partial = join(folder, `${DATABASE}.partial`);
  try {
    if (!settings.database && existsSync(join(folder, DATABASE)))
      throw new MasarError(
        'exists',
        `${folder} already has a database; move it aside, or restore into a new --data folder`,
      );
    if (existsSync(join(source, KEY)) && !existsSync(join(folder, KEY)))
      await copyFile(join(source, KEY), join(folder, KEY), constants.COPYFILE_EXCL);
    onProgress('Copying the database');
    await copyFile(join(source, DATABASE), partial);
    const held = await SqliteDatabase.during(partial, async (database) => {
      await unlock(database.queries, keySource(folder, settings.keyFile), () => {});
      onProgress('Checking the database');
      await database.check();
      await pauseTriggers(database.queries);
      const held = await holdUnfinished(database.queries);
      await copyFiles(
        database.queries,
        new Blobs(join(source, BLOBS)),
        await openBlobs(folder, settings.blobs),
        onProgress,
      );
      if (settings.database) await copyToPostgres(database.queries, settings.database, onProgress);
      return held;
    }).catch((error: unknown) => {
      if (!/not a database|malformed/.test(messageOf(error))) throw error;
      throw new MasarError('damaged', `${join(source, DATABASE)} is damaged: ${messageOf(error)}`);
    });
    if (settings.database) return { ...manifest, held };
    for (const leftover of ['-wal', '-shm']) await rm(join(folder, DATABASE + leftover), { force: true });
    await synced(partial);
    await rename(partial, join(folder, DATABASE));
    await synced(folder);
    return { ...manifest, held };
  } finally {
    await rm(partial, { force: true });
    unlockFolder();
  }
}

async function synced(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
