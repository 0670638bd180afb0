import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { castOf } from '../src/drill/cast.ts';
import { drill } from '../src/drill/drill.ts';
import { testsIn } from '../src/drill/testing.ts';
import { readTestFile, testFileOf } from '../src/drill/tests/test-file.ts';
import { filesAt, filesIn } from '../src/importers/files.ts';

const files = await filesIn('examples', { below: false });
const offered = JSON.parse(readFileSync('web/start/text/en.json', 'utf8')).example;

for (const { name, run } of await testsIn('examples')) test(name, run);

test.each(files)('%s has a clean drill, and is named in the app and the manual', async (file) => {
  const { tests } = await readTestFile(testFileOf(file));
  const { passed, notes } = await drill(await castOf(file), tests[0].script, { exact: true });
  expect(passed).toBe(true);
  expect(notes.filter(({ code }) => !['not-reached', 'no-second-delivery'].includes(code))).toEqual([]);
  expect(offered).toHaveProperty(basename(file, '.yaml'));
  expect(readFileSync('docs/workflows.md', 'utf8')).toContain(`(../${file})`);
});

test('a test file is passed over among other files, but not alone', async () => {
  const [workflow, itsTest] = ['examples/hello.yaml', 'examples/hello.test.yaml'];
  expect([await filesAt([itsTest, workflow]), await filesAt([itsTest])]).toEqual([[workflow], [itsTest]]);
});

test('a drill that never comes to its decision says what failed first', async () => {
  const file = 'examples/help-desk-agent.yaml';
  const { script } = (await readTestFile(testFileOf(file))).tests[0];
  const refused = { ...script, replies: { Agent: { error: 'no such model' } } };
  const { passed, notes } = await drill(await castOf(file), refused);
  expect([passed, notes[0].message]).toEqual([false, expect.stringContaining('no such model')]);
});
