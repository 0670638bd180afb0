import fc from 'fast-check';
import { expect, test } from 'vitest';
import { useInstallation } from '../../../test/support/in-process.ts';
import { buildXml, xmlStyle } from './xml-build.ts';
import { parseXml } from './xml-parse.ts';

const masar = useInstallation();

test('attributes, repeated elements and text take the shape asked for', async () => {
  const xml = '\ufeff<Order id="7"><Line n="1"> a </Line><Line>ب</Line><E/></Order>\n';
  expect(await parseXml(xml)).toEqual({ Order: { id: '7', Line: [{ _: ' a ', n: '1' }, 'ب'], E: '' } });
  expect(await parseXml(xml, { attributes: 'group', trim: true, lowerCaseTags: true })).toEqual({
    order: { $: { id: '7' }, line: [{ _: 'a', $: { n: '1' } }, 'ب'], e: '' },
  });
  expect(await parseXml(xml, { attributes: 'drop', alwaysLists: true, keepRoot: false })).toEqual({
    Line: [' a ', 'ب'],
    E: [''],
  });
});

test.each([
  ['<!DOCTYPE a [<!ENTITY x "y"><!ENTITY z "&x;&x;">]>\n<a>&z;</a>', /line 2: Invalid character entity/],
  ['<a>\n<b>\n</a>', /line 3/],
  ['<a>'.repeat(100_000), /deeper than the limit of 200/],
  ['<a/><b/>', /second root/],
  ['', /no root/],
])('bad XML is refused with its line (%#)', (xml, message) => expect(parseXml(xml)).rejects.toThrow(message));

test('an element named __proto__ is plain data', async () => {
  const parsed = await parseXml('<a><__proto__><x>1</x></__proto__><constructor>2</constructor></a>');
  expect(JSON.stringify(parsed)).toBe('{"a":{"__proto__":{"x":"1"},"constructor":"2"}}');
});

test('any text comes back from an element or an attribute as it went in', () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: 'grapheme', minLength: 1 }), fc.boolean(), async (text, cdata) => {
      const json = { a: { $: { k: text }, b: `]]>${text}` } };
      expect(await parseXml(await buildXml(json, xmlStyle.parse({ cdata })), { attributes: 'group' })).toEqual(json);
    }),
    { seed: 1 },
  ));

test('a field name cannot add markup', async () => {
  const { items } = await masar.runSteps([{ type: 'to-xml', onError: 'continue' }], { 'a><b': 1 });
  expect(JSON.stringify(items)).toContain('cannot be a name in XML');
});

test('the steps keep the other fields', async () => {
  const steps = [
    { type: 'to-xml', declaration: false },
    { type: 'from-xml', into: 'back' },
  ];
  expect((await masar.runSteps(steps, { n: [1, 2] })).items).toEqual([
    { n: [1, 2], data: '<root>\n  <n>1</n>\n  <n>2</n>\n</root>', back: { root: { n: ['1', '2'] } } },
  ]);
});
