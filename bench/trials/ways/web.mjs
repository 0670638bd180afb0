import { inBrowser } from '../browser.mjs';
import { FAILING, ITEMS, MANY, OK, orderText } from './samples.mjs';
import { spelled, timed } from './timing.mjs';
import { MOST_WORKFLOWS } from './workflows.mjs';

/** Each screen with an empty cache, until it shows its data. */
export async function web(sites, note) {
  const site = await sites.get('workflows');
  await site.admit();
  await site.growTo(MOST_WORKFLOWS);
  await site.publish('failing', FAILING, OK);
  await site.start();
  await site.load('failing', orderText).run({ callers: 64, count: MANY });
  await site.whenAll('failing', 'failed', MANY);
  const id = await site.executeLarge();
  const screens = [
    [`overview of ${spelled(MOST_WORKFLOWS)} workflows`, '/', 'main :text("Review")'],
    ['their list', '/workflows', 'main td :text-is("Flow 1")'],
    ['one found by its name', '/workflows?search=flow 9876', 'main td :text-is("Flow 9876")'],
    ['their register', '/register', 'main :text-is("Flow 1")'],
    ['one in the editor', '/workflows/flow1', '.react-flow__edge'],
    ['executions', '/executions', 'main td :text-is("failing")'],
    [`${spelled(MANY)} dead letters`, '/dead-letters', 'main :text("no such customer")'],
    [`an execution of ${spelled(ITEMS)} items`, `/executions/${id}`, 'main td :text-is("W-1")'],
  ];
  await inBrowser(site, site.invitation, async (newPage) => {
    for (const [what, path, sign] of screens) {
      const page = await newPage();
      const open = async () => {
        await page.goto(site.url + path, { waitUntil: 'commit' });
        await page.locator(sign).first().waitFor({ state: 'attached', timeout: 120_000 });
      };
      note(what, await timed(open), 'ms');
      await page.context().close();
    }
  });
}
