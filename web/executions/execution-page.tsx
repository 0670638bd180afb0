import { Menu } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { getRouteApi, Link } from '@tanstack/react-router';
import { Fragment, type ReactNode } from 'react';
import { linkTo } from '../api/client.ts';
import { useApi } from '../api/hooks.ts';
import { useCan } from '../api/session.ts';
import { statesOf } from '../graph/states.ts';
import { WorkflowGraph } from '../graph/workflow-graph.tsx';
import { useFormat } from '../i18n/format.ts';
import { Page } from '../shell/page.tsx';
import { Code, CopyButton } from '../ui/code.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { ExecutionLink } from '../ui/execution-link.tsx';
import { RowMenu } from '../ui/list.tsx';
import { Loaded } from '../ui/states.tsx';
import { StatusLabel, Tag } from '../ui/status.tsx';
import classes from './execution.module.css';
import { Took } from './execution-list.tsx';
import { Standing } from './standing.tsx';
import { type Execution, StepData } from './step-data.tsx';
import { useText } from './text/index.ts';
import { Timeline } from './timeline.tsx';

const route = getRouteApi('/shell/executions/$id');

export function ExecutionPage(): ReactNode {
  const t = useText();
  const { id } = route.useParams();
  const query = useApi('GET /executions/:id', { id });
  const execution = query.data;
  return (
    <Page
      title={execution?.workflowName ?? t('execution')}
      parent={<Link to="/executions">{t('title')}</Link>}
      beside={
        execution && (
          <>
            <StatusLabel status={execution.status} />
            {execution.mode === 'test' && <Tag>{t('test')}</Tag>}
          </>
        )
      }
      actions={execution && <Actions execution={execution} />}
      toolbar={execution && <Particulars execution={execution} />}
    >
      <Loaded query={query}>{(execution) => <Story key={id} execution={execution} />}</Loaded>
    </Page>
  );
}

function Story({ execution }: { execution: Execution }): ReactNode {
  const { id, error, steps, trigger, graph } = execution;
  const navigate = route.useNavigate();
  const asked = route.useSearch().step;
  const step =
    [asked, error?.step, steps.at(-1)?.step].find((name) => graph.nodes.some((node) => node.name === name)) ?? trigger;
  const onStep = (step: string): unknown => navigate({ search: { step }, replace: true });
  return (
    <>
      <div className={classes.standing}>
        <Standing execution={execution} />
      </div>
      <div className={classes.graph}>
        <WorkflowGraph graph={graph} states={statesOf(execution)} selected={step} onSelect={onStep} />
      </div>
      <div className={classes.panes}>
        <Timeline id={id} step={step} />
        <StepData execution={execution} step={step} onStep={onStep} />
      </div>
    </>
  );
}

function Particulars({ execution }: { execution: Execution }): ReactNode {
  const t = useText();
  const format = useFormat();
  const { id, startedAt, endedAt, version, parentId } = execution;
  const facts: [string, ReactNode][] = [
    [t('started'), format.dateTime(startedAt)],
    [t('took'), endedAt && <Took key="took" {...execution} />],
    [t('version'), <Code key="version">{version}</Code>],
    [
      t('parent'),
      parentId && (
        <ExecutionLink key="parent" id={parentId}>
          <Code>{parentId}</Code>
        </ExecutionLink>
      ),
    ],
    [
      t('id'),
      <Fragment key="id">
        <Code>{id}</Code>
        <CopyButton text={id} label={t('copyId')} />
      </Fragment>,
    ],
  ];
  return (
    <dl className={classes.facts}>
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Actions({ execution: { id, workflowId, status } }: { execution: Execution }): ReactNode {
  const t = useText();
  const can = useCan();
  const [canceling, cancel] = useDisclosure();
  const isOpen = ['queued', 'running', 'waiting', 'in-doubt'].includes(status);
  if (!can('data:read')) return null;
  return (
    <>
      <RowMenu>
        <Menu.Item renderRoot={(props) => <Link {...props} to="/workflows/$id" params={{ id: workflowId }} />}>
          {t('openWorkflow')}
        </Menu.Item>
        <Menu.Item component="a" href={linkTo('GET /executions/:id/record', { id })} download={`${id}.json`}>
          {t('download')}
        </Menu.Item>
        {isOpen && can('executions:operate') && (
          <Menu.Item c="var(--bad)" onClick={cancel.open}>
            {t('cancel')}
          </Menu.Item>
        )}
      </RowMenu>
      {canceling && (
        <Confirm
          endpoint="POST /executions/:id/cancel"
          input={{ id }}
          title={t('cancelTitle')}
          action={t('cancel')}
          onClose={cancel.close}
        >
          {t('cancelHint')}
        </Confirm>
      )}
    </>
  );
}
