import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';

const KEYS = [
  ...['fieldType', 'fieldLabel', 'fieldName', 'elementName', 'placeholder', 'requiredField', 'html', 'formatDate'],
  ...['defaultValue', 'fieldValue', 'fieldOptions', 'multiselect', 'multipleFiles', 'acceptFileTypes'],
  ...['limitSelection', 'numberOfSelections', 'minSelections', 'maxSelections'],
];

/** The fields that a node lists in its parameters. */
export function listedFields(node: NodeReader): Json[] {
  const { version } = node;
  const rows = node.rows('formFields.values').map((row) => {
    const given = KEYS.map((key) => [key, node.value(`${row}.${key}`)]).filter(([, value]) => value !== undefined);
    const field: JsonObject = Object.fromEntries(given);
    // It stays in the file of a version that does not obey it.
    if (version >= 2.3) delete field.multiselect;
    return field;
  });
  return nativeFields(rows as N8nField[], version) as Json[];
}

/** For fields that are only known when the workflow runs, the same translation as an expression. */
export function fieldsExpression(version: number): string {
  return `{{ (${nativeFields.toString()})($data, ${version}) }}`;
}

type Choice = string | { option?: string };
export type N8nField = Partial<
  Record<'fieldType' | 'fieldLabel' | 'fieldName' | 'elementName' | 'placeholder' | 'html' | 'formatDate', string> &
    Record<'defaultValue' | 'fieldValue' | 'acceptFileTypes' | 'limitSelection', string> &
    Record<'numberOfSelections' | 'minSelections' | 'maxSelections', number> &
    Record<'requiredField' | 'multiselect' | 'multipleFiles', boolean> & {
      fieldOptions: Choice[] | { values?: Choice[] };
    }
>;

/** Its source is also run in the sandbox, so it may name nothing outside itself. */
export function nativeFields(list: N8nField[], version: number): object[] {
  const types: Record<string, string> = { dropdown: 'select', checkbox: 'checkboxes', hiddenField: 'hidden' };
  const split = (text: unknown): string[] => String(text).match(/[^,\s]([^,]*[^,\s])?/g) ?? [];
  const nameOf = ({ fieldType, fieldName, fieldLabel }: N8nField, index: number): string =>
    ((version >= 2.4 || fieldType === 'hiddenField') && fieldName) || fieldLabel || fieldName || `field-${index}`;
  const names = list.map((field, index) => (field.fieldType === 'html' ? '' : nameOf(field, index)));

  const fields = list.map((field, index) => {
    const { fieldType = 'text', fieldOptions = [], limitSelection, numberOfSelections = 1 } = field;
    if (fieldType === 'html') return { type: 'note', name: 'note', label: field.html || ' ' };
    const type = fieldType === 'dropdown' && field.multiselect ? 'checkboxes' : (types[fieldType] ?? fieldType);
    const preset = (type === 'hidden' ? field.fieldValue : field.defaultValue) ?? '';
    const isPlain = typeof preset === 'string' && !/[{]{2}/.test(preset);
    const native: Record<string, unknown> = {
      // Of two fields with one name, the later gives the value.
      name: names.lastIndexOf(nameOf(field, index)) === index ? names[index] : `${names[index]} ${index}`,
      label: field.fieldLabel || undefined,
      type,
      required: (type !== 'hidden' && field.requiredField) || undefined,
      placeholder: field.placeholder || undefined,
      default: preset === '' ? undefined : preset,
    };
    if (['select', 'radio', 'checkboxes'].includes(type)) {
      const options = Array.isArray(fieldOptions) ? fieldOptions : (fieldOptions?.values ?? []);
      const choices = options.map((each) => (typeof each === 'object' ? each?.option : each) ?? '');
      native.choices = choices.filter((each) => each !== '');
    }
    if (type === 'checkboxes') {
      if (preset && isPlain) native.default = split(preset);
      if (limitSelection === 'exact') Object.assign(native, { min: numberOfSelections, max: numberOfSelections });
      if (limitSelection === 'range')
        Object.assign(native, { min: field.minSelections, max: field.maxSelections ?? 1 });
    } else if (type === 'file') {
      native.max = field.multipleFiles === false ? 1 : 200;
      native.accept = field.acceptFileTypes ? split(field.acceptFileTypes) : undefined;
      native.fileKey = String(native.name).replace(/\W/g, '_');
    } else if (type !== 'radio') native.empty = type === 'number' ? 0 : '';
    if (type === 'textarea') native.verbatim = true;
    if (type === 'date') {
      if (preset && isPlain) native.default = preset.slice(0, 10);
      native.format = field.formatDate?.toLowerCase().replace(/m/g, 'M') || undefined;
    }
    return native;
  });
  // These come last, so that every other field keeps its number.
  const kept = list.filter(({ fieldType, elementName }) => fieldType === 'html' && elementName);
  return [...fields, ...kept.map(({ elementName, html }) => ({ type: 'hidden', name: elementName, default: html }))];
}
