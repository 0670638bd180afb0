// All that the app knows of the server.
import { createClient, type Endpoint, type InputOf, urlOf } from '../../src/api/v1/client.ts';

export type { Endpoint, EntryOf, InputOf, OutputOf, Paged } from '../../src/api/v1/client.ts';
export { listAll } from '../../src/api/v1/client.ts';
export type { ServerEvents } from '../../src/api/v1/event-stream.ts';
export { groupBy } from '../../src/workflow/collections.ts';
export { failureOf, MasarError } from '../../src/workflow/error.ts';
export { textOfFile } from '../../src/workflow/file-text.ts';
export { formatPath, isObject, type Json, type JsonObject, plainJson, readJson } from '../../src/workflow/json.ts';
export { limits } from '../../src/workflow/limits.ts';

/** The path that a proxy serves Masar below; usually empty. */
export const BASE = new URL(document.baseURI).pathname.replace(/\/$/, '');

export const api = createClient(BASE);

/** For a link to a file, and for `EventSource`. */
export function linkTo<Name extends Endpoint>(endpoint: Name, input: InputOf<Name>): string {
  return BASE + urlOf(endpoint, input);
}
