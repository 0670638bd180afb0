import { Button, Group } from '@mantine/core';
import { Fragment, type ReactNode, useState } from 'react';
import type { OutputOf } from '../api/client.ts';
import { useCan } from '../api/session.ts';
import { Message } from '../executions/message.tsx';
import { useFormat } from '../i18n/format.ts';
import { Code } from '../ui/code.tsx';
import { ExecutionLink } from '../ui/execution-link.tsx';
import { CardRow } from '../ui/layout.tsx';
import { STATUS_LOOKS } from '../ui/status.tsx';
import classes from './dead-letters.module.css';
import { useText } from './text/index.ts';
import { type Verdict, VerdictDialog } from './verdicts.tsx';

const MOST_SHOWN = 3;

/** Rows for a card: exactly what was sent and when, and the two things that a person can say of it. */
export function Doubts({
  execution: { id, doubts },
  linked,
}: {
  execution: OutputOf<'GET /executions/:id'>;
  linked?: boolean;
}): ReactNode {
  const t = useText();
  const format = useFormat();
  const maySettle = useCan()('executions:operate');
  const [asked, setAsked] = useState<{ verdict: Verdict; action?: string }>();
  const about = doubts.find(({ action }) => action === asked?.action);
  const buttons = (action?: string): ReactNode =>
    maySettle &&
    (['happened', 'resend'] as const).map((verdict) => (
      <Button key={verdict} onClick={() => setAsked({ verdict, action })}>
        {t(`${verdict}.${action ? 'one' : 'all'}`)}
      </Button>
    ));
  return (
    <>
      {doubts.slice(0, MOST_SHOWN).map(({ action, step, sentAt, key, request }) => (
        <Fragment key={action}>
          <CardRow
            {...STATUS_LOOKS['in-doubt']}
            title={t('doubt.title', { step })}
            detail={sentAt && t('doubt.sent', { when: format.dateTime(sentAt) })}
          />
          <div className={classes.sent}>
            {request !== undefined && <Message value={request} actionKey={key} />}
            {key && !(request as { keyHeader?: string }).keyHeader && (
              <p className="muted">
                {t('doubt.key')}: <Code>{key}</Code>
              </p>
            )}
            <Group gap="xs">
              {buttons(action)}
              {linked && (
                <ExecutionLink ms="auto" id={id}>
                  {t('open')}
                </ExecutionLink>
              )}
            </Group>
          </div>
        </Fragment>
      ))}
      {doubts.length > MOST_SHOWN && (
        <CardRow title={t('doubt.more', { count: doubts.length - MOST_SHOWN })}>{buttons()}</CardRow>
      )}
      {asked && (
        <VerdictDialog {...asked} ids={[id]} onClose={() => setAsked(undefined)}>
          {about && <Message value={about.request} actionKey={about.key} />}
        </VerdictDialog>
      )}
    </>
  );
}
