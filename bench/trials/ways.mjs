import { afresh } from '../measure.mjs';
import { installPostgres } from '../servers.mjs';
import { n8n } from '../systems/n8n.mjs';
import { api } from './ways/api.mjs';
import { cli } from './ways/cli.mjs';
import { forms } from './ways/forms.mjs';
import { onN8n } from './ways/n8n.mjs';
import { schedules } from './ways/schedules.mjs';
import { sdk } from './ways/sdk.mjs';
import { Sites } from './ways/sites.mjs';
import { web } from './ways/web.mjs';
import { workflows } from './ways/workflows.mjs';

export const WAYS = { cli, api, sdk, forms, schedules, workflows, web };
export const COLUMNS = { sqlite: 'SQLite', postgres: 'PostgreSQL', n8n: 'n8n' };

async function onMasar(processes, column, chosen, noteFor, failed) {
  const sites = await Sites.open(processes, column === 'postgres');
  for (const [name, way] of Object.entries(WAYS)) {
    if (!chosen.includes(name)) continue;
    await way(sites, noteFor(name)).catch(failed);
    await sites.stop();
  }
}

export const ways = {
  title: 'Every way in',
  columns: Object.values(COLUMNS),
  install({ on }) {
    if (on.includes('postgres')) installPostgres();
    if (on.includes('n8n')) n8n.install();
  },
  async run(_stage, progress, _seconds, { ways: chosen, on }) {
    const rows = new Map();
    for (const [index, column] of Object.keys(COLUMNS).entries()) {
      if (!on.includes(column)) continue;
      const noteFor = (way) => (what, amount, unit) => {
        const label = `${way}: ${what}`;
        progress(`${column}, ${label}: ${amount.toFixed(1)} ${unit}`);
        if (!rows.has(label)) rows.set(label, [label, [], unit]);
        rows.get(label)[1][index] = amount;
      };
      // The figures of the other ways still stand.
      const failed = (error) => {
        progress(`failed on ${column}: ${error.message}`);
        process.exitCode = 1;
      };
      await afresh((processes) =>
        column === 'n8n' ? onN8n(processes, chosen, noteFor) : onMasar(processes, column, chosen, noteFor, failed),
      ).catch(failed);
    }
    return [...rows.values()];
  },
};
