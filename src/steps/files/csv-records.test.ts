import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { recordsIn } from './csv-records.ts';

function orRefusal(read) {
  try {
    return read();
  } catch (error) {
    return /never closed|Quote Not Closed/.test(error.message) ? 'unclosed' : error;
  }
}

it('reads any text as csv-parse does', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'aب ,;؛""\r\n'), maxLength: 14 });
  const syntax = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, relax_quotes: true };
  fc.assert(
    fc.property(texts, fc.constantFrom(',', '؛', ';;'), fc.boolean(), (start, delimiter, ltrim) => {
      const text = ltrim ? `${start}a` : start;
      expect(orRefusal(() => [...recordsIn(text, delimiter, ltrim)])).toEqual(
        orRefusal(() => parse(text, { ...syntax, delimiter, ltrim })),
      );
    }),
    { seed: 1, numRuns: 1500 },
  );
});
