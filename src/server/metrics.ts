import { statfs } from 'node:fs/promises';
import { Counter, Gauge, Registry } from 'prom-client';
import { listChannels } from '../operations/channels/channels.ts';
import { countWaiting } from '../operations/channels/outbox.ts';
import { listAlerts } from '../operations/monitoring/alerts.ts';
import { type Standing, standings } from '../operations/monitoring/overview.ts';
import { triggerHealth } from '../operations/triggers.ts';
import { countDeadLetters } from '../store/record.ts';
import { triggersArePaused } from '../store/triggers/rows.ts';
import type { Server } from './server.ts';

/** Every figure is read when it is asked for, so metrics cost an execution nothing. */
export function createRegistry({ engine, monitor, installation }: Server): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, read: () => number | Promise<number>): Gauge =>
    new Gauge({
      name,
      help,
      registers: [registry],
      async collect() {
        this.set(await read());
      },
    });
  const { store } = installation.ports;
  const totalOf = (counts: Map<string, number>): number => [...counts.values()].reduce((sum, count) => sum + count, 0);
  gauge('masar_executions_running', 'Executions in memory', () => engine.running);
  gauge('masar_executions_queued', 'Executions that wait for room to run', () => store.countQueued().then(totalOf));
  gauge('masar_executions_held_up', 'Executions that wait for a destination', () => store.countHeldUp().then(totalOf));
  gauge('masar_dead_letters', 'Failures and doubts that nobody has dealt with', () =>
    countDeadLetters(installation.queries),
  );
  gauge('masar_breakers_open', 'Destinations whose breaker is open', () => monitor.openBreakers.size);
  gauge('masar_triggers_paused', 'Whether all triggers are paused', async () =>
    Number(await triggersArePaused(installation.queries)),
  );
  const labelled = <Label extends string>(
    name: string,
    help: string,
    labelNames: Label[],
    read: () => Promise<[Record<Label, string>, number][]>,
  ): Gauge =>
    new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        const values = await read();
        this.reset();
        for (const [labels, value] of values) this.inc(labels, value);
      },
    });
  labelled('masar_trigger_healthy', 'Whether a published trigger is working', ['workflow', 'trigger'], async () =>
    (await triggerHealth(installation.queries, Date.now())).map(({ workflowId: workflow, name: trigger, status }) => [
      { workflow, trigger },
      Number(status === 'healthy'),
    ]),
  );

  // The gauges of one scrape are collected together, and share one reading.
  let reading: Promise<Standing[]> | undefined;
  const ofWorkflows = (name: string, help: string, read: (standing: Standing) => number | undefined): Gauge =>
    labelled(name, help, ['workflow'], async () => {
      reading ??= standings(installation).finally(() => {
        reading = undefined;
      });
      return (await reading).flatMap((standing): [{ workflow: string }, number][] => {
        const value = read(standing);
        return value === undefined ? [] : [[{ workflow: standing.workflowId }, value]];
      });
    });
  ofWorkflows(
    'masar_workflow_unmonitored',
    'Whether no working channel would carry its alerts',
    ({ published, monitored }) => (published ? Number(!monitored) : undefined),
  );
  ofWorkflows('masar_workflow_dead_letters', 'Its dead letters', ({ deadLetters }) => deadLetters);
  ofWorkflows(
    'masar_workflow_last_start_timestamp_seconds',
    'When it last ran',
    ({ lastStartedAt }) => lastStartedAt && lastStartedAt / 1000,
  );
  labelled('masar_alerts_open', 'Alerts whose trouble is still there', ['kind', 'workflow'], async () =>
    (await listAlerts(installation.queries)).flatMap(({ kind, workflowId: workflow = '', clearedAt }) =>
      clearedAt ? [] : [[{ kind, workflow }, 1]],
    ),
  );
  labelled('masar_channel_working', 'Whether a channel takes what it is sent', ['channel'], async () =>
    (await listChannels(installation)).map(({ name: channel, troubles }) => [
      { channel },
      Number(troubles.length === 0),
    ]),
  );
  labelled('masar_notices_waiting', 'Notices that a channel has yet to take', ['channel'], async () =>
    [...(await countWaiting(installation.queries))].map(([channel, count]) => [{ channel }, count]),
  );
  gauge('masar_disk_free_bytes', 'Room on the disk of the data folder', async () => {
    const { bavail, bsize } = await statfs(installation.folder);
    return bavail * bsize;
  });
  gauge('process_resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss());

  new Counter({
    name: 'masar_execution_seconds_total',
    help: 'Time from start to end of the executions that have succeeded',
    labelNames: ['workflow'],
    registers: [registry],
    collect() {
      this.reset();
      for (const [workflow, ms] of monitor.succeededMs) this.inc({ workflow }, ms / 1000);
    },
  });
  new Counter({
    name: 'masar_executions_total',
    help: 'Executions that have ended',
    labelNames: ['workflow', 'status'],
    registers: [registry],
    collect() {
      this.reset();
      for (const [workflow, counts] of monitor.endings) {
        for (const [status, count] of Object.entries(counts)) this.inc({ workflow, status }, count);
      }
    },
  });
  new Counter({
    name: 'masar_calls_refused_total',
    help: 'Calls to triggers that were turned away',
    labelNames: ['workflow', 'trigger', 'reason'],
    registers: [registry],
    collect() {
      this.reset();
      for (const { call, count } of monitor.refusals.values()) this.inc(call, count);
    },
  });
  return registry;
}
