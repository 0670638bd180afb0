// What a polling trigger supplies. Storing, skipping what is known, timing, retries and health are the poller's.
import type { NewItem } from '../../engine/item.ts';
import type { Sender } from '../../steps/http/send.ts';

export type Content = Pick<NewItem, 'json' | 'files'>;

export interface Entry {
  /** The same whenever the source lists this entry. To start again when a record changes, put its version in it. */
  id: string;
  /** The cursor proves it new, whatever its id. A page with such an entry is stored whole, so keep that small. */
  surelyNew?: boolean;
  /** When it came to be, if that is known. The first look passes over what was there before, but not over this. */
  at?: number | undefined;
  /**
   * Asked only of entries that start something; nothing means that it has gone meanwhile. If it throws a `MasarError`
   * with the code `bad-entry`, the entry becomes a dead letter and the others go on.
   */
  read(): Content | undefined | Promise<Content | undefined>;
}

export interface Page<Cursor> {
  entries: Entry[];
  /**
   * Where to go on from once this page and all before it are stored, as JSON. It may lead back to entries that are
   * known, but never past one that is not. Default: the cursor stays.
   */
  cursor?: Cursor | undefined;
  /**
   * The source lists only the latest few, so a full reply with nothing known in it may have left some out. `perhaps` is
   * for one that may as well list all that it has.
   */
  onlyLatest?: 'surely' | 'perhaps' | undefined;
}

export interface Look<Cursor> {
  /** Undefined at the first look. */
  cursor: Cursor | undefined;
  /** What is there is being noted, and only entries since this time start anything. */
  notingUpTo: number | undefined;
  /** For `sendRequest`, which then obeys the rules on addresses and signs with credentials. For reads only. */
  sender: Sender;
  signal: AbortSignal;
}

export interface Source<Cursor = never> {
  /** Names what is read. When it changes, cursor and ids no longer count, and the next look is a first one. */
  identity(): string | Promise<string>;
  /** Unless the order is `newest-first`, a page is stored before the next is asked for. */
  pages(look: Look<Cursor>): AsyncIterable<Page<Cursor>>;
  /** Such pages are gathered and then stored oldest first, so that a look that is cut short leaves no hole. */
  order?: 'newest-first' | undefined;
  /** For newest-first pages that no cursor ends: the look stops at the first that holds nothing new. */
  stopAtKnown?: boolean | undefined;
  /** Ids are kept for good, as the source may list an entry again after any length of time. */
  keepIds?: boolean;
  /** For a source that holds a connection, and can tell when there is something to see. */
  listen?(wake: () => void): void;
  close?(): void;
}
