import { Button, Group, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode, SubmitEvent } from 'react';
import { refresh } from '../api/cache.ts';
import { api, failureOf, type Json, type OutputOf } from '../api/client.ts';
import { useCan } from '../api/session.ts';
import { useFormat } from '../i18n/format.ts';
import { JsonView } from '../items/json-view.tsx';
import { Said } from '../ui/code.tsx';
import { ExecutionLink } from '../ui/execution-link.tsx';
import { Card, Facts } from '../ui/layout.tsx';
import { notifyDone } from '../ui/notify.tsx';
import { ErrorNotice, Notice } from '../ui/states.tsx';
import { useCommonText } from '../ui/text/index.ts';
import { answersIn, TaskField, type TaskForm, wordsOf } from './task-fields.tsx';
import classes from './tasks.module.css';
import { useText } from './text/index.ts';

type Detail = OutputOf<'GET /tasks/:id'>;

export function Task({ task }: { task: Detail }): ReactNode {
  const t = useText();
  const format = useFormat();
  const { title, details = {}, status, executionId, createdAt, deadline, assignees } = task;
  const form = task.form as TaskForm;
  return (
    <article className={classes.task}>
      <div>
        <h2>
          <bdi>{title}</bdi>
        </h2>
        {form.description && <Said>{wordsOf(form.description, form)}</Said>}
      </div>
      <Values entries={Object.entries(details)} />
      {status === 'open' ? <Decide task={task} /> : <Outcome task={task} />}
      <footer>
        <Facts
          facts={[
            [t('asked'), format.dateTime(createdAt)],
            [t('deadline'), deadline && format.dateTime(deadline)],
            [t('assignees'), assignees.join(', ')],
          ]}
        />
        {useCan()('status:read') && (
          <ExecutionLink display="inline-block" mt="xs" id={executionId}>
            {t('execution')}
          </ExecutionLink>
        )}
      </footer>
    </article>
  );
}

function Values({ entries }: { entries: [string, Json | undefined][] }): ReactNode {
  const common = useCommonText();
  const shown = (value: Json): ReactNode => {
    if (typeof value === 'boolean') return common(value ? 'yes' : 'no');
    return typeof value === 'object' ? <JsonView value={value} /> : String(value);
  };
  const facts = entries.flatMap(([name, value]): [string, ReactNode][] =>
    value === null || value === undefined ? [] : [[name, shown(value)]],
  );
  return (
    facts.length > 0 && (
      <Card>
        <div className={classes.details}>
          <Facts facts={facts} />
        </div>
      </Card>
    )
  );
}

function Decide({ task: { id, decisions, form } }: { task: Detail }): ReactNode {
  const t = useText();
  const { fields = [] } = form as TaskForm;
  const decide = useMutation({
    mutationFn: async ({ decision, sent }: { decision: string; sent: FormData }) =>
      api('POST /tasks/:id/decide', { id, decision, ...(await answersIn(sent, fields)) }),
    onSuccess: () => notifyDone(t('recorded')),
    onSettled: () => refresh(),
  });
  const { code, details } = failureOf(decide.error);
  const mistakes = new Map(Object.entries((code === 'bad-option' && details) || {}) as [string, string][]);
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const { value: decision } = event.nativeEvent.submitter as HTMLButtonElement;
    decide.mutate({ decision, sent: new FormData(event.currentTarget) });
  }
  return (
    <form onSubmit={submit}>
      {/* Enter in a field presses a form's first button, and must not approve anything. */}
      <button type="submit" disabled hidden />
      <Stack>
        {[...fields.entries()].map(([index, field]) => (
          <TaskField key={index} field={field} form={form as TaskForm} error={mistakes.get(field.name)} />
        ))}
        {mistakes.size === 0 && <ErrorNotice error={decide.error} />}
        <Group gap="xs" className={classes.decisions}>
          {decisions.map(({ name, label, needsFields }, index) => (
            <Button
              key={name}
              type="submit"
              value={name}
              variant={index === 0 ? 'filled' : 'default'}
              formNoValidate={!needsFields}
              disabled={decide.isPending}
            >
              {label ?? t.maybe(`decision.${name}`) ?? name}
            </Button>
          ))}
        </Group>
      </Stack>
    </form>
  );
}

function Outcome({ task: { status, decided, decisions, answers = {}, form } }: { task: Detail }): ReactNode {
  const t = useText();
  const format = useFormat();
  const { fields = [] } = form as TaskForm;
  const name = decided?.decision ?? status;
  const title = decisions.find((each) => each.name === name)?.label ?? t.maybe(`outcome.${name}`) ?? name;
  return (
    <>
      <Notice tone={decided && name !== 'rejected' ? 'good' : 'plain'} title={title}>
        {decided && t('by', { by: decided.by, when: format.dateTime(decided.at) })}
      </Notice>
      <Values
        entries={fields.filter(({ type }) => type !== 'hidden').map(({ name, label }) => [label, answers[name]])}
      />
    </>
  );
}
