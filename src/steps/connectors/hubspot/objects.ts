// The objects of HubSpot's CRM, through version 3 of its API.
import { z } from 'zod';
import { MasarError } from '../../../workflow/error.ts';
import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { asText } from '../../../workflow/json.ts';
import { fieldNames } from '../../data/fields.ts';
import type { Client } from '../client.ts';
import { dateIn } from '../dates.ts';
import { type Fields, path, type Sparse } from '../service.ts';

export type CrmObject = JsonObject & {
  id: string;
  properties: JsonObject;
  associations?: Record<string, { results: { id: string }[] }>;
};

/** HubSpot's numbers for the plain link from one kind of object to another. */
const LINKS: Record<string, Record<string, number>> = {
  contacts: { companies: 279, deals: 4, tickets: 15 },
  companies: { contacts: 280, deals: 342, tickets: 340 },
  deals: { contacts: 3, companies: 341, tickets: 27 },
  tickets: { contacts: 16, companies: 339, deals: 28 },
  calls: { contacts: 194, companies: 182, deals: 206, tickets: 220 },
  emails: { contacts: 198, companies: 186, deals: 210, tickets: 224 },
  meetings: { contacts: 200, companies: 188, deals: 212, tickets: 226 },
  notes: { contacts: 202, companies: 190, deals: 214, tickets: 228 },
  tasks: { contacts: 204, companies: 192, deals: 216, tickets: 230 },
};
const NUMBERED_AS: Record<string, string> = {
  contacts: 'vid',
  companies: 'companyId',
  deals: 'dealId',
  tickets: 'objectId',
};

export const object = text.describe(
  'The kind, such as `contacts`, `companies`, `deals`, `tickets`, `notes` or `tasks`.',
);
export const objectsOf = (object: string): string => path`/crm/v3/objects/${object}`;

export const writing = {
  values: jsonObject
    .default({})
    .describe('The value for each property, by its internal name. A list is several choices.'),
  dates: z
    .record(z.string(), z.union([z.string(), z.number()]).nullish())
    .default({})
    .describe('More properties, whose values are dates as people write them.'),
};
export const links = z
  .partialRecord(z.enum(['contacts', 'companies', 'deals', 'tickets']), z.union([text, z.array(text)]).nullish())
  .default({})
  .describe('The ids to associate it with, by kind.');
export const properties = fieldNames
  .optional()
  .describe('The properties to give, or `*` for all. Default: the usual few.');
export const wrapped = z
  .boolean()
  .default(false)
  .describe(
    'Give each property as `{ value }`, and the id also as the number `vid`, `companyId`, `dealId`, `objectId` or `engagement.id`.',
  );

export function propertiesOf({ values, dates }: Values<typeof writing>, zone: string): Fields {
  const written = (value: Json): string => (Array.isArray(value) ? value.map(asText).join(';') : asText(value));
  return Object.fromEntries([
    // Only empty text clears a property.
    ...Object.entries(values).flatMap(([name, value]) =>
      value === null || value === undefined ? [] : [[name, written(value)]],
    ),
    ...Object.entries(dates).flatMap(([name, value]) =>
      value ? [[name, String(dateIn(value, zone).toMillis())]] : [],
    ),
  ]);
}

export function linksOf(object: string, given: z.output<typeof links>): { kind: string; id: string; type: number }[] {
  return Object.entries(given).flatMap(([kind, ids]) =>
    (String(ids ?? '').match(/[^\s,]+/g) ?? []).map((id) => {
      const type = LINKS[object]?.[kind];
      if (type) return { kind, id, type };
      throw new MasarError('bad-option', `${object} cannot be associated with ${kind}`, { field: 'links' });
    }),
  );
}

export const sampleObject = (): Json => ({ id: '1', properties: {} });

export async function namesOf(
  api: Client,
  object: string,
  wanted: string[] | undefined,
): Promise<string[] | undefined> {
  if (!wanted?.includes('*')) return wanted?.length ? wanted : undefined;
  const { results } = await api.send<{ results: { name: string }[] }>({
    path: path`/crm/v3/properties/${object}`,
    sample: () => ({ results: [] }),
  });
  return results.map(({ name }) => name);
}

/** The object with more of its properties. They are asked for by POST, since all their names do not fit in an address. */
export async function completed(
  api: Client,
  object: string,
  found: CrmObject,
  wanted: string[] | undefined,
): Promise<CrmObject> {
  const properties = await namesOf(api, object, wanted);
  if (!properties) return found;
  const { results } = await api.send<{ results: CrmObject[] }>({
    method: 'POST',
    safety: 'read',
    path: `${objectsOf(object)}/batch/read`,
    json: { inputs: [{ id: found.id }], properties, propertiesWithHistory: [] },
    sample: () => ({ results: [] }),
  });
  return { ...found, properties: { ...found.properties, ...results[0]?.properties } };
}

export function shaped(
  found: CrmObject,
  { object, wrapped }: { object: string; wrapped: boolean },
): Record<string, Sparse> {
  if (!wrapped) return found;
  const id = Number(found.id);
  const idsOf = (kind: string): number[] => [
    ...new Set(found.associations?.[kind]?.results.map((each) => Number(each.id))),
  ];
  const given = Object.entries(found.properties).filter(([, value]) => value !== null);
  return {
    ...found,
    ...(NUMBERED_AS[object]
      ? { [NUMBERED_AS[object]]: id }
      : { engagement: { id, type: object.slice(0, -1).toUpperCase() } }),
    ...(object === 'contacts' && {
      'canonical-vid': id,
      'identity-profiles': [{ vid: id, identities: [{ type: 'EMAIL', value: found.properties.email }] }],
    }),
    ...(object === 'deals' && {
      associations: { associatedVids: idsOf('contacts'), associatedCompanyIds: idsOf('companies') },
    }),
    properties: Object.fromEntries(given.map(([name, value]) => [name, { value }])),
  };
}
