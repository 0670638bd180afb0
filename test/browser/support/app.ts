// The web app of a real server, in a real browser. Set SCREENSHOTS to a folder to keep a picture of each screen.
import { readdirSync, readFileSync } from 'node:fs';
import axe from 'axe-core';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { createClient } from '../../../src/api/v1/client.ts';
import { createTranslator } from '../../../web/i18n/translator.ts';
import { eventually, Masar } from '../../support/masar.ts';
import { launchChromium } from './chromium.ts';

export const LANGUAGES = ['en', 'ar'];
export const ADMIN = { name: 'Admin', email: 'admin@example.com', password: 'a long password' };
export const PHONE = { width: 380, height: 760 };

/** `t('area:key', values)` gives the words that the app shows. */
function textIn(language) {
  const translator = createTranslator(language);
  for (const file of readdirSync('web', { recursive: true })) {
    const [, area] = new RegExp(`^(.+)/text/${language}\\.json$`).exec(file) ?? [];
    if (area) translator.addResourceBundle(language, area, JSON.parse(readFileSync(`web/${file}`, 'utf8')));
  }
  return (key, values) => {
    if (!translator.exists(key, values)) throw new Error(`there is no text ${key}`);
    return translator.t(key, values);
  };
}

/** One server and one browser for the tests of a file or a `describe`. With `fresh`, it has no account yet. */
export function useApp({ fresh = false, start = [] } = {}) {
  const masar = new Masar();
  let browser: Browser;
  let cookies = [];

  const app = {
    masar,
    /** A client of the API, as the admin. */
    api: undefined,
    setupLink: '',

    /** A tab, signed in as the admin unless `signedIn` is false. An error in its console fails the test. */
    async open(path, { language = 'en', signedIn = true, viewport = { width: 1360, height: 850 }, ...options } = {}) {
      const context = await browser.newContext({ locale: language, viewport, reducedMotion: 'reduce', ...options });
      if (signedIn) await context.addCookies(cookies);
      const tab = new Tab(await context.newPage(), language);
      onTestFinished(async ({ task }) => {
        if (task.result?.state === 'fail') await tab.photograph('failed');
        const errors = [...tab.errors];
        await context.close();
        expect(errors).toEqual([]);
      });
      await tab.page.goto(new URL(path, masar.url).href);
      return tab;
    },
  };

  beforeAll(async () => {
    [browser] = await Promise.all([launchChromium(), masar.start(...start)]);
    await eventually(() => expect(masar.log).toMatch(/\/setup#\S+\n/));
    [app.setupLink] = /\S+\/setup#\S+/.exec(masar.log);
    if (fresh) return;
    const context = await browser.newContext();
    const post = async (path, data) => (await context.request.post(`${masar.url}/api/v1${path}`, { data })).json();
    const { permissions } = await post('/setup', { ...ADMIN, token: app.setupLink.split('#')[1] });
    app.api = createClient(masar.url, (await post('/tokens', { name: 'Tests', scopes: permissions })).secret);
    cookies = await context.cookies();
    await context.close();
  }, 60_000);
  afterAll(() => Promise.all([browser?.close(), masar.dispose()]));
  return app;
}

class Tab {
  errors = [];
  /** The statuses of the API's refusals that a test brings about, which Chromium logs as errors. */
  expectedRefusals = [];

  constructor(page, language) {
    this.page = page;
    this.language = language;
    this.t = textIn(language);
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => this.errors.push(error.stack));
    page.on('console', (message) => {
      const status = Number(/responded with a status of (\d+)/.exec(message.text())?.[1]);
      if (message.type() === 'error' && !this.expectedRefusals.includes(status))
        this.errors.push(`${message.text()} (${message.location().url})`);
    });
  }

  /** The element with this role whose name is the text of this key; inside the dialog, if one is open. */
  role = (role, key, values) => this.#front().getByRole(role, { name: this.t(key, values), exact: true });
  button = (key, values) => this.role('button', key, values);
  link = (key, values) => this.role('link', key, values);
  field = (key, values) =>
    this.#front()
      .getByLabel(new RegExp(`^${this.t(key, values).replace(/[()?.]/g, '\\$&')}( \\*)?$`))
      .and(this.page.locator('input, textarea, select'));
  text = (key, values) => this.page.getByText(this.t(key, values), { exact: true });

  #front() {
    return this.page.locator('body:not(:has([aria-modal=true])), [aria-modal=true]').last();
  }

  /** The screen has loaded, fits the window, and breaks no serious rule of accessibility. */
  inspect = async (name) => {
    const { page } = this;
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
    await page.evaluate('document.fonts.ready');
    await page.evaluate(
      'Promise.allSettled(document.getAnimations().filter((each) => each.effect.getTiming().iterations === 1).map((each) => each.finished))',
    );
    await this.photograph(name);
    if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
    const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect
      .soft(serious.map(({ id, nodes }) => `${name}, ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`))
      .toEqual([]);
    expect.soft(await page.evaluate('document.documentElement.scrollWidth'), name).toBe(page.viewportSize().width);
  };

  async photograph(name) {
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS) await this.page.screenshot({ path: `${SCREENSHOTS}/${name}-${this.language}.png` });
  }
}
