import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isIPv6, type Socket } from 'node:net';
import { lookup } from 'mime-types';
import type { Browser, Locator, Page, Route } from 'playwright-core';
import type { Credential } from '../../credentials/credential.ts';
import { namesInFull, refuseDowngrade, requireCovered } from '../../credentials/hosts.ts';
import { Scrubber } from '../../credentials/scrub.ts';
import type { FileHandle } from '../../engine/item.ts';
import type { Plan } from '../../engine/plan.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { isSpelledOut } from '../../workflow/hosts.ts';
import { limits } from '../../workflow/limits.ts';
import { MASK } from '../../workflow/secrets.ts';
import { openSocket } from '../socket.ts';
import { within } from '../within.ts';
import type { BrowserReach } from './channel.ts';
import { type Gate, openGate } from './gate.ts';
import { contentsOf, locate, nameOf, pictureOf, ready, shown } from './page.ts';
import type { BrowserReply, Evidence, Operation, Placed, Target } from './request.ts';

export interface Terms {
  plan: Plan;
  credential: Credential<'basic'> | undefined;
  timeoutMs: number;
  skipTlsVerification: boolean;
}

type Of<Name> = Extract<Operation, { do: Name }>;

/** One page in a profile of its own, which is kept in memory and ends with it. */
export class Visit {
  readonly reply: BrowserReply = { json: {}, files: {} };
  /** The operation that it has come to. */
  current: Placed | undefined;
  private readonly reach: BrowserReach;
  private readonly terms: Terms;
  private readonly scrubber: Scrubber;
  private gate: Gate | undefined;
  private opened: Page | undefined;
  /** By `host:port`, why the gate did not connect. */
  private readonly unreached = new Map<string, Error>();
  /** What is wrong with the page that was last asked for, which explains a failure better than a missing element. */
  private pageFault: Error | undefined;
  private committing = false;

  constructor(reach: BrowserReach, terms: Terms) {
    this.reach = reach;
    this.terms = terms;
    this.scrubber = new Scrubber([terms.credential?.values.password ?? '']);
  }

  private get page(): Page {
    return this.opened as Page;
  }

  async open(browser: Browser): Promise<void> {
    this.gate = await openGate((host, port) => this.dial(host, port));
    const profile = await browser.newContext({
      // Left alone, Chromium would go straight to loopback and link-local addresses.
      proxy: { server: this.gate.server, bypass: '<-loopback>' },
      ignoreHTTPSErrors: this.terms.skipTlsVerification,
      serviceWorkers: 'block',
    });
    profile.setDefaultTimeout(this.terms.timeoutMs);
    const page = await profile.newPage();
    this.opened = page;
    page.on('dialog', (dialog) => void (this.committing ? dialog.accept() : dialog.dismiss()).catch(() => {}));
    page.on('requestfailed', (request) => {
      if (!request.isNavigationRequest() || request.frame() !== page.mainFrame()) return;
      this.pageFault = this.faultOf(new URL(request.url()), request.failure()?.errorText ?? '');
    });
    page.on('response', (response) => {
      if (!response.request().isNavigationRequest() || response.frame() !== page.mainFrame()) return;
      const status = response.status();
      const message = `${new URL(response.url()).host} answered ${status}`;
      if (status >= 500 || status === 408 || status === 429) this.pageFault = new Error(message);
      else this.pageFault = status >= 400 ? new MasarError('page-refused', message) : undefined;
    });
  }

  /** Throws a `MasarError` where another try would end the same way. */
  async run(operation: Placed, timeout = this.terms.timeoutMs): Promise<void> {
    this.current = operation;
    await this.explained(this.perform(operation, timeout), timeout);
  }

  /** Does all that can fail while nothing is at stake. */
  async aim(commit: Placed, confirmation: Placed): Promise<void> {
    this.current = commit;
    if (commit.do !== 'go-to') await this.explained(ready(locate(this.page, commit.on)));
    this.current = confirmation;
    const { on, unless } = confirmation as Of<'wait'>;
    for (const sign of unless ? [on, unless] : [on])
      if (await within(this.terms.timeoutMs, shown(this.page, sign).isVisible()))
        throw new MasarError(
          'no-proof',
          `${nameOf(sign)} is on the page before the commit, so it cannot show what came of it`,
        );
  }

  /** Chromium sends a request again by itself, even a POST, when a connection that it had used before breaks. */
  async sendWritesOnce(timeout: number): Promise<void> {
    const sendOnce = async (route: Route): Promise<void> => {
      if (/^(GET|HEAD|OPTIONS)$/.test(route.request().method())) return route.continue();
      await route.fulfill({ response: await route.fetch({ maxRedirects: 0, maxRetries: 0, timeout }) });
    };
    await this.page.context().route(
      () => true,
      (route) => sendOnce(route).catch(() => route.abort('connectionclosed').catch(() => {})),
    );
    this.committing = true;
  }

  /** The cause, with its place and without the password. */
  describe(error: unknown): string {
    // The library's further lines are a log, which quotes what was typed.
    const [cause = ''] = messageOf(error)
      .replace(/^\w+\.\w+: (Error: )?/, '')
      .split('\n');
    const password = this.terms.credential?.values.password;
    const told = this.scrubber.scrub(password ? cause.replaceAll(password, MASK) : cause);
    return this.current ? `${this.current.field} (${this.current.do}): ${told}` : told;
  }

  async evidence(): Promise<Evidence> {
    if (!this.opened || !this.current) return {};
    const screenshot = await pictureOf(this.page, this.terms.credential?.values.password)
      .then((picture) => this.reach.blobs.put(picture, { mimeType: 'image/png', fileName: 'screenshot.png' }))
      .catch(() => undefined);
    const url = this.scrubber.scrub(this.page.url().replace(/[?#].*/, ''));
    return { field: this.current.field, url, ...(screenshot && { screenshot }) };
  }

  async close(): Promise<void> {
    this.gate?.close();
    if (this.opened) await within(this.terms.timeoutMs, this.opened.context().close()).catch(() => {});
  }

  private async dial(host: string, port: number): Promise<Socket> {
    const { plan, credential, timeoutMs } = this.terms;
    const url = new URL(`${port === 443 ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`);
    const spelledOut = isSpelledOut(plan.hosts, url) || namesInFull(credential?.hosts ?? [], url);
    this.unreached.delete(url.host);
    return openSocket(this.reach, { host, port }, timeoutMs, spelledOut).catch((error) => {
      this.unreached.set(url.host, error);
      throw error;
    });
  }

  private faultOf({ host }: URL, code: string): Error | undefined {
    // So ends a download, or a page that another took the place of.
    if (code === 'net::ERR_ABORTED') return undefined;
    const cause = this.unreached.get(host);
    if (cause instanceof MasarError) return cause;
    const message = `could not load a page of ${host}: ${cause ? messageOf(cause) : code}`;
    return /CERT|UNSAFE|TOO_MANY_REDIRECTS/.test(code) ? new MasarError('page-refused', message) : new Error(message);
  }

  private async explained(work: Promise<unknown>, timeout = this.terms.timeoutMs): Promise<void> {
    try {
      await work;
    } catch (error) {
      if (error instanceof MasarError) throw error;
      if (this.pageFault) throw this.pageFault;
      if (!this.current || this.current.do === 'go-to') throw error;
      const target = nameOf(this.current.on);
      const said = messageOf(error);
      if ((error as Error).name === 'TimeoutError')
        throw new MasarError('no-element', `${target} was not there, or not ready, within ${timeout} ms`);
      if (said.includes('strict mode violation')) throw new MasarError('no-element', `several elements fit ${target}`);
      throw /closed|crashed|destroyed|not attached/.test(said) ? error : new MasarError('bad-operation', said);
    }
  }

  private async perform(operation: Operation, timeout: number): Promise<void> {
    if (operation.do === 'go-to') {
      await this.page.goto(operation.url, { timeout });
      if (this.pageFault) throw this.pageFault;
      return;
    }
    const element = locate(this.page, operation.on);
    switch (operation.do) {
      case 'fill':
        return operation.stored ? this.fillSecret(element, operation.stored) : element.fill(operation.value ?? '');
      case 'click':
        return element.click({ timeout });
      case 'select':
        return void (await element.selectOption(operation.value));
      case 'wait':
        return this.wait(operation.on, operation.unless, timeout);
      case 'read':
        return this.read(element, operation);
      case 'download':
        this.reply.files[operation.as] = await this.download(element);
    }
  }

  private async fillSecret(element: Locator, secret: 'user' | 'password'): Promise<void> {
    const { plan } = this.terms;
    const credential = this.terms.credential as Credential<'basic'>;
    // A handle dies with its document, so the page that is checked is the page that is typed into.
    const field = await element.elementHandle();
    const url = new URL((await field?.ownerFrame())?.url() ?? 'about:blank');
    requireCovered(credential, url, plan);
    refuseDowngrade(credential, url, plan);
    await field?.fill(credential.values[secret]);
  }

  private async wait(on: Target, unless: Target | undefined, timeout: number): Promise<void> {
    const wanted = shown(this.page, on);
    if (!unless) return wanted.waitFor({ timeout });
    const unwanted = shown(this.page, unless);
    // A page that is still changing may show neither by the time it is asked which.
    for (const end = performance.now() + timeout; ; ) {
      await wanted
        .or(unwanted)
        .first()
        .waitFor({ timeout: Math.max(1, end - performance.now()) });
      if (await within(timeout, wanted.isVisible())) return;
      const [said] = await within(timeout, unwanted.allInnerTexts());
      if (said !== undefined)
        throw new MasarError('site-refused', `the page says: ${said.trim().replaceAll('\n', ' ')}`);
    }
  }

  private async read(element: Locator, { as, attribute, all }: Of<'read'>): Promise<void> {
    await (all ? this.page.waitForLoadState() : element.waitFor({ state: 'attached' }));
    const contents = await within(this.terms.timeoutMs, element.evaluateAll(contentsOf, attribute));
    if (!all && contents.length === 0) throw new Error('the element is not attached any more');
    if (Buffer.byteLength(contents.join('')) > limits.replyBytes)
      throw new MasarError('too-large', `the text is over the limit of ${limits.replyBytes} bytes`);
    this.reply.json[as] = this.scrubber.scrub(all ? contents : (contents[0] ?? null));
  }

  private async download(element: Locator): Promise<FileHandle> {
    const [download] = await Promise.all([this.page.waitForEvent('download'), element.click()]);
    const path = await within(this.terms.timeoutMs, download.path());
    if ((await stat(path)).size > limits.downloadBytes)
      throw new MasarError('too-large', `the file is over the limit of ${limits.downloadBytes} bytes`);
    const content = createReadStream(path);
    const fileName = this.scrubber.scrub(download.suggestedFilename());
    const mimeType = lookup(fileName) || 'application/octet-stream';
    const isText = /^text\/|[/+](json|xml)$/.test(mimeType);
    return this.reach.blobs.put(isText ? this.scrubber.scrubBytes(content) : content, { fileName, mimeType });
  }
}
