// One tab of a spreadsheet, and the requests that reach it.

import { z } from 'zod';
import type { Problem } from '../../../../workflow/declaration.ts';
import { MasarError } from '../../../../workflow/error.ts';
import { text, type Values } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { inTurn } from '../../../state/in-turn.ts';
import type { Client } from '../../client.ts';
import type { Call } from '../../operation.ts';
import { path, type Request, type Sparse } from '../../service.ts';
import { fileId } from '../service.ts';

export type Cell = string | number | boolean;
type Properties = { sheetId: number; title: string; gridProperties?: { columnCount: number; rowCount: number } };

export const spreadsheet = fileId.describe('The id or the address of the spreadsheet.');

export const sheetOptions = {
  spreadsheet,
  sheet: text.optional().describe('The name of the tab.'),
  sheetId: text
    .optional()
    .describe("Instead, the tab's `gid`, which outlasts a renaming; an address that has it; or `first`."),
};

export const renderOptions = {
  render: z
    .enum(['values', 'formatted', 'formulas'])
    .default('values')
    .describe('`formatted` gives each cell as it is shown, and `formulas` gives formulas in place of their results.'),
  serialDates: z.boolean().default(false).describe('Give dates as days since 30 December 1899, instead of as shown.'),
};

export type Place = Values<typeof sheetOptions>;
export type Rendering = Partial<Values<typeof renderOptions>>;

const RENDERINGS = { values: 'UNFORMATTED_VALUE', formatted: 'FORMATTED_VALUE', formulas: 'FORMULA' };

export function checkSheet({ sheet, sheetId }: JsonObject): Problem[] {
  if ((sheet === undefined) !== (sheetId === undefined)) return [];
  return [{ field: 'sheet', message: 'give either `sheet` or `sheetId`' }];
}

/** Sheets has no locks, so whatever goes by the places of rows or columns has the spreadsheet to itself meanwhile. */
export function alone<T>({ context, index }: Call, { spreadsheet }: Place, work: () => Promise<T>): Promise<T> {
  return inTurn(context, index, `spreadsheet ${spreadsheet}`, work);
}

/** Columns and rows count from 0 here. */
export function letterOf(column: number): string {
  return (column < 26 ? '' : letterOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
}

export function columnOf(letters: string): number {
  return [...letters.toUpperCase()].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

export class Sheet {
  private readonly api: Client;
  private readonly place: Place;
  private known: Promise<Properties> | undefined;

  constructor(api: Client, place: Place) {
    this.api = api;
    this.place = place;
    if (!place.sheet && !place.sheetId) throw new MasarError('bad-option', 'no tab is named', { field: 'sheet' });
  }

  get path(): string {
    return path`/v4/spreadsheets/${this.place.spreadsheet}`;
  }

  properties(): Promise<Properties> {
    this.known ??= this.find();
    return this.known;
  }

  /** In A1 notation. A tab that is given by name costs no request. */
  async range(cells?: string): Promise<string> {
    const title = this.place.sheet || (await this.properties()).title;
    return `'${title.replaceAll("'", "''")}'${cells ? `!${cells}` : ''}`;
  }

  async reading(cells?: string, { render = 'values', serialDates }: Rendering = {}): Promise<Request> {
    return {
      path: this.path + path`/values/${await this.range(cells)}`,
      query: {
        valueRenderOption: RENDERINGS[render],
        dateTimeRenderOption: serialDates ? 'SERIAL_NUMBER' : 'FORMATTED_STRING',
      },
    };
  }

  async read(cells?: string, rendering?: Rendering): Promise<Cell[][]> {
    return (await this.api.send<{ values?: Cell[][] }>(await this.reading(cells, rendering))).values ?? [];
  }

  /** Changes the tab's structure. */
  async change(request: (sheetId: number) => Sparse, safety?: Request['safety']): Promise<void> {
    const json = { requests: [request((await this.properties()).sheetId)].flat() };
    await this.api.send({ method: 'POST', path: `${this.path}:batchUpdate`, json, safety });
  }

  private async find(): Promise<Properties> {
    const { sheet, sheetId = '' } = this.place;
    const gid = /gid=(\d+)/.exec(sheetId)?.[1] ?? sheetId.trim();
    const sample = (): JsonObject => ({
      sheets: [{ properties: { sheetId: Number(gid) || 0, title: sheet || 'Sheet1' } }],
    });
    const request = { path: this.path, query: { fields: 'sheets.properties' }, sample };
    const tabs = (await this.api.send<{ sheets: { properties: Properties }[] }>(request)).sheets.map(
      ({ properties }) => properties,
    );
    // Google tells no capitals apart in the names of tabs.
    const found =
      gid === 'first'
        ? tabs[0]
        : tabs.find((tab) => (sheet ? tab.title.toLowerCase() === sheet.toLowerCase() : `${tab.sheetId}` === gid));
    if (found) return found;
    const known = tabs.map((tab) => `"${tab.title}" (${tab.sheetId})`).join(', ');
    throw new MasarError('not-found', `the spreadsheet has no tab "${sheet || gid}"; it has ${known}`, {
      field: sheet ? 'sheet' : 'sheetId',
    });
  }
}
