// Stored workflows from n8n get, as options, the behaviour that they were written for.
import type { Workflow } from '../../workflow/definition.ts';
import { isObject } from '../../workflow/json.ts';
import type { Queries } from '../database.ts';

const FROM_N8N: Record<string, object> = {
  'from-spreadsheet': { unitsRow: 'keep', totalsRow: 'keep' },
  'google-sheets.read': { unitsRow: 'keep', totalsRow: 'keep' },
  'ai.index': { allowEmpty: true },
  'sub-workflow': { firstItemChooses: true },
};

export async function keptHabits(transaction: Queries): Promise<void> {
  for (const { id } of await transaction.selectFrom('versions').select('id').execute()) {
    const row = await transaction.selectFrom('versions').select('definition').where('id', '=', id).execute();
    const workflow: Workflow = JSON.parse(row[0]?.definition ?? '');
    if (workflow.code || !workflow.settings?.swallowExpressionErrors) continue;
    workflow.settings.optionalFilters = true;
    for (const step of workflow.steps) {
      Object.assign(step, FROM_N8N[step.type]);
      if (/^(postgres|mysql)\.query$/.test(step.type) && typeof step.reply !== 'string')
        step.reply = { ...(step.reply as object), repeatedColumns: 'last' };
      if (/^(if|filter|switch)$/.test(step.type)) countEmptyAsZero(step);
    }
    const definition = JSON.stringify(workflow);
    await transaction.updateTable('versions').set({ definition }).where('id', '=', id).execute();
  }
}

function countEmptyAsZero(part: unknown): void {
  if (Array.isArray(part)) part.forEach(countEmptyAsZero);
  if (!isObject(part)) return;
  if (part.as === 'number') part.emptyIsZero = true;
  countEmptyAsZero([part.cases, part.when, part.all, part.any, part.not]);
}
