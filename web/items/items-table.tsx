import { UnstyledButton, VisuallyHidden } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isObject } from '../api/client.ts';
import { Dialog } from '../ui/dialog.tsx';
import classes from './items.module.css';
import { type FieldPath, type FieldProps, JsonView } from './json-view.tsx';
import { Files, type ItemSource, type ShownItem } from './source.tsx';
import { useText } from './text/index.ts';
import { useWindow } from './use-window.ts';

const ROW_HEIGHT = 30;
const MOST_COLUMNS = 40;
const SAMPLED_ITEMS = 50;
const CELL_CHARACTERS = 120;
const ENVELOPE = ['headers', 'params', 'query'];

const fieldOf = (value: unknown, name: string | number): unknown =>
  isObject(value) && Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined;

/** A field that holds a few others, such as a webhook's `body`, gives each of them a column. */
function columnsOf(items: ShownItem[]): FieldPath[] {
  const names = (values: unknown[]): string[] => [...new Set(values.filter(isObject).flatMap(Object.keys))];
  const outer = names(items.map(({ json }) => json));
  // People look for what a caller sent, not for how it came.
  const isEnvelope = (name: string): number => Number(outer.includes('body') && ENVELOPE.includes(name));
  return outer
    .sort((a, b) => isEnvelope(a) - isEnvelope(b))
    .flatMap((name) => {
      const values = items.map(({ json }) => fieldOf(json, name)).filter((value) => value !== undefined);
      const inner = values.every(isObject) && name !== 'headers' ? names(values) : [];
      return inner.length > 0 && inner.length <= 12 ? inner.map((each) => [name, each]) : [[name]];
    });
}

function glimpse(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return String(value).slice(0, CELL_CHARACTERS);
  if (Array.isArray(value))
    return `[${
      depth > 0
        ? '…'
        : value
            .slice(0, 8)
            .map((each) => glimpse(each, 1))
            .join(', ')
    }${depth === 0 && value.length > 8 ? ', …' : ''}]`;
  if (depth > 0) return '{…}';
  const entries = Object.entries(value).map(([name, each], index) =>
    index < 8 ? `${name}: ${glimpse(each, 1)}` : '…',
  );
  return `{${entries.slice(0, 9).join(', ')}}`;
}

export function ItemsTable({ source, fieldProps }: { source: ItemSource; fieldProps?: FieldProps }): ReactNode {
  const t = useText();
  const { scroller, rows, before, after } = useWindow(source, ROW_HEIGHT, 10);
  const [opened, setOpened] = useState<{ number: number; item: ShownItem }>();
  const indexes = [...Array(Math.min(source.length, SAMPLED_ITEMS)).keys(), ...rows.map(({ index }) => index)];
  const sample = indexes.flatMap((index) => source.at(index) ?? []);
  const allColumns = columnsOf(sample);
  const columns = allColumns.slice(0, MOST_COLUMNS);
  const hasFiles = sample.some(({ files }) => files);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={scroller} className={classes.scroller} dir="ltr" tabIndex={0} aria-label={t('items')}>
      <table className={classes.table} aria-rowcount={source.length + 1}>
        <thead>
          <tr>
            <th>
              <VisuallyHidden>{t('number')}</VisuallyHidden>
            </th>
            {hasFiles && <th>{t('files')}</th>}
            {columns.map((path) => (
              <th key={JSON.stringify(path)} {...fieldProps?.(path, path.reduce(fieldOf, sample[0]?.json))}>
                {path.length > 1 && <bdi className="muted">{path[0]}.</bdi>}
                <bdi>{path.at(-1)}</bdi>
              </th>
            ))}
            {allColumns.length > MOST_COLUMNS && (
              <th className="muted" dir="auto">
                {t('moreColumns', { count: allColumns.length - MOST_COLUMNS })}
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          <tr style={{ height: before }} />
          {rows.map(({ index }) => {
            const item = source.at(index);
            const number = index + 1;
            return (
              <tr key={index} aria-rowindex={number + 1}>
                <td>
                  <UnstyledButton
                    aria-label={t('open', { number })}
                    onClick={() => item && setOpened({ number, item })}
                  >
                    {number}
                  </UnstyledButton>
                </td>
                {hasFiles && <td>{item && <Files item={item} source={source} />}</td>}
                {columns.map((path) => {
                  const value = path.reduce(fieldOf, item?.json);
                  return (
                    <td
                      key={JSON.stringify(path)}
                      className={classes.value}
                      data-type={typeof value}
                      onDoubleClick={() => item && setOpened({ number, item })}
                    >
                      {value !== undefined && (
                        <bdi dir={typeof value === 'string' ? undefined : 'ltr'}>{glimpse(value)}</bdi>
                      )}
                    </td>
                  );
                })}
              </tr>
            );
          })}
          <tr style={{ height: after }} />
        </tbody>
      </table>
      {opened && (
        <Dialog title={t('item', { number: opened.number })} size="xl" onClose={() => setOpened(undefined)}>
          <JsonView value={opened.item.json} />
        </Dialog>
      )}
    </section>
  );
}
