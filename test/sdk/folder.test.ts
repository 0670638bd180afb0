// The built program on a folder of workflows.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';

function withFolder(files) {
  const masar = Masar.forTest();
  const folder = join(masar.folder, 'flows');
  const write = (name, text) => {
    mkdirSync(join(folder, name, '..'), { recursive: true });
    return masar.write(text, join('flows', name));
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { masar, folder, write };
}

const hook = (path, respond = 'result') => `{ type: 'webhook', path: '${path}', auth: 'none', respond: '${respond}' }`;

it('repeats no action after a kill -9 and a change of the code, nor while the code is missing', async () => {
  let hangs = true;
  const { url, calls } = await startService((call) => (hangs && call.url.startsWith('/charge') ? undefined : {}));
  const source = (reserve, more = '') => `
    import { workflow } from 'masar';
    const send = (path: string) => async ({ key }: { key: string }) =>
      (await fetch('${url}' + path, { method: 'POST', headers: { key } })).status;
    export default workflow({ name: 'Order', triggers: [${hook('order', 'immediately')}] }, async ({ input, step }) => {
      await step.run(input.kind === 'renamed' ? '${reserve}' : 'Reserve', send('/reserve/' + input.kind));
      await step.run('Charge', { repeatable: input.kind === 'once' ? false : 'keyed' }, send('/charge/' + input.kind));
      ${more}
    });`;
  const { masar, folder, write } = withFolder({ 'order.ts': source('Reserve') });
  await masar.start('--workflows', folder);
  const ids = {};
  for (const kind of ['keyed', 'once', 'renamed']) ids[kind] = (await masar.post('order', { kind })).body.id;
  await eventually(() => expect(calls).toHaveLength(6));
  await masar.stop('SIGKILL');
  hangs = false;

  await masar.start();
  await eventually(() => expect(masar.log.match(/trouble running execution/g)).toHaveLength(3));
  expect(masar.log).toContain('has not loaded the code of order@1');
  await masar.stop();
  expect(calls).toHaveLength(6);

  write('order.ts', source('Hold stock', "await step.run('Mail', send('/mail/' + input.kind));"));
  await masar.start('--workflows', folder);
  await eventually(() => {
    expect(masar.log.match(/"dead letter: /g)).toHaveLength(2);
    expect(calls.at(-1).url).toBe('/mail/keyed');
  });
  await masar.ok('executions', 'settle', ids.once, ids.renamed, '--happened');
  await eventually(() => {
    expect(masar.log).toContain('this step has acted, and the code now goes on without it');
    expect(calls.at(-1).url).toBe('/mail/once');
  });
  await masar.stop();

  expect(calls.slice(6).map(({ url }) => url)).toEqual(['/charge/keyed', '/mail/keyed', '/mail/once']);
  expect(new Set(calls.filter(({ url }) => url === '/charge/keyed').map(({ headers }) => headers.key)).size).toBe(1);
  const statuses = Object.fromEntries((await masar.json('executions', 'list')).map(({ id, status }) => [id, status]));
  expect(statuses).toEqual({ [ids.keyed]: 'succeeded', [ids.once]: 'succeeded', [ids.renamed]: 'failed' });
});

const PROJECT = {
  'package.json': '{ "private": true }',
  'prices.json': '{ "tea": 3 }',
  'seed.ts': "throw new Error('this script must not run');",
  'word.txt': 'hello',
  'node_modules/loud/package.json': '{ "name": "loud", "type": "module", "exports": { "import": "./main.js" } }',
  'node_modules/loud/main.js': 'export const loud = (text) => text.toUpperCase();',
  'lib/word.ts': `
    import { readFileSync } from 'node:fs';
    export enum Mark { End = '!' }
    readFileSync(__filename);
    setInterval(() => {}, 1000);
    export const word = readFileSync(new URL('../word.txt', import.meta.url), 'utf8');`,
  'shout.ts': `
    import { loud } from 'loud';
    import { stepType, z } from 'masar';
    export default stepType({
      type: 'shout', summary: 'Shouts.', readOnly: true, options: z.object({ text: z.string() }),
      run: ({ options }) => ({ text: loud(options.text) }),
    });`,
  'drawn.yaml': `
    name: Drawn
    triggers: [{ name: In, type: workflow-call }]
    steps: [{ name: Shout, type: shout, text: "{{ $json.text }}" }]`,
  'word.ts': `
    import { workflow } from 'masar';
    import { Mark, word } from './lib/word.js';
    export default workflow({ name: 'Word' }, async () => ({ text: word + Mark.End }));`,
  'greet.ts': `
    import { workflow } from 'masar';
    import word from './word.ts';
    export default workflow({ name: 'Greet', triggers: [${hook('greet')}] }, async ({ step }) =>
      (await step.call('Drawn', 'drawn', await step.call('Word', word, {})))[0]);`,
  'typo.ts': "import { workflow } from 'masar';\nconst = 1;",
  'throws.ts': "import { workflow } from 'masar';\n\nthrow new Error('no settings');",
  'forgot.ts': "import { workflow } from 'masar';\nworkflow({ name: 'Forgot' }, async () => {});",
};

it('runs and checks TypeScript with packages, helpers and a step type, and names each bad file', async () => {
  const { masar, folder } = withFolder(PROJECT);
  expect(JSON.parse(await masar.ok('run', join(folder, 'greet.ts'), '--workflows', folder))).toEqual([
    { text: 'HELLO!' },
  ]);
  rmSync(masar.data, { recursive: true });

  const verdicts = JSON.parse((await masar.cli('check', folder, join(folder, 'gone.ts'), '--json')).stdout);
  const said = ({ runnable, findings }) => runnable || findings[0].message;
  expect(Object.fromEntries(verdicts.map((each) => [each.file.slice(folder.length + 1), said(each)]))).toEqual({
    'drawn.yaml': true,
    'greet.ts': true,
    'shout.ts': true,
    'word.ts': true,
    'forgot.ts': expect.stringContaining('does not export it'),
    'gone.ts': 'there is no such file',
    'prices.json': expect.stringContaining('this is not a workflow'),
    'throws.ts': 'it threw at throws.ts:3: no settings',
    'typo.ts': expect.stringMatching(/^line 2, column 7: /),
  });
});

it('follows the folder with --watch, and keeps the last good code while a file is broken', async () => {
  const { masar, folder, write } = withFolder(PROJECT);
  await masar.start('--workflows', folder, '--watch');
  const answers = (text) => eventually(async () => expect((await masar.post('greet', {})).body).toEqual({ text }));
  await answers('HELLO!');
  expect(masar.log).toContain('typo.ts: line 2');
  expect(masar.log).not.toContain('prices.json');

  write('lib/word.ts', 'export const word = ;');
  await eventually(() => expect(masar.log).toMatch(/greet\.ts: .*lib\/word\.ts, line 1/));
  await answers('HELLO!');
  write('lib/word.ts', "export const word = 'bye'; export const Mark = { End: '?' };");
  await answers('BYE?');

  for (const name of ['typo', 'throws', 'forgot', 'greet']) rmSync(join(folder, `${name}.ts`));
  await eventually(async () => expect((await masar.post('greet', {})).status).toBe(404));
});
