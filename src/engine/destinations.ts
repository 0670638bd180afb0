import type { Cluster } from './cluster.ts';
import { Destination } from './destination.ts';
import { Limiter } from './limiter.ts';
import type { Ticket } from './line.ts';
import type { Ports } from './ports.ts';

const MOST_DESTINATIONS = 10_000;

/** What this process knows of each destination, and the declared limits that their sends are held to. */
export class Destinations {
  /** How many reads of triggers wait for a declared limit. */
  readsInLine = 0;
  private readonly ports: Pick<Ports, 'clock' | 'observer' | 'instance'>;
  private readonly cluster: Cluster | undefined;
  private readonly known = new Map<string, Destination>();
  private readonly limiters = new Map<string, Limiter>();

  constructor(ports: Pick<Ports, 'clock' | 'observer' | 'instance'>, cluster?: Cluster) {
    this.ports = ports;
    this.cluster = cluster;
  }

  get(name: string): Destination {
    const { clock, observer } = this.ports;
    let destination = this.known.get(name);
    if (!destination) {
      // A crawler meets hosts without end; one that holds nothing back can be forgotten.
      if (this.known.size % MOST_DESTINATIONS === MOST_DESTINATIONS - 1) {
        for (const [each, old] of this.known) if (old.isFree(clock.now())) this.known.delete(each);
      }
      destination = new Destination(clock, {
        breaker: (open) => observer.breaker(name, open),
        learnt: (health) => this.cluster?.tell(name, health),
      });
      this.known.set(name, destination);
    }
    return destination;
  }

  /** The open breakers, once for each workflow that has met one since that time. */
  *openBreakers(since: number): Generator<{ destination: string; workflowId: string }> {
    for (const [destination, { heldUp }] of this.known)
      for (const [workflowId, at] of heldUp) if (at >= since) yield { destination, workflowId };
  }

  limitersOn(destination: string): Limiter[] {
    return this.ports.instance.rateLimitsOn(destination).map((limit) => {
      const limiter = this.limiters.get(limit.name) ?? new Limiter(this.ports.clock, limit);
      limiter.limit = limit;
      this.limiters.set(limit.name, limiter);
      return limiter;
    });
  }

  /** Sends what is no action, such as the read of a polling trigger, when the declared limits allow. */
  async withinLimits<T>(
    destination: string,
    { id, workflowId, signal }: Pick<Ticket, 'id' | 'workflowId'> & { signal: AbortSignal },
    send: () => Promise<T>,
  ): Promise<T> {
    const limiters = this.limitersOn(destination);
    if (limiters.length === 0) return send();
    const ticket = { id, executionId: id, workflowId, begun: false, repeatable: true, skipsBreaker: false, wake() {} };
    const returns: ((() => void) | undefined)[] = [];
    try {
      while (!limiters.every((limiter) => limiter.admit(ticket))) await this.woken(ticket, signal);
      const limits = limiters.map(({ limit }) => limit);
      returns.push(await this.cluster?.permit(limits, () => signal.aborted));
      signal.throwIfAborted();
      returns.push(...limiters.map((limiter) => limiter.use(ticket)));
      return await send();
    } finally {
      for (const limiter of limiters) limiter.leave(ticket);
      for (const giveBack of returns) giveBack?.();
    }
  }

  private async woken(ticket: Ticket, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.readsInLine++;
    const woken = new Promise<void>((resolve) => (ticket.wake = resolve));
    signal.addEventListener('abort', ticket.wake);
    await woken;
    signal.removeEventListener('abort', ticket.wake);
    this.readsInLine--;
  }

  /** Takes back the permits of an execution that will not use them. */
  forfeit(executionId: string, isWanted?: (ticketId: string) => boolean): void {
    for (const limiter of this.limiters.values()) limiter.forfeit(executionId, isWanted);
  }
}
