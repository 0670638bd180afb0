import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN, inBrowser } from './browser.mjs';

const STEPS = 200;
const OPENINGS = 5;
const DRAG_FRAMES = 135;

/** Forty branches of five steps, with no positions, so that opening it includes laying it out. */
function largeWorkflow() {
  const kinds = [
    { type: 'if', when: { value: '{{ $json.total }}', greaterThan: 100 } },
    { type: 'set', fields: { total: '{{ $json.total * 2 }}' } },
    { type: 'http', method: 'POST', url: 'https://billing.example.com/invoices', json: { id: '{{ $json.id }}' } },
    { type: 'code', code: 'return $input.all();' },
    { type: 'no-op' },
  ];
  const steps = Array.from({ length: STEPS }, (_, index) => ({
    name: `Step ${index}`,
    ...kinds[index % kinds.length],
    ...(index > 0 &&
      index % 5 === 0 && { after: { step: `Step ${Math.floor((index / 5 - 1) / 2) * 5}`, output: (index / 5) % 2 } }),
  }));
  return { id: 'large', name: 'Large', triggers: [{ name: 'Start', type: 'manual' }], steps };
}

/** In the page: when the steps and their links have been painted, from the start of the navigation. */
function noteWhenDrawn() {
  window.drawnAt = new Promise((drawn) => {
    const look = () =>
      document.querySelector('.react-flow__edge')
        ? setTimeout(() => drawn(performance.now()))
        : requestAnimationFrame(look);
    look();
  });
}

/** In the page: moves the pointer once in each frame, and gives the time between frames. */
async function drag(frames) {
  const step = document.querySelector('[aria-label="Step 0"]');
  const { x, y, width, height } = step.getBoundingClientRect();
  const send = (type, offset) =>
    step.dispatchEvent(
      new MouseEvent(type, {
        bubbles: true,
        view: window,
        buttons: 1,
        clientX: x + width / 2 + offset,
        clientY: y + height / 2 + offset,
      }),
    );
  const times = [];
  send('mousedown', 0);
  for (let frame = 0; frame <= frames; frame++) {
    send('mousemove', 8 * Math.abs((frame % 30) - 15));
    times.push(await new Promise(requestAnimationFrame));
  }
  if (step.getBoundingClientRect().x === x) throw new Error('the step did not move');
  send('mouseup', 0);
  return times.slice(1).map((time, index) => time - times[index]);
}

/** Gives a function that says how long the page's thread has worked since it was last asked, which other load does not change. */
async function processorClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  let before = 0;
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    const spent = metrics.find(({ name }) => name === 'TaskDuration').value * 1000 - before;
    before += spent;
    return spent;
  };
}

const share = (values, part) => values.toSorted((a, b) => a - b)[Math.floor(values.length * part)];

export const editor = {
  title: 'The web app',
  async run(stage, progress) {
    const file = join(stage.processes.folder, 'large.json');
    writeFileSync(file, JSON.stringify(largeWorkflow()));
    await stage.cli('import', file);
    await stage.start();
    const url = `http://127.0.0.1:${stage.port}`;
    return inBrowser(stage, await stage.cli('users', 'invite', ADMIN.email, '--role', 'admin'), async (newPage) => {
      const visit = async (path) => {
        const page = await newPage();
        if (path !== '/') await page.addInitScript(noteWhenDrawn);
        const worked = await processorClock(page);
        await page.goto(url + path);
        return Object.assign(page, { worked });
      };
      const scriptKilobytes = (page) =>
        page.evaluate(() =>
          performance
            .getEntriesByType('resource')
            .reduce((sum, { name, encodedBodySize }) => sum + (name.endsWith('.js') ? encodedBodySize / 1000 : 0), 0),
        );

      progress('loading the first screen');
      const first = await visit('/');
      await first.locator('main h2').first().waitFor();
      const firstKilobytes = await scriptKilobytes(first);
      await first.context().close();

      progress(`opening ${STEPS} steps`);
      const [openings, openingWork] = [[], []];
      for (let round = 0; round < OPENINGS; round++) {
        const page = await visit('/workflows/large');
        openings.push(await page.evaluate('drawnAt'));
        openingWork.push(await page.worked());
        await page.context().close();
      }

      progress('dragging a step');
      const page = await visit('/workflows/large');
      await page.waitForResponse('**/catalog');
      const dragged = async (view) => {
        await page.waitForTimeout(1000);
        await page.worked();
        const frames = await page.evaluate(drag, DRAG_FRAMES);
        return [
          [`Dragging ${view}: between frames, 95th percentile`, share(frames, 0.95), 'ms'],
          [`Dragging ${view}: processor time for a frame`, (await page.worked()) / DRAG_FRAMES, 'ms'],
        ];
      };
      const near = await dragged('at a readable size');
      await page.keyboard.press('1');
      await page.locator('.react-flow__node').nth(STEPS).waitFor();
      const whole = await dragged('with all steps in sight');
      return [
        ['Compressed script of the first screen', firstKilobytes, 'KB'],
        ['Compressed script with the editor and its forms', await scriptKilobytes(page), 'KB'],
        [`Opening ${STEPS} steps with an empty cache, median`, share(openings, 0.5), 'ms'],
        ['Processor time of the page for that, median', share(openingWork, 0.5), 'ms'],
        ...near,
        ...whole,
      ];
    });
  },
};
