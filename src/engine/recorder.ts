import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { weightOf } from '../workflow/size.ts';
import type { GroupCommit, Writer } from './group-commit.ts';
import type { History } from './history.ts';
import type { Entry } from './journal.ts';
import type { Write, WriteResult } from './store.ts';

/** A weight costs a statement to store, so it is stored again only once it has grown by this much. */
const GROWTH_TO_STORE = 1.25;

/** What a write carries beside its entries. */
export type Extras = Omit<Write, 'id' | 'claim' | 'position' | 'entries' | 'sealed'>;

/** Why an execution can write no more. `unstored`: not even its first write went through. */
export type Loss = Exclude<WriteResult, 'ok'> | 'unstored';

export interface RecorderListener {
  stored(write: Write): void;
  lost(reason: Loss): void;
}

interface Place {
  id: string;
  claim: number;
  position: number;
}

/** Writes one execution's journal, and keeps its history in step with it. */
export class Recorder implements Writer {
  readonly history: History;
  /** Whether the execution exists on disk. */
  accepted: boolean;
  /** What the steps that are running are known to add to its weight. */
  weightToCome = 0;
  private readonly place: Place;
  private readonly commits: GroupCommit;
  private readonly listener: RecorderListener;
  private entries: string[] = [];
  private unwrittenLength = 0;
  private extras: Extras = {};
  private waiting: (() => void)[] = [];
  /** The write that is with the store, or that the store refused and must get again. */
  private outstanding: { write: Write; waiting: (() => void)[] } | undefined;
  private lost = false;
  private storedWeight: number = limits.lightExecutionBytes;

  constructor(place: Place, history: History, commits: GroupCommit, listener: RecorderListener) {
    this.place = place;
    this.history = history;
    this.commits = commits;
    this.listener = listener;
    this.accepted = place.position > 0;
  }

  /** Adds an entry, which rides along with a commit soon. */
  record(entry: Entry, text = JSON.stringify(entry)): void {
    if (text.length > limits.journalEntryBytes) {
      throw new MasarError(
        'too-large',
        `the data is over the limit of ${limits.journalEntryBytes} bytes for one step; pass large data as a file`,
      );
    }
    this.entries.push(text);
    this.history.apply(entry);
    this.history.length += text.length;
    this.history.weight += weightOf(text);
    this.unwrittenLength += text.length;
    this.commits.join(this, this.unwrittenLength > 1_000_000);
  }

  get weight(): number {
    return this.history.weight + this.weightToCome;
  }

  /** What else goes into the same transaction as the entries recorded so far. */
  get alongside(): Extras {
    return this.extras;
  }

  /** Asks for a commit now, without waiting for it. */
  hurry(): void {
    this.commits.join(this, true);
  }

  /** Resolves once all that is recorded is on disk. If the claim is lost it never does, so nothing acts after that. */
  flush(): Promise<void> {
    this.hurry();
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  take(): Write | undefined {
    if (this.lost) return undefined;
    if (this.outstanding) return this.outstanding.write;
    const { entries, extras, waiting } = this;
    this.waiting = [];
    if (entries.length === 0 && !extras.standing && extras.deaths === undefined) {
      for (const resolve of waiting) resolve();
      return undefined;
    }
    const { id, claim, position } = this.place;
    const write: Write = { id, claim, position, entries, sealed: this.history.isSealed, ...extras };
    if (extras.standing) write.queueing = this.history.start.queueing;
    if (this.weight > this.storedWeight * GROWTH_TO_STORE && extras.standing?.endedAt === undefined)
      write.weight = this.storedWeight = this.weight;
    this.entries = [];
    this.unwrittenLength = 0;
    this.extras = {};
    this.outstanding = { write, waiting };
    return write;
  }

  written(write: Write, result: WriteResult): void {
    const waiting = this.outstanding?.waiting ?? [];
    this.outstanding = undefined;
    if (result !== 'ok') {
      this.lose(result);
      return;
    }
    this.accepted = true;
    this.place.position++;
    this.listener.stored(write);
    for (const resolve of waiting) resolve();
    if (this.entries.length > 0 || this.waiting.length > 0) this.commits.join(this, this.waiting.length > 0);
  }

  refused(): void {
    // Results of sends exist nowhere else, so an accepted execution holds on to them until the disk takes them.
    if (this.accepted) this.commits.join(this, false);
    else this.lose('unstored');
  }

  lose(reason: Loss): void {
    if (this.lost) return;
    this.lost = true;
    this.listener.lost(reason);
  }
}
