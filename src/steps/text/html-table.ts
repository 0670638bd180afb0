import { z } from 'zod';
import { mapInTurns } from '../../engine/turns.ts';
import { text } from '../../workflow/fields.ts';
import { type Json, stringOf, valueAt } from '../../workflow/json.ts';
import { escapeHtml, shownText } from '../../workflow/languages/html-text.ts';
import { htmlLanguage } from '../../workflow/languages/index.ts';
import type { Language } from '../../workflow/languages/language.ts';
import { columnsOf, fieldNames } from '../data/fields.ts';
import { defineStep } from '../define.ts';

/** Mail programs drop style sheets, so each element carries its own. */
const STYLES = {
  table: 'border-collapse:collapse;font-family:sans-serif',
  th: 'padding:6px 16px 6px 0;border-bottom:1px solid #ddd;text-align:start;color:#666',
  td: 'padding:6px 16px 6px 0;border-bottom:1px solid #eee',
};

const attributes = (of: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`Markup for the attributes of ${of}, such as \`class="wide"\`.`);

const attributesLanguage: Language = (pieces) =>
  htmlLanguage(pieces.map((piece, at) => `${at === 0 ? '<td ' : ''}${piece}${at === pieces.length - 1 ? '>' : ''}`));

const options = z.strictObject({
  columns: fieldNames.optional().describe('The fields to show, in order. Default: all.'),
  caption: text.optional().describe('A line above the table.'),
  capitalize: z.boolean().default(false).describe('Head the column `first_name` as `First Name`.'),
  styled: z.boolean().default(true).describe('Add spacing and lines that also show in mail.'),
  checkboxes: z.boolean().default(false).describe('Show true and false as checkboxes.'),
  escape: z.boolean().default(true).describe('Off, values are taken as markup.'),
  tableAttributes: attributes('the table'),
  headerAttributes: attributes('its head'),
  rowAttributes: attributes("each item's row"),
  cellAttributes: attributes("each item's cells"),
  into: z.string().default('table').describe('The field that gets the table.'),
});

export const htmlTable = defineStep({
  type: 'html-table',
  summary: 'Makes one HTML table of all the items.',
  options,
  neverEmpty: ['columns'],
  languageOf: (field) => (field.endsWith('Attributes') ? attributesLanguage : undefined),
  async run(context) {
    const { items } = context;
    const table = context.options();
    const safe = table.escape ? escapeHtml : String;
    const start = (tag: string, extra?: string): string => {
      const style = table.styled && valueAt(STYLES, [tag]);
      // Of two attributes with one name, browsers take the first.
      return `<${tag}${extra ? ` ${extra}` : ''}${style ? ` style="${style}"` : ''}>`;
    };
    const content = (value: Json | undefined): string =>
      table.checkboxes && typeof value === 'boolean'
        ? `<input type="checkbox" ${value ? 'checked="checked"' : ''}/>`
        : safe(table.escape ? shownText(value) : stringOf(value ?? ''));

    const columns = table.columns ?? columnsOf(items.map(({ json }) => json));
    const heads = columns.map((name) => `${start('th')}${safe(table.capitalize ? titleOf(name) : name)}</th>`);
    const rows = await mapInTurns(items, ({ json }, index) => {
      const { rowAttributes, cellAttributes } = context.options(index);
      const cell = start('td', cellAttributes);
      const cells = columns.map((name) => `${cell}${content(valueAt(json, [name]) as Json | undefined)}</td>`);
      return `${start('tr', rowAttributes)}${cells.join('')}</tr>`;
    });
    const html = [
      start('table', table.tableAttributes),
      table.caption ? `<caption>${safe(table.caption)}</caption>` : '',
      `${start('thead', table.headerAttributes)}<tr>${heads.join('')}</tr></thead>`,
      `<tbody>${rows.join('')}</tbody></table>`,
    ].join('');
    return [[{ json: { [table.into]: html }, from: items }]];
  },
});

function titleOf(name: string): string {
  return name.replace(/(?:^|_+)(.?)/g, (_, first) => ` ${first.toUpperCase()}`).trim();
}
