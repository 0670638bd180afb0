import { posix } from 'node:path';
import type { FileHandle } from '../../engine/item.ts';
import type { FolderRequest, Found } from '../../outbound/folder-channel.ts';
import { typeOfName } from '../../steps/item-files.ts';
import type { Blobs } from '../../store/blobs.ts';
import { listOf } from '../../workflow/fields.ts';
import { asText } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { bytesOf, type ScriptedFile } from '../script.ts';
import { refusalIn, type StandIn } from './stand-in.ts';

export async function typeOf({ type, name = '' }: ScriptedFile): Promise<string> {
  return type ?? typeOfName(name);
}

export async function keepFile(file: ScriptedFile, blobs: Blobs): Promise<FileHandle> {
  return blobs.put(bytesOf(file), { mimeType: await typeOf(file), ...(file.name && { fileName: file.name }) });
}

/** A read finds the files of its reply, or else what this run wrote there, or else a file that holds `{}`. */
export function folderStandIn(blobs: () => Blobs): StandIn {
  const written = new Map<string, FileHandle>();
  return {
    patient: true,
    async show(stored) {
      const request = stored as FolderRequest;
      if (request.do === 'read') return { do: 'read', path: request.path };
      const { path, ifExists, file } = request;
      const isSmall = file.size <= limits.testFileBytes;
      return {
        do: 'write',
        path,
        ifExists,
        size: file.size,
        ...(isSmall && { text: String(await blobs().read(file)) }),
      };
    },
    operation: (stored) => `${(stored as FolderRequest).do} ${(stored as FolderRequest).path}`,
    async answer(stored, reply) {
      const request = stored as FolderRequest;
      const refusal = refusalIn(reply);
      if (refusal) return refusal;
      if (request.do === 'write') {
        written.set(request.path, request.file);
        return { kind: 'done', reply: null };
      }
      const { file, body = {} } = reply;
      const own = file === undefined && reply.body === undefined ? written.get(request.path) : undefined;
      const found: Found[] = [];
      for (const each of listOf<ScriptedFile>(file ?? { text: asText(body) })) {
        const path = each.name ?? request.path;
        found.push({ path, file: { ...(own ?? (await keepFile(each, blobs()))), fileName: posix.basename(path) } });
      }
      return { kind: 'done', reply: found };
    },
    scripted: (reply) =>
      reply ? { file: (reply as Found[]).map(({ path, file }) => ({ ...file, fileName: path })) as never } : {},
    reset: () => written.clear(),
  };
}
