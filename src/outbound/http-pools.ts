import { Agent, fetch, type RequestInit } from 'undici';
import type { AddressRules } from './address-rules.ts';
import type { Guard, Network } from './connector.ts';
import { guardedConnector } from './http-connector.ts';
import { proxyConnector } from './proxy.ts';

// A request that meets a connection just as the server closes it has an unknown outcome. So an idle connection is
// retired well before the time that the server announces or, if it announces none, before any usual one.
const POOL = {
  keepAliveTimeout: 750,
  keepAliveTimeoutThreshold: 2000,
  keepAliveMaxTimeout: 30_000,
  headersTimeout: 0,
  bodyTimeout: 0,
};

/** Proxies may come from data, so there is no end to how many there are. */
const KEPT_POOLS = 100;

export interface ProxyChoice {
  url: URL;
  spelledOut: boolean;
}

/** A pool for each degree of trust, so that a connection never serves a request that could not have opened it. */
export class Pools {
  private readonly rules: AddressRules;
  private readonly network: Network;
  private readonly agents = new Map<number | string, Agent>();

  constructor(rules: AddressRules, network: Network) {
    this.rules = rules;
    this.network = network;
  }

  get(spelledOut: boolean, verifyTls: boolean, proxy: ProxyChoice | undefined): Agent {
    const trust = (spelledOut ? 2 : 0) + (verifyTls ? 1 : 0);
    const key = proxy ? `${trust} ${proxy.spelledOut} ${proxy.url.href}` : trust;
    let agent = this.agents.get(key);
    if (!agent) {
      const guard: Guard = { rules: this.rules, network: this.network, spelledOut, verifyTls };
      const connect = proxy
        ? proxyConnector(proxy.url, { ...guard, spelledOut: proxy.spelledOut }, guard)
        : guardedConnector(guard);
      agent = new Agent({ ...POOL, connect });
      // One that is forgotten finishes its requests, and its connections then retire by themselves.
      if (this.agents.size >= KEPT_POOLS) this.agents.delete(this.agents.keys().next().value as number | string);
      this.agents.set(key, agent);
    }
    return agent;
  }

  /** For a URL that the operator wrote. */
  fetch(url: string, options: RequestInit): Promise<Response> {
    return fetch(url, { ...options, dispatcher: this.get(true, true, undefined) }) as Promise<Response>;
  }

  async close(): Promise<void> {
    await Promise.all([...this.agents.values()].map((agent) => agent.destroy()));
  }
}
