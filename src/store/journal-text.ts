// How the entries of one write are kept: a line each, in one row of the journal. Storing megabytes in one transaction would
// keep every other execution waiting, so a long text goes ahead in pieces, and its row only names them.
import { randomUUID } from 'node:crypto';
import { type Cipher, isSealed } from '../credentials/cipher.ts';
import { isLong, type Write } from '../engine/store.ts';
import { nextTurn } from '../engine/turns.ts';
import type { Database } from './database.ts';
import { isSearchable } from './search/postings.ts';
import { rows, type Work } from './work.ts';

const PIECE_LENGTH = 1_000_000;
const IN_PIECES = 'pieces:';
const KEEP_PIECE = `insert into journal_pieces (execution_id, name, ordinal, written_at, content) values (?, ?, ?, ?, ?)
  on conflict (execution_id, name, ordinal) do update set written_at = excluded.written_at`;
const PIECES = 'select content from journal_pieces where execution_id = ? and name = ? order by ordinal';

/** A write that is tried again keeps its name, and so takes no more room. */
const names = new WeakMap<Write, string>();

export function journalRowOf(write: Write, cipher: Cipher): { searchable: number; entries: string } {
  const { position, entries, sealed } = write;
  const searchable = position === 0 || entries.some(isSearchable) ? 1 : 0;
  const name = names.get(write);
  if (name) return { searchable, entries: name };
  const text = entries.join('\n');
  return { searchable, entries: sealed ? cipher.seal(text) : text };
}

export function* entriesIn(row: { execution_id: string; entries: string }, cipher: Cipher): Work<string[]> {
  const opened = (text: string): string => (isSealed(text) ? cipher.open(text) : text);
  // A piece begins with a space, so that no text of a user's is taken for a sealed one.
  const text = row.entries.startsWith(IN_PIECES)
    ? (yield* rows<{ content: string }>(PIECES, row.execution_id, row.entries))
        .map(({ content }) => opened(content).slice(1))
        .join('')
    : opened(row.entries);
  // A write that only parks its execution has no entries.
  return text ? text.split('\n') : [];
}

/** Nothing reads the pieces until the write itself is committed. */
export async function storePiecesAhead(database: Database, write: Write, cipher: Cipher): Promise<void> {
  for (const child of write.children ?? []) await storePiecesAhead(database, child, cipher);
  if (!isLong(write)) return;
  const name = names.get(write) ?? IN_PIECES + randomUUID();
  names.set(write, name);
  let ordinal = 0;
  for (const piece of piecesOf(write.entries)) {
    const values = [write.id, name, ordinal++, Date.now(), write.sealed ? cipher.seal(piece) : piece];
    await database.write(() => rows(KEEP_PIECE, ...values));
    await nextTurn();
  }
}

/** Of a write that will never be committed. */
export function* dropPieces({ id }: Write): Work {
  yield ['delete from journal_pieces where execution_id = ?', [id]];
}

/** Of events whose first write a crash cut short. */
export function* dropLeftoverPieces(writtenBefore: number): Work {
  const leftover = 'written_at < ? and not exists (select 1 from executions where id = execution_id)';
  yield [`delete from journal_pieces where ${leftover}`, [writtenBefore]];
}

function* piecesOf(entries: string[]): Generator<string> {
  let piece = ' ';
  for (const text of entries.flatMap((entry, at) => (at > 0 ? ['\n', entry] : entry))) {
    for (let from = 0, to = 0; from < text.length; from = to) {
      to = from + PIECE_LENGTH - piece.length;
      // Half of a surrogate pair is not text that a database keeps.
      if ((text.codePointAt(to - 1) ?? 0) > 0xffff) to++;
      piece += text.slice(from, to);
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = ' ';
    }
  }
  yield piece;
}
