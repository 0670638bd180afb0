import type { Entry, StartEntry } from '../../engine/journal.ts';
import { eachInTurns, isTurnOver, LONG_TEXT, nextTurn, parseInTurn, SHORT_LIST } from '../../engine/turns.ts';
import { addTo } from '../../workflow/collections.ts';
import { type Json, stringOf } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { fieldKey, isSecretHeader } from '../../workflow/secrets.ts';
import { placeOf, termsOf } from './terms.ts';

const SEARCHABLE = /^\{"type":"(?:start|label)"/;
const SIGNATURE_HEADER = /signature|hmac/;

export function isSearchable(entry: string): boolean {
  return SEARCHABLE.test(entry);
}

/** Nobody looks for a signature, which is new in every call, and a secret may come in a header of any name. */
function isProof(header: string, value: Json | undefined, secrets: string[] | undefined): boolean {
  if (SIGNATURE_HEADER.test(header)) return true;
  return (
    secrets !== undefined && (isSecretHeader(header) || secrets.some((secret) => stringOf(value).includes(secret)))
  );
}

/**
 * Gathers which rows of the journal hold which values. A posting reads ` mark:offset,offset`, with offsets in base 36
 * from the first row of the part. Events share most of their values, and each is split into terms only once.
 */
export class Postings {
  private readonly rowsByValue = new Map<string, string[]>();

  async add(offset: number, entries: string[]): Promise<void> {
    const row = offset.toString(36);
    for (const text of entries.filter(isSearchable)) {
      const entry: Entry = text.length < LONG_TEXT ? JSON.parse(text) : await parseInTurn(text);
      if (entry.type === 'start') await this.addEvent(row, entry);
      if (entry.type === 'label')
        for (const value of [entry.value, `${entry.name}=${entry.value}`]) this.note(row, value);
    }
  }

  async byBucket(): Promise<Map<number, string>> {
    const buckets = new Map<number, string[]>();
    await eachInTurns(this.rowsByValue, ([value, rows]) => {
      const listed = rows.join();
      for (const term of termsOf(value)) {
        const { bucket, mark } = placeOf(term);
        addTo(buckets, bucket, ` ${mark}:${listed}`);
      }
    });
    const texts = new Map<number, string>();
    for (const [bucket, postings] of buckets) {
      texts.set(bucket, postings.join(''));
      if (isTurnOver(postings.length)) await nextTurn();
    }
    return texts;
  }

  private async addEvent(row: string, { items, masked, secrets }: StartEntry): Promise<void> {
    const longLists: Json[][] = [];
    let room: number = limits.searchableCharacters;
    const visit = (value: Json | undefined, inHeaders: boolean): void => {
      if (Array.isArray(value) && value.length > SHORT_LIST) longLists.push(value);
      else if (Array.isArray(value)) for (const each of value) visit(each, false);
      else if (typeof value === 'object') {
        for (const name in value) {
          const hidden = masked?.includes(fieldKey(name)) || (inHeaders && isProof(name, value[name], secrets));
          if (!hidden) visit(value[name], name === 'headers');
        }
      } else if (typeof value !== 'boolean' && value !== undefined && room > 0) {
        const text = String(value).slice(0, limits.searchableValueLength);
        if (this.note(row, text)) room -= text.length;
      }
    };
    for (const { json, files } of items) {
      visit(json, false);
      for (const name in files) visit(files[name]?.fileName, false);
      if (isTurnOver()) await nextTurn();
    }
    for (const list of longLists) await eachInTurns(list, (each) => room > 0 && visit(each, false));
  }

  /** Whether the value is new to the row. */
  private note(row: string, value: string): boolean {
    const rows = this.rowsByValue.get(value);
    if (rows?.at(-1) === row) return false;
    if (rows) rows.push(row);
    else this.rowsByValue.set(value, [row]);
    return true;
  }
}

export function offsetsIn(postings: string, mark: string): number[] {
  const lists = postings.matchAll(new RegExp(` ${mark}:(\\S+)`, 'g'));
  return [...new Set([...lists].flatMap(([, list = '']) => list.split(',')))].map((offset) =>
    Number.parseInt(offset, 36),
  );
}
