// Stored workflows from n8n get, as options, the behaviour that they were written for.
import type { Workflow } from '../../workflow/definition.ts';
import type { Queries } from '../database.ts';

const FROM_N8N: Record<string, object> = {
  'from-spreadsheet': { unitsRow: 'keep', totalsRow: 'keep' },
  'google-sheets.read': { unitsRow: 'keep', totalsRow: 'keep' },
  'ai.index': { allowEmpty: true },
};

export async function keptHabits(transaction: Queries): Promise<void> {
  for (const { id } of await transaction.selectFrom('versions').select('id').execute()) {
    const row = await transaction.selectFrom('versions').select('definition').where('id', '=', id).execute();
    const workflow: Workflow = JSON.parse(row[0]?.definition ?? '');
    if (workflow.code || !workflow.settings?.swallowExpressionErrors) continue;
    for (const step of workflow.steps) Object.assign(step, FROM_N8N[step.type]);
    const definition = JSON.stringify(workflow);
    await transaction.updateTable('versions').set({ definition }).where('id', '=', id).execute();
  }
}
