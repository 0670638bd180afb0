import { normalEmail } from '../../access/people.ts';
import type { Signing } from '../../steps/signed-url.ts';
import { taskLink } from '../../steps/tasks/link.ts';
import type { Queries } from '../../store/database.ts';
import type { Notice } from '../../store/tasks/task.ts';
import { groupBy, inBatches } from '../../workflow/collections.ts';
import { counted, spokenTime } from '../monitoring/words.ts';
import type { Content } from './kinds.ts';
import { type Poster, post } from './outbox.ts';
import { Recipients, type Route } from './recipients.ts';

const TASKS_PER_MESSAGE = 8;
const LONGEST_TITLE = 200;
const OPENINGS = { assigned: 'To decide', reminder: 'Still to decide', escalated: 'Escalated to you' };

/**
 * A task's link decides in one person's name, and its title is data, so both go only where that person alone reads.
 * For someone with no such channel, the shared ones say that a task waits.
 */
export async function announceTasks(
  poster: Poster,
  signing: Signing,
  transaction: Queries,
  notices: Notice[],
  workflowId: string,
): Promise<void> {
  const recipients = await Recipients.load({ ...poster, queries: transaction });
  const isOwn = ({ channel, address, person }: Route): boolean =>
    address !== '' ||
    (person.includes('@') &&
      recipients.channels
        .find(({ name }) => name === channel)
        ?.for.map(normalEmail)
        .join() === person);
  const byPerson = groupBy(notices, ({ to }) => to);
  const shared = new Map<string, Set<Notice>>();
  for (const [person, theirs] of byPerson) {
    const routes = recipients.routesTo(person);
    for (const route of routes.filter(isOwn))
      for (const batch of inBatches(theirs, TASKS_PER_MESSAGE))
        await post(poster, transaction, route, withLinks(signing, batch));
    if (routes.some((route) => isOwn(route) && route.works)) continue;
    for (const { channel } of routes.filter((route) => !isOwn(route)))
      shared.set(channel, new Set([...(shared.get(channel) ?? []), ...theirs]));
  }
  for (const [channel, waiting] of shared)
    await post(poster, transaction, { channel, address: '' }, withoutData(signing, [...waiting], workflowId));
}

function withLinks(signing: Signing, notices: Notice[]): Content {
  const tasks = notices.map((notice) => {
    const { taskId: id, reason, to, title, deadline } = notice;
    return { id, reason, to, title: title.slice(0, LONGEST_TITLE), url: taskLink(signing, notice), deadline };
  });
  const lines = tasks.map(({ reason, title, url, deadline }) =>
    [`${OPENINGS[reason]}: ${title}`, ...(deadline ? [`By ${spokenTime(deadline)}`] : []), url].join('\n'),
  );
  return {
    type: 'tasks',
    subject: tasks.length > 1 ? `${tasks.length} tasks wait for you` : (lines[0]?.split('\n')[0] ?? ''),
    text: lines.join('\n\n'),
    data: {
      tasks: tasks.map(({ deadline, ...task }) => ({
        ...task,
        deadline: deadline ? new Date(deadline).toISOString() : null,
      })),
    },
  };
}

function withoutData({ site }: Signing, notices: Notice[], workflowId: string): Content {
  const people = [...new Set(notices.map(({ to }) => to))];
  const count = new Set(notices.map(({ taskId }) => taskId)).size;
  return {
    type: 'tasks',
    subject: `${counted(count, 'task')} of workflow ${workflowId} to decide`,
    text: `For ${people.join(', ')}\n${site.url}/tasks`,
    data: { tasks: notices.map(({ taskId: id, reason, to }) => ({ id, reason, to })) },
  };
}
