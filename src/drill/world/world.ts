import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Channel, Observer } from '../../engine/ports.ts';
import { createSandbox } from '../../expression/index.ts';
import { saveWorkflow } from '../../operations/workflows/versions.ts';
import { catalog } from '../../server/catalog.ts';
import { type Installation, openInstallation } from '../../server/installation.ts';
import { idPrefixAt } from '../../store/record.ts';
import { typesIn } from '../../workflow/declaration.ts';
import { idOf } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Cast } from '../cast.ts';
import { SkippingClock } from '../clock.ts';
import type { Script } from '../script.ts';
import { MadeUpCredentials } from '../stand-ins/credentials.ts';
import { standInFor } from '../stand-ins/index.ts';
import type { StandIn } from '../stand-ins/stand-in.ts';
import { addAlertChannel, NOBODY } from './alerts.ts';
import { Play, type Twist } from './play.ts';
import type { Played } from './result.ts';
import { furnish, snapshot } from './scratch.ts';

/** A Monday morning. A test that names no time gives the same result on every day. */
const USUAL_START = Date.UTC(2030, 0, 7, 9);

/** The real engine and triggers, cut off from everything: no data folder, no credential and no network. */
export class World {
  readonly cast: Cast;
  readonly clock = new SkippingClock(USUAL_START);
  readonly #folder = mkdtempSync(join(tmpdir(), 'masar-rehearsal-'));
  readonly #standIns: StandIn[] = [];
  #installation!: Installation;
  #restore!: () => Promise<void>;
  #play!: Play;
  #ids = 0;

  private constructor(cast: Cast) {
    this.cast = cast;
  }

  /** The world lasts as long as `work`, which may play any number of scripts in it, one after another. */
  static async with<T>(cast: Cast, work: (world: World) => Promise<T>): Promise<T> {
    const world = new World(cast);
    const remove = (): void => rmSync(world.#folder, { recursive: true, force: true });
    process.once('exit', remove);
    try {
      await world.#open();
      return await work(world);
    } finally {
      await world.#installation?.close();
      process.off('exit', remove);
      remove();
    }
  }

  /** Runs the script from a clean start, until nothing more will happen. */
  async play(script: Script, twist: Twist = {}): Promise<Played> {
    this.#requireKnownSteps(script);
    const installation = this.#installation;
    this.clock.restart(script.now ?? USUAL_START);
    this.#ids = 0;
    (installation.credentials as MadeUpCredentials).given = script.credentials;
    for (const standIn of this.#standIns) standIn.reset?.();
    await this.#restore();
    await furnish(installation, script);
    const plan = await installation.ports.library.published(idOf(this.cast[0].workflow));
    this.#play = new Play({ installation, clock: this.clock, plan: plan as NonNullable<typeof plan> }, script, twist);
    return this.#play.run();
  }

  /** By its name, or as `WORKFLOW/STEP`. The steps of code are known only as it runs. */
  hasStep(wanted: string): boolean {
    return this.cast.some(
      ({ workflow }) =>
        workflow.code ||
        [...workflow.triggers, ...workflow.steps].some(({ name }) =>
          [name, `${idOf(workflow)}/${name}`].includes(wanted),
        ),
    );
  }

  async #open(): Promise<void> {
    const { clock } = this;
    const id = (): string => `${idPrefixAt(clock.now())}-7000-8000-${String(++this.#ids).padStart(12, '0')}`;
    const observer = new Proxy({} as Observer, { get: (_, name) => Reflect.get(this.#play.observer, name) });
    await catalog.load(typesIn(this.cast.map(({ workflow }) => workflow)));
    const installation = await openInstallation({
      data: this.#folder,
      observer,
      notice() {},
      scratch: {
        clock,
        // The middle leaves every wait without jitter.
        random: { id, fraction: () => 0.5 },
        sandbox: createSandbox((ms) => this.#play.doze(ms)),
        credentials: (store) => new MadeUpCredentials(store),
        channel: (name, real) => this.#replace(name, real),
      },
    });
    this.#installation = installation;
    for (const [index, { workflow, code }] of this.cast.entries()) {
      if (code) installation.codebase.set(idOf(workflow), code);
      // The others are only called, so their own addresses must not clash with any.
      const triggers = workflow.triggers.map((trigger) => ({
        ...trigger,
        ...(index > 0 && catalog.triggers.get(trigger.type)?.claims && { disabled: true }),
      }));
      await saveWorkflow(installation, { ...workflow, triggers }, { by: NOBODY, publish: true });
    }
    await installation.rateLimits.load();
    await addAlertChannel(installation);
    this.#restore = await snapshot(installation.queries);
  }

  #replace(name: string, real: Channel): Channel {
    const standIn = standInFor(name, real, { blobs: () => this.#installation.blobs, now: this.clock.now });
    this.#standIns.push(standIn);
    return {
      send: (request, sending) => this.#play.outside.send(name, standIn, request, sending),
      replyFrom: (body) => real.replyFrom(body),
    };
  }

  /** A mistyped name would otherwise get the plain reply in silence. */
  #requireKnownSteps(script: Script): void {
    for (const field of ['replies', 'lookUps'] as const) {
      const stranger = Object.keys(script[field] ?? {}).find((name) => !this.hasStep(name));
      if (stranger !== undefined) throw new MasarError('bad-test', `no step is named "${stranger}"`, { field });
    }
  }
}
