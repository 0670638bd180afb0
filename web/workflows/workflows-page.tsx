import { Group } from '@mantine/core';
import { IconRoute, IconSearch } from '@tabler/icons-react';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { usePages } from '../api/hooks.ts';
import { useCan } from '../api/session.ts';
import { useFormat } from '../i18n/format.ts';
import { Page } from '../shell/page.tsx';
import { AddButton } from '../ui/add-button.tsx';
import { List, None, ShowMore } from '../ui/list.tsx';
import { SearchField } from '../ui/search-field.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { STATUS_LOOKS, Tag } from '../ui/status.tsx';
import { useCommonText } from '../ui/text/index.ts';
import { Time } from '../ui/time.tsx';
import { useText } from './text/index.ts';
import { type Workflow, WorkflowMenu } from './workflow-menu.tsx';
import classes from './workflows.module.css';

const route = getRouteApi('/shell/workflows');
const ROWS_AT_ONCE = 50;

export function WorkflowsPage(): ReactNode {
  const t = useText();
  const common = useCommonText();
  const { search = '' } = route.useSearch();
  const navigate = route.useNavigate();
  const pages = usePages('GET /workflows', { search, limit: ROWS_AT_ONCE }, { keep: true });
  const add = useCan()('workflows:write') && (
    <AddButton onClick={() => navigate({ to: '/start' })}>{t('new')}</AddButton>
  );
  return (
    <Page
      title={t('title')}
      actions={add}
      toolbar={
        <SearchField
          label={t('search')}
          value={search}
          onChange={(search) => navigate({ search: { search }, replace: true })}
        />
      }
    >
      <Loaded
        query={pages}
        empty={
          search ? (
            <Empty icon={IconSearch} title={common('noMatch')} />
          ) : (
            <Empty icon={IconRoute} title={t('empty')} hint={t('emptyHint')}>
              {add}
            </Empty>
          )
        }
      >
        {(workflows) => <Workflows workflows={workflows} />}
      </Loaded>
      <ShowMore pages={pages} />
    </Page>
  );
}

function Workflows({ workflows }: { workflows: Workflow[] }): ReactNode {
  const t = useText();
  const common = useCommonText();
  const format = useFormat();
  const mayRead = useCan()('workflows:read');
  return (
    <List
      rows={workflows}
      keyOf={({ id }) => id}
      columns={[
        {
          title: common('name'),
          cell: ({ id, name }) => (
            <Link
              {...(mayRead
                ? { to: '/workflows/$id', params: { id } }
                : { to: '/executions', search: { workflow: id } })}
              data-opens
              dir="auto"
            >
              {name}
            </Link>
          ),
        },
        { title: common('status.title'), width: 12, cell: (workflow) => <Standing {...workflow} /> },
        { title: t('recent'), width: 9.5, wide: true, cell: ({ recent }) => <Recent recent={recent} /> },
        {
          title: t('deadLetters'),
          width: 7,
          wide: true,
          cell: ({ id, deadLetters }) =>
            deadLetters > 0 ? (
              <Link to="/dead-letters" search={{ workflow: id }}>
                <Tag tone="bad">{format.number(deadLetters)}</Tag>
              </Link>
            ) : (
              <None />
            ),
        },
        {
          title: common('owner'),
          width: 13,
          wide: 'very',
          cell: ({ owner }) => <bdi className="muted">{owner}</bdi>,
        },
        {
          title: t('lastRun'),
          width: 8,
          wide: true,
          cell: ({ lastStartedAt: at }) => (at ? <Time at={at} /> : <None />),
        },
        { width: 4, cell: (workflow) => <WorkflowMenu workflow={workflow} /> },
      ]}
    />
  );
}

function Standing({ publishedVersion, latestVersion, triggers: [worst] }: Workflow): ReactNode {
  const t = useText();
  const common = useCommonText();
  if (!publishedVersion) return <Tag>{common('draft')}</Tag>;
  return (
    <Group gap={4} wrap="nowrap" title={worst?.trouble ?? undefined}>
      {worst && worst.status !== 'healthy' ? (
        <Tag tone="warn">{t(`trigger.${worst.status}`)}</Tag>
      ) : (
        <Tag tone="good">{common('published')}</Tag>
      )}
      {latestVersion !== publishedVersion && <Tag>{t('edited')}</Tag>}
    </Group>
  );
}

function Recent({ recent }: Pick<Workflow, 'recent'>): ReactNode {
  const t = useText();
  const failed = recent.filter((status) => status === 'failed' || status === 'in-doubt').length;
  const label = t('recentLabel', { failed, all: recent.length });
  if (recent.length === 0) return <None />;
  return (
    <span className={classes.recent} role="img" aria-label={label} title={label}>
      {[...recent.entries()].map(([index, status]) => (
        <span key={index} data-tone={STATUS_LOOKS[status].tone} />
      ))}
    </span>
  );
}
