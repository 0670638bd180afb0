// What needs no Chromium. The rest is in browser/.
import { expect, test } from 'vitest';
import { useInstallation } from './support/in-process.ts';

const masar = useInstallation({ chromium: '/nowhere/chromium' });
const open = { do: 'go-to', url: 'https://portal.example.com' };
const save = { do: 'click', on: '#save', commits: true };
const saved = { do: 'wait', on: '.saved' };
const run = (operations, event = {}) => masar.runSteps([{ type: 'browser', operations }], event);

test.each([
  ['commits: true', [open, { do: 'click', on: '#save' }]],
  ['a `wait` must come next', [open, save]],
  ['commits once', [open, save, saved, save, saved]],
  ['cannot come from an expression', [open, { ...save, commits: '{{ $json.yes }}' }, saved]],
  ['part of the selector', [open, { do: 'wait', on: '#row-{{ $json.id }}' }]],
  ['no `credential`', [open, { do: 'fill', on: '#a', stored: 'password' }, save, saved]],
  ['starts empty', [saved]],
  ['starts with https://', [{ do: 'go-to', url: 'file:///tmp/page.html' }]],
])('refuses a step, saying %s', (message, operations) => expect(run(operations)).rejects.toThrow(message));

test('refuses a file: URL from data', async () => {
  const { error } = await run([{ do: 'go-to', url: '{{ $json.url }}' }], { url: 'file:///tmp/page.html' });
  expect(error).toMatchObject({ code: 'bad-option', field: 'operations[0].url' });
});

test('a target does not widen when its text is missing from the data', async () => {
  const { error } = await run([open, { do: 'wait', on: { selector: 'tr', text: '{{ $json.order }}' } }]);
  expect(error).toMatchObject({ code: 'bad-option', field: 'operations[1].on.text' });
});

test('says so when there is no Chromium, and is in no doubt', async () => {
  const { status, error } = await run([open, save, saved]);
  expect([status, error.message]).toEqual(['failed', '--chromium names /nowhere/chromium, and there is no such file']);
});
