import { Readable } from 'node:stream';
import type { FileHandle } from '../../engine/item.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Mail } from './message.ts';

type Attachment = { content: Readable; filename: string; contentType: string; cid: string | undefined };

/** As the library that composes a mail takes them. */
export async function attachmentsOf({ attachments }: Pick<Mail, 'attachments'>, blobs: Blobs): Promise<Attachment[]> {
  for (const { file, name } of attachments)
    if (!(await blobs.has(file.blob))) throw new MasarError('no-such-file', `the file "${name}" is no longer stored`);
  // A file is opened only once it is read, since nothing would close it if the mail were refused before that.
  async function* contentOf(file: FileHandle): AsyncGenerator<Buffer> {
    yield* blobs.stream(file);
  }
  return attachments.map(({ file, name, cid }) => ({
    content: Readable.from(contentOf(file), { objectMode: false }),
    filename: name,
    contentType: file.mimeType,
    cid,
  }));
}
