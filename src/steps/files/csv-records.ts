// Cuts CSV text into cells. It reads as csv-parse does with `relax_quotes`, which a test holds it to. That library takes
// four times as long, and builds an error for each row that is longer than the first, as all are under a title.
import { MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';

const [LINE_FEED, RETURN] = [10, 13];

/** With `spacedOut`, the spaces before a cell are not part of it. */
export function* recordsIn(text: string, delimiter: string, spacedOut = false): Generator<string[]> {
  const mark = delimiter.charCodeAt(0);
  const endsCell = (at: number): boolean => {
    if (at >= text.length) return true;
    const code = text.charCodeAt(at);
    return code === LINE_FEED || code === RETURN || (code === mark && text.startsWith(delimiter, at));
  };
  for (let at = 0, row = 1; at < text.length; at += text.startsWith('\r\n', at) ? 2 : 1, row++) {
    const cells: string[] = [];
    for (; ; at += delimiter.length) {
      while (spacedOut && !endsCell(at) && text.charAt(at).trim() === '') at++;
      let quoted = '';
      if (text[at] === '"') {
        const close = closingQuote(text, at, row);
        quoted = text.slice(at + 1, close).replaceAll('""', '"');
        at = close + 1;
        // With text after them, the quotes were part of the value.
        if (!endsCell(at)) quoted = `"${quoted}"`;
      }
      const start = at;
      while (!endsCell(at)) at++;
      if (cells.push(quoted + text.slice(start, at)) > limits.columnsRead)
        throw new MasarError('too-large', `row ${row} has more cells than the limit of ${limits.columnsRead}`);
      if (!text.startsWith(delimiter, at)) break;
    }
    yield cells;
  }
}

function closingQuote(text: string, open: number, row: number): number {
  let close = text.indexOf('"', open + 1);
  while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
  if (close < 0) throw new MasarError('bad-file', `row ${row} cannot be read: a quote is opened and never closed`);
  return close;
}
