import { createHmac, generateKeyPairSync, verify } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { useInstallation } from '../../../test/support/in-process.ts';
import { Converter } from '../converter/converter.ts';

const masar = useInstallation();
const IN_RIYADH = { settings: { timezone: 'Asia/Riyadh' } };

async function result(step, event = {}, rest = {}) {
  const [item] = (await masar.runSteps([{ onError: 'continue', into: 'it', ...step }], event, rest)).items;
  return item.error?.message ?? item.it;
}

describe('date', () => {
  test.each([
    [{ date: '2024-01-31', add: { months: 1 } }, '2024-02-29T00:00:00.000+03:00'],
    [{ date: '2024-01-31 22:30:00Z', format: 'yyyy-MM-dd' }, '2024-02-01'],
    [{ date: '2024-06-01T23:00-05:00', keepOffset: true, part: 'day' }, 1],
    [{ date: 1717282800, timezone: 'UTC' }, '2024-06-01T23:00:00.000Z'],
    [{ date: '1717282800123', format: 'x' }, '1717282800123'],
    [{ date: 20240131, startOfNext: 'month', format: 'd MMM' }, '1 Feb'],
    [{ date: '5 March 2024', startOf: 'week', format: 'ccc d' }, 'Mon 4'],
    [{ date: '٠١/٠٢/٢٠٢٤', fromFormat: 'd/M/yyyy', part: 'month' }, 2],
    [{ date: '01/02/2024', monthFirst: true, part: 'month' }, 1],
    [{ date: '31.1.24', tokens: 'moment', fromFormat: 'D.M.YY', format: 'Do MMMM Z' }, '31st January +03:00'],
    [
      { date: '2024-01-01', until: '2024-02-02T06:00', units: ['months', 'day'] },
      { months: 1, days: 1.25 },
    ],
    [{ date: '01/02/2024' }, expect.stringContaining('whether the day or the month comes first')],
    [{ date: '2024-02-30' }, expect.stringContaining('is not a date')],
    [{ date: 'order 7' }, expect.stringContaining('is not a date')],
    [{ date: '{{ $json.absent }}' }, 'there is no date'],
  ])('%j', async (options, expected) => {
    expect(await result({ type: 'date', ...options }, {}, IN_RIYADH)).toEqual(expected);
  });
});

test.each([[{ type: 'to-xml', value: '{{ $json?.order }}' }], [{ type: 'html-table', columns: '{{ $json?.shown }}' }]])(
  '%j does not fall back on the whole item',
  async (step) => {
    expect((await masar.runSteps([step], { salary: 1 })).error).toMatchObject({ code: 'empty-option' });
  },
);

test('a value among the attributes of a table stays text', async () => {
  const step = { type: 'html-table', styled: false, rowAttributes: 'class="{{ $json.kind }}"' };
  expect(await result(step, { kind: '"><b>' })).toMatch(/<tr class="&[^"<>]+">/);
});

describe('keys', () => {
  test('a typed secret moves into a credential, and still signs', async () => {
    const step = { name: 'Sign', type: 'hmac', value: 'ب', key: 'a-typed-secret', into: 'it' };
    await masar.publish({ id: 'signs', name: 'Signs', triggers: [{ name: 'Start', type: 'manual' }], steps: [step] });
    const versions = await masar.installation.queries.selectFrom('versions').selectAll().execute();
    const [credential] = /inline-[\w-]+/.exec(JSON.stringify(versions));
    expect(JSON.stringify(versions)).not.toContain('a-typed-secret');
    expect(await result({ type: 'hmac', value: 'ب', credential })).toBe(
      createHmac('sha256', 'a-typed-secret').update('ب').digest('hex'),
    );
  });

  test.each([
    ['ec', 'sha256'],
    ['ed25519', null],
  ])('a signature with an %s key verifies', async (kind, algorithm) => {
    const { privateKey, publicKey } = generateKeyPairSync(kind, { namedCurve: 'P-256' });
    const signature = await result({
      type: 'sign',
      value: 'pay',
      key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    });
    expect(verify(algorithm, Buffer.from('pay'), publicKey, Buffer.from(signature, 'hex'))).toBe(true);
  });

  test('a missing value is not hashed as if it were empty', async () => {
    expect(await result({ type: 'hash', value: '{{ $json.absent }}' })).toContain('no value');
  });

  test('random text has the length and letters asked for', async () => {
    expect(await result({ type: 'random', kind: 'digits', length: 40 })).toMatch(/^\d{40}$/);
  });
});

describe('html', () => {
  const data = { v: `"'<b>&`, link: ' JavaScript:x()', url: 'https://a.example/?a=1&b=2', end: '</script>' };

  test.each([
    ['<p title="{{ $json.v }}">{{ $json.v }}', '<p title="&quot;&#39;&lt;b&gt;&amp;">&quot;&#39;&lt;b&gt;&amp;'],
    ['<a href="{{ $json.link }}">', '<a href="about:invalid">'],
    ['<a href="{{ $json.url }}">', '<a href="https://a.example/?a=1&amp;b=2">'],
    ['<a href="/find?q={{ $json.v }}">', '<a href="/find?q=%22&#39;%3Cb%3E%26">'],
    ['<script>f({{ $json.end }})</script>', '<script>f("\\u003c\\u002fscript\\u003e")</script>'],
    ["<script>f('{{ $json.v }}')</script>", "<script>f('\\u0022\\u0027\\u003cb\\u003e\\u0026')</script>"],
    ['<p style="color:{{ "red;x" }}">', '<p style="color:red\\3b x">'],
    ['{{ raw($json.end) }}{{ $json.absent }}', '</script>'],
  ])('the template %s keeps values as text', async (html, expected) => {
    expect(await result({ type: 'html-template', html }, data)).toBe(expected);
  });

  test.each(['<a href={{ 1 }}>', '<a onclick="f({{ 1 }})">', '<{{ 1 }}>'])('the template %s is refused', (html) =>
    expect(result({ type: 'html-template', html })).rejects.toThrow('could add code to its tag'),
  );

  test('a table keeps names and values as text', async () => {
    expect(await result({ type: 'html-table', styled: false }, { '<a': '<b', o: { k: 1 } })).toBe(
      '<table><thead><tr><th>&lt;a</th><th>o</th></tr></thead><tbody><tr><td>&lt;b</td><td>{&quot;k&quot;:1}</td></tr></tbody></table>',
    );
  });

  test('extraction gives what a reader sees, and null for what is not there', async () => {
    const data = '<p> a<br>ب<script>x</script><i>ad</i> </p><p>2</p><a href="/1"></a><a></a>';
    const values = [
      { name: 'text', selector: 'p', skip: 'i' },
      { name: 'links', selector: 'a', attribute: 'href', match: 'all' },
      { name: 'none', selector: 'h1' },
    ];
    expect((await masar.runSteps([{ type: 'html-extract', values }], { data })).items).toEqual([
      { data, text: 'a\nب', links: ['/1', null], none: null },
    ]);
  });

  test('Markdown keeps tags as text and makes no link that runs code', async () => {
    expect(await result({ type: 'markdown-to-html', markdown: '**a** <img onerror=x> [b](javascript:x)' })).toBe(
      '<p><strong>a</strong> &lt;img onerror=x&gt; [b](javascript:x)</p>',
    );
    expect(await result({ type: 'html-to-markdown', html: '<h1>T</h1><ul><li>a</li></ul>', bullet: '-' })).toBe(
      '# T\n\n- a',
    );
  });

  test('each of many items gets its own Markdown, and one that cannot be converted fails alone', async () => {
    const rows = Array.from({ length: 450 }, (_, id) => ({ text: `*${id}*`, style: {} }));
    rows[3].style = 'no style';
    rows[100].text = `*${'long'.repeat(20_000)}*`;
    rows[440].style = { extensions: ['missing'] };
    const convert = { markdown: '{{ $json.text }}', showdown: '{{ $json.style }}', onError: 'continue' };
    const { items } = await masar.runSteps(
      [
        { type: 'split-out', field: 'rows' },
        { type: 'markdown-to-html', ...convert },
      ],
      { rows },
    );
    expect(items.map(({ html, error }) => (error ? 'failed' : html))).toEqual(
      rows.map(({ text }, at) => (at === 3 || at === 440 ? 'failed' : `<p><em>${text.slice(1, -1)}</em></p>`)),
    );
  });
});

describe('the converter', () => {
  const endless = { markdown: '['.repeat(500_000), options: {} };
  const roomy = { conversionMs: 25_000, conversionMemoryBytes: 2 ** 31, conversionsAtOnce: 1 };

  test('ends a conversion at its time, and the next one in line still runs', async () => {
    const limits = { ...roomy, conversionMs: 200 };
    const converter = new Converter(limits);
    const stuck = converter.run('showdown', endless);
    limits.conversionMs = roomy.conversionMs;
    const next = converter.run('showdown', { markdown: 'a', options: {} });
    await expect(stuck).rejects.toThrow('longer than the limit of 200 ms');
    expect(await next).toBe('<p>a</p>');
    converter.close();
  });

  test('ends a conversion at its memory', () =>
    expect(new Converter({ ...roomy, conversionMemoryBytes: 1 }).run('showdown', endless)).rejects.toThrow(
      'bytes of memory',
    ));
});
