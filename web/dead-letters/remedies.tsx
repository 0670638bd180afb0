import { Button, Menu } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useChange } from '../api/hooks.ts';
import { useCan } from '../api/session.ts';
import { RowMenu } from '../ui/list.tsx';
import { useText } from './text/index.ts';
import { VerdictDialog } from './verdicts.tsx';

interface Props {
  id: string;
  /** It is one of many, and does not stand out. */
  quiet?: boolean;
  /** Another version is published than the one that failed, and may be the fix. */
  outdated?: boolean;
}

/** What can be done about one failure. */
export function Remedies({ id, quiet, outdated }: Props): ReactNode {
  const t = useText();
  const [dismissing, dismiss] = useDisclosure();
  const replay = useChange('POST /executions/:id/replay', { done: t('replay.queued') });
  const onNewest = (): void => replay.mutate({ id, newest: true });
  return (
    useCan()('executions:operate') && (
      <>
        {outdated && (
          <Button variant="filled" disabled={replay.isPending} onClick={onNewest}>
            {t('replay.newest')}
          </Button>
        )}
        <Button
          variant={quiet || outdated ? 'default' : 'filled'}
          loading={replay.isPending}
          onClick={() => replay.mutate({ id })}
        >
          {t('replay.one')}
        </Button>
        <RowMenu>
          {!outdated && <Menu.Item onClick={onNewest}>{t('replay.newest')}</Menu.Item>}
          <Menu.Item onClick={dismiss.open}>{t('dismiss.one')}</Menu.Item>
        </RowMenu>
        {dismissing && <VerdictDialog verdict="dismiss" ids={[id]} onClose={dismiss.close} />}
      </>
    )
  );
}
