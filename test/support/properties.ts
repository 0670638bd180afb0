// What property tests share. MASAR_SEED gives them other cases, and MASAR_TIMES that many times as many.
import fc from 'fast-check';

const { MASAR_SEED = 1, MASAR_TIMES = 1 } = process.env;

/** Asserts that `check` passes for `runs` values of the arbitraries. */
export function forAll(runs, arbitraries, check) {
  const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)));
  return fc.assert(property, {
    seed: Number(MASAR_SEED),
    numRuns: runs * Number(MASAR_TIMES),
    includeErrorInReport: true,
  });
}

/** One of the words of a list. */
export const pick = (list) => fc.constantFrom(...list.split(' '));

/** Text of these pieces and any others, so that what a syntax cares about comes often. */
export const textOf = (pieces, size = {}) =>
  fc.string({
    maxLength: 6,
    ...size,
    unit: fc.oneof(
      { arbitrary: fc.constantFrom(...pieces), weight: 5 },
      fc.constantFrom(...'abZ09 '),
      fc.constantFrom('é', 'ب', '中', '😀'),
    ),
  });

/** Names that every object seems to have, or that JavaScript treats in its own way. */
export const builtInName = pick(
  '__proto__ __proto__ constructor toString toString valueOf hasOwnProperty prototype toJSON length then',
);
