// What a value can be found by. Only hashes are stored, so the index holds none of the data.

const LONGEST_PHRASE = 200;
const WORD = /[\p{L}\p{N}](?:[^\s,;:=/"<>()[\]{}]*[\p{L}\p{N}])?/gu;
const NUMBER = /\d{2,}/g;
const EASTERN_DIGIT = /[٠-٩۰-۹]/g;

/** Letter case, spacing and the script of digits make no difference. */
export function normalized(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(EASTERN_DIGIT, (digit) => String(digit.charCodeAt(0) & 0xf))
    .replace(/\s+/g, ' ')
    .trim();
}

/** The whole of a short value, each of its words, and each number inside them: `ORD-1042` is found by `1042`. */
export function termsOf(value: string): Set<string> {
  const text = normalized(value);
  const terms = new Set(text.match(WORD));
  for (const number of text.match(NUMBER) ?? []) terms.add(number);
  if (text && text.length <= LONGEST_PHRASE) terms.add(text);
  return terms;
}

/** Two independent 32-bit hashes: one gives the bucket, of 256, and both give the mark, which is 56 bits together. */
export function placeOf(term: string): { bucket: number; mark: string } {
  let [first, second] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < term.length; at++) {
    const code = term.charCodeAt(at);
    first = Math.imul(first ^ code, 0x01000193);
    second = Math.imul((second << 13) | (second >>> 19), 0x5bd1e995) + code;
  }
  return { bucket: first >>> 24, mark: ((second >>> 0) * 0x10000 + ((first >>> 8) & 0xffff)).toString(36) };
}
