import type { Item, NewItem } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { defineStep, type Services } from '../define.ts';
import { isRelative, withBaseUrl } from './base-url.ts';
import { BODIES } from './body.ts';
import { httpEffect } from './effect.ts';
import { languageOfRequest } from './languages.ts';
import { type HttpOptions, httpOptions } from './options.ts';
import { PAGE_FIELDS, Pager } from './pages.ts';
import { itemsOf } from './reply.ts';
import { perform } from './send.ts';
import { lookUpFor } from './verify.ts';

type Context = StepContext<HttpOptions>;

export const http = defineStep({
  type: 'http',
  summary: 'Sends one HTTP request for each item. Each is an action of its own, with its own key and retries.',
  options: httpOptions,
  literal: ['concurrency'],
  neverEmpty: ['idempotencyKey', 'credential', 'proxy', 'jsonText', 'file'],
  deferred: ['verify.found', 'verify.reply', ...PAGE_FIELDS],
  effect: httpEffect,
  languageOf: languageOfRequest,
  check(written) {
    const [first, second] = BODIES.filter((name) => written[name] !== undefined);
    return second ? [{ field: second, message: `a request has one body, and this one also has ${first}` }] : [];
  },
  run(context, services) {
    const batchStarts: number[] = [];
    return context.each(
      (item, options, index) =>
        options.batch && index >= options.batch.size
          ? awaitBatch(context, batchStarts, index, options.batch).then(() =>
              send(context, item, options, index, services),
            )
          : send(context, item, options, index, services),
      context.written.concurrency as number | undefined,
    );
  },
});

function awaitBatch(
  context: Context,
  starts: number[],
  index: number,
  { size, pause }: NonNullable<HttpOptions['batch']>,
): Promise<void> {
  const batch = Math.floor(index / size);
  // With items side by side, several batches may be reached at once.
  const start = context.remember(`batch/${batch}`, () => Math.max(context.now(), starts[batch - 1] ?? 0) + pause);
  starts[batch] = start;
  return context.sleepUntil(start);
}

function send(
  context: Context,
  item: Item,
  options: HttpOptions,
  index: number,
  services: Services,
): Promise<NewItem[]> {
  const { blobs, credentials } = services;
  if (isRelative(options))
    return withBaseUrl(options, credentials).then((whole) => send(context, item, whole, index, services));
  if (options.pages) return new Pager(context, index, options, options.pages).fetchAll(item, blobs);
  return perform(context, index, options, lookUpFor(context, index, options)).then((reply) =>
    itemsOf(reply, item, options, blobs),
  );
}
