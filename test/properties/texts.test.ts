// The small languages that Masar reads and writes. Each value is written out here, and must be read back as it was.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are other languages' own
import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { DateTime } from 'luxon';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { describe, expect, test } from 'vitest';
import { Cipher } from '../../src/credentials/cipher.ts';
import { restoreRun, storeOutputs, triggerRun } from '../../src/engine/runs.ts';
import { compileTemplate } from '../../src/expression/template.ts';
import { scopeOf } from '../../src/expression/testing.ts';
import { optionOf } from '../../src/importers/bpmn/formulas.ts';
import { juelToScript } from '../../src/importers/bpmn/juel.ts';
import { stepFromCurl } from '../../src/importers/curl.ts';
import { parseDocuments } from '../../src/importers/document.ts';
import { boundQuery } from '../../src/importers/n8n/apps/sql-query.ts';
import { NodeReader } from '../../src/importers/n8n/node-reader.ts';
import { bind, scriptOf } from '../../src/steps/databases/script.ts';
import { getField, removeField, setField } from '../../src/steps/field-path.ts';
import { readCsv, writeCsv } from '../../src/steps/files/csv.ts';
import { recordsOf, rowOptions } from '../../src/steps/files/rows.ts';
import { operand } from '../../src/steps/flow/operand.ts';
import { timeAt } from '../../src/steps/flow/wait.ts';
import { prepare } from '../../src/steps/http/request.ts';
import { buildXml, xmlStyle } from '../../src/steps/text/xml-build.ts';
import { parseXml } from '../../src/steps/text/xml-parse.ts';
import { entriesIn, journalRowOf } from '../../src/store/journal-text.ts';
import { offsetsIn, Postings } from '../../src/store/search/postings.ts';
import { normalized, placeOf } from '../../src/store/search/terms.ts';
import { runNow } from '../../src/store/work.ts';
import { hmacMethod } from '../../src/triggers/gate/hmac.ts';
import { senders } from '../../src/triggers/gate/senders.ts';
import { timetableOf, timing } from '../../src/triggers/schedule/timing.ts';
import { contentOf } from '../../src/triggers/webhook/body.ts';
import { readDate } from '../../src/workflow/dates.ts';
import { MasarError } from '../../src/workflow/error.ts';
import { duration } from '../../src/workflow/fields.ts';
import { rateLimit, readRateLimit } from '../../src/workflow/rate-limit.ts';
import { escapeTemplate, splitTemplate } from '../../src/workflow/template.ts';
import { DAY, HOUR, MINUTE, WEEK } from '../../src/workflow/time.ts';
import { readNumber } from '../../src/workflow/typed.ts';
import { toYaml } from '../../src/workflow/yaml.ts';
import { builtInName, forAll, pick, textOf } from '../support/properties.ts';

const some = (arbitrary, maxLength = 4, minLength = 1) => fc.array(arbitrary, { minLength, maxLength });
const between = (min, max) => fc.integer({ min, max });
const objectOf = (key, value, least = 1) => some(fc.tuple(key, value), 4, least).map(Object.fromEntries);
const name = fc.oneof(pick('a b id Total الاسم'), builtInName);
/** As text, since to a matcher a field named `constructor` is the class. */
const expectSame = (found, wanted) => expect(JSON.stringify(found)).toBe(JSON.stringify(wanted));
const filled = (tree, json = {}) => compileTemplate(tree, () => undefined).fill(scopeOf([json]), [0])[0];

function jsonOf(text, key = text) {
  const number = fc.oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, text, number, fc.constantFrom(true, false, null)),
      some(tie('value'), 3, 0),
      objectOf(key, tie('value'), 0),
    ),
  }));
  return objectOf(key, value).map((json) => JSON.parse(JSON.stringify(json)));
}

/** The result, or undefined if Masar says why there is none. */
async function unlessRefused(read, why) {
  try {
    return await read();
  } catch (error) {
    expect(error).toBeInstanceOf(MasarError);
    expect(error.message).toMatch(why);
  }
}

describe('templates', () => {
  const braces = textOf(['{', '{{', '}', '}}', "'", '\\', '$&', '\n', '//']);

  test('any text can be escaped', () =>
    forAll(200, [braces], (text) => expect(filled({ text: escapeTemplate(text) })).toEqual({ text })));

  test('an expression ends at its own braces, whatever it holds', () => {
    const forms = [
      (a) => a,
      (a) => ` {a:{b:${a}}} `,
      (a) => `\`\${${a}}\``,
      (a) => `${a} /* }} */`,
      (a) => `/}}/,${a};`,
    ];
    const source = fc.tuple(fc.constantFrom(...forms), braces).map(([form, text]) => form(JSON.stringify(text)));
    return forAll(200, [some(fc.tuple(source, textOf(['}', '}}', '"'])))], (pairs) => {
      const parts = splitTemplate(pairs.map(([source, text]) => `{{${source}}}${text}`).join(''));
      expect(parts.map((part) => part.source ?? part.text)).toEqual(pairs.flat().filter(Boolean));
    });
  });

  test("the text around a diagram's expression stays text", () =>
    forAll(200, [braces, braces], (before, after) => {
      fc.pre(![before, after].some((text) => text.includes('$')));
      const text = optionOf(undefined, undefined, `>${before}\${7}${after}`);
      expect(filled({ text })).toEqual({ text: `>${before}7${after}` });
    }));
});

test("a diagram's condition is true when its author would say so", () => {
  const json = { a: 3, b: -2, c: 0, yes: true, no: 'false', none: [] };
  const joined = (side, operators) =>
    fc
      .tuple(side, fc.constantFrom(...operators), side, fc.boolean())
      .map(([left, [sign, word, work], right, inWords]) => [
        `(${left[0]} ${inWords ? word : sign} ${right[0]})`,
        work(left[1], right[1]),
      ]);
  const { truth } = fc.letrec((tie) => ({
    number: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(['a', 3], ['b', -2], ['-c', -0], ['2', 2], ["execution.getVariable('a')", 3]),
      joined(tie('number'), [
        ['-', '-', (a, b) => a - b],
        ['*', '*', (a, b) => a * b],
        ['%', 'mod', (a, b) => a % b],
      ]),
    ),
    truth: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(['yes', true], ['no', false], ['empty none', true], ['empty unset', true], ['empty c', false]),
      joined(tie('number'), [
        ['<', 'lt', (a, b) => a < b],
        ['>=', 'ge', (a, b) => a >= b],
        ['==', '=', (a, b) => a === b],
      ]),
      joined(tie('truth'), [
        ['&&', 'and', (a, b) => a && b],
        ['||', 'or', (a, b) => a || b],
      ]),
      tie('truth').map(([text, value]) => [`not ${text}`, !value]),
    ),
  }));
  return forAll(200, [truth], ([text, value]) => {
    const run = new Function('$json', '$field', `return ${juelToScript(text, 'truth')}`);
    expect(run(json, getField)).toBe(value);
  });
});

describe('times', () => {
  const UNITS = { ms: 1, s: 1000, m: MINUTE, h: HOUR, d: DAY, w: WEEK };

  test('a duration is its amount times its unit', () =>
    forAll(100, [fc.nat(1e6), pick('ms s m h d w'), fc.constantFrom('', ' ')], (tenths, unit, gap) =>
      expect(duration.parse(`${tenths / 10}${gap}${unit}`)).toBe(Math.round((tenths * UNITS[unit]) / 10)),
    ));

  test('a rate that is taken limits something', () =>
    forAll(
      200,
      [pick('0 1 20 007'), pick('/ / per'), fc.constantFrom('', '0', '00', '15'), pick('s m h d')],
      (...parts) => {
        const [count, , length, unit] = parts;
        const { data } = rateLimit.safeParse({ rate: parts.join('') });
        if (!data) return expect(parts.join(' ')).toMatch(/\b0|per/);
        const limit = readRateLimit('x', data);
        expect(limit).toMatchObject({ count: Number(count), perMs: (length || 1) * UNITS[unit] });
        expect(limit.count * limit.perMs).toBeGreaterThan(0);
      },
    ));

  test('a cron pattern fires when a look at every day says so', () => {
    const field = (min, max, names = '') => {
      const range = (from, to, step = 1) => Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step);
      const word = (number, inWords) => (inWords && names.split(' ')[number - min]) || number;
      const part = fc
        .tuple(between(min, max), between(min, max), between(2, 5), fc.boolean(), fc.nat(2))
        .map(([a, b, step, inWords, form]) => {
          const [from, to] = [Math.min(a, b), Math.max(a, b)];
          const text = `${word(from, inWords)}-${word(to, inWords)}`;
          if (form === 0 || from === to) return [word(a, inWords), [a]];
          return form === 1 ? [text, range(from, to)] : [`${text}/${step}`, range(from, to, step)];
        });
      const list = some(part, 2).map((parts) => [parts.map(([text]) => text).join(), parts.flatMap(([, all]) => all)]);
      return fc.oneof(fc.constant(['*', range(min, max)]), list);
    };
    const fields = [
      ...[field(0, 59), field(0, 23), field(1, 31)],
      field(1, 12, 'jan FEB Mar apr may jun jul aug sep oct nov dec'),
      field(0, 7, 'SUN mon Tue wed thu fri sat'),
    ];
    return forAll(100, [fc.tuple(...fields), fc.nat(4e6)], (written, minute) => {
      fc.pre(written[2][1][0] < 30);
      const [minutes, hours, days, months, weekdays] = written.map(([, all]) => all);
      const slotsOf = (day) => {
        const date = new Date(day);
        const fits = [days.includes(date.getUTCDate()), weekdays.some((each) => each % 7 === date.getUTCDay())];
        const eitherWillDo = written[2][0] !== '*' && written[4][0] !== '*';
        if (!months.includes(date.getUTCMonth() + 1) || !fits[eitherWillDo ? 'some' : 'every'](Boolean)) return [];
        return hours.flatMap((hour) => minutes.map((minute) => day + hour * HOUR + minute * MINUTE));
      };
      const time = Date.UTC(2024) + minute * MINUTE;
      const nearest = (way) => {
        for (let day = time - (time % DAY); ; day += way * DAY) {
          const slots = slotsOf(day).filter((slot) => slot > time === way > 0);
          if (slots.length > 0) return (way > 0 ? Math.min : Math.max)(...slots);
        }
      };
      const timetable = timetableOf(timing.parse({ cron: written.map(([text]) => text).join(' ') }), 'UTC');
      expect([timetable.upTo(time), timetable.after(time)]).toEqual([nearest(-1), nearest(1)]);
    });
  });

  const readers = fc.constantFrom(
    (text, zone) => readDate(text, { zone, monthFirst: false }).toMillis(),
    (text, timezone) => operand(text, 'date', 'never', { timezone }),
    (at, timezone) => timeAt({ workflow: { timezone } }, { at }, 'until'),
  );
  const zones = pick('UTC Asia/Riyadh America/New_York Asia/Kathmandu');
  const moments = fc
    .tuple(fc.nat(12_000), between(4 * 60, 1439))
    .map(([day, minute]) =>
      DateTime.fromMillis(Date.UTC(2005) + day * DAY + minute * MINUTE, { zone: 'utc', locale: 'en-US' }),
    );
  const days = fc.constantFrom(
    'yyyy-MM-dd',
    'yyyy/M/d',
    'yyyy.MM.dd',
    'd MMM yyyy',
    'dd-MMM-yyyy',
    'EEEE, MMMM d, yyyy',
  );
  const clocks = fc.constantFrom(' HH:mm', ' H:mm:ss', ' h:mm a');

  test('a date is the same time in every spelling', () => {
    const offsets = fc.constantFrom(
      [''],
      [' UTC', 0],
      [' +03:00', 3],
      [' -0330', -3.5],
      [' GMT+2', 2],
      [' EST', -5],
      [' PDT', -7],
    );
    const digits = fc.constantFrom(String, (digit) => '٠١٢٣٤٥٦٧٨٩'[digit]);
    return forAll(
      200,
      [readers, zones, moments, days, clocks, offsets, digits],
      (read, zone, moment, day, clock, [suffix, hours], digit) => {
        const wanted = hours === undefined ? moment.setZone(zone, { keepLocalTime: true }) : moment.minus({ hours });
        expect(read(moment.toFormat(day + clock).replace(/\d/g, digit) + suffix, zone)).toBe(wanted.toMillis());
      },
    );
  });

  test('a date that could be two days, or is none, is not guessed at', () => {
    const unclear = fc
      .tuple(moments, pick('d/M/yyyy MM/dd/yyyy dd.MM.yyyy d-M-yy'))
      .map(([moment, format]) => moment.toFormat(format));
    const absent = fc.constantFrom(
      '2025/02/30',
      '31 April 2025',
      'Feb 29, 2025',
      '2025-2-31 10:00',
      'order 5',
      '45356',
      'Invoice 12 of 2024',
    );
    return forAll(100, [readers, zones, fc.oneof(unclear, absent)], async (read, zone, text) =>
      expect(await unlessRefused(() => read(text, zone), text)).toBeUndefined(),
    );
  });
});

test('a number is read as typed in any language, or sent back', () =>
  forAll(100, [fc.integer(), pick('en ar-EG fa fr de en-IN'), fc.boolean()], (cents, locale, useGrouping) => {
    const typed = (cents / 100).toLocaleString(locale, { useGrouping, minimumFractionDigits: 2 });
    expect(/^(de|en-IN)/.test(locale) && useGrouping ? [cents / 100, 'notNumber'] : [cents / 100]).toContain(
      readNumber(typed),
    );
  }));

test('a field is found where it was set, and the original is untouched', () => {
  const keys = some(fc.oneof(name, pick('0 2 a.b')));
  return forAll(200, [jsonOf(name), keys], (json, keys) => {
    const path = keys.map((key, at) => (key === 'a.b' ? '["a.b"]' : at ? `.${key}` : key)).join('');
    const before = JSON.stringify(json);
    const changed = JSON.parse(JSON.stringify(setField(json, path, 'new')));
    expect(keys.reduce((holder, key) => holder[key], changed)).toBe('new');
    expect(getField(changed, path)).toBe('new');
    expect(getField(removeField(changed, path), path) ?? null).toBeNull();
    expect(JSON.stringify(json)).toBe(before);
  });
});

test('a document comes back from YAML and from JSON as it went in', () => {
  const text = textOf([
    ...'#:-?*&!|>%@`"\'\\[]{},~=\n\r\t\u0085\u00a0\u2028\ufeff\0',
    '{{',
    '```',
    '---',
    '<<',
    ': ',
    '0042',
    '1e3',
    '0x1f',
    'null',
    'no',
  ]);
  return forAll(200, [jsonOf(text, fc.oneof(text, builtInName))], async (json) => {
    const document = { name: 'a', ...json };
    for (const written of [await toYaml(document), JSON.stringify(document, null, 1)])
      expectSame((await parseDocuments(written)).documents, [document]);
  });
});

describe('CSV', () => {
  const delimiters = fc.constantFrom(',', ';', '\t', '|');
  const options = rowOptions.parse({});
  const read = async (text) => recordsOf({ rows: await readCsv(text, options), delimited: true }, options, () => {});
  const written = async (rows, delimiter) => {
    let text = '';
    for await (const piece of writeCsv(rows, { delimiter, finalLineBreak: true })) text += piece;
    return text;
  };
  const tablesOf = (cell, minLength) =>
    fc.uniqueArray(name, { minLength, maxLength: 5 }).chain((names) => {
      const row = some(cell, names.length, names.length).filter((cells) => cells.join('').trim() !== '');
      return some(row, 6).map((rows) => [names, ...rows]);
    });
  const recordsIn = ([names, ...rows]) =>
    rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
  const cell = textOf([',', ';', '|', '"', '\n', '\r\n', ' ', '؛']).map((text) => text.trimStart());

  test('what Masar writes it reads back, with no word of the delimiter', () =>
    forAll(200, [tablesOf(cell, 1), delimiters], async (rows, delimiter) =>
      expectSame(await read(await written(rows, delimiter)), recordsIn(rows)),
    ));

  test('a title, empty rows and line endings change nothing, or the doubt is named', () => {
    const values = fc.constantFrom('', '12', '1,5', '2024-01-31', 'Doe, Jo', 'red; blue', 'two words');
    const titles = fc.constantFrom('', '\n', 'Orders\n', 'Orders\n\n', 'Orders\nMarch 2024\n\n');
    return forAll(
      200,
      [tablesOf(values, 2), delimiters, titles, pick('\n \r\n \r \n\n')],
      async (rows, delimiter, title, ending) => {
        const text = (title + (await written(rows, delimiter))).replaceAll('\n', ending);
        const records = await unlessRefused(
          () => read(text),
          title.trim() ? /set `(startRow|delimiter|unitsRow)`/ : /set `unitsRow`/,
        );
        if (records) expectSame(records, recordsIn(rows));
      },
    );
  });
});

describe('XML', () => {
  const text = textOf([...'<>&"\'\n\r\t', ']]>', '&amp;', '<!--']).map((text) => `.${text}`);
  const { element } = fc.letrec((tie) => ({
    element: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.record({ _: text, $: objectOf(name, text) }, { noNullPrototype: true }),
      objectOf(name, fc.oneof(tie('element'), some(tie('element'), 3, 2))),
    ),
  }));

  test('any tree comes back as it went in', () =>
    forAll(200, [name, element, fc.boolean()], async (root, content, cdata) => {
      const json = { [root]: content };
      expectSame(await parseXml(await buildXml(json, xmlStyle.parse({ cdata })), { attributes: 'group' }), json);
    }));

  test('no name is an entity that nobody declared', () =>
    forAll(20, [builtInName], (name) => expect(parseXml(`<a>&${name};</a>`)).rejects.toThrow(/line 1/)));
});

describe('requests', () => {
  const text = textOf([...'&=+%;"\'\\ $`!#@', '\r\n', '--', '{{', '}}', '%41']);
  const received = ({ body, headers }) => {
    const blobs = { put: (bytes, about) => ({ ...about, blob: Buffer.from(bytes).toString() }) };
    const bytes = Buffer.concat([body].flat().map((piece) => Buffer.from(piece.blob ?? piece)));
    return contentOf({ headers, body: bytes }, { parse: 'auto', nestKeys: 'all' }, blobs);
  };
  const post = (options, files) => prepare({ method: 'POST', url: 'http://localhost/', ...options }, files).request;

  test('a webhook reads the form that an HTTP step sends', () => {
    const leaf = fc.oneof(text, some(text, 3));
    return forAll(
      100,
      [objectOf(name, fc.oneof(leaf, objectOf(name, leaf))), pick('brackets indices')],
      async (form, formArrays) => expectSame((await received(post({ form, formArrays }))).body, form),
    );
  });

  test('and its multipart body, with the files', () => {
    const label = textOf([...'"; =', '\r\n'], { minLength: 1 }).map((text) => `n${text}`);
    return forAll(
      60,
      [objectOf(fc.oneof(name, label), text), name, label, text],
      async (fields, key, fileName, blob) => {
        const file = { mimeType: 'text/plain', fileName, blob };
        const multipart = [
          ...Object.entries(fields).map(([name, value]) => ({ name, value })),
          { name: key, file: 'data' },
        ];
        const { body, files } = await received(post({ multipart }, { data: file }));
        expectSame([body, files], [fields, { [key]: file }]);
      },
    );
  });

  test('a body in Latin-1 is read rightly if it says so, and refused if not', () =>
    forAll(20, [textOf([...'ñüß']).map((text) => `é${text.replace(/[^ -ÿ]/gu, '')}`)], async (a) => {
      const sent = (type, text) => received({ body: Buffer.from(text, 'latin1'), headers: { 'content-type': type } });
      expect((await sent('text/xml', `<?xml version="1.0" encoding="ISO-8859-1"?><a>${a}</a>`)).body).toEqual({ a });
      expect((await sent('application/json; charset=iso-8859-1', JSON.stringify({ a }))).body).toEqual({ a });
      await expect(sent('application/json', JSON.stringify({ a }))).rejects.toThrow(/utf-8/);
    }));

  test('a cURL command gives the same request however it is quoted', () => {
    const quoting = fc.constantFrom(
      (word) => `'${word.replaceAll("'", "'\\''")}'`,
      (word) => `"${word.replace(/["\\$`]/g, '\\$&')}"`,
      (word) => `$'${word.replace(/['\\]/g, '\\$&').replaceAll('\r\n', '\\r\\n')}'`,
    );
    const header = textOf([...'"\'\\:;$^', '{{', '}}']).map((text) => `<${text.replace(/[^ -~]/gu, '')}>`);
    const bodies = fc.oneof(
      jsonOf(text, name).map((json) => ['application/json', JSON.stringify(json)]),
      text.map((text) => ['text/plain', `.${text}`]),
      objectOf(name, text).map((form) => [
        'application/x-www-form-urlencoded',
        `${new URLSearchParams(Object.entries(form))}`,
      ]),
    );
    return forAll(
      100,
      [quoting, fc.constantFrom(' ', ' \\\n  ', ' \\\r\n'), header, bodies],
      async (quoted, gap, note, [type, body]) => {
        const words = [
          'http://localhost/a?b=1&c=2',
          '-H',
          `X-Note: ${note}`,
          '-H',
          `Content-Type: ${type}`,
          '--data-raw',
          body,
        ];
        const request = post(filled(stepFromCurl(['curl', ...words.map(quoted)].join(gap))));
        expect(request).toMatchObject({ url: words[0], headers: { 'x-note': note, 'content-type': type } });
        expectSame((await received(request)).body, (await received({ body, headers: { 'content-type': type } })).body);
      },
    );
  });

  test("a signature from the sender's own library passes, and none does once a byte has changed", () => {
    const signers = {
      stripe: (secret, payload, timestamp) => ({
        'stripe-signature': Stripe.webhooks.generateTestHeaderString({ secret, payload, timestamp }),
      }),
      'standard-webhooks': (secret, body, time) => ({
        'webhook-id': 'msg_1',
        'webhook-timestamp': String(time),
        'webhook-signature': new Webhook(secret).sign('msg_1', new Date(time * 1000), body),
      }),
    };
    const secrets = fc
      .uint8Array({ minLength: 24, maxLength: 64 })
      .map((key) => `whsec_${Buffer.from(key).toString('base64')}`);
    return forAll(
      60,
      [fc.constantFrom(...Object.keys(signers)), secrets, text, between(1e9, 4e9), fc.nat()],
      async (sender, secret, body, time, at) => {
        const check = await hmacMethod(senders[sender].proof, MINUTE).prepare(async () => [{ values: { secret } }]);
        const call = { ...signers[sender](secret, `${body}.`, time), body: `${body}.` };
        const verdict = ({ body, ...headers }, now = time * 1000) =>
          check({ headers, body: Buffer.from(body) }, now).refused;
        expect([verdict(call), verdict(call, time * 1000 + 2 * MINUTE)]).toEqual([undefined, 'stale']);
        for (const [part, value] of Object.entries(call)) {
          const changed = [...value].with(at % [...value].length, '~').join('');
          expect(verdict({ ...call, [part]: changed })).toMatch(/bad|missing/);
        }
      },
    );
  });
});

describe('SQL', () => {
  const inside = textOf([...'\'"`\\;?$', '$1', '--', '#']);
  const doubled = (quote) => inside.map((text) => quote + text.replaceAll(quote, quote + quote) + quote);
  const backslashed = inside.map((text) => `'${text.replace(/['\\]/g, '\\$&')}'`);
  const comments = [inside.map((text) => `/* ${text} */`), inside.map((text) => `-- ${text}\n`)];
  const quoted = {
    postgres: [
      doubled("'"),
      doubled('"'),
      backslashed.map((text) => `E${text}`),
      inside.map((text) => `$q$ ${text} $q$`),
      inside.map((text) => `/* /* ${text} */ ${text} */`),
    ],
    mysql: [backslashed, doubled('`'), inside.map((text) => `# ${text}\n`)],
  };

  test.each(['postgres', 'mysql'])('%s: only a place outside quotes and comments takes a value', (dialect) => {
    const piece = fc.oneof(between(1, 3), pick('a$1 ( = x::text'), ...comments, ...quoted[dialect]);
    return forAll(150, [some(piece, 6), some(inside, 3, 3)], (pieces, values) => {
      const sql = (place) =>
        `select ${pieces.map((each) => (typeof each === 'number' ? place(each) : each)).join(' ')}`;
      expect(
        bind(
          scriptOf(
            sql((number) => `$${number}`),
            dialect,
          ),
          values,
          dialect,
        ),
      ).toEqual([
        {
          parts: sql(() => '\0').split('\0'),
          values: pieces.flatMap((each) => (typeof each === 'number' ? values[each - 1] : [])),
        },
      ]);
    });
  });

  test("an imported query's quoted text is bound with the values of its expressions", () => {
    const around = textOf(["'", '%', '{ ', '}', '$1', ';']);
    return forAll(100, [around, around, inside], (before, after, value) => {
      const [start, end] = [before, after].map((text) => text.replaceAll("'", "''"));
      const node = new NodeReader({
        parameters: { query: `select * from t where a = '>${start}{{ $json.value }}${end}'` },
      });
      const { query, parameters } = boundQuery(node, 'postgres', () => []);
      expect(query.trim()).toBe('select * from t where a =  $1');
      expect(filled({ parameters }, { value })).toEqual({ parameters: [`>${before}${value}${after}`] });
    });
  });
});

describe('the record', () => {
  test('an event is found by each of its words, in any case, and by no other', () => {
    const word = fc.string({ unit: fc.constantFrom(...'abÉñЖب中09'), minLength: 1, maxLength: 5 });
    const gap = fc.constantFrom(' ', ', ', '. ', '\n', ' (', '/', '، ', '! ');
    return forAll(100, [some(fc.tuple(name, some(fc.tuple(word, gap)))), word], async (events, wanted) => {
      const postings = new Postings();
      for (const [row, [key, words]] of events.entries()) {
        const json = { headers: { note: { [key]: [words.flat().join('')] } } };
        await postings.add(row, [JSON.stringify({ type: 'start', items: [{ json }], secrets: ['a key'] })]);
      }
      const buckets = await postings.byBucket();
      const found = (text) => {
        const { bucket, mark } = placeOf(normalized(text));
        return offsetsIn(buckets.get(bucket) ?? '', mark);
      };
      for (const [row, [, words]] of events.entries())
        for (const [each] of words) expect(found(` ${each.toUpperCase()}`)).toContain(row);
      for (const row of found(wanted)) expect(events[row][1].join()).toContain(wanted);
    });
  });

  test('the journal gives back every item, and where it came from', () => {
    const cipher = new Cipher(randomBytes(32));
    const json = jsonOf(textOf(['\n', '\r', '\u2028', '\ud83d', '\0', '"']), name);
    const made = fc.record({ json: fc.option(json), from: some(fc.nat(), 3) });
    return forAll(100, [some(json), some(some(made)), fc.boolean()], (event, steps, sealed) => {
      const runs = [triggerRun({ trigger: 'In', items: event.map((json) => ({ json })) })];
      const lineage = ({ json, from }) => [json, [from].flat().map(({ batch, index }) => [batch.position, index])];
      for (const recipes of steps) {
        const earlier = runs.flatMap(({ outputs }) => outputs[0].items);
        const items = recipes.map(({ json, from }) => {
          const parents = from.map((at) => earlier[at % earlier.length]);
          return { json: json ?? parents[0].json, from: parents };
        });
        const { outputs: inputs } = runs.at(-1);
        const entry = JSON.stringify({ outputs: storeOutputs([items], inputs) });
        const [, read] = runNow(entriesIn(journalRowOf({ entries: ['{}', entry], sealed }, cipher), cipher));
        runs.push(restoreRun(JSON.parse(read), inputs, runs));
        expectSame(runs.at(-1).outputs[0].items.map(lineage), items.map(lineage));
      }
    });
  });
});
