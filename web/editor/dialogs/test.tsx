import { Button } from '@mantine/core';
import { IconBolt } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { isObject, readJson } from '../../api/client.ts';
import { Code } from '../../ui/code.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Card, CardRow } from '../../ui/layout.tsx';
import { Notice } from '../../ui/states.tsx';
import { TextEditor } from '../code/text-editor.tsx';
import { stepNamed } from '../model/draft.ts';
import { type State, useEditor } from '../session/editor.ts';
import { useSample } from '../session/sample.ts';
import { listen, start } from '../session/testing.ts';
import { useText } from '../text/index.ts';

/** Comes before a test that lacks an event, or that will change something for real. */
export function TestDialog({
  input,
  foreseen: { trigger, hasEvent, actions, given },
}: NonNullable<State['asking']>): ReactNode {
  const t = useText();
  const editor = useEditor();
  const [text, setText] = useState('{\n  \n}');
  const written = readJson(text);
  const event = isObject(written) ? written : undefined;
  const close = (): void => editor.set({ asking: undefined });
  const run = useMutation({ mutationFn: () => start(editor, { ...input, event: hasEvent ? undefined : event }) });
  const acts = actions.length > 0;
  const { execution, outputOf } = useSample();
  const step = stepNamed(editor.state.draft, trigger);
  const isFromProduction = execution?.mode === 'production' && step && outputOf(step)?.pinned === false;

  function listenInstead(): void {
    close();
    editor.open(step?.id);
    if (step) void listen(editor, step);
  }
  return (
    <FormDialog
      title={t(acts ? 'test.realTitle' : 'test.eventTitle')}
      action={t(acts ? 'test.runReal' : 'test.run')}
      size="lg"
      disabled={!event}
      change={run}
      onSubmit={() => run.mutate()}
      onClose={close}
    >
      {acts && (
        <>
          <Notice tone="warn">{t('test.realHint')}</Notice>
          <Card>
            {actions.map(({ step, systems }) => (
              <CardRow key={step} icon={IconBolt} tone="warn" title={<bdi>{step}</bdi>}>
                <Code>{[...new Set(systems.filter(Boolean))].join(', ')}</Code>
              </CardRow>
            ))}
          </Card>
          {isFromProduction && <p>{t('test.fromProduction')}</p>}
          {given.length > 0 && <p className="muted">{t('test.given', { count: given.length })}</p>}
        </>
      )}
      {!hasEvent && (
        <>
          <p className="muted">{t('test.eventHint', { trigger })}</p>
          <TextEditor syntax="json" label={t('test.event')} invalid={!event} value={text} onChange={setText} />
          <Button variant="subtle" size="xs" me="auto" onClick={listenInstead}>
            {t('test.listenInstead')}
          </Button>
        </>
      )}
    </FormDialog>
  );
}
