import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import aws4 from 'aws4';
import { type Dispatcher, request } from 'undici';
import { MasarError, messageOf } from '../../workflow/error.ts';
import type { Shelf } from '../blobs.ts';
import { fileIsGone } from './folder.ts';

const NOTHING = hash('sha256', '');
const WAITS_MS = [200, 1000, 4000];

interface Call {
  method: 'GET' | 'HEAD' | 'PUT' | 'DELETE';
  path: string;
  upload?: { path: string; size: number; blob: string };
}

/** An S3-compatible store, named `s3://bucket/prefix` and reached as the usual `AWS_*` variables say. */
export class BucketShelf implements Shelf {
  private readonly name: string;
  private readonly root: URL;
  private readonly prefix: string;
  private readonly region = process.env.AWS_REGION ?? 'us-east-1';

  constructor(name: string) {
    if (!process.env.AWS_ACCESS_KEY_ID)
      throw new MasarError(
        'bad-setting',
        `${name} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment`,
      );
    const { host: bucket, pathname } = new URL(name);
    const endpoint = process.env.AWS_ENDPOINT_URL ?? `https://s3.${this.region}.amazonaws.com`;
    this.name = name;
    this.root = new URL(`/${bucket}/`, endpoint);
    this.prefix = `${pathname.replace(/\/*$/, '')}/`.slice(1);
  }

  /** Its name is its hash, so the store checks the content. */
  async keep(blob: string, file: { path: string; size: number }): Promise<void> {
    await (await this.send({ method: 'PUT', path: this.prefix + blob, upload: { ...file, blob } })).body.dump();
  }

  stream(blob: string): Readable {
    return Readable.from(this.download(blob), { objectMode: false });
  }

  async has(blob: string): Promise<boolean> {
    return (await this.writtenAt(blob)) !== undefined;
  }

  async *list(): AsyncGenerator<string> {
    for (let after = '', more = true; more; ) {
      const query = new URLSearchParams({ 'list-type': '2', prefix: decodeURIComponent(this.prefix), delimiter: '/' });
      if (after) query.set('start-after', decodeURIComponent(this.prefix) + after);
      const page = await (
        await this.send({ method: 'GET', path: `?${String(query).replaceAll('+', '%20')}` })
      ).body.text();
      const blobs = page.match(/(?<=[>/])[0-9a-f]{64}(?=<\/Key>)/g) ?? [];
      yield* blobs;
      more = blobs.length > 0 && page.includes('<IsTruncated>true<');
      after = blobs.at(-1) ?? '';
    }
  }

  async remove(blob: string, writtenBy: number): Promise<void> {
    if (((await this.writtenAt(blob)) ?? Number.POSITIVE_INFINITY) > writtenBy) return;
    await (await this.send({ method: 'DELETE', path: this.prefix + blob })).body.dump();
  }

  private async *download(blob: string): AsyncGenerator<Buffer> {
    const { body } = await this.send({ method: 'GET', path: this.prefix + blob });
    try {
      yield* body;
    } catch (error) {
      throw this.unavailable(messageOf(error));
    }
  }

  private async writtenAt(blob: string): Promise<number | undefined> {
    const { statusCode, headers } = await this.send({ method: 'HEAD', path: this.prefix + blob });
    return statusCode === 404 ? undefined : Date.parse(String(headers['last-modified']));
  }

  private async send(call: Call, [waitMs, ...later] = WAITS_MS): Promise<Dispatcher.ResponseData> {
    const reply = await this.attempt(call).catch(messageOf);
    const status = typeof reply === 'string' ? 503 : reply.statusCode;
    if (typeof reply !== 'string' && (status < 300 || (status === 404 && call.method === 'HEAD'))) return reply;
    const cause =
      typeof reply === 'string'
        ? reply
        : `${status} ${/<Code>(\w+)/.exec(await reply.body.text().catch(() => ''))?.[1] ?? ''}`;
    if (cause === '404 NoSuchKey') throw fileIsGone();
    if (status < 500 || waitMs === undefined) throw this.unavailable(cause);
    await sleep(waitMs);
    return this.send(call, later);
  }

  private unavailable(cause: string): MasarError {
    return new MasarError('unavailable', `the files in ${this.name} cannot be used: ${cause}`);
  }

  private attempt({ method, path, upload }: Call): Promise<Dispatcher.ResponseData> {
    const url = new URL(path, this.root);
    const given = {
      'X-Amz-Content-Sha256': upload?.blob ?? NOTHING,
      ...(upload && { 'Content-Length': String(upload.size) }),
    };
    const target = { host: url.host, path: url.pathname + url.search, method, service: 's3', region: this.region };
    const headers = aws4.sign({ ...target, headers: given }).headers as Record<string, string>;
    return request(url, { method, headers, body: upload && createReadStream(upload.path) });
  }
}
