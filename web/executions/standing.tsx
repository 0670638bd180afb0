import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi, useChange } from '../api/hooks.ts';
import { useCan } from '../api/session.ts';
import { Doubts } from '../dead-letters/doubt.tsx';
import { Remedies } from '../dead-letters/remedies.tsx';
import { useFormat } from '../i18n/format.ts';
import { Said } from '../ui/code.tsx';
import { Card, CardRow } from '../ui/layout.tsx';
import { STATUS_LOOKS } from '../ui/status.tsx';
import { useCommonText } from '../ui/text/index.ts';
import { useNow } from '../ui/time.tsx';
import type { Execution } from './step-data.tsx';
import { useText } from './text/index.ts';

/** Why an execution has stopped, and what can be done about it. */
export function Standing({ execution }: { execution: Execution }): ReactNode {
  const t = useText();
  const common = useCommonText();
  const { id, workflowId, version, status, error, deadLetter, doubts } = execution;
  const published = useApi('GET /workflows/:id', { id: workflowId }, { enabled: deadLetter }).data?.publishedVersion;
  if (status === 'waiting') return <Waiting execution={execution} />;
  if (deadLetter && doubts.length > 0)
    return (
      <Card>
        <Doubts execution={execution} />
      </Card>
    );
  if (!error || status === 'running' || status === 'queued') return null;
  const { step, item, message } = error;
  const title = step
    ? t(item ? 'failedAtItem' : 'failedAt', { step, item: (item ?? 0) + 1 })
    : common(`status.${status}`);
  return (
    <Card>
      <CardRow {...STATUS_LOOKS[status]} title={title} detail={<Said>{message}</Said>}>
        {deadLetter && <Remedies id={id} outdated={Boolean(published) && published !== version} />}
      </CardRow>
    </Card>
  );
}

function Waiting({ execution: { id, waitingFor = 'timer', dueAt } }: { execution: Execution }): ReactNode {
  const t = useText();
  const can = useCan();
  const format = useFormat();
  const now = useNow();
  const release = useChange('POST /executions/release');
  const asked = { executionId: id, status: 'open', for: can('data:read') ? 'anyone' : undefined, limit: 1 } as const;
  const task = useApi('GET /tasks', asked, { enabled: waitingFor === 'signal' }).data?.data[0];
  return (
    <Card>
      <CardRow
        {...STATUS_LOOKS.waiting}
        title={t(`waiting.${waitingFor}`)}
        detail={task ? <bdi>{task.title}</bdi> : dueAt && t('goesOn', { when: format.relative(dueAt, now) })}
      >
        {task && (
          <Button renderRoot={(props) => <Link {...props} to="/tasks" search={{ task: task.id }} />}>
            {t('seeTask')}
          </Button>
        )}
        {waitingFor === 'release' && can('executions:operate') && (
          <Button loading={release.isPending} onClick={() => release.mutate({ ids: [id] })}>
            {t('release')}
          </Button>
        )}
      </CardRow>
    </Card>
  );
}
