import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, type InputOf, isObject, type JsonObject, listAll, readJson } from '../../api/client.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/states.tsx';
import { TextEditor } from '../code/text-editor.tsx';
import { useEditor } from '../session/editor.ts';
import { pin } from '../session/testing.ts';
import { useText } from '../text/index.ts';

interface Props {
  step: string;
  output: number;
  /** The items to start from. */
  from: InputOf<'GET /executions/:id/items'> | undefined;
  onClose(): void;
}

export function PinDialog({ step, output, from, onClose }: Props): ReactNode {
  const t = useText();
  const editor = useEditor();
  const known = useQuery({
    queryKey: ['items to pin', from],
    queryFn: async () => (from ? await listAll(api, 'GET /executions/:id/items', from) : [{ json: {} }]),
    select: (items) =>
      JSON.stringify(
        items.map(({ json }) => json),
        null,
        2,
      ),
    meta: { live: false },
  });
  const [typed, setTyped] = useState<string>();
  const text = typed ?? known.data ?? '';
  const items = [readJson(text)].flat();
  const isRight = items.every(isObject);
  const change = useMutation({
    mutationFn: () => pin(editor, step, { items: items as JsonObject[], output }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={t('pin.write')}
      action={t('pin.pin')}
      size="lg"
      disabled={!isRight}
      change={change}
      onSubmit={() => change.mutate()}
      onClose={onClose}
    >
      <p className="muted">{t('pin.writeHint')}</p>
      <Loaded query={known}>
        {() => <TextEditor syntax="json" label={t('pin.items')} invalid={!isRight} value={text} onChange={setTyped} />}
      </Loaded>
    </FormDialog>
  );
}
