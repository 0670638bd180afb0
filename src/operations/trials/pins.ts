// Sample data that stands in for a trigger or step in tests. Published workflows never see it.
import type { Engine } from '../../engine/engine.ts';
import { submit } from '../../engine/intake.ts';
import type { GivenRun, StartEntry } from '../../engine/journal.ts';
import type { Queries } from '../../store/database.ts';
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { secretsIn } from '../../workflow/secrets.ts';
import { type OpenedExecution, openExecution } from '../executions/opened.ts';
import { itemsOf } from '../executions/parts.ts';
import { planToTry } from '../run-once.ts';
import { requireVersion } from '../workflows/versions.ts';
import type { Workplace } from '../workplace.ts';

export interface Pin {
  step: string;
  /** A test execution whose event is the pinned items. */
  execution: OpenedExecution;
}

export type PinSource =
  | { items: JsonObject[]; output?: number | undefined }
  | { executionId: string; step: string; output?: number | undefined };

export async function listPins(workplace: Workplace, workflowId: string): Promise<Pin[]> {
  const rows = await workplace.queries
    .selectFrom('pins')
    .select(['step', 'execution_id'])
    .where('workflow_id', '=', workflowId)
    .execute();
  return Promise.all(
    rows.map(async (row) => ({ step: row.step, execution: await openExecution(workplace, row.execution_id) })),
  );
}

export async function pinData(
  workplace: Workplace,
  engine: Engine,
  { workflowId, step, source, by }: { workflowId: string; step: string; source: PinSource; by: string },
): Promise<void> {
  const { queries } = workplace;
  const { name, owner, settings } = (await requireVersion(queries, workflowId, 'latest')).workflow;
  const holder = { id: workflowId, name, owner, settings: { ...settings, concurrency: undefined } };
  const plan = await planToTry(workplace, { ...holder, triggers: [{ name: step, type: 'manual' }], steps: [] }, by);
  const { items, secrets, masked } = await eventFrom(workplace, workflowId, source);
  const event = { plan, trigger: step, items, output: source.output, ...concealing([{ secrets, masked }, plan]) };
  const { id: execution_id } = await submit(engine, { ...event, mode: 'test', given: [] }, 0);
  await queries
    .insertInto('pins')
    .values({ workflow_id: workflowId, step, execution_id })
    .onConflict((conflict) => conflict.columns(['workflow_id', 'step']).doUpdateSet({ execution_id }))
    .execute();
}

export async function unpinData(queries: Queries, workflowId: string, step: string): Promise<void> {
  await queries.deleteFrom('pins').where('workflow_id', '=', workflowId).where('step', '=', step).execute();
}

export function runOfEvent({ items, output = 0 }: Pick<StartEntry, 'items' | 'output'>): GivenRun {
  return { outputs: Array.from({ length: output + 1 }, (_, index) => (index === output ? items : [])) };
}

type Concealed = { secrets?: Iterable<string> | undefined; masked?: string[] | undefined };

/** Data that is copied into a test stays as hidden as it was. */
export function concealing(sources: Concealed[]): Pick<StartEntry, 'secrets' | 'masked'> {
  const all = (field: keyof Concealed): string[] | undefined => {
    const values = new Set(sources.flatMap((source) => [...(source[field] ?? [])]));
    return values.size > 0 ? [...values] : undefined;
  };
  return { secrets: all('secrets'), masked: all('masked') };
}

export function concealedIn({ history }: OpenedExecution): Concealed {
  return { secrets: history.secrets, masked: history.start.masked };
}

/** Data goes from an execution into a test only within one workflow. */
export async function openOwn(workplace: Workplace, workflowId: string, executionId: string): Promise<OpenedExecution> {
  const opened = await openExecution(workplace, executionId);
  if (opened.row.workflowId !== workflowId)
    throw new MasarError('refused', `execution ${executionId} is not one of workflow ${workflowId}`);
  return opened;
}

async function eventFrom(
  workplace: Workplace,
  workflowId: string,
  source: PinSource,
): Promise<Pick<StartEntry, 'items'> & Concealed> {
  if ('items' in source)
    return {
      items: source.items.map((json) => ({ json })),
      secrets: source.items.flatMap(({ headers }) => secretsIn((headers ?? {}) as Record<string, string>) ?? []),
    };
  const opened = await openOwn(workplace, workflowId, source.executionId);
  return { items: itemsOf(opened, source).items.map(({ json, files }) => ({ json, files })), ...concealedIn(opened) };
}
