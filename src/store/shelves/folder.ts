import { createReadStream, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { mkdir, open, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { MasarError } from '../../workflow/error.ts';
import type { Shelf } from '../blobs.ts';

export class FolderShelf implements Shelf {
  private readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  async keep(blob: string, file: { path: string }): Promise<void> {
    const path = this.pathOf(blob);
    await mkdir(dirname(path), { recursive: true });
    renameSync(file.path, path);
    await syncFolderOf(path);
  }

  /** It opens the file only once it is read. An error before anyone listens would end the process. */
  stream(blob: string): Readable {
    return Readable.from(contentAt(this.pathOf(blob)), { objectMode: false });
  }

  async has(blob: string): Promise<boolean> {
    return existsSync(this.pathOf(blob));
  }

  async *list(): AsyncGenerator<string> {
    for (const prefix of await namesIn(this.folder))
      if (/^[0-9a-f]{2}$/.test(prefix)) yield* await namesIn(join(this.folder, prefix));
  }

  async remove(blob: string, writtenBy: number): Promise<void> {
    removeIfOlder(this.pathOf(blob), writtenBy);
  }

  pathOf(blob: string): string {
    return join(this.folder, blob.slice(0, 2), blob);
  }
}

export function fileIsGone(): MasarError {
  return new MasarError('no-such-file', 'the file is no longer stored');
}

async function* contentAt(path: string): AsyncGenerator<Buffer> {
  if (!existsSync(path)) throw fileIsGone();
  yield* createReadStream(path);
}

export async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : [];
}

/** Synchronous, so that no other step of this process can come between the look and the removal. */
export function removeIfOlder(path: string, time: number): void {
  if (Math.floor(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) <= time) rmSync(path, { force: true });
}

/** A new name lasts through a power cut only once its folder is on disk. */
export async function syncFolderOf(path: string): Promise<void> {
  const directory = await open(dirname(path));
  await directory.sync().finally(() => directory.close());
}
