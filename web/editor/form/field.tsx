// One value of any shape, with the menu that changes its shape or takes it away.
import { Menu, Tooltip } from '@mantine/core';
import { IconCheck, IconDots, IconInfoCircle } from '@tabler/icons-react';
import { type ReactNode, useMemo, useState } from 'react';
import { formatPath, isObject } from '../../api/client.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { FindingLine } from '../findings.tsx';
import { useText } from '../text/index.ts';
import { Control } from './control.tsx';
import classes from './form.module.css';
import { USUALLY_A_MAP } from './prominence.ts';
import { fits, recast, type Schema, type Shape, shapeFor, shapesOf } from './schema.ts';
import { type ControlProps, optionAt, optionOf, useScope } from './scope.ts';

interface Props extends ControlProps {
  schema: Schema;
  /** With this it is a row of a list or a map, and shows no label. */
  lead?: ReactNode;
  /** The row has no value for now. */
  leadOnly?: boolean;
  onRemove?: (() => void) | undefined;
  /** More entries for its menu. */
  actions?: ReactNode;
}

const nameOf = (shape: Shape): Shape['kind'] | 'number' | 'value' => (shape.kind === 'text' ? shape.reads : shape.kind);

function useShape({ schema, path, value }: Props): { shape: Shape; shapes: Shape[]; wish(shape: Shape): void } {
  const { root, takesExpressions } = useScope();
  const all = useMemo(() => shapesOf(schema, root), [schema, root]);
  const shapes = all.filter(({ kind }) => kind !== 'expression' || takesExpressions(path));
  const [wished, wish] = useState<Shape>();
  const usual =
    (USUALLY_A_MAP.test(String(path.at(-1))) && !schema.type && shapes.find(({ kind }) => kind === 'map')) || shapes[0];
  const preset = schema.default === undefined ? undefined : shapeFor(shapes, schema.default);
  const fitting =
    value === undefined
      ? (wished ?? preset ?? usual)
      : wished && fits(wished, value)
        ? wished
        : shapeFor(shapes, value);
  // It keeps its shape when it is emptied.
  if (value !== undefined && fitting !== wished && shapes.includes(fitting as Shape)) wish(fitting);
  return { shape: fitting ?? { kind: 'json' }, shapes, wish };
}

export function Field(props: Props): ReactNode {
  const { schema, lead, leadOnly, onRemove, actions, ...control } = props;
  const { label, path, value, onChange } = control;
  const t = useText();
  const { root, findings, readOnly } = useScope();
  const { shape, shapes, wish } = useShape(props);
  const name = formatPath(path);
  const own = path.length === 1 ? findings.filter((finding) => optionOf(finding) === name) : [];
  const invalid = value !== undefined && findings.some(({ field, level }) => field === name && level === 'error');

  const menu = !readOnly && (shapes.length > 1 || onRemove) && (
    <Menu>
      <Menu.Target>
        <IconButton icon={IconDots} size="sm" className={classes.menu} label={t('form.menu', { label })} />
      </Menu.Target>
      <Menu.Dropdown miw={170}>
        {shapes.length > 1 && <Menu.Label>{t('form.writeAs')}</Menu.Label>}
        {shapes.length > 1 &&
          [...shapes.entries()].map(([index, each]) => (
            <Menu.Item
              key={index}
              rightSection={each === shape && <IconCheck size={14} />}
              onClick={() => {
                wish(each);
                onChange(recast(value, each, root));
              }}
            >
              {t(`form.shape.${nameOf(each)}`)}
            </Menu.Item>
          ))}
        {shapes.length > 1 && onRemove && <Menu.Divider />}
        {actions}
        {onRemove && <Menu.Item onClick={onRemove}>{t('form.remove')}</Menu.Item>}
      </Menu.Dropdown>
    </Menu>
  );
  const input = <Control {...control} shape={shape} schema={schema} invalid={invalid} />;
  if (leadOnly) return <div className={classes.row}>{lead}</div>;
  if (lead !== undefined) {
    const isTall = ['map', 'list', 'json'].includes(shape.kind) || (isObject(value) && Boolean(lead));
    return (
      <div className={classes.row} data-tall={isTall || undefined} data-shape={shape.kind}>
        {lead}
        <div className={classes.rowValue}>{input}</div>
        {menu}
      </div>
    );
  }
  return (
    <div className={classes.field} data-shape={shape.kind} data-option={optionAt(path)}>
      <div className={classes.label}>
        {shape.kind === 'flag' && input}
        <span>{label}</span>
        {schema.description && (
          <Tooltip label={<bdi>{schema.description.replaceAll('`', '')}</bdi>} multiline maw={320} openDelay={150}>
            <IconInfoCircle size={13} role="img" aria-label={schema.description} className={classes.about} />
          </Tooltip>
        )}
        {menu}
      </div>
      {shape.kind !== 'flag' && input}
      {own.map((finding) => (
        <FindingLine
          key={finding.field + finding.message}
          finding={finding}
          place={finding.field === name ? undefined : finding.field}
        />
      ))}
    </div>
  );
}
