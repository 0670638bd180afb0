import { useDebouncedValue } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import type { InputOf, Json } from '../../api/client.ts';
import { readJson } from '../../api/client.ts';
import { useApi } from '../../api/hooks.ts';
import type { Syntax } from '../code/extensions.ts';
import { TextEditor } from '../code/text-editor.tsx';
import { isSame } from '../model/draft.ts';
import { useText } from '../text/index.ts';
import classes from './form.module.css';
import { USUALLY_PROSE } from './prominence.ts';
import { isTemplate, read } from './schema.ts';
import { type ControlProps, useScope } from './scope.ts';

/** These exist only while the step runs. */
const NOT_YET_KNOWN = /\$(response|request|pageCount|fromAI|tool)\b/;
const LONGEST_PREVIEWED = 4000;

/** The text as it is typed, such as `1.50`, for as long as it stands for the value. */
function useTyped(
  value: Json | undefined,
  textOf: (value: Json) => string,
): [string, (text: string, value: Json | undefined) => void] {
  const [typed, setTyped] = useState<{ text: string; value: Json | undefined }>();
  const text = typed && isSame(typed.value, value) ? typed.text : value === undefined ? '' : textOf(value);
  return [text, (text, value) => setTyped({ text, value })];
}

interface Props extends ControlProps {
  reads: Parameters<typeof read>[1];
  isDuration?: boolean | undefined;
  preset?: Json | undefined;
  invalid?: boolean;
  placeholder?: string;
}

export function TextControl({
  label,
  path,
  value,
  onChange,
  reads,
  isDuration,
  preset,
  invalid,
  placeholder,
}: Props): ReactNode {
  const t = useText();
  const { type, readOnly, takesExpressions, knowledge, sample, onPaste } = useScope();
  const [text, keep] = useTyped(value, String);
  const hasExpressions = takesExpressions(path);
  const isCode = path.length === 1 && (path[0] === 'code' || (type === 'sort' && path[0] === 'compare'));
  const isProse = path.length === 1 && USUALLY_PROSE.test(String(path[0]));
  const syntax: Syntax = isCode ? 'javascript' : isProse ? 'prose' : hasExpressions ? 'line' : 'plain';
  const example = isCode ? 'return $input.all();' : isDuration ? '30s, 10m, 2h, 7d' : placeholder;
  return (
    <div className={classes.text}>
      <TextEditor
        {...{ syntax, label, readOnly, invalid, onPaste }}
        knowledge={hasExpressions || isCode ? knowledge : undefined}
        placeholder={preset === undefined || typeof preset === 'object' ? example : String(preset)}
        value={text}
        onChange={(typed) => {
          const next = typed === '' ? undefined : read(typed, reads);
          keep(typed, next);
          onChange(next);
        }}
      />
      {reads === 'value' && /number|boolean/.test(typeof value) && (
        <small>{t(typeof value === 'number' ? 'form.shape.number' : 'form.shape.flag')}</small>
      )}
      {hasExpressions && sample && isTemplate(text) && text.length < LONGEST_PREVIEWED && !NOT_YET_KNOWN.test(text) && (
        <Preview {...sample} text={text} />
      )}
    </div>
  );
}

function Preview({ text: typed, ...sample }: InputOf<'GET /workflows/:id/preview'>): ReactNode {
  const t = useText();
  const [text] = useDebouncedValue(typed, 150);
  const { data } = useApi('GET /workflows/:id/preview', { ...sample, text }, { keep: true });
  const { value, error } = data ?? {};
  const shown = error?.message ?? (typeof value === 'string' && value !== '' ? value : JSON.stringify(value));
  return (
    <output
      className={classes.preview}
      data-tone={error ? 'bad' : data && value === undefined ? 'warn' : 'plain'}
      aria-live="off"
      title={shown?.slice(0, 2000)}
    >
      <bdi>{data && (shown?.slice(0, 400) ?? t('form.noValue'))}</bdi>
    </output>
  );
}

/** Text that is not JSON stays in the field, and the value stays as it last was. */
export function JsonControl({ label, value, onChange }: ControlProps): ReactNode {
  const t = useText();
  const { readOnly, knowledge } = useScope();
  const [text, keep] = useTyped(value, (each) => JSON.stringify(each, null, 2));
  const isBroken = readJson(text) === undefined && text.trim() !== '';
  return (
    <>
      <TextEditor
        {...{ label, readOnly, knowledge }}
        syntax="json"
        invalid={isBroken}
        value={text}
        onChange={(typed) => {
          const written = readJson(typed);
          const next = written === undefined && typed.trim() !== '' ? value : written;
          keep(typed, next);
          if (!isSame(next, value)) onChange(next);
        }}
      />
      {isBroken && (
        <output className={classes.preview} data-tone="bad">
          {t('form.notJson')}
        </output>
      )}
    </>
  );
}
