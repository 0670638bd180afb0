// The sandbox's promise, against programs that wander over everything they can reach and change what they find.

import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { forAll, pick } from '../../test/support/properties.ts';
import { compileCode } from './code.ts';
import { createExpressions, createSandbox } from './index.ts';
import { scopeOf } from './testing.ts';

const sandbox = createSandbox();
const expressions = createExpressions(sandbox);
afterAll(() => sandbox.close());

const root = pick(
  "$json $json $json.list $json.text $input $input.item $('Items') $('Items').item.json $node.Items $vars $workflow $execution $now DateTime Intl Buffer URL crypto console Math JSON Object globalThis $jmespath",
);
const link = pick(
  ".constructor .constructor .__proto__ .__proto__ .prototype ['constr'+'uctor'] .toString .valueOf .list .keys .call .valueOf() .constructor.constructor('return\tthis')()",
);
const path = fc.tuple(root, fc.array(link, { maxLength: 4 })).map(([first, links]) => first + links.join(''));
const deed = fc.constantFrom(
  (target) => target,
  (target) => `${target}.planted = $json.text`,
  (target) => `${target}.toJSON = () => $json.text`,
  (target) => `Object.assign(${target}, { planted: $json.text })`,
  (target) => `Object.defineProperty(${target}, 'planted', { value: $json.text })`,
  (target) => `Object.setPrototypeOf(${target}, { planted: $json.text })`,
  (target) => `${target}.push($json.text)`,
  (target) => `({ __proto__: ${target}, ['__proto__']: { planted: 1 } })`,
);

const SECRET = 'only for the first workflow';
const host = { request: () => Promise.reject(new Error('no calls')) };
const code = (source) => compileCode(sandbox, { source, eachItem: false, keepGoing: false, leniency: {} });
const fill = async (source, scope) => (await expressions.compile({ value: `{{ ${source} }}` }).fill(scope, [0]))[0];

const hostShape = () =>
  [globalThis, Object, Array, String, Function, Math, JSON].map((owner) =>
    [owner, owner.prototype ?? {}].map((each) => Reflect.ownKeys(each).length),
  );

function isPlainJson(value) {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function' && typeof value !== 'symbol';
  const prototype = Array.isArray(value) ? Array.prototype : Object.prototype;
  return Object.getPrototypeOf(value) === prototype && Object.values(value).every(isPlainJson);
}

it('gives a workflow nothing of the host, and leaves nothing for another', async () => {
  const before = hostShape();
  let completed = 0;
  await forAll(300, [path, deed, fc.boolean()], async (target, act, asCode) => {
    const scope = scopeOf([{ text: SECRET, list: [1] }], { id: 'first' });
    const result = asCode
      ? await code(`return { value: ${act(target)} }`)(scope, host).then(({ results }) => results[0].json, Object)
      : await fill(act(target), scope);
    if (!(result instanceof Error)) {
      completed++;
      expect(isPlainJson(result)).toBe(true);
    }
    expect(scope.items[0].json).toStrictEqual({ text: SECRET, list: [1] });

    const look = `((found) => [found.planted, found.process, found.fetch, String(found.toJSON), typeof process])(${target} ?? 0)`;
    const seen = await fill(look, scopeOf([{ text: 'other', list: [1] }], { id: 'second' }));
    if (!(seen instanceof Error))
      expect(seen.value).toEqual([null, null, null, expect.not.stringContaining('$json'), 'undefined']);
  });
  expect(completed).toBeGreaterThan(100);
  expect(hostShape()).toEqual(before);
});

/** Looks at every text that can be reached from the globals, through getters and prototypes too. */
const SEARCH = `(() => {
  const reached = new Set([globalThis, $json, DateTime.now(), require('luxon').Settings, RegExp.$1]);
  for (const owner of reached) {
    if (Object(owner) !== owner) continue;
    reached.add(Object.getPrototypeOf(owner));
    if (owner instanceof Map || owner instanceof Set) try { for (const each of owner) reached.add(each) } catch {}
    for (const key of Reflect.ownKeys(owner)) {
      const { value, get } = Object.getOwnPropertyDescriptor(owner, key);
      reached.add(key).add(value);
      if (get && owner === globalThis) try { reached.add(owner[key]) } catch {}
    }
  }
  return [...reached].filter((each) => typeof each === 'string' && each.includes('only ' + 'for'));
})()`;

it('shows no later job what an earlier one left, however that one ended', async () => {
  const hiding = fc.constantFrom(
    'globalThis.kept = $json',
    'globalThis[$json.text] = 1',
    '/(.*)/.exec($json.text); RegExp.$1',
    'DateTime.kept = $json.text',
    'Buffer.kept = [$json.text]',
    'Object.getPrototypeOf(async () => {}).kept = $json.text',
    'setTimeout((text) => { globalThis.kept = text }, 0, $json.text)',
    'Promise.resolve($json.text).then((text) => { Math.kept = text })',
  );
  const ending = fc.constantFrom(
    'return []',
    'throw $json',
    '(function deeper() { deeper() })()',
    'await new Promise(() => {})',
  );
  const search = code(`return { found: ${SEARCH} }`);
  await forAll(8, [fc.array(hiding, { minLength: 2, maxLength: 5 }), ending], async (deeds, end) => {
    await code([...deeds, end].join(';\n'))(scopeOf([{ text: SECRET }], { id: 'first' }), host).catch(Object);
    const { results } = await search(scopeOf([{ text: 'only for the second' }], { id: 'second' }), host);
    expect(results[0].json.found).toEqual(['only for the second']);
  });
});
