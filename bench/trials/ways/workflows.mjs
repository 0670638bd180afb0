import { residentMegabytes } from '../../processes.mjs';
import { chain } from './samples.mjs';
import { expectCount, spelled, timed, until } from './timing.mjs';

export const MOST_WORKFLOWS = 10_000;

/** What grows with the number of published workflows. */
export async function workflows(sites, note) {
  const site = await sites.get('workflows');
  await site.admit();
  const rows = [];
  for (const count of [100, 1000, MOST_WORKFLOWS]) {
    const keep = (what, ...figure) => rows.push([what, count, ...figure]);
    keep('import and publish, for each', await site.growTo(count), 'ms');
    keep('start-up', await site.start(), 'ms');
    keep('memory at the start', await residentMegabytes(site.server), 'MB');
    keep('list 100', await timed(() => site.api('GET', '/workflows'), 5), 'ms');
    keep('list all', await timed(async () => expectCount('listed', await site.all('/workflows'), count)), 'ms');
    keep('open one', await timed((go) => site.api('GET', `/workflows/flow${go}`), 5), 'ms');

    const workflow = chain(`new-${count}`, 3);
    await site.api('POST', '/workflows', { workflow });
    const publish = async () => {
      await site.api('POST', `/workflows/${workflow.id}/publish`, {});
      await until(
        'it is served',
        async () => (await fetch(`${site.url}/webhook/${workflow.id}`, { method: 'POST' })).ok,
      );
    };
    keep('publish one more, until it answers', await timed(publish), 'ms');
    await site.whenAll(workflow.id, 'succeeded', 1);
    await site.api('POST', `/workflows/${workflow.id}/unpublish`, {});
    await site.api('DELETE', `/workflows/${workflow.id}`);
    await site.processes.stop();
  }
  for (const sameJob of new Set(rows.map(([what]) => what)))
    for (const [what, count, ...figure] of rows) if (what === sameJob) note(`${what} (${spelled(count)})`, ...figure);
}
