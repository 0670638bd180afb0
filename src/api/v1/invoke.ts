import { type About, auditedChange, auditView } from '../../access/audit.ts';
import { requireAllowed } from '../../access/caller.ts';
import { listOf } from '../../workflow/fields.ts';
import { readAs } from '../../workflow/issues.ts';
import type { Context, Route } from './route.ts';

/** The one way to a handler, over HTTP and from a command alike. The input is read only once the caller is allowed. */
export async function invoke(route: Route, context: Context, read: () => unknown): Promise<unknown> {
  const { caller, installation } = context;
  const { audit, output } = route;
  requireAllowed(caller, route.permission);
  const input = readAs(route.input, await read(), 'bad-input');
  const handle = (): Promise<unknown> => route.handle(input, context);
  const about = (result?: unknown): About[] => listOf(audit ? (audit.about?.(input, result) ?? {}) : []);

  const isRead = route.endpoint.startsWith('GET');
  const result = await (audit && !isRead
    ? auditedChange(installation.queries, caller, { action: audit.action, about }, handle)
    : handle());
  if (audit && isRead)
    for (const each of about(result)) await auditView(installation.queries, caller, audit.action, each);
  return typeof output === 'string' ? result : output.parse(result);
}
