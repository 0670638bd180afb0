import { NativeSelect, Switch } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Json } from '../../api/client.ts';
import { isObject } from '../../api/client.ts';
import { useNames } from '../../steps/use-names.ts';
import { useText } from '../text/index.ts';
import { Condition } from './condition.tsx';
import classes from './form.module.css';
import { Group } from './group.tsx';
import { CredentialPicker, WorkflowPicker } from './pickers.tsx';
import { ListRows, MapRows } from './rows.tsx';
import { isTemplate, type Schema, type Shape, variantOf } from './schema.ts';
import { type ControlProps, optionAt, useScope } from './scope.ts';
import { JsonControl, TextControl } from './text-controls.tsx';

interface Props extends ControlProps {
  shape: Shape;
  schema: Schema;
  invalid: boolean;
}

export function Control({ shape, schema, invalid, ...control }: Props): ReactNode {
  const { readOnly } = useScope();
  const { label, path, value, onChange } = control;
  const option = optionAt(path);
  switch (shape.kind) {
    case 'text':
      if (shape.reads === 'text' && !isTemplate(value) && option === 'credential')
        return <CredentialPicker {...control} kinds={schema.credentialKinds} />;
      if (shape.reads === 'text' && !isTemplate(value) && /^(error)?workflow$/i.test(option))
        return <WorkflowPicker {...control} />;
      return <TextControl {...control} {...shape} preset={schema.default} invalid={invalid} />;
    case 'expression':
      return <TextControl {...control} reads="text" preset="{{ }}" invalid={invalid} />;
    case 'flag':
      return (
        <Switch
          size="xs"
          withThumbIndicator={false}
          aria-label={label}
          disabled={readOnly}
          checked={(value ?? schema.default) === true}
          onChange={({ target }) => onChange(target.checked === schema.default ? undefined : target.checked)}
        />
      );
    case 'choice':
      return <Choice {...control} shape={shape} preset={schema.default} />;
    case 'list':
      return <ListRows {...control} of={shape.of} preset={schema.default} />;
    case 'map':
      return <MapRows {...control} of={shape.of} />;
    case 'group':
      return (
        <div className={classes.inset}>
          <Group {...control} schema={shape.schema} />
        </div>
      );
    case 'condition':
      return <Condition {...control} schema={shape.schema} />;
    default:
      return <JsonControl {...control} />;
  }
}

function Choice({
  shape,
  preset,
  ...control
}: ControlProps & { shape: Shape & { kind: 'choice' }; preset: Json | undefined }): ReactNode {
  const t = useText();
  const names = useNames();
  const { readOnly } = useScope();
  const { label, path, value, onChange } = control;
  const { choices, variants } = shape;
  const variant = variantOf(variants, value);
  const values = [...choices, ...variants.map((each) => each.value)];
  const chosen = variant ? choices.length + variants.indexOf(variant) : choices.indexOf(value ?? preset ?? null);

  function choose(index: number): void {
    const next = variants[index - choices.length];
    const kept = Object.entries(isObject(value) ? value : {}).filter(
      ([name]) => name !== variant?.field && next?.schema.properties?.[name],
    );
    const isPreset = choices[index] === preset && typeof path.at(-1) === 'string';
    onChange(next ? { [next.field]: next.value, ...Object.fromEntries(kept) } : isPreset ? undefined : choices[index]);
  }
  return (
    <>
      <NativeSelect
        aria-label={label}
        disabled={readOnly}
        value={chosen}
        onChange={({ target }) => choose(Number(target.value))}
        data={[
          ...(preset === undefined ? [{ value: '-1', label: t('form.unset') }] : []),
          ...values.map((each, index) => ({ value: String(index), label: names.choice(String(each), optionAt(path)) })),
        ]}
      />
      {variant && (
        <div className={classes.inset}>
          <Group key={variants.indexOf(variant)} {...control} schema={variant.schema} hidden={variant.field} />
        </div>
      )}
    </>
  );
}
