import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { referenceFiles } from '../scripts/reference/files.mjs';
import { anchorOf } from '../scripts/reference/options.mjs';
import { readDocument } from '../src/importers/index.ts';
import { catalog } from '../src/server/catalog.ts';

await catalog.load();
const files = referenceFiles(catalog);
const ajv = new Ajv({ strict: false, validateFormats: false, code: { optimize: false } });
const isValid = ajv.compile(JSON.parse(files.get('schema/workflow.json')));

const examples = readdirSync('examples', { recursive: true })
  .filter((name) => /(?<!\.test|\.bindings)\.(yaml|json)$/.test(name))
  .map((name) => [name, readFileSync(join('examples', name), 'utf8')]);
const inDocs = ['workflows', 'ai', 'browser', 'people', 'data', 'register'].flatMap((name) =>
  [...readFileSync(`docs/${name}.md`, 'utf8').matchAll(/```yaml\n(name:.*?)```/gs)].map(([, text]) => [name, text]),
);

test.each([...examples, ...inDocs])('the schema takes the workflow in %s', (_, text) => {
  const { workflow, findings } = readDocument(parse(text), catalog);
  expect(findings.filter(({ level }) => level === 'error')).toEqual([]);
  expect(isValid(workflow), ajv.errorsText(isValid.errors)).toBe(true);
});

test.each([
  [{ type: 'wait', for: '{{ $json.n }}s' }, true],
  [{ type: 'wait', for: 'soon' }, false],
  [{ type: 'no-op', novel: 1 }, false],
  [{ type: 'novel' }, false],
])('the schema judges the step %j: %s', (step, verdict) => {
  expect(isValid({ name: 'a', triggers: [], steps: [{ name: 's', ...step }] })).toBe(verdict);
});

test('every link in the reference leads somewhere', () => {
  const broken = [...files].flatMap(([path, text]) => {
    if (!path.endsWith('.md')) return [];
    const anchors = [...text.matchAll(/^## (.*)/gm)].map(([, heading]) => `#${anchorOf(heading)}`);
    return [...text.replace(/`[^`\n]*`/g, '').matchAll(/\]\(([^)]+)\)/g)]
      .map(([, link]) => link)
      .filter((link) => !anchors.includes(link) && !files.has(posix.join(path, '..', link)))
      .map((link) => `${path}: ${link}`);
  });
  expect(broken).toEqual(['docs/reference/README.md: ../workflows.md']);
});

const manual = [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith('.md'),
);

test.each(manual)('every link in %s leads somewhere', (path) => {
  const broken = [...readFileSync(path, 'utf8').matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].filter(
    ([, file, anchor]) => {
      const target = file ? join(path, '..', file) : path;
      if (!anchor) return !existsSync(target);
      return ![...readFileSync(target, 'utf8').matchAll(/^#+ (.*)/gm)].some(([, title]) => anchorOf(title) === anchor);
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('a type with many operations has a section for each', () => {
  const only = (...operations) => z.string().optional().meta({ 'x-operations': operations });
  const options = z.strictObject({ operation: z.enum(['send', 'get']), to: only('send'), id: only('send', 'get') });
  const steps = new Map([['mail', { type: 'mail', summary: 'Mails.', options }]]);
  const page = referenceFiles({ steps, triggers: new Map() }).get('docs/reference/steps/mail.md');
  expect(page.match(/(?<=^## ).*|(?<=^\| `)\w+/gm)).toEqual([
    'operation',
    'Operation send',
    'to',
    'id',
    'Operation get',
    'id',
  ]);
});
