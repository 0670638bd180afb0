import { distance } from 'fastest-levenshtein';

/** The end of a message about an unknown word: the known word that it is a slip for, or nothing. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const allowed = word.length > 3 ? 2 : 1;
  const [nearest] = [...known]
    .filter((each) => Math.abs(each.length - word.length) <= allowed)
    .map((each) => ({ each, slips: distance(word.toLowerCase(), each.toLowerCase()) }))
    .filter(({ slips }) => slips <= allowed)
    .sort((a, b) => a.slips - b.slips);
  return nearest && nearest.each !== word ? `; did you mean "${nearest.each}"?` : '';
}
