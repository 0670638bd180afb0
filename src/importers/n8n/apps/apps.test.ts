import { expect, test } from 'vitest';
import { NodeReader } from '../node-reader.ts';
import { translators as drive } from './google-drive.ts';
import { translators as notion } from './notion.ts';

const translated = ([translator], parameters) =>
  translator.translate(new NodeReader({ typeVersion: translator.versions.at(-1), parameters }));

test('a name that is an expression is computed, and not sent as it is written', () => {
  const options = { propertiesUi: { propertyValues: [{ key: '={{ $json.name }}', value: 'paid' }] } };
  expect(translated(drive, { options }).properties).toBe('{{ ({ [($json.name)]: "paid" }) }}');
});

test('text beside an expression in a filter keeps what its escapes stand for', () => {
  const filterJson = String.raw`={"equals": "caf\u00e9 \"{{ $json.name }}\""}`;
  const parameters = { resource: 'databasePage', operation: 'getAll', filterType: 'json', filterJson };
  expect(translated(notion, parameters)).toMatchObject({
    filter: '{"equals": ?}',
    values: ['café "{{ $json.name }}"'],
  });
});
