import { MasarError } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';

type Condition = { column: string; is: string; value?: Json | undefined };

/**
 * For a step that changes rows. `open` are the patterns of `like` that every row fits, such as the one that an empty value
 * makes of `{{ $json.prefix }}%`.
 */
export function refuseOpenPatterns(where: readonly Condition[], open: RegExp): void {
  const found = where.find(({ is, value }) => is.includes('like') && open.test(String(value)));
  if (found)
    throw new MasarError('empty-option', `the pattern for "${found.column}" fits every row`, { field: 'where' });
}
