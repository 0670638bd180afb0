import type { z } from 'zod';
import type { Trigger } from '../../triggers/define.ts';
import { definePoller, pollingOptions } from '../../triggers/poll/define.ts';
import type { Entry, Look, Page, Source } from '../../triggers/poll/source.ts';
import type { Values } from '../../workflow/fields.ts';
import { MINUTE } from '../../workflow/time.ts';
import type { Services } from '../define.ts';
import { Client } from './client.ts';
import { connectionOptions } from './define.ts';
import { asBadReply, type Service, type Sparse } from './service.ts';

export interface Watching<Cursor> extends Look<Cursor> {
  api: Client;
  services: Services;
  now: number;
  /** The workflow's time zone. */
  zone: string;
}

export interface ConnectorPoller<Shape extends z.ZodRawShape, Cursor>
  extends Pick<Source, 'order' | 'stopAtKnown' | 'keepIds'>,
    Pick<Trigger, 'summary' | 'check'> {
  /** It becomes the type of trigger `service.name`. */
  name: string;
  /** Beside those of every polling trigger, and `credential`. */
  options: Shape;
  /** Names what is read. When it changes, the next look is a first one. */
  identity(options: Values<Shape>): Sparse;
  pages(options: Values<Shape>, look: Watching<Cursor>): AsyncIterable<Page<Cursor>>;
}

export function connectorPoller<Shape extends z.ZodRawShape, Cursor = never>(
  service: Service,
  { name, summary, check, options: shape, identity, pages, ...traits }: ConnectorPoller<Shape, Cursor>,
): Trigger {
  return definePoller({
    type: `${service.name}.${name}`,
    summary,
    check,
    options: pollingOptions.extend({ ...connectionOptions(service), ...(shape as object) }),
    source({ options, engine, plan }, services): Source<Cursor> {
      const own = options as unknown as Values<Shape>;
      const { credential, timeout } = options;
      const connection = { service, credentials: services.credentials, credential, timeout, index: 0 };
      return {
        ...traits,
        identity: () => JSON.stringify([service.name, name, identity(own)]),
        async *pages(look) {
          const api = new Client({ ...connection, sender: look.sender, safety: 'read' });
          try {
            yield* pages(own, { ...look, api, services, now: engine.ports.clock.now(), zone: plan.settings.timezone });
          } catch (error) {
            asBadReply(service.title)(error);
          }
        },
      };
    },
  });
}

/** Services list a record some time after the time that they give it, so each look overlaps the last by this much. */
const OVERLAP_MS = 10 * MINUTE;

export interface TimeCursor {
  from: number;
}

/** For a source that can be asked for what came since a time. The ids of the entries take out what is listed twice. */
export async function* pagesSince(
  { cursor, notingUpTo, now }: Watching<TimeCursor>,
  list: (from: number) => AsyncIterable<Omit<Entry, 'at'>[]>,
): AsyncGenerator<Page<TimeCursor>> {
  const from = notingUpTo ?? cursor?.from ?? 0;
  for await (const entries of list(from)) yield { entries: entries.map((entry) => ({ ...entry, at: now })) };
  yield { entries: [], cursor: { from: Math.max(from, now - OVERLAP_MS) } };
}
