import { Switch } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { usePages } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { Picture } from '../items/picture.tsx';
import { Code, Said } from '../ui/code.tsx';
import { ExecutionLink } from '../ui/execution-link.tsx';
import { ShowMore } from '../ui/list.tsx';
import { Loaded } from '../ui/states.tsx';
import classes from './execution.module.css';
import { Message } from './message.tsx';
import { type Moment, useTelling } from './moments.ts';
import { useText } from './text/index.ts';

export function Timeline({ id, step }: { id: string; step: string }): ReactNode {
  const t = useText();
  const [onlyStep, setOnlyStep] = useState(false);
  const pages = usePages('GET /executions/:id/timeline', { id, step: onlyStep ? step : undefined });
  return (
    <section>
      <header>
        <h2>{t('timeline')}</h2>
        <Switch size="xs" label={t('onlyStep')} checked={onlyStep} onChange={() => setOnlyStep(!onlyStep)} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className={classes.timeline} tabIndex={0}>
        <Loaded query={pages}>{(moments) => <Lines id={id} moments={moments} />}</Loaded>
        <ShowMore pages={pages} />
      </div>
    </section>
  );
}

function Lines({ id, moments }: { id: string; moments: Moment[] }): ReactNode {
  const attempts = new Map<string | undefined, number>();
  const withSeveralItems = new Set(moments.flatMap(({ step, item }) => (item ? step : [])));
  // A result always says when a next attempt would be due, even where none follows.
  const waits = new Set<number>();
  const lastOf = new Map<string | undefined, number>();
  for (const { index, type, action, outcome } of moments) {
    if (type === 'result' && (outcome === 'temporary' || outcome === 'unknown')) waits.add(index);
    if (type === 'give-up' || type === 'verify' || type === 'result') waits.delete(lastOf.get(action) ?? -1);
    lastOf.set(action, index);
  }
  return (
    <ol>
      {moments.map((moment) => {
        const { index, type, action, step } = moment;
        if (type === 'attempt') attempts.set(action, (attempts.get(action) ?? 0) + 1);
        return (
          type !== 'secrets' && (
            <Line
              key={index}
              id={id}
              moment={waits.has(index) ? moment : { ...moment, retryAt: undefined }}
              attempt={attempts.get(action) ?? 0}
              withItem={withSeveralItems.has(step as string)}
            />
          )
        );
      })}
    </ol>
  );
}

interface LineProps {
  id: string;
  moment: Moment;
  attempt: number;
  withItem: boolean;
}

function Line({ id, moment, attempt, withItem }: LineProps): ReactNode {
  const t = useText();
  const format = useFormat();
  const [open, setOpen] = useState(false);
  const { type, at, step, item, key, retryAt, executionId, screenshot } = moment;
  const { icon: Sign, tone = 'plain', title, said, content } = useTelling()(moment, attempt);
  const Head = content === undefined ? 'div' : 'summary';
  const head = (
    <Head className={classes.moment} data-tone={tone}>
      <Sign />
      <span>
        <strong>{executionId ? <ExecutionLink id={executionId}>{title}</ExecutionLink> : title}</strong>
        <span className="muted">
          {step && ' · '}
          <bdi>{step}</bdi>
          {withItem && item !== undefined && ` · ${t('item', { number: item + 1 })}`}
        </span>
        {said && (
          <small>
            <Said>{said}</Said>
          </small>
        )}
        {type === 'action' && key && (
          <small title={`${t('key')}: ${key}`} className={`truncated ${classes.key}`}>
            <Code>{key}</Code>
          </small>
        )}
        {retryAt && (
          <small>
            {t('moment.wait', { time: format.duration(Math.max(0, Date.parse(retryAt) - Date.parse(at))) })}
          </small>
        )}
      </span>
      <time dateTime={at} title={format.dateTime(at)}>
        {format.clock(at)}
      </time>
    </Head>
  );
  if (content === undefined) return <li>{head}</li>;
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        {head}
        {open && (
          <div className={classes.opened}>
            <Message value={content} actionKey={key} />
          </div>
        )}
      </details>
      {screenshot && (
        <div className={classes.opened}>
          <Picture id={id} blob={screenshot} name={t('screenshot')} />
        </div>
      )}
    </li>
  );
}
