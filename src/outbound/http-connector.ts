import { isIP } from 'node:net';
import { buildConnector } from 'undici';
import { type Dialler, type Guard, resolveChecked } from './connector.ts';

const realDialler: Dialler = (lookup, verifyTls) =>
  buildConnector({ lookup, autoSelectFamily: true, rejectUnauthorized: verifyTls });

/** Checks the very addresses that are dialled, so a name cannot resolve one way for the check and another for the call. */
export function guardedConnector(guard: Guard): buildConnector.connector {
  const { dialler = realDialler } = guard.network;
  const dial = dialler((hostname, _options, callback) => resolveChecked(guard, hostname, callback), guard.verifyTls);
  return (target, callback) => {
    // An address written as such is dialled with no look-up.
    if (!isIP(target.hostname)) dial(target, callback);
    else resolveChecked(guard, target.hostname, (error) => (error ? callback(error, null) : dial(target, callback)));
  };
}
