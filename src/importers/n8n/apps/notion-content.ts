// The properties, blocks and filters of n8n's Notion node.
import { SYNTAX } from '../../../steps/connectors/bound.ts';
import { BLOCK_TYPES } from '../../../steps/connectors/notion/content.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { defined, type Options } from '../options.ts';
import { optional, rowsOf, same } from './app.ts';
import { bound } from './bound.ts';
import { fieldsAt } from './records.ts';

/** Where a row keeps its value, by the type of its property. */
const VALUES: Record<string, string> = {
  checkbox: 'checkboxValue',
  email: 'emailValue',
  multi_select: 'multiSelectValue',
  number: 'numberValue',
  people: 'peopleValue',
  relation: 'relationValue',
  select: 'selectValue',
  status: 'statusValue',
  url: 'urlValue',
};
const WRITTEN: Record<string, string> = { ...VALUES, title: 'title', phone_number: 'phoneValue' };
const COMPARED: Record<string, string> = {
  ...VALUES,
  title: 'titleValue',
  rich_text: 'richTextValue',
  phone_number: 'phoneNumberValue',
  created_by: 'createdByValue',
  last_edited_by: 'lastEditedByValue',
  date: 'date',
  created_time: 'createdTimeValue',
  last_edited_time: 'lastEditedTime',
  'formula.string': 'textValue',
  'formula.number': 'numberValue',
  'formula.checkbox': 'checkboxValue',
  'formula.date': 'dateValue',
};
const UNSET: Record<string, Json> = { numberValue: 0, checkboxValue: false };

/** A row names its property as `Name|type`. It keeps the values of types that it once had, so all of it counts as read. */
function keyOf(node: NodeReader, row: string): [name: string, type: string] {
  node.ignore(row);
  const key = String(node.value(`${row}.key`, ''));
  const [, name = key, type = ''] = /^(.*)\|(\w+)$/s.exec(key) ?? [];
  return [name, type];
}

const valueIn = (node: NodeReader, row: string, field = ''): Json => node.value(`${row}.${field}`, UNSET[field] ?? '');

export function propertiesOf(node: NodeReader): Options {
  const [properties, types]: [JsonObject, JsonObject] = [{}, {}];
  const keepIfEmpty: string[] = [];
  for (const row of node.rows('propertiesUi.propertyValues')) {
    const [name, type] = keyOf(node, row);
    if (!name) continue;
    if (isTemplate(name)) node.lacks('a property whose name is computed');
    properties[name] = writtenAt(node, row, type);
    types[name] = type;
    if (node.flag(`${row}.ignoreIfEmpty`)) keepIfEmpty.push(name);
  }
  return { properties, types, keepIfEmpty: keepIfEmpty.length > 0 ? keepIfEmpty : undefined };
}

function writtenAt(node: NodeReader, row: string, type: string): Json {
  if (type === 'rich_text') return textAt(node, row);
  if (type === 'files') return rowsOf(node, `${row}.fileUrls.fileUrl`, same('name', 'url')) ?? [];
  if (type === 'date') {
    const zone = optional(node, `${row}.timezone`);
    const times = fieldsAt(
      node,
      row,
      node.flag(`${row}.range`) ? { dateStart: 'start', dateEnd: 'end' } : { date: 'start' },
    );
    return defined({
      ...times,
      time: node.value(`${row}.includeTime`, true),
      zone: zone === 'default' ? undefined : zone,
    });
  }
  if (!WRITTEN[type]) node.lacks(`setting a property of the type "${type}"`);
  return valueIn(node, row, WRITTEN[type]);
}

function textAt(node: NodeReader, row: string): Json {
  node.ignore(`${row}.textContent`, `${row}.text`);
  if (!node.flag(`${row}.richText`)) return node.value(`${row}.textContent`, '');
  return node.rows(`${row}.text.text`).map((part) => {
    const get = (name: string): Json => optional(node, `${part}.${name}`) ?? '';
    const content = node.pick<() => JsonObject>(`${part}.textType`, {
      text: () => ({
        text: { content: get('text'), link: get('isLink') && get('textLink') ? { url: get('textLink') } : null },
      }),
      equation: () => ({ equation: { expression: get('expression') } }),
      mention() {
        const kind = node.choice(`${part}.mentionType`, ['user', 'page', 'database', 'date']);
        const dates: JsonObject = get('range')
          ? { start: get('dateStart'), end: get('dateEnd') }
          : { start: get('date') };
        return { mention: { [kind]: kind === 'date' ? dates : { id: get(kind) } } };
      },
    });
    return {
      ...content(),
      annotations: fieldsAt(
        node,
        `${part}.annotationUi`,
        same('bold', 'italic', 'strikethrough', 'underline', 'code', 'color'),
      ),
    };
  });
}

export function blocksOf(node: NodeReader): Json {
  return node.rows('blockUi.blockValues').map((row) => {
    const type = node.choice(`${row}.type`, BLOCK_TYPES);
    if (type === 'image') return { type, url: node.value(`${row}.url`, '') };
    return defined({
      type,
      text: textAt(node, row),
      checked: type === 'to_do' ? node.value(`${row}.checked`) : undefined,
    });
  });
}

export function filtersOf(node: NodeReader): Options {
  if (node.version === 1) return earlyFilters(node);
  return node.pick<() => Options>('filterType', {
    none: () => ({}),
    manual: () => ({
      where: conditionsAt(node, node.rows('filters.conditions')),
      match: node.pick('matchType', { anyFilter: 'any', allFilters: 'all' }),
    }),
    json: () => bound(node, optional(node, 'filterJson'), 'filter', SYNTAX.json),
  })();
}

function earlyFilters(node: NodeReader): Options {
  const [all, any] = ['and', 'or'].map((word) => node.rows(`options.filter.multipleCondition.condition.${word}`)) as [
    string[],
    string[],
  ];
  const single = node.raw('options.filter.singleCondition') ? ['options.filter.singleCondition'] : [];
  if (any.length > 0 && all.length + single.length > 0) node.lacks('a filter with both AND and OR');
  return { where: conditionsAt(node, [...single, ...all, ...any]), match: any.length > 0 ? 'any' : undefined };
}

function conditionsAt(node: NodeReader, rows: string[]): Json {
  return rows.map((row) => {
    const [property, kind] = keyOf(node, row);
    const result = node.value(`${row}.returnType`);
    const type = kind === 'formula' ? `formula.${result === 'text' ? 'string' : result}` : kind;
    if (!COMPARED[type] && type !== 'files') node.lacks(`a filter on a property of the type "${type}"`);
    const is = node.value(`${row}.condition`, 'equals');
    // n8n offers a word here that Notion does not have for this type.
    return {
      property,
      type,
      is: type === 'multi_select' && is === 'does_not_equal' ? 'does_not_contain' : is,
      value: valueIn(node, row, COMPARED[type]),
    };
  });
}

export function sortOf(node: NodeReader): Json | undefined {
  const sorts = node.rows('options.sort.sortValue').map((row) => {
    const [name] = keyOf(node, row);
    return defined({
      [node.flag(`${row}.timestamp`) ? 'timestamp' : 'property']: name,
      direction: optional(node, `${row}.direction`),
    });
  });
  return sorts.length > 0 ? sorts : undefined;
}
