import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { useInstallation } from '../../test/support/in-process.ts';
import { eventually } from '../../test/support/masar.ts';
import { addCredential, removeCredential, updateCredential } from '../operations/credentials/credentials.ts';
import { Credentials } from './credentials.ts';
import { covers, normalHost } from './hosts.ts';

const masar = useInstallation();
const add = (name, kind, written, rest = {}) =>
  addCredential(masar.installation, { name, kind, written, owner: 'ops', ...rest });
const get = (...args) => masar.installation.services.credentials.get(...args);

test('a credential is found by id or name, with typed values and defaults', async () => {
  await add('Mailbox', 'imap', { host: 'mail.test', user: 'u', password: 'p', secure: 'false' }, { id: 'm1' });
  expect(await get('m1')).toEqual(await get('Mailbox', ['imap']));
  expect((await get('m1')).values).toMatchObject({ port: 993, secure: false, password: 'p' });
  await expect(get('m1', ['smtp'])).rejects.toThrow('is of kind imap, and this needs smtp');
  await expect(add('m1', 'bearer', { token: 't' })).rejects.toThrow('there already is');
  await removeCredential(masar.installation, 'Mailbox');
  await expect(get('m1')).rejects.toThrow('no such credential');
});

test('a change made by another process is followed', async () => {
  await add('shop', 'signing-secret', { secret: 'one', secondSecret: 'zero' });
  const other = new Credentials(masar.installation.credentials.store, async () => {});
  expect((await other.get('shop')).values.secret).toBe('one');
  await updateCredential(masar.installation, 'shop', { written: { secret: 'two', secondSecret: null } });
  await eventually(async () => expect((await other.get('shop')).values).toEqual({ secret: 'two' }));
});

test('pointers are read at each use', async () => {
  const file = join(masar.installation.folder, 'mounted');
  await add('linked', 'basic', { user: { $env: 'LINKED_USER' }, password: { $file: file } });
  await expect(get('linked')).rejects.toThrow('field user: the environment variable LINKED_USER is not set');
  vi.stubEnv('LINKED_USER', 'erp');
  await expect(get('linked')).rejects.toThrow('does not exist');
  for (const password of ['first', 'second']) {
    writeFileSync(file, `\uFEFF${password}\r\n`);
    expect((await get('linked')).values).toEqual({ user: 'erp', password });
  }
});

test.each([
  ['bearer', {}, 'field token: a value is required'],
  ['bearer', { token: 'planted\nsecret' }, 'cannot hold a line break'],
  ['bearer', { planted: '' }, 'only these fields: token'],
  ['custom', { headers: '{"planted' }, 'expected a JSON object'],
  ['jwt', { algorithm: 'RS256', secret: 'planted' }, 'needs publicKey or privateKey'],
  ['ldap', {}, 'the kinds are header'],
])('%s %j is refused without quoting a value', async (kind, written, message) => {
  const error = await add('bad', kind, written).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain('planted');
});

test.each([
  ['https://API.example.com/v1', 'https://api.example.com/x', true],
  ['api.example.com:443', 'https://api.example.com', true],
  ['api.example.com', 'https://api.example.com:8443', false],
  ['api.example.com', 'https://api.example.com.other.test', false],
  ['*.example.com', 'https://a.b.example.com', true],
  ['*.example.com', 'https://notexample.com', false],
  ['[::1]:*', 'http://[::1]:81', true],
])('host %s and %s: %s', (host, url, expected) => {
  expect(covers([normalHost(host)], new URL(url))).toBe(expected);
});
