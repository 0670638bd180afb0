import { Button, Checkbox, Menu } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, type EntryOf, limits, listAll } from '../api/client.ts';
import { useApi, useChange, usePages } from '../api/hooks.ts';
import { useCan } from '../api/session.ts';
import { useWorkflowNames } from '../api/workflow-names.ts';
import { useFormat } from '../i18n/format.ts';
import { Said } from '../ui/code.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { ExecutionLink } from '../ui/execution-link.tsx';
import { Card, CardRow } from '../ui/layout.tsx';
import { RowMenu, ShowMore } from '../ui/list.tsx';
import { notifyFailed } from '../ui/notify.tsx';
import { Loaded } from '../ui/states.tsx';
import { STATUS_LOOKS, Tag } from '../ui/status.tsx';
import { useNow } from '../ui/time.tsx';
import classes from './dead-letters.module.css';
import { Doubts } from './doubt.tsx';
import { Remedies } from './remedies.tsx';
import { useText } from './text/index.ts';
import { type Verdict, VerdictDialog } from './verdicts.tsx';

type Group = EntryOf<'GET /dead-letters'>;

/** The dead letters of one workflow, step and cause. */
export function GroupCard({ group }: { group: Group }): ReactNode {
  const t = useText();
  const format = useFormat();
  const now = useNow();
  const { workflowId, step, message, code, count, firstAt, inDoubt } = group;
  const [open, setOpen] = useState(inDoubt);
  const looks = STATUS_LOOKS[inDoubt ? 'in-doubt' : 'failed'];
  const title = (
    <>
      <bdi>{useWorkflowNames().nameOf(workflowId)}</bdi>
      {step && ' · '}
      <bdi>{step}</bdi> <Tag tone={looks.tone}>{t('count', { count })}</Tag>
    </>
  );
  const detail = (
    <>
      {!inDoubt && <Said>{message ?? code ?? ''}</Said>}
      {t('since', { when: format.relative(firstAt, now) })}
    </>
  );
  return (
    <Card>
      <CardRow {...looks} title={title} detail={detail}>
        <Button aria-expanded={open} onClick={() => setOpen(!open)}>
          {t(open ? 'hide' : 'show')}
        </Button>
        {useCan()('executions:operate') && <ForAll group={group} />}
      </CardRow>
      {open && <Members group={group} />}
    </Card>
  );
}

function Members({ group: { workflowId, cause, inDoubt } }: { group: Group }): ReactNode {
  const format = useFormat();
  const pages = usePages('GET /executions', { workflowId, cause, deadLetters: true, limit: inDoubt ? 3 : 10 });
  return (
    <div className={classes.each}>
      <Loaded query={pages}>
        {(executions) =>
          executions.map(({ id, startedAt, error }) =>
            inDoubt ? (
              <DoubtsOf key={id} id={id} />
            ) : (
              <CardRow
                key={id}
                title={<ExecutionLink id={id}>{format.dateTime(startedAt)}</ExecutionLink>}
                detail={error && <Said>{error.message}</Said>}
              >
                <Remedies id={id} quiet />
              </CardRow>
            ),
          )
        }
      </Loaded>
      <ShowMore pages={pages} />
    </div>
  );
}

function DoubtsOf({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /executions/:id', { id })}>
      {(execution) => <Doubts execution={execution} linked />}
    </Loaded>
  );
}

function ForAll({ group }: { group: Group }): ReactNode {
  const t = useText();
  const { workflowId, cause, inDoubt } = group;
  const [replaying, setReplaying] = useState(false);
  // The executions are named before the question is put, so that none that comes later is covered by the answer.
  const asking = useMutation({
    async mutationFn(verdict: Verdict) {
      const members = await listAll(
        api,
        'GET /executions',
        { workflowId, cause, deadLetters: true },
        limits.apiPageEntries,
      );
      return { verdict, ids: members.map(({ id }) => id) };
    },
    onError: notifyFailed,
  });
  return (
    <>
      {!inDoubt && (
        <Button variant="filled" onClick={() => setReplaying(true)}>
          {t('replay.all')}
        </Button>
      )}
      <RowMenu>
        {(inDoubt ? (['happened', 'resend', 'dismiss'] as const) : (['dismiss'] as const)).map((verdict) => (
          <Menu.Item key={verdict} onClick={() => asking.mutate(verdict)}>
            {t(`${verdict}.all`)}
          </Menu.Item>
        ))}
      </RowMenu>
      {replaying && <ReplayDialog group={group} onClose={() => setReplaying(false)} />}
      {asking.data && <VerdictDialog {...asking.data} onClose={asking.reset} />}
    </>
  );
}

function ReplayDialog({ group: { workflowId, cause, count }, onClose }: { group: Group; onClose(): void }): ReactNode {
  const t = useText();
  const replay = useChange('POST /replays', { quiet: true, onDone: onClose });
  return (
    <FormDialog
      title={t('replay.title', { count })}
      action={t('replay.all')}
      change={replay}
      onClose={onClose}
      onSubmit={({ newest }) => replay.mutate({ workflowId, cause, most: count, newest: Boolean(newest) })}
    >
      <p>{t('replay.hint')}</p>
      <Checkbox name="newest" label={t('replay.useNewest')} description={t('replay.useNewestHint')} />
    </FormDialog>
  );
}
