import { publicUrl } from '../../access/links.ts';
import type { Content } from '../channels/kinds.ts';
import { post } from '../channels/outbox.ts';
import type { Recipients } from '../channels/recipients.ts';
import type { Workplace } from '../workplace.ts';
import { type Alert, type Condition, FIRST_GAP_MS, KINDS, persist, subside, type Telling, type Turn } from './alert.ts';
import { storeAlert } from './alerts.ts';

interface Entry {
  alert: Alert;
  news: Telling['news'];
  people: string[];
}

export const keyOf = ({ kind, subject }: Pick<Condition, 'kind' | 'subject'>): string => `${kind} ${subject}`;

/** The rest of a message is only counted. */
const ALERTS_SPELLED_OUT = 8;

/**
 * Brings the alerts in line with what is wrong now. An alert and its notices are stored together, and only by the
 * process whose write wins, so each is told once. Gives the alerts that this process opened or closed.
 */
export async function reconcile(
  workplace: Workplace,
  recipients: Recipients,
  live: Alert[],
  conditions: Condition[],
): Promise<Alert[]> {
  const { queries, ports } = workplace;
  const now = ports.clock.now();
  const before = new Map(live.map((alert) => [keyOf(alert), alert]));
  const present = new Set(conditions.map(keyOf));
  const opened = (condition: Condition): Alert => {
    // Failures that have just been told as dead letters are not told again at once as a rate.
    const kin =
      condition.kind === 'failure-rate' ? before.get(keyOf({ ...condition, kind: 'dead-letters' })) : undefined;
    const quietUntil = kin?.telling && kin.telling.at + FIRST_GAP_MS;
    return { ...condition, id: ports.random.id(), revision: 0, openedAt: now, told: [], quietUntil };
  };
  const turns = [
    ...conditions.map((condition) =>
      persist(before.get(keyOf(condition)) ?? opened(condition), condition, recipients, now),
    ),
    ...live.filter((alert) => !present.has(keyOf(alert))).map((alert) => subside(alert, now)),
  ].filter(({ alert }) => JSON.stringify(alert) !== JSON.stringify(before.get(keyOf(alert))));
  if (turns.length === 0) return [];

  const url = await publicUrl(queries);
  return queries.transaction().execute(async (transaction) => {
    const won: Turn[] = [];
    for (const turn of turns) if (await storeAlert(transaction, turn.alert)) won.push(turn);
    for (const { route, entries } of byPlace(won))
      if (recipients.channels.some(({ name }) => name === route.channel))
        await post(workplace, transaction, route, contentOf([...entries.values()], url));
    return won.map(({ alert }) => alert).filter(({ revision, closedAt }) => revision === 0 || closedAt);
  });
}

/** All that one round has for one mailbox or one conversation is one message. */
function byPlace(turns: Turn[]): Iterable<{ route: Telling['route']; entries: Map<string, Entry> }> {
  const places = new Map<string, { route: Telling['route']; entries: Map<string, Entry> }>();
  for (const { alert, tellings } of turns) {
    for (const { route, news } of tellings) {
      const key = `${route.channel} ${route.address}`;
      const place = places.get(key) ?? { route, entries: new Map<string, Entry>() };
      const people = [...(place.entries.get(alert.id)?.people ?? []), route.person];
      place.entries.set(alert.id, { alert, news, people });
      places.set(key, place);
    }
  }
  return places.values();
}

function contentOf(entries: Entry[], url: string): Content {
  entries.sort((a, b) => Number(a.news === 'cleared') - Number(b.news === 'cleared'));
  const unsaid = entries.length - ALERTS_SPELLED_OUT;
  const [first = '', ...others] = entries.map(headlineOf);
  const paragraphs = entries.slice(0, ALERTS_SPELLED_OUT).map((entry) => paragraphOf(entry, url, entries.length > 1));
  return {
    type: 'alerts',
    subject: others.length > 0 ? `${first} (and ${others.length} more)` : first,
    text: [...paragraphs, ...(unsaid > 0 ? [`And ${unsaid} more: ${url}/`] : [])].join('\n\n'),
    data: {
      alerts: entries.map(
        ({ alert: { id, kind, subject, workflowId = null, title, summary, details = [], path }, news, people }) => ({
          id,
          kind,
          subject,
          workflowId,
          title,
          summary,
          details,
          news,
          for: people,
          url: url + path,
        }),
      ),
    },
  };
}

function headlineOf({ alert: { kind, title, summary }, news }: Entry): string {
  if (news === 'cleared') return `All clear for ${title}: ${KINDS[kind].allClear}`;
  return `${{ opened: '', updated: 'Still: ', escalated: 'Not acknowledged: ' }[news]}${title}: ${summary}`;
}

function paragraphOf(entry: Entry, url: string, withHeadline: boolean): string {
  const { alert, news, people } = entry;
  const lines = withHeadline ? [headlineOf(entry)] : [];
  if (news === 'cleared') return [...lines, `It was: ${alert.summary}`].join('\n');
  lines.push(...(alert.details ?? []).map((line) => `- ${line}`), url + alert.path);
  if (news === 'escalated') lines.push(`${alert.line[0] ?? 'The owner'} was told, and has not acknowledged it.`);
  const duty = alert.acknowledged
    ? `${alert.acknowledged.by} is on it.`
    : `To say that you are on it: masar alerts ack ${alert.id}`;
  return [...lines, `For ${people.join(' and ')}. ${duty}`].join('\n');
}
