import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FAILING, MANY, manual, numbered, OK, orderText, range, writeWorkflows } from './samples.mjs';
import { expectCount, spelled, timed } from './timing.mjs';

const EXAMPLES = fileURLToPath(new URL('../../../examples', import.meta.url));
const REPLAYED = 200;

/** The commands that n8n has too, as both spell them. `run` takes a command's arguments. */
export async function sharedCommands(run, folder, note) {
  const one = writeWorkflows(folder, 'one', [manual()]);
  const many = writeWorkflows(folder, 'many', range(MANY - 1).map(numbered));
  const time = async (what, ...args) => note(what, await timed(() => run(...args)), 'ms');
  // Makes the tables.
  await run('list:workflow');
  await time('`--help`', '--help');
  await time('import 1 workflow', 'import:workflow', `--input=${one}/manual.json`);
  await time(`import ${spelled(MANY)}`, 'import:workflow', '--separate', `--input=${many}`);
  await time('export 1 workflow', 'export:workflow', '--id=manual', `--output=${folder}/manual.json`);
  await time(`export ${spelled(MANY)}`, 'export:workflow', '--backup', `--output=${folder}/exported/`);
  expectCount('files were exported', readdirSync(join(folder, 'exported')), MANY);
  return { file: join(one, 'manual.json'), many };
}

export async function cli(sites, note) {
  const site = await sites.get('cli');
  // A command that only reads makes no data folder unless it is named.
  await site.cli('list:workflow', '--data', '.masar');
  const time = async (what, ...args) => note(what, await timed(() => site.cli(...args)), 'ms');
  const list = async (what, count, ...args) =>
    note(what, await timed(async () => expectCount(what, JSON.parse(await site.cli(...args, '--json')), count)), 'ms');

  const { file, many } = await sharedCommands((...args) => site.cli(...args), site.folder, note);
  await time('run a workflow', 'run', file);
  await list('check 1 workflow', 1, 'check', file);
  await list(`check ${spelled(MANY)}`, MANY - 1, 'check', many);
  await list('register of 1', 1, 'register', '--workflow', 'manual');
  await list(`register of ${spelled(MANY)}`, MANY, 'register');
  await time('test 1 workflow', 'test', join(EXAMPLES, 'hello.test.yaml'));
  await time('test all the examples', 'test', EXAMPLES);
  await time('drill two actions', 'drill', join(EXAMPLES, 'order-to-invoice.yaml'));

  const copy = async (what, name) => {
    const backup = join(site.folder, name);
    await time(`back up ${what}`, 'backup', backup, '--with-key');
    const other = await sites.get(name);
    note(`restore ${what}`, await timed(() => other.cli('restore', backup)), 'ms');
  };
  await copy(`${spelled(MANY)} workflows`, 'few');
  await site.publish('passing', [{ name: 'Nothing', type: 'no-op' }], OK);
  await site.publish('failing', FAILING, OK);
  await site.admit();
  await site.start();
  await site.load('passing', orderText).run({ callers: 64, count: 10 * MANY });
  await site.load('failing', orderText).run({ callers: 64, count: REPLAYED });
  await site.whenAll('passing', 'succeeded', 10 * MANY);
  const failed = (await site.whenAll('failing', 'failed', REPLAYED)).map(({ id }) => id);
  await site.processes.stop();
  await copy(`them and ${spelled(10 * MANY)} executions`, 'more');

  const passing = ['--workflow', 'passing', '--limit'];
  await list('list 50 executions', 50, 'executions', 'list', ...passing, '50');
  await list(`list ${spelled(10 * MANY)}`, 10 * MANY, 'executions', 'list', ...passing, String(10 * MANY));
  await time('show 1 execution', 'executions', 'show', failed[0]);
  await list(`show ${spelled(MANY)}`, MANY, 'executions', 'show', ...passing, String(MANY));
  await list(`replay ${REPLAYED} by id`, REPLAYED, 'executions', 'replay', ...failed);
}
