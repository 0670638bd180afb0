// Takes a visit through its operations, and says whether the one that commits was applied.

import type { Outcome, Sending } from '../../engine/ports.ts';
import { failureOf } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { requireClaim, unsent } from '../unsent.ts';
import type { BrowserReach } from './channel.ts';
import { Chromium } from './chromium.ts';
import type { BrowserRequest, Placed } from './request.ts';
import { Visit } from './visit.ts';

/** It asks for a pause, so that waiting for a place uses no attempt. */
const BUSY: Outcome = {
  kind: 'temporary',
  message: `all ${limits.browserVisits} places in the browser stayed busy`,
  retryAfterMs: 1000,
};

export class Robot {
  private readonly reach: BrowserReach;
  private readonly chromium: Chromium;
  /** Visits that stand before their commit, while the intent goes to disk. */
  private readonly prepared = new Map<string, { visit: Visit; timer: NodeJS.Timeout }>();

  constructor(reach: BrowserReach) {
    this.reach = reach;
    this.chromium = new Chromium(reach.chromium);
  }

  async send(request: BrowserRequest, sending: Sending): Promise<Outcome> {
    const { stage, operations } = request;
    // Both actions of an item have its key, up to their names.
    const id = JSON.stringify([sending.key.replace(/-(prepare|commit)(-\d+)?$/, ''), { ...request, stage: null }]);
    const commitAt = operations.findIndex(({ commits }) => commits);
    let visit = this.resume(id);
    if (visit && stage !== 'commit') {
      await this.end(visit);
      visit = undefined;
    }
    if (!visit && !(await this.chromium.enter(sending.connectWithinMs))) return BUSY;
    let kept = false;
    try {
      if (!visit) {
        visit = await this.visitFor(request, sending);
        await visit.open(await this.chromium.browser());
        for (const operation of commitAt < 0 ? operations : operations.slice(0, commitAt)) await visit.run(operation);
      }
      if (commitAt < 0) return { kind: 'done', reply: visit.reply };
      const [commit, confirmation, ...rest] = operations.slice(commitAt) as [Placed, Placed, ...Placed[]];
      await visit.aim(commit, confirmation);
      if (stage === 'prepare') {
        kept = true;
        this.keep(id, visit);
        return { kind: 'done', reply: {} };
      }
      await visit.sendWritesOnce(sending.replyWithinMs);
      requireClaim(sending);
      return (await unconfirmed(visit, commit, confirmation, sending)) ?? (await finish(visit, rest));
    } catch (error) {
      if (failureOf(error).code === 'site-refused' && visit?.current?.field === 'verify')
        return { kind: 'done', reply: { ...visit.reply, absent: true } };
      const { kind, message } = unsent(error);
      return visit ? { kind, message: visit.describe(error), reply: await visit.evidence() } : { kind, message };
    } finally {
      if (!kept) await this.end(visit);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.prepared.keys()].map((id) => this.end(this.resume(id))));
    await this.chromium.close();
  }

  private async visitFor(request: BrowserRequest, { plan, connectWithinMs }: Sending): Promise<Visit> {
    const { credential: name, skipTlsVerification } = request;
    const credential = name ? await this.reach.credentials.usedBy(plan.version.id).get(name, ['basic']) : undefined;
    return new Visit(this.reach, { plan, credential, timeoutMs: connectWithinMs, skipTlsVerification });
  }

  private keep(id: string, visit: Visit): void {
    const timer = setTimeout(() => this.end(this.resume(id)), limits.browserIdleMs).unref();
    this.prepared.set(id, { visit, timer });
  }

  private resume(id: string): Visit | undefined {
    const found = this.prepared.get(id);
    clearTimeout(found?.timer);
    this.prepared.delete(id);
    return found?.visit;
  }

  private async end(visit: Visit | undefined): Promise<void> {
    await visit?.close();
    this.chromium.leave();
  }
}

/** Commits. Only the site's own word tells what came of that, and a late word counts. */
async function unconfirmed(
  visit: Visit,
  commit: Placed,
  confirmation: Placed,
  { replyWithinMs }: Sending,
): Promise<Outcome | undefined> {
  const end = performance.now() + replyWithinMs;
  try {
    await visit.run(commit, replyWithinMs);
    await visit.run(confirmation, Math.max(1, Math.round(end - performance.now())));
    return undefined;
  } catch (error) {
    const kind = failureOf(error).code === 'site-refused' ? 'permanent' : 'unknown';
    return { kind, message: visit.describe(error), reply: await visit.evidence() };
  }
}

/** The commit is done, whatever becomes of these. */
async function finish(visit: Visit, operations: Placed[]): Promise<Outcome> {
  try {
    for (const operation of operations) await visit.run(operation);
  } catch (error) {
    visit.reply.unfinished = { message: visit.describe(error), evidence: await visit.evidence() };
  }
  return { kind: 'done', reply: visit.reply };
}
