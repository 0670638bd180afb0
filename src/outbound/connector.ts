import { type LookupAddress, lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import type { buildConnector } from 'undici';
import type { AddressRules } from './address-rules.ts';

/** Makes a connector that dials only what `lookup` gives it. */
export type Dialler = (lookup: LookupFunction, verifyTls: boolean) => buildConnector.connector;

/** The two things that touch the network, so that tests can stand in for them. */
export interface Network {
  resolve(hostname: string, callback: (error: Error | null, addresses: LookupAddress[]) => void): void;
  /** Default: undici's own. */
  dialler?: Dialler;
}

export const realNetwork: Network = {
  resolve: (hostname, callback) => lookup(hostname, { all: true }, callback),
};

/** How far one host is trusted. */
export interface Guard {
  rules: AddressRules;
  network: Network;
  spelledOut: boolean;
  verifyTls: boolean;
}

/** Gives the addresses of a host, or the reason why it may not be reached. */
export function resolveChecked(
  { rules, network, spelledOut }: Guard,
  hostname: string,
  callback: (error: Error | null, addresses: LookupAddress[]) => void,
): void {
  const check = (error: Error | null, found: LookupAddress[]): void => {
    try {
      if (error) throw error;
      for (const { address } of found) rules.check(hostname, address, spelledOut);
    } catch (refusal) {
      callback(refusal as Error, []);
      return;
    }
    callback(null, found);
  };
  const family = isIP(hostname);
  if (family) queueMicrotask(() => check(null, [{ address: hostname, family }]));
  else network.resolve(hostname, check);
}
