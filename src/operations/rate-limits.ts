import type { Credentials } from '../credentials/credentials.ts';
import type { Queries } from '../store/database.ts';
import { publishedMentioning } from '../store/workflows.ts';
import { addTo } from '../workflow/collections.ts';
import { idOf, settingsSchema, type Workflow } from '../workflow/definition.ts';
import { type RateLimit, readRateLimit } from '../workflow/rate-limit.ts';

const NONE: readonly RateLimit[] = [];

/** The limits that credentials and published workflows declare, held in memory because every send looks at them. */
export class DeclaredRateLimits {
  private readonly queries: Queries;
  private readonly credentials: Credentials;
  private byCredential = new Map<string, RateLimit>();
  private byOrigin = new Map<string, RateLimit[]>();

  constructor(queries: Queries, credentials: Credentials) {
    this.queries = queries;
    this.credentials = credentials;
  }

  /** `unpublished` is a workflow that runs in this process without being published. */
  async load(unpublished?: Workflow): Promise<void> {
    const byCredential = new Map<string, RateLimit>();
    for (const { id, name, rateLimit } of await this.credentials.store.list()) {
      const limit = rateLimit && readRateLimit(`credential ${id}`, rateLimit);
      if (limit) byCredential.set(name, limit).set(id, limit);
    }

    const byOrigin = new Map<string, RateLimit[]>();
    const workflows = (await publishedMentioning(this.queries, '"rateLimits"')).map(({ workflow }) => workflow);
    for (const workflow of new Map(
      [...workflows, unpublished ?? []].flat().map((each) => [idOf(each), each]),
    ).values()) {
      for (const [index, { origin, ...written }] of settingsSchema
        .parse(workflow.settings ?? {})
        .rateLimits.entries()) {
        const limit = readRateLimit(`${origin} ${idOf(workflow)} ${index}`, written);
        addTo(byOrigin, origin, limit);
      }
    }
    [this.byCredential, this.byOrigin] = [byCredential, byOrigin];
  }

  /** A destination's name is its origin, then a space and its credential if it has one. */
  on(destination: string): readonly RateLimit[] {
    if (this.byCredential.size === 0 && this.byOrigin.size === 0) return NONE;
    const [origin = ''] = destination.split(' ', 1);
    const own = this.byCredential.get(destination.slice(origin.length + 1));
    const shared = this.byOrigin.get(origin) ?? NONE;
    return own ? [own, ...shared] : shared;
  }
}
