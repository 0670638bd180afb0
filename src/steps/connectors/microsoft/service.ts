// What the services of Microsoft Graph have in common.

import type { JsonObject } from '../../../workflow/json.ts';
import { oneTerm } from '../../../workflow/languages/index.ts';
import { byPlace } from '../../../workflow/languages/language.ts';
import { ACTION_KEY, type Fields, path, type Request, type Service } from '../service.ts';
import { optionalText, textList } from '../values.ts';

function microsoft(name: string, title: string, pageSize: number): Service {
  return {
    name,
    title,
    baseUrl: 'https://graph.microsoft.com',
    credentials: ['oauth2', 'bearer'],
    paging: { link: '@odata.nextLink', size: ['$top', pageSize] },
    errors: { messages: ['error.code', 'error.message'], rules: [{ status: [509], means: 'temporary' }] },
  };
}

export const OUTLOOK = microsoft('outlook', 'Microsoft Outlook', 100);
export const TEAMS = microsoft('teams', 'Microsoft Teams', 50);

export const VALUES = { items: 'value' };

export const owner = { mailbox: optionalText.describe("Whose mailbox, by address. Default: the credential's own.") };

export function rootOf({ mailbox }: { mailbox?: string | undefined }): string {
  return mailbox ? path`/v1.0/users/${mailbox}` : '/v1.0/me';
}

export const select = textList.default([]).describe('The fields to give. Default: all.');
export const filter = optionalText.describe('An OData `$filter`.');

export const filterLanguage = byPlace((before) =>
  before.split("'").length % 2 === 0 ? (value) => quoted(value).slice(1, -1) : oneTerm,
);

export function queryOf({ select, filter }: { select: string[]; filter?: string | undefined }): Fields {
  return { $select: select.join() || undefined, $filter: filter };
}

/** Text as a value in an OData filter. */
export const quoted = (value: string): string => `'${value.replaceAll("'", "''")}'`;

const KEY_PROPERTY = 'String {6f1f7c52-3b0e-4d55-9a43-8d1c0e5b7a21} Name masarAction';

/** Part of a new mail or event: a hidden property, by which `markedIn` finds it. */
export const MARK = { singleValueExtendedProperties: [{ id: KEY_PROPERTY, value: ACTION_KEY }] };

/** What was made may already have been moved or deleted, so not finding it proves nothing. */
export function markedIn(list: string): Request['verify'] {
  const $filter = `singleValueExtendedProperties/Any(ep: ep/id eq '${KEY_PROPERTY}' and ep/value eq '${ACTION_KEY}')`;
  return {
    path: list,
    query: { $filter },
    provesPresenceOnly: true,
    found: ({ value }: { value: JsonObject[] }) => value[0],
  };
}
