import { Button, Group, Loader, Radio, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, groupBy, type Json, type OutputOf, readJson } from '../../api/client.ts';
import { useFormat } from '../../i18n/format.ts';
import { Code } from '../../ui/code.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorNotice, Notice } from '../../ui/states.tsx';
import { Marked, type Status } from '../../ui/status.tsx';
import { TextEditor } from '../code/text-editor.tsx';
import { Sentence } from '../findings.tsx';
import { useEditor } from '../session/editor.ts';
import { useSample } from '../session/sample.ts';
import { useText } from '../text/index.ts';
import classes from './dialogs.module.css';

type Report = OutputOf<'POST /workflows/drill'>;
type Row = Report['rows'][number];

export function DrillDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useText();
  const editor = useEditor();
  const { execution } = useSample();
  const [source, setSource] = useState(execution ? 'execution' : 'written');
  const [text, setText] = useState('{\n  \n}');
  const event = readJson(text);
  const drill = useMutation({
    mutationFn(from: { event?: Json | undefined; execution?: string | undefined }) {
      const { id, workflow } = editor;
      return api('POST /workflows/drill', { ...(workflow.code ? { id } : { workflow }), ...from });
    },
  });
  return (
    <Dialog title={t('drill.title')} size={drill.data ? '56rem' : 'lg'} onClose={onClose}>
      {drill.data ? (
        <Findings report={drill.data} />
      ) : (
        <Stack>
          <p className="muted">{t('drill.hint')}</p>
          {execution && (
            <Radio.Group aria-label={t('test.event')} value={source} onChange={setSource}>
              <Stack gap="xs">
                <Radio value="execution" label={t('drill.fromExecution')} />
                <Radio value="written" label={t('drill.fromWritten')} />
              </Stack>
            </Radio.Group>
          )}
          {source === 'written' && (
            <TextEditor
              syntax="json"
              label={t('test.event')}
              invalid={event === undefined}
              value={text}
              onChange={setText}
            />
          )}
          <ErrorNotice error={drill.error} />
          <Group justify="end" gap="xs">
            {drill.isPending && (
              <>
                <Loader />
                <span className="muted" role="status">
                  {t('drill.running')}
                </span>
              </>
            )}
            <Button
              variant="filled"
              disabled={drill.isPending || event === undefined}
              onClick={() => drill.mutate(source === 'written' ? { event } : { execution: execution?.id })}
            >
              {t('drill.run')}
            </Button>
          </Group>
        </Stack>
      )}
    </Dialog>
  );
}

function Findings({ report: { passed, rows, notes } }: { report: Report }): ReactNode {
  const t = useText();
  const actions = groupBy(rows, actionOf);
  return (
    <Stack>
      <Notice tone={passed ? 'good' : 'bad'} role="status" title={t(passed ? 'drill.passed' : 'drill.failed')}>
        {t(passed ? 'drill.passedHint' : 'drill.failedHint')}
      </Notice>
      {notes.map(({ code, step, message }) => (
        <Notice
          key={code + step + message}
          title={
            <>
              {step && (
                <>
                  <bdi>{step}</bdi> ·{' '}
                </>
              )}
              {t(`drill.note.${code}`)}
            </>
          }
        >
          <Sentence>{message}</Sentence>
        </Notice>
      ))}
      {[...actions].map(([action, rows]) => (
        <Action key={action} rows={rows} />
      ))}
    </Stack>
  );
}

const actionOf = ({ workflow, step, action }: Row): string => JSON.stringify([workflow, step, action]);

function statusOf({ duplicates, lost, outcome }: Row): Status {
  if (duplicates + lost > 0 || outcome === 'endless') return 'failed';
  return outcome === 'done' ? 'succeeded' : outcome === 'in-doubt' ? outcome : 'canceled';
}

function Action({ rows }: { rows: Row[] }): ReactNode {
  const t = useText();
  const format = useFormat();
  const editor = useEditor();
  const { step, action } = rows[0] as Row;
  const remedies = new Map(rows.flatMap(({ remedy }) => (remedy ? [[remedy.step + remedy.fix, remedy] as const] : [])));
  const amount = (count: number): string => (count > 0 ? format.number(count) : '–');

  function mend(name: string): void {
    editor.set({ dialog: undefined });
    editor.openNamed(name);
  }
  return (
    <section className={classes.drill}>
      <h3>
        <bdi>{step}</bdi> <Code>{action}</Code>
      </h3>
      <table>
        <thead>
          <tr>
            {(['fault', 'result', 'duplicates', 'lost', 'held', 'alerted'] as const).map((column) => (
              <th key={column}>{t(`drill.column.${column}`)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.scenario}>
              <td>{t(`drill.scenario.${row.scenario}`)}</td>
              <td>
                <Marked as={statusOf(row)}>{t(`drill.outcome.${row.outcome}`)}</Marked>
              </td>
              <td>{amount(row.duplicates)}</td>
              <td>{amount(row.lost)}</td>
              <td>{amount(row.held)}</td>
              <td
                title={row.alerted
                  .map(({ person, afterMs }) => `${person ?? ''} · ${format.duration(afterMs)}`)
                  .join('\n')}
              >
                {format.list([...new Set(row.alerted.map(({ role }) => t(`drill.${role}`)))]) || '–'}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {[...remedies].map(([key, remedy]) => (
        <footer key={key}>
          <div>
            <strong>{t(`drill.remedy.${remedy.code}`)}</strong>
            <Sentence>{remedy.fix}</Sentence>
          </div>
          <Button size="xs" onClick={() => mend(remedy.step)}>
            {t('drill.open', { step: remedy.step })}
          </Button>
        </footer>
      ))}
    </section>
  );
}
