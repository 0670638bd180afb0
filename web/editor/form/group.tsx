import { Button, Combobox, useCombobox } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import type { Json, JsonObject } from '../../api/client.ts';
import { isObject } from '../../api/client.ts';
import { useLanguage } from '../../i18n/text.ts';
import { useNames } from '../../steps/use-names.ts';
import { useCommonText } from '../../ui/text/index.ts';
import { useText } from '../text/index.ts';
import { Field } from './field.tsx';
import classes from './form.module.css';
import { isForImports, upFrontIn } from './prominence.ts';
import type { Schema } from './schema.ts';
import { type ControlProps, optionAt, optionOf, useScope } from './scope.ts';

interface Props extends Omit<ControlProps, 'label'> {
  schema: Schema;
  /** A field that something else shows. */
  hidden?: string;
  /** Default: by `upFrontIn`. */
  upFront?: string[];
}

const UNKNOWN: Schema = {};
const BODIES = ['json', 'jsonText', 'jsonFields', 'form', 'multipart', 'body', 'file'];

function withField(fields: JsonObject, name: string, value: Json | undefined): JsonObject {
  const { [name]: _old, ...others } = fields;
  return value === undefined ? others : { ...fields, [name]: value };
}

/** The fields of an object: those that matter or are set, and a list to add the others from. */
export function Group({ schema, hidden, upFront, path, value, onChange }: Props): ReactNode {
  const names = useNames();
  const { type, findings, readOnly } = useScope();
  const fields = isObject(value) ? value : {};
  const { properties = {}, required = [] } = schema;
  const within = optionAt(path) || type;
  // A field that was once shown stays when it is emptied.
  const [added, setAdded] = useState<string[]>([]);
  const faulted =
    path.length === 0
      ? findings.flatMap((each) => optionOf(each) ?? []).filter((name) => Object.hasOwn(properties, name))
      : [];
  const first = (upFront ?? upFrontIn(schema, within)).filter(
    (name) => !(name === 'json' && lacksJsonBody(within, fields)),
  );
  const later = [...new Set([...added, ...Object.keys(fields)])].filter((name) => !first.includes(name));
  if (later.length > added.filter((name) => !first.includes(name)).length) setAdded([...new Set([...added, ...later])]);
  const shown = [...new Set([...first, ...later, ...faulted])].filter(
    (name) => name !== hidden && (!readOnly || name in fields || required.includes(name) || faulted.includes(name)),
  );

  function set(name: string, next: Json | undefined): void {
    const changed = withField(fields, name, next);
    onChange(Object.keys(changed).length > 0 ? changed : undefined);
  }

  function remove(name: string): void {
    setAdded(added.filter((each) => each !== name));
    set(name, undefined);
  }

  const others = Object.entries(properties).filter(([name]) => name !== hidden && !shown.includes(name));
  return (
    <div className={classes.group}>
      {shown.map((name) => (
        <Field
          key={name}
          schema={Object.hasOwn(properties, name) ? (properties[name] as Schema) : UNKNOWN}
          label={names.option(name, within)}
          path={[...path, name]}
          value={Object.hasOwn(fields, name) ? fields[name] : undefined}
          onChange={(next) => set(name, next)}
          onRemove={
            later.includes(name) || (name in fields && !required.includes(name)) ? () => remove(name) : undefined
          }
        />
      ))}
      {!readOnly && others.length > 0 && (
        <AddOption options={others} within={within} onAdd={(name) => setAdded([...added, name])} />
      )}
    </div>
  );
}

/** A request that only reads, or that has a body of another kind, is not offered one of JSON. */
function lacksJsonBody(within: string, fields: JsonObject): boolean {
  const body = BODIES.find((name) => name in fields);
  return (
    within === 'http' && body !== 'json' && (body !== undefined || /^(GET|HEAD)$/i.test(String(fields.method ?? 'GET')))
  );
}

function AddOption({
  options,
  within,
  onAdd,
}: {
  options: [string, Schema][];
  within: string;
  onAdd(name: string): void;
}): ReactNode {
  const t = useText();
  const common = useCommonText();
  const names = useNames();
  const { language } = useLanguage();
  const [query, setQuery] = useState('');
  const store = useCombobox({ onDropdownOpen: () => store.focusSearchInput(), onDropdownClose: () => setQuery('') });
  const matching = options.filter(([name]) =>
    `${names.option(name, within)} ${name}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const rowsOf = (forImports: boolean): ReactNode[] =>
    matching
      .filter(([name]) => isForImports(name) === forImports)
      .map(([name, { description }]) => (
        <Combobox.Option key={name} value={name} className={classes.offer}>
          {names.option(name, within)}
          {language === 'en' && description && <span className="muted">{description.replaceAll('`', '')}</span>}
        </Combobox.Option>
      ));
  return (
    <Combobox
      store={store}
      width={320}
      position="bottom-start"
      keepMounted={false}
      onOptionSubmit={(name) => {
        onAdd(name);
        store.closeDropdown();
        store.focusTarget();
      }}
    >
      <Combobox.Target withAriaAttributes={false} targetType="button">
        <Button
          variant="subtle"
          size="xs"
          className={classes.add}
          leftSection={<IconPlus size={14} />}
          onClick={() => store.toggleDropdown()}
        >
          {t('form.addOption')}
        </Button>
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Search
          aria-label={common('search')}
          placeholder={common('search')}
          value={query}
          onChange={({ target }) => {
            setQuery(target.value);
            requestAnimationFrame(() => store.selectFirstOption());
          }}
        />
        <Combobox.Options className={classes.offers} aria-label={t('form.addOption')} tabIndex={0}>
          {rowsOf(false)}
          {rowsOf(true).length > 0 && <Combobox.Group label={t('form.forImports')}>{rowsOf(true)}</Combobox.Group>}
          {matching.length === 0 && <Combobox.Empty>{common('noMatch')}</Combobox.Empty>}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
