// Looks for a value inside stored files: text, PDFs, and what archives and office documents unpack to.
import type { FileHandle } from '../../engine/item.ts';
import type { Services } from '../../steps/define.ts';
import { entriesOf } from '../../steps/files/archives.ts';
import { parseable, startOf } from '../../steps/item-files.ts';
import type { Matcher } from './matcher.ts';

export type FileReach = Pick<Services, 'blobs' | 'converter'>;

const HANDLE = /"blob":"([\da-f]{64})"(?:,"size":(\d+))?/g;
/** Longer than any value in any spelling, so that one which spans two chunks is found. */
const OVERLAP = 10_000;

export class FileScan {
  private readonly reach: FileReach;
  private readonly holds: Matcher;
  private readonly verdicts = new Map<string, boolean>();

  constructor(reach: FileReach, holds: Matcher) {
    this.reach = reach;
    this.holds = holds;
  }

  /** Whether a file that these entries of a journal name holds the value. */
  async anyNamedIn(entries: string[]): Promise<boolean> {
    for (const [, blob = '', size = 0] of entries.join().matchAll(HANDLE)) {
      if (!this.verdicts.has(blob))
        this.verdicts.set(blob, await this.inFile({ blob, size: Number(size) } as FileHandle));
      if (this.verdicts.get(blob)) return true;
    }
    return false;
  }

  private async inFile(file: FileHandle): Promise<boolean> {
    const { blobs } = this.reach;
    if (!(await blobs.has(file.blob))) return false;
    // Most files are neither a PDF nor an archive, and a damaged or locked one shows no more than its bytes.
    return (await this.inBytes(blobs.stream(file))) || this.inParts(file).catch(() => false);
  }

  private async inParts(file: FileHandle): Promise<boolean> {
    const { blobs, converter } = this.reach;
    if ((await startOf(blobs, file)).startsWith('%PDF-')) {
      const order = { password: undefined, maxPages: 0 };
      const { pages } = await blobs.withPath(parseable(file), (path) => converter.run('readPdf', { ...order, path }));
      return pages.some(this.holds);
    }
    for await (const { path, content } of entriesOf(blobs, file))
      if (this.holds(path) || (await this.inBytes(content))) return true;
    return false;
  }

  private async inBytes(content: AsyncIterable<Buffer>): Promise<boolean> {
    const decoder = new TextDecoder();
    let text = '';
    for await (const chunk of content) {
      // Without its zeros, Latin text in UTF-16 reads as it does in UTF-8.
      text = text.slice(-OVERLAP) + decoder.decode(chunk, { stream: true }).replaceAll('\0', '');
      if (this.holds(text)) return true;
    }
    return false;
  }
}
