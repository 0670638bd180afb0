import { MasarError } from '../../workflow/error.ts';
import { limitOf, limits } from '../../workflow/limits.ts';
import { measureJson } from '../../workflow/size.ts';

export function inMegabytes(bytes: number): string {
  return `${bytes / 1024 / 1024} MB`;
}

/** Counts the JSON that one turn hands out, so that the server never parses more than it can hold. */
export class Allowance {
  #length = 0;
  #values = 0;

  take(json: string): string {
    this.#length += json.length;
    if (this.#length > limits.sandboxResultBytes) refuse(`is larger than ${limitOf('sandboxResultBytes', 'bytes')}`);
    const { depth, values } = measureJson(json);
    if (depth > limits.nesting + envelopeDepth) refuse(`nests deeper than ${limits.nesting} levels`);
    this.#values += values;
    if (this.#values > limits.sandboxResultValues)
      refuse(`holds more than ${limitOf('sandboxResultValues', 'values')}`);
    return json;
  }
}

/** The levels that the protocol and an event's own item add around the data. */
const envelopeDepth = 4;

function refuse(problem: string): never {
  throw new MasarError('result-too-large', `the result ${problem}`);
}
