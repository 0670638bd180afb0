import type { Server } from './server.ts';
import type { Chore } from './upkeep.ts';

/** Past this, executions go untraced: tracing must not hold the server back. */
const MOST_WAITING = 10_000;

export interface Tracing {
  chore: Chore;
  close(): Promise<void>;
}

/** Nothing is loaded unless the standard variables name a collector. */
export async function openTracing({
  installation,
  monitor,
}: Pick<Server, 'installation' | 'monitor'>): Promise<Tracing | undefined> {
  const { OTEL_SDK_DISABLED: off, OTEL_TRACES_EXPORTER: exporter, ...env } = process.env;
  const wanted = exporter
    ? exporter.split(',').includes('otlp')
    : env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  if (!wanted || off?.toLowerCase() === 'true') return undefined;
  const traces = await (await import('./traces.ts')).Traces.open(installation.ports.store);
  const waiting: string[] = [];
  monitor.onEnded = (id): void => {
    if (waiting.length < MOST_WAITING) waiting.push(id);
  };
  async function* run(): AsyncGenerator<void> {
    // One at a time, so that a round which fails or is cut short leaves the rest for the next.
    for (let id = waiting.shift(); id; id = waiting.shift()) yield await traces.export(id);
  }
  return {
    chore: { doing: 'tracing executions', everyMs: 500, share: 0.2, run },
    async close() {
      const trouble = (error: unknown): void => monitor.trouble('sending the last traces', error);
      try {
        for await (const _ of run());
      } catch (error) {
        trouble(error);
      }
      await traces.close().catch(trouble);
    },
  };
}
