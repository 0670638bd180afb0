import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { utils, write } from '@e965/xlsx';
import fc from 'fast-check';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { useInstallation } from '../../../test/support/in-process.ts';
import { startService } from '../../../test/support/service.ts';
import { Folder } from '../../outbound/folder.ts';
import { textOfPage } from '../converter/pdf-text.ts';

vi.mock('../../workflow/limits.ts', async (original) => ({
  ...(await original()),
  limits: { ...(await original()).limits, unpackedBytes: 1_000_000 },
}));

const outside = mkdtempSync(join(tmpdir(), 'masar-files-'));
const files = join(outside, 'open');
mkdirSync(files);
afterAll(() => rmSync(outside, { recursive: true }));
const masar = useInstallation({ files });

/** The items, or the message of the failure. */
async function run(steps, event = {}) {
  const named = steps.map((step, at) => ({ name: `step ${at}`, ...step }));
  const { items, error } = await masar.runSteps(named, event);
  return error?.message ?? items;
}

const load = (into = 'data', rest = {}) => ({
  type: 'to-file',
  field: into,
  format: 'base64',
  into,
  keep: false,
  ...rest,
});
const withFile = (content, ...steps) => run([load(), ...steps], { data: Buffer.from(content).toString('base64') });
const rowsIn = (content, options = {}) => withFile(content, { type: 'from-spreadsheet', ...options });
const split = { type: 'split-out', field: 'rows' };
const message = (part) => expect.stringContaining(part);

test('a column that names a list holds it as JSON', async () => {
  const steps = [{ type: 'to-spreadsheet', format: 'csv', columns: 'id, tags, note' }, { type: 'from-spreadsheet' }];
  expect(await run(steps, { id: 1, tags: ['a', 'b'] })).toEqual([{ id: '1', tags: '["a","b"]', note: '' }]);
});

describe('units and totals', () => {
  const head = 'item,city,weight,price\n';
  const body = 'tea,Oslo,2,"1,200.50"\nrice,Doha,3,4\n';
  const records = [{ item: 'tea' }, { item: 'rice' }];

  test.each([
    `,,kg,EUR\n${body}`,
    `Unit,,[furlongs],€/kg\n${body}`,
    `${body}Total,,5,"1,204.50"\n`,
    `,,kg,$\n${body}\n,Grand total:,,$1204.5\n\n`,
    `${body}الإجمالي,,٥,602.25\n`,
    `${body}Total (2 items),,5,1204.5\n`,
  ])('are passed over in %j', async (rows) => {
    expect(await rowsIn(head + rows)).toMatchObject(records);
  });

  test.each([
    `salt,Rome,n/a,unknown\n${body}`,
    `${body}Total,Paris,5,1204.5\n`,
    `${body}Total Energies,,7,8\n`,
    `${body}salt,Rome,5,1204.5\n`,
    `${body},,7,8\n`,
  ])('are not seen in the records of %j', async (rows) => {
    expect(await rowsIn(head + rows)).toHaveLength(3);
  });

  test.each([
    [`salt,Rome,kg,EUR\n${body}`, 'row 2', 'unitsRow'],
    [`,,heavy,dear\n${body}`, 'row 2', 'unitsRow'],
    [`${body}Total,,7,8\n`, 'row 4', 'totalsRow'],
    [`${body},,5,1204.5\n`, 'row 4', 'totalsRow'],
    [`${body}Total,,5,1204.5\nPrinted today\n`, 'row 5', 'totalsRow'],
  ])('are asked about in %j', async (rows, place, option) => {
    expect(await rowsIn(head + rows)).toMatch(new RegExp(`${place} could be data .* \`${option}\``));
    expect(await rowsIn(head + rows, { [option]: 'skip' })).toMatchObject(records);
    expect(await rowsIn(head + rows, { [option]: 'keep' })).toHaveLength(rows.trim().split('\n').length);
  });

  test('are passed over in a workbook, but do not count towards `maxRows`', async () => {
    const cells = [
      ['item', 'price'],
      [null, 'SAR'],
      ['tea', 0.1],
      ['rice', 0.2],
      ['Total', 0.3],
    ];
    const book = write(utils.book_new(utils.aoa_to_sheet(cells)), { type: 'buffer' });
    expect(await rowsIn(book)).toMatchObject(records);
    expect(await rowsIn(book, { maxRows: 1 })).toMatchObject([{ item: 'tea' }]);
  });
});

describe('CSV', () => {
  const rows = [
    { id: '007', الاسم: 'ليلى', sum: '1,5' },
    { id: '8', الاسم: '', sum: '2,5' },
  ];

  test.each([
    ['commas', 'id,الاسم,sum\n007,ليلى,"1,5"\n8,,"2,5"\n'],
    ['semicolons, a mark and CRLF', '\ufeff"id";الاسم;sum\r\n007;ليلى;1,5\r\n8;;2,5'],
    ['tabs and mixed line ends', 'id\tالاسم\tsum\r\n007\tليلى\t1,5\n8\t\t2,5\r'],
    ['empty rows and columns', '\n id ;الاسم;sum;;\n;;;;\n007;ليلى;1,5;;\n\n8;;2,5;;\n'],
    ['a title', 'Sales, March\nid;الاسم;sum\n007;ليلى;1,5\n8;;2,5'],
    ['a block above', 'Report;;\nDate;2024;\n;;\nid;الاسم;sum\n007;ليلى;1,5\n8;;2,5'],
    ['a code fence', '```csv\nid,الاسم,sum\n007,ليلى,"1,5"\n8,,"2,5"\n```'],
    ['spaces after commas', 'id, الاسم, sum\n007, ليلى, "1,5"\n8, , "2,5"'],
    ['a declared delimiter', 'sep=;\nid;الاسم;sum\n007;ليلى;1,5\n8;;2,5'],
  ])('with %s', async (_, content) => expect(await rowsIn(content)).toEqual(rows));

  test.each([
    ['a,b\n1,2\n3,4\n5,6,7', {}, message('row 4 has 3 cells, and the header in row 1 has 2')],
    ['a,b\n1,2\n3\n5,6,7', { badRows: 'skip' }, [{ a: '1', b: '2' }]],
    ['a,b\n1,2\n"3,4', {}, message('row 3 cannot be read: a quote is opened')],
    ['Date,2024\na,b,c\nx,y,z\nu,v,w', {}, message('set `startRow` to 1 or 2')],
    ['Date,2024\na,b,c\nx,y,z\nu,v,w', { startRow: 2, maxRows: 1 }, [{ a: 'x', b: 'y', c: 'z' }]],
    ['note\na;b\nc', {}, [{ note: 'a;b' }, { note: 'c' }]],
    ['a,a,,a_1,a\n1,2,3,4,5" x', {}, [{ a: '1', a_1: '2', column: '3', a_1_1: '4', a_2: '5" x' }]],
    ['a,b,c\n1.5,007,12345678901234567', { numbers: true }, [{ a: 1.5, b: '007', c: '12345678901234567' }]],
    [Buffer.from('a\n\xc8', 'latin1'), {}, message('is not UTF-8 text')],
    [Buffer.from('a\n\xc8', 'latin1'), { encoding: 'windows-1256' }, [{ a: 'ب' }]],
    ['Who,,,Sums\na,b,c,d\nx,y,1,2', {}, message('set `startRow` to 1 or 2')],
    ['name\nDoe, Jo\nRoe, Al\nPoe, Ed', {}, message('set `startRow` to 1 or 2')],
    ['[{"a":1,"b":2}]', {}, message('is JSON')],
    ['', {}, []],
  ])('%j with %j', async (content, options, expected) => expect(await rowsIn(content, options)).toEqual(expected));

  test('no text is written as a formula, and amounts stay as they are', async () => {
    const row = { '=a': '=1+1', b: ' @x', c: '-1+2', d: -5, e: '+971501234567', f: 'x;=y' };
    expect(await run([{ type: 'to-spreadsheet', format: 'csv' }, { type: 'from-file' }], row)).toEqual([
      { data: `'=a,b,c,d,e,f\n'=1+1,' @x,'-1+2,-5,+971501234567,"x;=y"\n` },
    ]);
  });
});

describe('workbooks', () => {
  const roundTrip = (format, rows) =>
    run([split, { type: 'to-spreadsheet', format }, { type: 'from-spreadsheet' }], { rows });

  test.each(['csv', 'xlsx', 'xls'])('any text comes back from %s as it went in', async (format) => {
    const signs = fc.string({ unit: fc.constantFrom(...',;"\n\t <&ب😀', '_x0041_') });
    const rows = fc.sample(signs, { seed: 1, numRuns: 2500 }).map((text) => ({ id: '01', text: `a${text}` }));
    rows.push({ id: '02', text: 'long'.repeat(1000) });
    expect(await roundTrip(format, rows)).toEqual(rows);
  });

  test.each(['xlsx', 'ods'])('%s keeps types, and a formula stays text', async (format) => {
    const row = { n: 1.5, ok: false, text: '=1+1' };
    expect(await roundTrip(format, [row])).toEqual([row]);
  });

  test('an empty first sheet is passed over, and one that may be a cover is asked about', () => {
    const after = (first) => {
      const book = utils.book_new(utils.aoa_to_sheet(first), 'About');
      utils.book_append_sheet(book, utils.json_to_sheet([{ a: 1, b: 2 }]), 'Orders');
      return rowsIn(write(book, { type: 'buffer' }));
    };
    return expect(Promise.all([after([]), after([['Exported today']])])).resolves.toEqual([
      [{ a: 1, b: 2 }],
      expect.stringContaining('could be a cover for "Orders"; set `sheet`'),
    ]);
  });

  test('a sheet reads as it is shown', async () => {
    const number = (v, z) => ({ t: 'n', v, z });
    const sheet = utils.aoa_to_sheet([
      ['Orders'],
      [],
      ['zip', 'day', 'moment', 'time', 'error'],
      [
        number(501, '00000'),
        number(45322, 'dd/mm/yy'),
        number(45322.5, 'm/d/yy h:mm'),
        number(0.75, 'h:mm'),
        { t: 'e', v: 42 },
      ],
    ]);
    const book = write(utils.book_new(sheet, 'One'), { type: 'buffer' });
    expect(await rowsIn(book)).toEqual([
      { zip: '00501', day: '2024-01-31', moment: '2024-01-31T12:00:00', time: '18:00:00', error: '#N/A' },
    ]);
    expect(await rowsIn(book, { range: 'A3:B', storedValues: true })).toEqual([{ zip: 501, day: 45322 }]);
    expect(await rowsIn(book, { sheet: 'Two' })).toBe('there is no sheet "Two"; the sheets are One');
    expect(await rowsIn(book.subarray(0, 500))).toContain('cannot be unpacked');
  });
});

describe('text, JSON and base64', () => {
  const about = { type: 'set', fields: { it: '{{ $binary.data.fileName }} {{ $binary.data.mimeType }}' }, keep: false };

  test('a JSON list gives an item for each entry, and bad JSON names its line', async () => {
    expect(await withFile('\ufeff[{"a":1},2]', { type: 'from-file', format: 'json' })).toEqual([{ a: 1 }, { data: 2 }]);
    expect(await withFile('{\n"a":1\n"b":2}', { type: 'from-file', format: 'json' })).toContain('at line 3');
  });

  test('the type comes from a data URL or from the content', async () => {
    expect(await run([load(), about], { data: 'data:image/webp;base64,AAAA' })).toEqual([
      { it: 'file.webp image/webp' },
    ]);
    expect(await withFile('GIF89a', about)).toEqual([{ it: 'file.gif image/gif' }]);
  });

  test('nothing is spoilt in silence', async () => {
    expect(await run([load()], { data: 'no base64!' })).toContain('is not base64');
    expect(await run([{ type: 'to-file', field: 'a', encoding: 'latin1' }], { a: 'ب' })).toContain('cannot hold');
  });
});

describe('PDF', () => {
  test('the text of a page is read', async () => {
    const objects = [
      '<</Type/Catalog/Pages 2 0 R>>',
      '<</Type/Pages/Kids[3 0 R]/Count 1>>',
      '<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>',
      '<<>>stream\nBT /F 12 Tf 10 99 Td (Invoice 7) Tj 0 -20 Td (Paid) Tj ET\nendstream',
    ];
    const pdf = `%PDF-1.4\n${objects.map((body, at) => `${at + 1} 0 obj\n${body}\nendobj\n`).join('')}trailer<</Root 1 0 R>>`;
    expect(await withFile(pdf, { type: 'from-pdf' })).toMatchObject([{ text: 'Invoice 7\nPaid', numpages: 1 }]);
    const scan = pdf.replace(/BT.*ET/, '');
    expect(await withFile(scan, { type: 'from-pdf' })).toContain('it may be a scan');
    expect(await withFile(scan, { type: 'from-pdf', allowEmpty: true })).toMatchObject([{ text: '' }]);
    const { url } = await startService();
    const index = { type: 'ai.index', embeddings: { provider: 'ollama', name: 'any', url }, store: { name: 'scans' } };
    expect(await withFile(scan, { ...index, files: 'data' })).toContain('it may be a scan');
    expect(await withFile(scan, { ...index, text: ' ' })).toContain('there is no text to keep');
    expect(await withFile(scan, { ...index, files: 'data', allowEmpty: true })).toEqual([]);
    expect(await withFile('words', { type: 'from-pdf' })).toContain('cannot be read as a PDF');
  });

  test('Arabic that is drawn from the left reads from the right', () => {
    const drawn = ['(', 'VAT', ')', ' ', '12.50', ' ', '\ufee2', '\ufed7', '\ufead'];
    expect(textOfPage(drawn.map((str, x) => ({ str, transform: [1, 0, 0, 1, x, 0] })))).toBe('رقم 12.50 (VAT)');
  });
});

describe('archives', () => {
  const unpack = [{ type: 'decompress', files: 'packed', keep: false, keepFiles: false }, { type: 'from-file' }];

  test.each(['zip', 'tar', 'tar.gz'])('%s keeps every file, whatever its name', async (format) => {
    const made = ['a', 'b'].map((field) => ({ type: 'to-file', field, into: field, fileName: '../ملف.txt' }));
    expect(await run([...made, { type: 'compress', format, into: 'packed' }, ...unpack], { a: '1', b: '2' })).toEqual([
      { path: 'ملف.txt', data: '1' },
      { path: 'ملف (2).txt', data: '2' },
    ]);
  });

  test('gzip goes there and back', async () => {
    expect(await withFile('x', { type: 'compress', format: 'gzip', into: 'packed' }, ...unpack)).toEqual([
      { path: 'file', data: 'x' },
    ]);
  });

  test('a bomb is refused', async () => {
    const zeros = Buffer.alloc(2_000_000);
    expect(await withFile(gzipSync(zeros), { type: 'decompress' })).toContain('unpacks to more than its limit');
    for (const type of ['decompress', 'from-spreadsheet'])
      expect(await withFile(zeros, { type: 'compress' }, { type })).toContain('unpacks to more than its limit');
  });

  test('damage is noticed', async () => {
    const [{ data }] = await withFile('hello', { type: 'compress' }, { type: 'from-file', format: 'base64' });
    const zip = Buffer.from(data, 'base64');
    zip[zip.indexOf('PK\x01\x02') + 16] ^= 1;
    expect(await withFile(zip, { type: 'decompress' })).toContain('checksum');
    expect(await withFile(gzipSync('hello').subarray(0, 15), { type: 'decompress' })).toContain('cannot be unpacked');
  });
});

describe('the folder', () => {
  const put = (content, path, ifExists?) => withFile(content, { type: 'write-file', path, ifExists });
  const get = (path, wildcards?) => run([{ type: 'read-file', path, wildcards }, { type: 'from-file' }]);

  test('a file is replaced or added to only when asked', async () => {
    expect(await put('1', 'out/a [1].txt')).toEqual([{}]);
    expect(await put('1', 'out/a [1].txt')).toEqual([{}]);
    expect(await put('2', 'out/a [1].txt')).toContain('already exists');
    await put('3', 'out/a [1].txt', 'replace');
    await Promise.all(['4', '4'].map((digit) => put(digit, join(files, 'out/a [1].txt'), 'append')));
    expect(readdirSync(join(files, 'out'))).toEqual(['a [1].txt']);
    const found = [{ path: 'out/a [1].txt', data: '344' }];
    expect(await get('out/a [1].txt')).toEqual(found);
    expect(await get('**/* [1].{txt,csv}', 'stars')).toEqual(found);
    expect(await get('out/*')).toBe('the folder has no file "out/*"');
    expect(await get('out')).toContain('is not a file');
  });

  test('no path or link leads out', async () => {
    const secret = join(outside, 'secret');
    writeFileSync(secret, 'kept');
    symlinkSync(secret, join(files, 'to-file'));
    symlinkSync(outside, join(files, 'to-folder'));
    symlinkSync(join(outside, 'new'), join(files, 'to-nothing'));
    for (const path of [
      '../secret',
      secret,
      `${files}-twin/a`,
      'to-file',
      'to-folder/secret',
      'to-folder/x/y',
      'to-nothing',
    ]) {
      for (const ifExists of ['replace', 'append']) expect(await put('x', path, ifExists)).toMatch(/side the folder/);
      expect(await get(path)).toMatch(/side the folder/);
    }
    for (const pattern of ['../*', 'to-folder/*', 'to-f*'])
      expect(await get(pattern, 'all')).toMatch(/side the folder/);
    expect(readdirSync(outside)).toEqual(['open', 'secret']);
    expect(readFileSync(secret, 'utf8')).toBe('kept');
  });

  test("it may not hold the server's own files", () => {
    expect(() => new Folder(outside, [files])).toThrow('would open');
  });
});
