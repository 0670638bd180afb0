import type { CipherRun } from '../../sandbox/bridges/crypto.ts';
import type { Bridges } from '../../sandbox/bridges/index.ts';
import { bridge } from '../host.ts';
import { Buffer } from './buffer.ts';

type Data = string | Uint8Array;
type Key = Parameters<Bridges['sign']>[2];

function base64(data: Data, encoding?: string): string {
  return Buffer.from(data, encoding).toString('base64');
}

function output(encoded: string, encoding?: string): Buffer | string {
  const bytes = Buffer.from(encoded, 'base64');
  return encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
}

function pem(key: Key | Uint8Array): Key {
  if (key instanceof Uint8Array) return Buffer.from(key).toString();
  return typeof key === 'string' ? key : { ...key, key: String(key.key) };
}

/** Collects the input of a hash or a signature, which crosses once, when the result is wanted. */
function collecting<Methods extends object>(finish: (data: () => string) => Methods): Methods {
  const parts: Uint8Array[] = [];
  const collector = {
    ...finish(() => base64(Buffer.concat(parts))),
    update(data: Data, encoding?: string): object {
      parts.push(Buffer.from(data, encoding));
      return collector;
    },
    write: (data: Data, encoding?: string): object => collector.update(data, encoding),
    end: (data: Data = '', encoding?: string): object => collector.update(data, encoding),
  };
  return collector;
}

function hashing(algorithm: string, key: string | null): object {
  return collecting((data) => ({
    digest: (encoding?: string) => output(bridge('digest', algorithm, key, data()), encoding),
  }));
}

function ciphering(decrypt: boolean, algorithm: string, key: Data, iv: Data | null): object {
  const run: CipherRun = {
    decrypt,
    algorithm,
    key: base64(key),
    iv: iv === null ? null : base64(iv),
    data: '',
    padding: true,
    final: false,
  };
  const parts: Uint8Array[] = [];
  let given = 0;
  let tag = '';
  const step = (encoding: string | undefined): Buffer | string => {
    const result = bridge('cipher', { ...run, data: base64(Buffer.concat(parts)) });
    const fresh = Buffer.from(result.output, 'base64').slice(given);
    // Text is given only at the end, so that no character or group of base64 is cut in two.
    if (encoding && !run.final) return '';
    given += fresh.length;
    tag = result.tag ?? '';
    return encoding ? fresh.toString(encoding) : fresh;
  };
  const set = (settings: Partial<CipherRun>): object => Object.assign(run, settings) && cipher;
  const cipher = {
    update(data: Data, from?: string, to?: string): Buffer | string {
      parts.push(Buffer.from(data, from));
      return step(to);
    },
    final: (to?: string): Buffer | string => set({ final: true }) && step(to),
    setAutoPadding: (padding = true): object => set({ padding }),
    setAAD: (data: Data): object => set({ aad: base64(data) }),
    setAuthTag: (data: Data, encoding?: string): object => set({ tag: base64(data, encoding) }),
    getAuthTag: (): Buffer | string => output(tag),
  };
  return cipher;
}

const withoutRandomness = {
  constants: { RSA_PKCS1_PADDING: 1, RSA_PKCS1_OAEP_PADDING: 4, RSA_PKCS1_PSS_PADDING: 6 },
  createHash: (algorithm: string): object => hashing(algorithm, null),
  createHmac: (algorithm: string, key: Data): object => hashing(algorithm, base64(key)),
  createSign: (algorithm: string): object =>
    collecting((data) => ({
      sign: (key: Key, encoding?: string) => output(bridge('sign', algorithm, data(), pem(key)), encoding),
    })),
  createVerify: (algorithm: string): object =>
    collecting((data) => ({
      verify: (key: Key, signature: Data, encoding?: string) =>
        bridge('verify', algorithm, data(), pem(key), base64(signature, encoding)),
    })),
  createCipheriv: (algorithm: string, key: Data, iv: Data | null): object => ciphering(false, algorithm, key, iv),
  createDecipheriv: (algorithm: string, key: Data, iv: Data | null): object => ciphering(true, algorithm, key, iv),
  sign: (algorithm: string | null, data: Data, key: Key): unknown =>
    output(bridge('sign', algorithm, base64(data), pem(key))),
  verify: (algorithm: string | null, data: Data, key: Key, signature: Data): boolean =>
    bridge('verify', algorithm, base64(data), pem(key), base64(signature)),
  publicEncrypt: (key: Key, data: Data): unknown => output(bridge('publicEncrypt', pem(key), base64(data))),
  privateDecrypt: (key: Key, data: Data): unknown => output(bridge('privateDecrypt', pem(key), base64(data))),
  pbkdf2Sync: (password: Data, salt: Data, iterations: number, size: number, digest: string): unknown =>
    output(bridge('pbkdf2', base64(password), base64(salt), iterations, size, digest)),
  scryptSync(password: Data, salt: Data, size: number, options?: object): unknown {
    if (options) throw new Error('scryptSync() takes no options here');
    return output(bridge('scrypt', base64(password), base64(salt), size));
  },
  timingSafeEqual: (left: Uint8Array, right: Uint8Array): boolean =>
    bridge('timingSafeEqual', base64(left), base64(right)),
};

/** The commonly used part of Node's `crypto`. */
export function createCrypto(random: (size: number) => ArrayBuffer): object {
  const randomBytes = (size: number): Buffer => Buffer.from(random(size));
  return {
    ...withoutRandomness,
    randomBytes,
    randomInt(first: number, second?: number): number {
      const [least, limit] = second === undefined ? [0, first] : [first, second];
      if (!(limit > least)) throw new RangeError('randomInt() takes a maximum above its minimum');
      // 128 bits leave no measurable bias.
      return least + Number(BigInt(`0x${randomBytes(16).toString('hex')}`) % BigInt(limit - least));
    },
    randomUUID(): string {
      const bytes = randomBytes(16);
      bytes[6] = 0x40 | ((bytes[6] as number) & 0x0f);
      bytes[8] = 0x80 | ((bytes[8] as number) & 0x3f);
      return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    },
    getRandomValues(array: ArrayBufferView): ArrayBufferView {
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(randomBytes(array.byteLength));
      return array;
    },
  };
}
