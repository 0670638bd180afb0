import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import { lockFolder } from '../store/sqlite/server-lock.ts';
import { recordChores } from './chores.ts';
import { type Installation, type InstallationSettings, openInstallation, prepareFolder } from './installation.ts';
import { Monitor } from './monitor.ts';
import { monitoringChores } from './monitoring.ts';
import { PublishedTriggers } from './published.ts';
import { checkRole, openRole, type RoleSettings } from './role.ts';
import { openTracing } from './tracing.ts';
import { Upkeep } from './upkeep.ts';

/** A running engine with its triggers. The ways in are put in front of it. */
export interface Server {
  installation: Installation;
  engine: Engine;
  triggers: PublishedTriggers;
  monitor: Monitor;
  log: Logger;
  /** `start` has finished. */
  started: boolean;
  /** Begins to run executions and triggers. */
  start(): Promise<void>;
  /** Stops new work and waits up to `graceMs` for the sends in flight. */
  drain(graceMs: number): Promise<void>;
  close(): Promise<void>;
}

export async function openServer(
  settings: Omit<InstallationSettings, 'observer'> & RoleSettings,
  log: Logger,
): Promise<Server> {
  checkRole(settings);
  const unlockFolder = settings.database ? undefined : lockFolder(prepareFolder(settings.data));
  const monitor = new Monitor(log);
  // A program that has Masar inside it lives on after a failed start, and may try again.
  const giveUp = async (error: unknown, opened?: Installation): Promise<never> => {
    await opened?.close();
    unlockFolder?.();
    throw error;
  };
  const installation = await openInstallation({ ...settings, observer: monitor }).catch(giveUp);
  const [role, tracing] = await Promise.all([
    openRole(installation, settings),
    openTracing({ installation, monitor }),
  ]).catch((error: unknown) => giveUp(error, installation));
  const { engine } = role;
  const triggers = new PublishedTriggers(installation, engine, role.takesEvents);
  const upkeep = new Upkeep(monitor);
  const server: Server = {
    installation,
    engine,
    triggers,
    monitor,
    log,
    started: false,
    async start() {
      await installation.rateLimits.load();
      await role.start();
      await triggers.start();
      for (const chore of [...recordChores(installation), ...monitoringChores(server)]) upkeep.add(chore);
      if (role.takesEvents) upkeep.add(triggers.chore);
      if (tracing) upkeep.add(tracing.chore);
      server.started = true;
    },
    async drain(graceMs) {
      // What is cut short is in a trigger's outbox or done again, so neither is worth more than the grace.
      const background = Promise.race([
        Promise.all([triggers.stop(), upkeep.stop()]),
        sleep(graceMs, undefined, { ref: false }),
      ]);
      const [left] = await Promise.all([role.stop(graceMs), background]);
      if (left > 0)
        log.warn({ executions: left }, 'some sends had no reply in time; they are settled at the next start');
    },
    async close() {
      await tracing?.close();
      await installation.close();
      unlockFolder?.();
    },
  };
  return server;
}
