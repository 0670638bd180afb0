import type { Queries } from '../../../store/database.ts';
import { countExpired, dropExpired } from '../../../store/messages.ts';
import type { Alert, Condition } from '../alert.ts';
import { about, type Watched } from '../survey.ts';
import { counted, spokenTime } from '../words.ts';
import { ofInstallation } from './surroundings.ts';

/** Messages that nothing took in time. It holds until they are sent again, or someone acknowledges it. */
export async function checkMessages(
  queries: Queries,
  workflows: Watched[],
  live: Alert[],
  now: number,
): Promise<Condition[]> {
  for (const { kind, subject, acknowledged, worseAt = 0 } of live)
    if (kind === 'message' && acknowledged) await dropExpired(queries, subject, Math.min(worseAt, acknowledged.at));
  return (await countExpired(queries, now)).map(({ name, count, lastAt }) => {
    const facts = {
      subject: name,
      summary: `${counted(count, 'message')} "${name}" expired, since no execution waited with that key`,
      details: [`The last expired on ${spokenTime(lastAt)}. Send them again, or acknowledge this to drop them.`],
      mark: lastAt,
      worseAt: lastAt,
    };
    const meant = workflows.find(({ awaitedMessages }) => awaitedMessages.includes(name));
    return meant ? about(meant, 'message', facts) : ofInstallation('message', name, { title: 'Messages', ...facts });
  });
}
