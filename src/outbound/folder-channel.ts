// Carries actions to the folder. A file appears whole or not at all, so writing it a second time is harmless.
import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { link, mkdir, type FileHandle as OpenFile, open, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { FileHandle } from '../engine/item.ts';
import type { Channel, Outcome } from '../engine/ports.ts';
import type { Blobs } from '../store/blobs.ts';
import { syncFolderOf } from '../store/shelves/folder.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { type Folder, ifAbsent, PARTIAL } from './folder.ts';

type Read = { do: 'read'; path: string; wildcards: 'none' | 'stars' | 'all' };
type Write = { do: 'write'; path: string; file: FileHandle; ifExists: 'fail' | 'replace' | 'append' };
export type FolderRequest = Read | Write;
export type Found = { path: string; file: FileHandle };

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = constants;
const PASSING = new Set(['EAGAIN', 'EBUSY', 'EDQUOT', 'EIO', 'EMFILE', 'ENFILE', 'ENOSPC', 'ESTALE', 'ETIMEDOUT']);

/** Part of what was to be appended may be in the file. */
class Interrupted extends Error {}

export class FolderChannel implements Channel {
  private readonly folder: Folder | undefined;
  private readonly blobs: Blobs;
  /** The last write to each place, so that two appends never mix. */
  private readonly writes = new Map<string, Promise<unknown>>();

  constructor(folder: Folder | undefined, blobs: Blobs) {
    this.folder = folder;
    this.blobs = blobs;
  }

  async send(json: Json): Promise<Outcome> {
    const request = json as FolderRequest;
    const { folder } = this;
    if (!folder) return { kind: 'permanent', message: 'no folder is open to workflows; name one with --files' };
    try {
      return {
        kind: 'done',
        reply: await (request.do === 'read' ? this.read(folder, request) : this.write(folder, request)),
      };
    } catch (error) {
      const { code = '', errno = 0 } = error as NodeJS.ErrnoException;
      // The system's own message would show where the folder is.
      const cause = getSystemErrorMap().get(errno)?.[1];
      const message = cause ? `"${request.path}": ${cause}` : messageOf(error);
      return {
        kind:
          error instanceof Interrupted
            ? 'unknown'
            : PASSING.has(code) || code === 'unavailable'
              ? 'temporary'
              : 'permanent',
        message,
      };
    }
  }

  replyFrom(body: Json): Json {
    return body;
  }

  private async read(folder: Folder, { path, wildcards }: Read): Promise<Found[]> {
    const found: Found[] = [];
    for (const each of wildcards === 'none' ? [path] : await folder.search(path, wildcards === 'stars')) {
      const place = await folder.locate(each);
      const source = await openPlain(place, O_RDONLY, each).catch(ifAbsent(undefined));
      if (!source) continue;
      const about = { fileName: basename(each), mimeType: 'application/octet-stream' };
      const file = await this.blobs
        .put(source.createReadStream({ autoClose: false }), about)
        .finally(() => source.close());
      found.push({ path: relative(folder.root, place).replaceAll(sep, '/'), file });
    }
    return found;
  }

  private async write(folder: Folder, request: Write): Promise<null> {
    const place = await folder.locate(request.path);
    if (place === folder.root) throw new MasarError('bad-path', `"${request.path}" names no file`);
    const work = async (): Promise<void> => {
      await mkdir(dirname(place), { recursive: true });
      await (request.ifExists === 'append' ? this.append(place, request) : this.create(place, request));
    };
    const turn = (this.writes.get(place) ?? Promise.resolve()).then(work, work);
    this.writes.set(place, turn);
    await turn.finally(() => this.writes.get(place) === turn && this.writes.delete(place));
    return null;
  }

  private async create(place: string, { path, file, ifExists }: Write): Promise<void> {
    const earlier = await stat(place).catch(ifAbsent(undefined));
    if (earlier && ifExists === 'fail') {
      if (earlier.size === file.size && (await hashOf(place, path)) === file.blob) return;
      throw new MasarError('file-exists', `"${path}" already exists; set ifExists to replace or append`);
    }
    const partial = join(dirname(place), PARTIAL + randomUUID());
    try {
      const target = await open(partial, 'wx', earlier?.mode);
      await this.fill(target, file).finally(() => target.close());
      // A link fails if another program has just made the file. Some shared drives have no links.
      if (ifExists === 'replace') await rename(partial, place);
      else
        await link(partial, place).catch((error) =>
          error.code === 'EEXIST' ? Promise.reject(error) : rename(partial, place),
        );
      await syncFolderOf(place);
    } finally {
      await rm(partial, { force: true });
    }
  }

  private async append(place: string, { path, file }: Write): Promise<void> {
    const target = await openPlain(place, O_WRONLY | O_APPEND | O_CREAT, path);
    try {
      await this.fill(target, file);
      await syncFolderOf(place);
    } catch (error) {
      throw new Interrupted(`appending to "${path}" broke off: ${(error as NodeJS.ErrnoException).code}`);
    } finally {
      await target.close();
    }
  }

  private async fill(target: OpenFile, file: FileHandle): Promise<void> {
    for await (const chunk of this.blobs.stream(file)) await target.appendFile(chunk);
    await target.sync();
  }
}

/** Never through a link that has appeared since the path was judged, and never a pipe or a device. */
async function openPlain(place: string, flags: number, path: string): Promise<OpenFile> {
  const file = await open(place, flags | O_NOFOLLOW | O_NONBLOCK);
  if ((await file.stat()).isFile()) return file;
  await file.close();
  throw new MasarError('bad-path', `"${path}" is not a file`);
}

async function hashOf(place: string, path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of (await openPlain(place, O_RDONLY, path)).createReadStream()) hash.update(chunk);
  return hash.digest('hex');
}
