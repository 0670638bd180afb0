// Conditions: comparisons, joined by "all" or "any" to any depth.
import { Button, Group as Line, Menu, NativeSelect, SegmentedControl } from '@mantine/core';
import { IconDots, IconPlus } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import type { Json, JsonObject } from '../../api/client.ts';
import { isObject } from '../../api/client.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { useText } from '../text/index.ts';
import { Field } from './field.tsx';
import classes from './form.module.css';
import { Group } from './group.tsx';
import type { Schema } from './schema.ts';
import { type ControlProps, useScope } from './scope.ts';
import { TextControl } from './text-controls.tsx';

interface Props extends ControlProps {
  schema: Schema;
  onRemove?: (() => void) | undefined;
}

const TESTS = [
  'equals',
  'greaterThan',
  'lessThan',
  'atLeast',
  'atMost',
  'contains',
  'startsWith',
  'endsWith',
  'matches',
  'present',
  'empty',
] as const;
const FINE_POINTS = ['ignoreCase', 'as', 'convert'];
const BLANK = { value: '', equals: '' };
const ANYTHING: Schema = {};

function withoutNot(value: Json | undefined): { inner: Json | undefined; isNot: boolean } {
  if (!isObject(value) || value.not === undefined) return { inner: value, isNot: false };
  const { inner, isNot } = withoutNot(value.not);
  return { inner, isNot: !isNot };
}

const negated = (inner: Json, isNot: boolean): Json => (isNot ? { not: inner } : inner);

/** A single comparison is written bare, and becomes a list when a second is added. */
export function Condition(props: Props): ReactNode {
  const t = useText();
  const { readOnly } = useScope();
  const { value = BLANK, path, onChange, onRemove } = props;
  const { inner, isNot } = withoutNot(value);
  const joiner = (['all', 'any'] as const).find((each) => isObject(inner) && Array.isArray(inner[each]));
  const parts = joiner ? ((inner as JsonObject)[joiner] as Json[]) : [value];

  function set(next: Json[]): void {
    const isBare = next.length === 1 && !onRemove && !(joiner && isNot);
    if (next.length === 0) (onRemove ?? onChange)(undefined);
    else onChange(isBare ? next[0] : negated({ [joiner ?? 'all']: next }, joiner !== undefined && isNot));
  }
  return (
    <div className={onRemove ? `${classes.rows} ${classes.inset}` : classes.rows}>
      {joiner && (
        <SegmentedControl
          className={classes.joiner}
          aria-label={t('condition.joiner')}
          readOnly={readOnly}
          value={isNot ? `not-${joiner}` : joiner}
          onChange={(chosen) => onChange(negated({ [chosen.replace('not-', '')]: parts }, chosen.startsWith('not-')))}
          data={(['all', 'any', 'not-any', 'not-all'] as const).map((each) => ({
            value: each,
            label: t(`condition.${each}`),
          }))}
        />
      )}
      {[...parts.entries()].map(([index, part]) => {
        const within = withoutNot(part).inner;
        const Part = isObject(within) && (within.all || within.any) ? Condition : Comparison;
        const remove = (): void => set(parts.toSpliced(index, 1));
        return (
          <Part
            key={index}
            {...props}
            path={joiner ? [...path, joiner, index] : path}
            value={part}
            onChange={(next = BLANK) => set(parts.with(index, next))}
            onRemove={joiner && remove}
          />
        );
      })}
      {!readOnly && (
        <Line gap={4}>
          <Button
            variant="subtle"
            size="xs"
            className={classes.add}
            leftSection={<IconPlus size={14} />}
            onClick={() => set([...parts, BLANK])}
          >
            {t('condition.add')}
          </Button>
          {joiner && (
            <Button
              variant="subtle"
              size="xs"
              c="var(--accent)"
              onClick={() => set([...parts, { [joiner === 'all' ? 'any' : 'all']: [BLANK] }])}
            >
              {t('condition.addGroup')}
            </Button>
          )}
        </Line>
      )}
    </div>
  );
}

function Comparison({ schema, path, value: written, onChange, onRemove }: Props): ReactNode {
  const t = useText();
  const { readOnly } = useScope();
  const { inner, isNot } = withoutNot(written);
  const fields = isObject(inner) ? inner : { value: inner ?? '' };
  const test = isObject(inner) ? (TESTS.find((each) => each in inner || inner.is === each) ?? 'equals') : 'true';
  const fine = Object.fromEntries(Object.entries(fields).filter(([name]) => FINE_POINTS.includes(name)));
  const [showsFine, setShowsFine] = useState(false);
  const { value: left = '', [test]: right = '' } = fields;

  function set(next: { test?: string; isNot?: boolean; left?: Json; right?: Json; fine?: JsonObject }): void {
    const all = { test: test as string, isNot, left, right, fine, ...next };
    const against: JsonObject =
      all.test === 'present' || all.test === 'empty' ? { is: all.test } : { [all.test]: all.right };
    // A bare expression would stand for the whole condition, which then has no rows to show it in.
    const truth = onRemove || all.isNot ? all.left : { all: [all.left] };
    onChange(negated(all.test === 'true' ? truth : { value: all.left, ...against, ...all.fine }, all.isNot));
  }
  const side = (value: Json): Json | undefined => (value === '' ? undefined : value);
  return (
    <div className={classes.comparison}>
      <TextControl
        reads={typeof left === 'string' ? 'text' : 'value'}
        label={t('condition.value')}
        placeholder={t('condition.value')}
        path={[...path, 'value']}
        value={typeof left === 'object' ? `{{ ${JSON.stringify(left)} }}` : side(left)}
        onChange={(next = '') => set({ left: next })}
      />
      {!readOnly && (
        <Menu>
          <Menu.Target>
            <IconButton
              icon={IconDots}
              size="sm"
              className={classes.menu}
              label={t('form.menu', { label: t('condition.value') })}
            />
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item disabled={test === 'true'} onClick={() => setShowsFine(true)}>
              {t('condition.fine')}
            </Menu.Item>
            {onRemove && <Menu.Item onClick={onRemove}>{t('form.remove')}</Menu.Item>}
          </Menu.Dropdown>
        </Menu>
      )}
      <Field
        lead={
          <NativeSelect
            className={classes.key}
            aria-label={t('condition.test')}
            disabled={readOnly}
            value={`${isNot ? 'not' : 'is'} ${test}`}
            onChange={({ target }) =>
              set({ isNot: target.value.startsWith('not'), test: target.value.split(' ')[1] ?? test })
            }
            data={([...TESTS, 'true'] as const).flatMap((each) =>
              (['is', 'not'] as const).map((sense) => ({
                value: `${sense} ${each}`,
                label: t(`condition.${sense}.${each}`),
              })),
            )}
          />
        }
        leadOnly={['present', 'empty', 'true'].includes(test)}
        schema={ANYTHING}
        label={t('condition.other')}
        path={[...path, test]}
        value={side(right)}
        onChange={(next = '') => set({ right: next })}
      />
      {(showsFine || Object.keys(fine).length > 0) && test !== 'true' && (
        <Group
          schema={{
            properties: Object.fromEntries(FINE_POINTS.map((name) => [name, schema.properties?.[name] ?? {}])),
          }}
          upFront={showsFine ? FINE_POINTS : []}
          path={path}
          value={fine}
          onChange={(next = {}) => set({ fine: next as JsonObject })}
        />
      )}
    </div>
  );
}
