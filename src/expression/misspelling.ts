// A field that is not there reads as `undefined`, as optional ones must. It is an error only beside the field that was
// plainly meant. One letter for another, or at either end, makes too many real words: payer and payee, error and errors.

const SHORTEST = 5;

const bare = (name: string): string => name.toLowerCase().replace(/(?<=.)[-_ ]/g, '');

/** The field of the data that a name which it lacks is a slip for. */
export function fieldMeantBy(name: string, data: unknown): string | undefined {
  if (typeof data !== 'object' || data === null || Array.isArray(data)) return undefined;
  const typed = bare(name);
  return Object.keys(data).find((field) => field !== name && isSlip(typed, bare(field)));
}

function isSlip(typed: string, meant: string): boolean {
  if (typed === meant) return true;
  const [shorter, longer] = typed.length < meant.length ? [typed, meant] : [meant, typed];
  if (longer.length < SHORTEST || longer.length - shorter.length > 1) return false;
  let at = 0;
  while (shorter[at] === longer[at]) at++;
  const [first = '', second = ''] = longer.slice(at, at + 2);
  if (/\d/.test(first + second)) return false;
  if (shorter.length === longer.length) return shorter.slice(at) === second + first + longer.slice(at + 2);
  return at > 0 && at < shorter.length && shorter.slice(at) === longer.slice(at + 1);
}
