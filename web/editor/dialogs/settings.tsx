import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { plainJson } from '../../api/client.ts';
import { SidePanel } from '../../ui/side-panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useCommonText } from '../../ui/text/index.ts';
import { Group } from '../form/group.tsx';
import type { Schema } from '../form/schema.ts';
import { ScopeContext } from '../form/scope.ts';
import { useCatalog } from '../session/catalog.ts';
import { useEditor, useEditorState } from '../session/editor.ts';
import { useText } from '../text/index.ts';

/** The workflow's own fields. Like the rest of the draft, they count once it is published. */
export function SettingsDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useText();
  const common = useCommonText();
  const editor = useEditor();
  const { id, $schema, code, ...own } = useEditorState((state) => state.draft.own);
  const findings = useEditorState((state) => state.findings).filter(({ step }) => !step);
  const write = (fields = {}): void =>
    editor.change((draft) => ({ ...draft, own: plainJson({ $schema, id, ...fields }) }), 'own');
  return (
    <SidePanel title={t('settings.title')} onClose={onClose}>
      <Loaded query={useCatalog()}>
        {({ workflow }) => (
          <ScopeContext
            value={{
              root: workflow as Schema,
              type: 'every workflow',
              findings,
              readOnly: editor.readOnly,
              takesExpressions: (path) => path.at(-1) === 'key',
            }}
          >
            <Stack>
              <p className="muted">{t('settings.hint')}</p>
              <Group schema={workflow as Schema} path={[]} value={own} onChange={(fields) => write(fields ?? {})} />
              <Button variant="filled" ms="auto" onClick={onClose}>
                {common('done')}
              </Button>
            </Stack>
          </ScopeContext>
        )}
      </Loaded>
    </SidePanel>
  );
}
