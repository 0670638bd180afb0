// The life of an alert: what each round of the monitors does to it, and who is told. No I/O and no clock.
import { HOUR, MINUTE } from '../../workflow/time.ts';
import type { Recipients, Route } from '../channels/recipients.ts';

interface Kind {
  /** How long the trouble must last before anyone is told. */
  patienceMs: number;
  allClear: string;
}

export const KINDS = {
  'dead-letters': { patienceMs: 0, allClear: 'its dead letters have been dealt with' },
  review: { patienceMs: 0, allClear: 'the review of its dead letters is no longer overdue' },
  'failure-rate': { patienceMs: 0, allClear: 'its failure rate is no longer high' },
  absence: { patienceMs: MINUTE, allClear: 'it is no longer overdue' },
  duration: { patienceMs: 0, allClear: 'its duration is within its norm' },
  breaker: { patienceMs: 2 * MINUTE, allClear: 'no open breaker holds it up' },
  trigger: { patienceMs: 2 * MINUTE, allClear: 'its triggers work' },
  'held-work': { patienceMs: 0, allClear: 'its work no longer waits for a credential' },
  message: { patienceMs: 0, allClear: 'the expired messages have been dealt with' },
  'error-workflow': { patienceMs: 5 * MINUTE, allClear: 'its error workflow is in order' },
  credential: { patienceMs: 0, allClear: 'it is in order' },
  disk: { patienceMs: 0, allClear: 'there is room again' },
  paused: { patienceMs: 15 * MINUTE, allClear: 'they are no longer paused' },
  channel: { patienceMs: 0, allClear: 'it is no longer broken' },
} satisfies Record<string, Kind>;

export type AlertKind = keyof typeof KINDS;
export const ALERT_KINDS = Object.keys(KINDS) as [AlertKind, ...AlertKind[]];

/** Something that is wrong now. Its kind and subject tell it from any other. */
export interface Condition {
  kind: AlertKind;
  /** The id of a workflow or a credential, or the name of a channel or a machine. */
  subject: string;
  workflowId?: string | undefined;
  /** The subject, as people know it. */
  title: string;
  /** It holds no data of an execution, which `details` may. */
  summary: string;
  details?: string[] | undefined;
  /** A page of the web app. */
  path: string;
  /** The owner, then the deputy. */
  line: (string | undefined)[];
  escalateAfterMs: number;
  /** When it rises, there is more to tell. */
  mark?: number | undefined;
  /** When it last became worse in a new way, which an earlier acknowledgement does not cover. */
  worseAt?: number | undefined;
}

export interface Alert extends Condition {
  id: string;
  revision: number;
  openedAt: number;
  /** The trouble is gone. If it stays so for a while the alert is closed, and the all-clear is sent. */
  clearedAt?: number | undefined;
  closedAt?: number | undefined;
  acknowledged?: { by: string; at: number } | undefined;
  told: Omit<Route, 'works'>[];
  /** The last time that it was told, at which mark and in which words, and how often it has been. */
  telling?: { at: number; mark: number; summary: string; count: number } | undefined;
  escalatesAt?: number | undefined;
  /** Nobody is told of it before this, since they have just heard much the same. */
  quietUntil?: number | undefined;
}

export interface Telling {
  news: 'opened' | 'updated' | 'escalated' | 'cleared';
  route: Omit<Route, 'works'>;
}

export interface Turn {
  alert: Alert;
  tellings: Telling[];
}

/** A flapping trouble is one alert. */
const CALM_MS = MINUTE;
/** Updates come after this, then twice as long, and so on. */
export const FIRST_GAP_MS = 15 * MINUTE;
const LONGEST_GAP_MS = 4 * HOUR;

/** The trouble is there. */
export function persist(old: Alert, condition: Condition, recipients: Recipients, now: number): Turn {
  const alert: Alert = { ...old, ...condition, clearedAt: undefined };
  const { kind, line, mark = 0, worseAt = 0, telling, acknowledged } = alert;
  if (!telling && now < Math.max(alert.openedAt + KINDS[kind].patienceMs, alert.quietUntil ?? 0))
    return { alert, tellings: [] };

  const isUpdate = telling !== undefined && mark > telling.mark && now >= telling.at + gapAfter(telling, worseAt);
  if (isUpdate && acknowledged && worseAt > acknowledged.at) {
    alert.acknowledged = undefined;
    alert.escalatesAt = undefined;
  }
  const escalated = !alert.acknowledged && now >= (alert.escalatesAt ?? now + alert.escalateAfterMs);
  const routes = recipients
    .routesDown(line, escalated ? line.length : 1)
    // News of a broken channel must not queue up in a broken channel.
    .filter(({ works }) => works || kind !== 'channel')
    .map(({ works: _, ...route }) => route);
  const newcomers = alert.acknowledged ? [] : routes.filter((route) => !alert.told.some((each) => isSame(each, route)));
  const news = (route: Telling['route']): Telling['news'] => {
    if (!newcomers.includes(route)) return 'updated';
    return escalated && telling && route.person !== line[0] ? 'escalated' : 'opened';
  };
  const tellings = (isUpdate ? routes : newcomers).map((route) => ({ route, news: news(route) }));
  if (tellings.length === 0) return { alert, tellings };

  alert.told = [...alert.told, ...routes.filter((route) => !alert.told.some((each) => isSame(each, route)))];
  alert.escalatesAt ??= now + alert.escalateAfterMs;
  if (isUpdate || !telling) alert.telling = { at: now, mark, summary: alert.summary, count: (telling?.count ?? 0) + 1 };
  return { alert, tellings };
}

/** The trouble is not there. Whoever heard of it gets the all-clear. */
export function subside(old: Alert, now: number): Turn {
  const clearedAt = old.clearedAt ?? now;
  if (old.told.length > 0 && now < clearedAt + CALM_MS) return { alert: { ...old, clearedAt }, tellings: [] };
  return {
    alert: { ...old, clearedAt, closedAt: now, summary: old.telling?.summary ?? old.summary, details: undefined },
    tellings: old.told.map((route) => ({ route, news: 'cleared' })),
  };
}

function gapAfter({ at, count }: NonNullable<Alert['telling']>, worseAt: number): number {
  return worseAt > at ? FIRST_GAP_MS : Math.min(FIRST_GAP_MS * 2 ** (count - 1), LONGEST_GAP_MS);
}

function isSame(a: Telling['route'], b: Telling['route']): boolean {
  return a.person === b.person && a.channel === b.channel && a.address === b.address;
}
