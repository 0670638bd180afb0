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

/** By their first bytes: pictures, sound and film, and what is packed in a way that Masar does not open. */
const MEDIA = /^(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF|II\*\0|MM\0\*|ID3|OggS|.{4}ftyp)/s;
const PACKED = /^(?:PK\cC\cD|.\x8b[\b]|.{257}ustar|7z\xbc\xaf|Rar!|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd)/s;

/** Of files that may hold the value where it cannot be seen. */
export const UNREAD = ['pictures, scans or recordings', 'locked, damaged or nested files'] as const;
export type Unread = (typeof UNREAD)[number];
const [PICTURES, CLOSED] = UNREAD;

type Verdict = boolean | Unread;

export class FileScan {
  private readonly reach: FileReach;
  private readonly holds: Matcher;
  private readonly verdicts = new Map<string, Verdict>();

  constructor(reach: FileReach, holds: Matcher) {
    this.reach = reach;
    this.holds = holds;
  }

  /** Whether a file that these entries of a journal name holds the value, or else why that cannot be told. */
  async anyNamedIn(entries: string[]): Promise<Verdict> {
    let verdict: Verdict = false;
    for (const [, blob = '', size = 0] of entries.join().matchAll(HANDLE)) {
      const own = this.verdicts.get(blob) ?? (await this.inFile({ blob, size: Number(size) } as FileHandle));
      this.verdicts.set(blob, own);
      if (own === true) return true;
      verdict ||= own;
    }
    return verdict;
  }

  private async inFile(file: FileHandle): Promise<Verdict> {
    const { blobs } = this.reach;
    if (!(await blobs.has(file.blob))) return false;
    const verdict = await this.inBytes(blobs.stream(file));
    return verdict === CLOSED ? this.inParts(file).catch(() => CLOSED) : verdict;
  }

  private async inParts(file: FileHandle): Promise<Verdict> {
    const { blobs, converter } = this.reach;
    if ((await startOf(blobs, file)).startsWith('%PDF-')) {
      const order = { password: undefined, maxPages: 0 };
      const { pages } = await blobs.withPath(parseable(file), (path) => converter.run('readPdf', { ...order, path }));
      return pages.some(this.holds) || (pages.some((page) => !page.trim()) && PICTURES);
    }
    let verdict: Verdict = false;
    for await (const { path, content } of entriesOf(blobs, file)) {
      const own = this.holds(path) || (await this.inBytes(content));
      if (own === true) return true;
      verdict ||= own;
    }
    return verdict;
  }

  private async inBytes(content: AsyncIterable<Buffer>): Promise<Verdict> {
    const decoder = new TextDecoder();
    let [start, text] = ['', ''];
    for await (const chunk of content) {
      start ||= chunk.toString('latin1', 0, 512);
      // Without its zeros, Latin text in UTF-16 reads as it does in UTF-8.
      text = text.slice(-OVERLAP) + decoder.decode(chunk, { stream: true }).replaceAll('\0', '');
      if (this.holds(text)) return true;
    }
    if (PACKED.test(start) || start.startsWith('%PDF-')) return CLOSED;
    return MEDIA.test(start) && PICTURES;
  }
}
