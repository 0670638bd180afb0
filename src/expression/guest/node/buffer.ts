import { isEncoding, toBytes, toText } from '../host.ts';

type Source = string | ArrayBuffer | ArrayLike<number> | { type: 'Buffer'; data: number[] };

class Bytes extends Uint8Array {
  override toString(encoding = 'utf8', start?: number, end?: number): string {
    return toText(this.subarray(start, end), encoding);
  }

  toJSON(): object {
    return { type: 'Buffer', data: Array.from(this) };
  }

  /** Shares memory, as Node's does. */
  override slice(start?: number, end?: number): Bytes {
    return this.subarray(start, end) as Bytes;
  }

  compare(other: Uint8Array): number {
    const at = this.findIndex((byte, index) => byte !== other[index]);
    return Math.sign(at < 0 ? this.length - other.length : (this[at] as number) - (other[at] ?? -1));
  }

  equals(other: Uint8Array): boolean {
    return this.compare(other) === 0;
  }

  copy(target: Uint8Array, at = 0, start = 0, end = this.length): number {
    const part = this.subarray(start, Math.min(end, start + target.length - at));
    target.set(part, at);
    return part.length;
  }

  write(text: string, ...rest: (number | string)[]): number {
    const [at = 0, length] = rest.filter((each) => typeof each === 'number');
    return from(
      text,
      rest.find((each) => typeof each === 'string'),
    ).copy(this, at, 0, length);
  }

  override indexOf(sought: number | string | Uint8Array, start = 0): number {
    if (typeof sought === 'number') return super.indexOf(sought, start);
    const bytes = from(sought);
    const [first] = bytes;
    if (first === undefined) return start;
    let at = super.indexOf(first, start);
    while (at >= 0 && !bytes.equals(this.subarray(at, at + bytes.length))) at = super.indexOf(first, at + 1);
    return at;
  }

  override lastIndexOf(sought: number | string | Uint8Array, start = this.length): number {
    if (typeof sought === 'number') return super.lastIndexOf(sought, start);
    return this.toString('latin1').lastIndexOf(
      from(sought).toString('latin1'),
      start < 0 ? this.length + start : start,
    );
  }

  override fill(value: number | string | Uint8Array, ...rest: (number | string | undefined)[]): this {
    const [start, end] = rest.filter((each) => typeof each === 'number');
    if (typeof value === 'number') return super.fill(value, start, end);
    const pattern = from(
      value,
      rest.find((each) => typeof each === 'string'),
    );
    const part = this.subarray(start, end);
    for (let at = 0; pattern.length > 0 && at < part.length; at += pattern.length) pattern.copy(part, at);
    return this;
  }

  override includes(sought: number | string | Uint8Array, start = 0): boolean {
    return this.indexOf(sought, start) >= 0;
  }
}

// readUInt16LE, writeDoubleBE and the rest of their family.
for (const name of 'Int8 UInt8 Int16 UInt16 Int32 UInt32 BigInt64 BigUInt64 Float Double'.split(' ')) {
  const type = { Float: 'Float32', Double: 'Float64' }[name] ?? name.replace('UInt', 'Uint');
  const size = Number(/\d+/.exec(type)) / 8;
  const access = (bytes: Bytes, verb: string, ...args: unknown[]): unknown =>
    Reflect.apply(
      Reflect.get(DataView.prototype, verb + type),
      new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
      args,
    );
  for (const order of size === 1 ? [''] : ['BE', 'LE'])
    Object.defineProperties(Bytes.prototype, {
      [`read${name}${order}`]: {
        value(this: Bytes, at = 0): unknown {
          return access(this, 'get', at, order === 'LE');
        },
      },
      [`write${name}${order}`]: {
        value(this: Bytes, value: unknown, at = 0): number {
          access(this, 'set', at, value, order === 'LE');
          return at + size;
        },
      },
    });
}

function from(source: Source, encodingOrStart?: string | number, length?: number): Bytes {
  if (typeof source === 'string') return new Bytes(toBytes(source, String(encodingOrStart || 'utf8')));
  if (source instanceof ArrayBuffer) return new Bytes(source, Number(encodingOrStart) || 0, length);
  if (typeof source === 'object' && source !== null) {
    if ('length' in source) return new Bytes(source);
    if (source.type === 'Buffer') return new Bytes(source.data);
  }
  throw new TypeError(
    `Buffer.from() takes text, bytes or an array, but got ${source === null ? source : typeof source}`,
  );
}

function alloc(size: number, fill: number | string = 0, encoding?: string): Bytes {
  return new Bytes(size).fill(fill, encoding);
}

function concat(parts: Uint8Array[], length = parts.reduce((sum, part) => sum + part.length, 0)): Bytes {
  const whole = new Bytes(length);
  let at = 0;
  for (const part of parts) at += Bytes.prototype.copy.call(part, whole, at);
  return whole;
}

const statics = {
  from,
  alloc,
  allocUnsafe: alloc,
  concat,
  isEncoding,
  isBuffer: (value: unknown): boolean => value instanceof Bytes,
  byteLength: (source: Source, encoding?: string): number => from(source, encoding).length,
  compare: (left: Bytes, right: Bytes): number => left.compare(right),
};

export type Buffer = Bytes;
export const Buffer: typeof statics = Object.assign(Bytes, statics);
