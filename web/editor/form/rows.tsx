// Lists, and names with values.
import { Button, Menu, TextInput } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import type { Json } from '../../api/client.ts';
import { isObject } from '../../api/client.ts';
import { FIELD_TYPE } from '../code/extensions.ts';
import { isSame, newId } from '../model/draft.ts';
import { freeName } from '../model/names.ts';
import { useText } from '../text/index.ts';
import { Field } from './field.tsx';
import classes from './form.module.css';
import type { Schema } from './schema.ts';
import { type ControlProps, useScope } from './scope.ts';

interface Row {
  id: string;
  name: string;
  value: Json | undefined;
}

/** Rows that are still blank are in the form and not yet in the file. A change from elsewhere, such as undo, replaces them. */
function useRows(
  { value, onChange }: ControlProps,
  rowsOf: (value: Json | undefined) => Omit<Row, 'id'>[],
  writtenOf: (rows: Row[]) => Json | undefined,
): [Row[], (rows: Row[]) => void] {
  const fresh = (): { rows: Row[]; value: Json | undefined } => ({
    value,
    rows: rowsOf(value).map((row) => ({ ...row, id: newId() })),
  });
  const [held, hold] = useState(fresh);
  if (!isSame(held.value, value)) hold(fresh());
  return [
    held.rows,
    (rows) => {
      const written = writtenOf(rows);
      hold({ rows, value: written });
      if (!isSame(written, value)) onChange(written);
    },
  ];
}

const changed = (rows: Row[], id: string, some: Partial<Row>): Row[] =>
  rows.map((row) => (row.id === id ? { ...row, ...some } : row));

export function ListRows({
  of,
  preset,
  ...control
}: ControlProps & { of: Schema; preset: Json | undefined }): ReactNode {
  const t = useText();
  const { label, path } = control;
  const [rows, setRows] = useRows(
    control,
    (value = preset) => (Array.isArray(value) ? value.map((each) => ({ name: '', value: each })) : []),
    (rows) => {
      const values = rows.flatMap(({ value }) => (value === undefined ? [] : [value]));
      return values.length > 0 ? values : undefined;
    },
  );
  return (
    <div className={classes.rows}>
      {rows.map((row, index) => (
        <Field
          key={row.id}
          lead={null}
          schema={of}
          label={`${label} ${index + 1}`}
          path={[...path, index]}
          value={row.value}
          onChange={(value) => setRows(changed(rows, row.id, { value }))}
          onRemove={() => setRows(rows.toSpliced(index, 1))}
          actions={
            index > 0 && (
              <Menu.Item onClick={() => setRows(rows.toSpliced(index, 1).toSpliced(index - 1, 0, row))}>
                {t('form.moveUp')}
              </Menu.Item>
            )
          }
        />
      ))}
      <AddRow
        label={label}
        onAdd={(_name, value) => setRows([...rows, { id: newId(), name: '', value }])}
        takesFields={!of.properties}
      />
    </div>
  );
}

export function MapRows({ of, ...control }: ControlProps & { of: Schema }): ReactNode {
  const t = useText();
  const { readOnly } = useScope();
  const { label, path } = control;
  const [rows, setRows] = useRows(
    control,
    (value) => Object.entries(isObject(value) ? value : {}).map(([name, value]) => ({ name, value })),
    (rows) => {
      const named = rows.filter(({ name }) => name !== '').map(({ name, value = '' }) => [name, value]);
      return named.length > 0 ? Object.fromEntries(named) : undefined;
    },
  );
  const add = (name: string, value: Json | undefined): void =>
    setRows([...rows, { id: newId(), name: name && freeName(name, new Set(rows.map((row) => row.name))), value }]);
  return (
    <div className={classes.rows}>
      {rows.map(({ id, name, value }, index) => (
        <Field
          key={id}
          lead={
            <TextInput
              dir="ltr"
              className={classes.key}
              aria-label={t('form.nameIn', { label, number: index + 1 })}
              placeholder={t('form.name')}
              autoFocus={name === '' && value === undefined}
              readOnly={readOnly}
              error={name === '' ? value !== undefined : rows.findLastIndex((row) => row.name === name) !== index}
              value={name}
              onChange={({ target }) => setRows(changed(rows, id, { name: target.value }))}
            />
          }
          schema={of}
          label={name || t('form.value')}
          path={[...path, name]}
          value={value}
          onChange={(value) => setRows(changed(rows, id, { value }))}
          onRemove={() => setRows(rows.toSpliced(index, 1))}
        />
      ))}
      <AddRow label={label} onAdd={add} takesFields />
    </div>
  );
}

/** A field that is dropped on it becomes a row, under its own name. */
function AddRow({
  label,
  onAdd,
  takesFields,
}: {
  label: string;
  onAdd(name: string, value?: string): void;
  takesFields: boolean;
}): ReactNode {
  const t = useText();
  const { readOnly } = useScope();
  const [isOver, setOver] = useState(false);

  function hover(event: DragEvent): void {
    if (!takesFields || !event.dataTransfer.types.includes(FIELD_TYPE)) return;
    event.preventDefault();
    setOver(true);
  }

  function drop(event: DragEvent): void {
    event.preventDefault();
    setOver(false);
    const field = event.dataTransfer.getData(FIELD_TYPE);
    const [, bare, inQuotes] = /(?:\.([^.[\]]+)|\['(.*)'\])(?:\[\d+\])*$/.exec(field) ?? [];
    onAdd(bare ?? inQuotes ?? '', `{{ ${field} }}`);
  }
  return (
    !readOnly && (
      <Button
        size="xs"
        className={classes.addRow}
        data-over={isOver || undefined}
        aria-label={t('form.addTo', { label })}
        leftSection={<IconPlus size={14} />}
        onClick={() => onAdd('')}
        onDragOver={hover}
        onDragLeave={() => setOver(false)}
        onDrop={drop}
      >
        {t('form.add')}
      </Button>
    )
  );
}
