// A trip to the converter's process takes longer than a short text does, so the texts of the next items travel along.
import type { Converter } from './converter.ts';
import type { InputOf, JobName, ResultOf } from './jobs.ts';

/** `length` is that of the text in it. */
export type TextOrder<Name extends JobName> = { job: Name; input: InputOf<Name>; length: number };

const TEXTS_PER_TRIP = 200;
const CHARACTERS_PER_TRIP = 65_536;

/** Gives the result for an item. Ask for the items in rising order, one at a time. */
export function convertingAhead<Name extends JobName>(
  converter: Converter,
  itemCount: number,
  orderFor: (index: number) => TextOrder<Name>,
): (index: number) => Promise<ResultOf<Name>> {
  let first = 0;
  let orders: TextOrder<Name>[] = [];
  let results: unknown[] | undefined;

  function ordersFrom(index: number): TextOrder<Name>[] {
    const found: TextOrder<Name>[] = [];
    try {
      for (let at = index, room = CHARACTERS_PER_TRIP; at < itemCount && found.length < TEXTS_PER_TRIP; at++) {
        const order = orderFor(at);
        room -= order.length;
        if (room < 0) break;
        found.push(order);
      }
    } catch {
      // That item fails when its turn comes.
    }
    return found;
  }

  return async (index): Promise<ResultOf<Name>> => {
    if (index >= first + orders.length) {
      [first, orders] = [index, ordersFrom(index)];
      // If they fail together, each goes alone, so that only the one to blame fails.
      results = orders.length > 1 ? await converter.runTogether(orders).catch(() => undefined) : undefined;
    }
    if (results) return results[index - first] as ResultOf<Name>;
    const { job, input } = orderFor(index);
    return converter.run(job, input);
  };
}
