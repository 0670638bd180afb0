import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { Places } from '../places.ts';
import { openGate } from './gate.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];

/** What would go round the gate: UDP, and looking names up. */
const NO_OTHER_WAY_OUT = [
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** The rest of the environment may hold the key and passwords. */
const HARMLESS_VARIABLES = /^(PATH|HOME|TMPDIR|TE?MP|TZ|LANG|LC_\w+|XDG_\w+|FONTCONFIG_\w+|SYSTEMROOT|LOCALAPPDATA)$/i;

function findChromium(named: string | undefined): string {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const found = (named ? [named] : NAMES.flatMap((name) => folders.map((folder) => join(folder, name)))).find(
    existsSync,
  );
  if (found) return found;
  throw new MasarError(
    'no-browser',
    named
      ? `--chromium names ${named}, and there is no such file`
      : 'the browser step needs Chromium, and there is none on the PATH; install it, or name it with --chromium',
  );
}

/** One Chromium for all visits, with a place for each. It starts for the first, and ends soon after the last. */
export class Chromium {
  private readonly named: string | undefined;
  private readonly places = new Places(limits.browserVisits);
  private running: Promise<Browser> | undefined;
  private idle: NodeJS.Timeout | undefined;

  constructor(named: string | undefined) {
    this.named = named;
  }

  /** False if no place came free in time. After true, call `leave`. */
  enter(withinMs: number): Promise<boolean> {
    clearTimeout(this.idle);
    return this.places.enter(withinMs);
  }

  leave(): void {
    this.places.leave();
    if (this.places.areAllFree) this.idle = setTimeout(() => this.close(), limits.browserIdleMs).unref();
  }

  browser(): Promise<Browser> {
    if (this.running) return this.running;
    const running = launch(findChromium(this.named));
    const forget = (): void => {
      if (this.running === running) this.running = undefined;
    };
    running.then((browser) => browser.once('disconnected', forget), forget);
    this.running = running;
    return running;
  }

  async close(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.then((browser) => browser.close()).catch(() => {});
  }
}

async function launch(executablePath: string): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  const shut = await openGate(() => Promise.reject(new Error('only a visit may reach the network')));
  try {
    const browser = await chromium.launch({
      executablePath,
      args: ['--disable-gpu', ...NO_OTHER_WAY_OUT],
      proxy: { server: shut.server },
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => HARMLESS_VARIABLES.test(name))),
      // Chromium has no sandbox for root.
      chromiumSandbox: process.getuid?.() !== 0,
      // A shutdown waits for what is in flight, and closes the browser afterwards.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    return browser.once('disconnected', shut.close);
  } catch (error) {
    shut.close();
    const said = messageOf(error);
    const cause = /sandboxing failed|No usable sandbox/i.test(said)
      ? 'its sandbox cannot run here'
      : said.split('\n')[0];
    throw new MasarError('no-browser', `${executablePath} did not start: ${cause}`);
  }
}
