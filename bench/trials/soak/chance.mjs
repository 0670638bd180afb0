import { createHash } from 'node:crypto';

/** Numbers that follow from a seed. Each part of the trial has its own, so that timing changes none of its choices. */
export class Chance {
  #drawn = 0;

  constructor(seed, part) {
    this.name = `${seed} ${part}`;
  }

  between(least, most) {
    const bytes = createHash('sha256')
      .update(`${this.name} ${this.#drawn++}`)
      .digest();
    return least + ((most - least) * bytes.readUInt32BE()) / 2 ** 32;
  }

  happens(share) {
    return this.between(0, 1) < share;
  }

  oneOf(list) {
    return list[Math.floor(this.between(0, list.length))];
  }
}
