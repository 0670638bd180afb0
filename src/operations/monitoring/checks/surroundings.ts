// The monitors of what workflows depend on: triggers, destinations, credentials, channels and the disk.
import type { Queries } from '../../../store/database.ts';
import { errorTriggerOf } from '../../../triggers/error.ts';
import { DAY, MINUTE } from '../../../workflow/time.ts';
import type { Channel } from '../../channels/channels.ts';
import { ADMINS } from '../../channels/recipients.ts';
import type { AlertKind, Condition } from '../alert.ts';
import type { Sighting } from '../sightings.ts';
import { about, type Watched } from '../survey.ts';
import { counted, spokenTime } from '../words.ts';

const DETAILS_SPELLED_OUT = 5;
const LONGEST_DETAIL = 300;
/** The owner hears again at each of these. */
const WARNED_BEFORE_MS = [14 * DAY, 3 * DAY, 0];

const listed = (lines: string[]): string[] =>
  lines.slice(0, DETAILS_SPELLED_OUT).map((line) => line.slice(0, LONGEST_DETAIL));

export function checkSightings(watched: Watched, sightings: Sighting[]): Condition[] {
  const seen = (kind: Sighting['kind']): string[] =>
    sightings.filter((each) => each.kind === kind).map(({ message }) => message);
  const unhealthy = watched.triggers.filter(({ status }) => status === 'unhealthy');
  const found: [AlertKind, string[], (count: number) => string][] = [
    ['breaker', seen('breaker'), (count) => `the breaker is open for ${counted(count, 'destination')}`],
    ['held-work', seen('held-work'), (count) => `its work waits for ${counted(count, 'credential')}`],
    [
      'trigger',
      [...unhealthy.map(({ name, trouble }) => `"${name}": ${trouble}`), ...seen('trigger')],
      (count) => `${counted(count, 'trigger')} not working`,
    ],
  ];
  return found.flatMap(([kind, lines, summary]) =>
    lines.length > 0 ? about(watched, kind, { summary: summary(lines.length), details: listed(lines) }) : [],
  );
}

export function checkErrorWorkflow(watched: Watched, published: ReadonlyMap<string, Watched>): Condition | undefined {
  const id = watched.settings.errorWorkflow;
  const handler = id && published.get(id);
  if (!id || (handler && errorTriggerOf(handler.workflow))) return undefined;
  const lack = handler ? 'has no error trigger' : 'is not published';
  return about(watched, 'error-workflow', { summary: `its error workflow, ${id}, ${lack}` });
}

export async function checkCredentials(queries: Queries, now: number): Promise<Condition[]> {
  const rows = await queries
    .selectFrom('credentials')
    .select(['id', 'name', 'owner', 'expires_at', 'trouble'])
    .where((row) => row('expires_at', '<=', now + Math.max(...WARNED_BEFORE_MS)).or('trouble', 'is not', null))
    .execute();
  return rows.map(({ id, name, owner, expires_at: expiresAt, trouble }) => {
    const passed = WARNED_BEFORE_MS.flatMap((ms) =>
      expiresAt !== null && expiresAt - ms <= now ? expiresAt - ms : [],
    );
    const expiry =
      expiresAt === null ? '' : `it ${expiresAt > now ? 'expires' : 'expired'} on ${spokenTime(expiresAt)}`;
    return ofInstallation('credential', id, {
      title: `Credential "${name}"`,
      summary: trouble ? 'no access token can be had' : expiry,
      details: trouble ? listed([JSON.parse(trouble).message]) : [],
      path: '/credentials',
      line: [owner, ADMINS],
      escalateAfterMs: trouble || passed.length === WARNED_BEFORE_MS.length ? 30 * MINUTE : 3 * DAY,
      mark: passed.length + (trouble ? 1 : 0),
      worseAt: passed.at(-1),
    });
  });
}

export function checkInstallation(channels: Channel[], sightings: Sighting[], paused: boolean): Condition[] {
  const disks = sightings.filter(({ kind }) => kind === 'disk');
  return [
    ...channels
      .filter(({ troubles }) => troubles.length > 0)
      .map(({ name, troubles }) =>
        ofInstallation('channel', name, {
          title: `Channel "${name}"`,
          summary: troubles.every(({ address }) => address) ? 'some recipients are refused' : 'it is broken',
          details: listed(troubles.map(({ address, message }) => (address ? `${address}: ${message}` : message))),
          path: '/channels',
        }),
      ),
    ...disks.map(({ subject, message }) =>
      ofInstallation('disk', subject, { title: `The disk of ${subject}`, summary: message }),
    ),
    ...(paused
      ? [ofInstallation('paused', 'triggers', { title: 'Triggers', summary: 'all are paused, so nothing starts' })]
      : []),
  ];
}

export function ofInstallation(
  kind: AlertKind,
  subject: string,
  facts: Pick<Condition, 'title' | 'summary'> & Partial<Condition>,
): Condition {
  return { kind, subject, path: '/', line: [ADMINS], escalateAfterMs: DAY, ...facts };
}
