// Publishes and drives workflows on a server in the test's own process.
import { expect, vi } from 'vitest';
import { loadTypesIn, readDocument } from '../../src/importers/index.ts';
import { describeExecution } from '../../src/operations/executions/summary.ts';
import { saveWorkflow } from '../../src/operations/workflows/versions.ts';
import { describeFailure } from '../../src/workflow/error.ts';
import { useApi } from './api.ts';

const JSON_BODY = { 'content-type': 'application/json' };

export function useFlows() {
  const masar = useApi();
  let count = 0;
  let skipped = 0;
  const flows = {
    problemsOf: (steps) =>
      readDocument({ name: 'x', triggers: [{ name: 'In', type: 'manual' }], steps }, masar.server.installation.catalog)
        .findings.map(describeFailure)
        .join('\n'),

    async publish(document) {
      const { installation } = masar.server;
      await loadTypesIn(document, installation.catalog);
      const { workflow, findings } = readDocument(JSON.parse(JSON.stringify(document)), installation.catalog);
      if (!workflow) throw new Error(findings.map(describeFailure).join('\n'));
      await saveWorkflow(installation, workflow, { by: 'test', publish: true });
    },

    /** Starts the steps with these items, from a trigger named In. */
    async start(steps, items = [{}], settings = {}) {
      const path = `flow-${++count}`;
      const trigger = { name: 'In', type: 'webhook', path, auth: 'none', items: '{{ $json.body }}' };
      await flows.publish({ name: path, settings, triggers: [trigger], steps });
      return flows.follow((await flows.post(`${masar.url}/webhook/${path}`, items)).body.id);
    },

    follow(id) {
      const until = (check) =>
        vi.waitFor(
          async () => {
            const detail = await describeExecution(masar.server.installation, id);
            const runsOf = (step, output = 0) =>
              detail.steps
                .filter((run) => run.step === step && run.outputs[output]?.length)
                .map((run) => run.outputs[output].map(({ json }) => json));
            const found = { ...detail, runsOf, itemsOf: (step, output) => runsOf(step, output).flat() };
            check(found);
            return found;
          },
          { timeout: 20_000, interval: 25 },
        );
      return { id, until, is: (wanted) => until(({ status, error }) => expect(status, error?.message).toBe(wanted)) };
    },

    run: async (...given) => (await flows.start(...given)).is('succeeded'),

    post: (url, body = {}, headers = {}) =>
      masar.send('POST', url.slice(masar.url.length), { body, headers: { ...JSON_BODY, ...headers } }),

    /** Moves the engine's clock on. */
    skip(ms) {
      const { engine } = masar.server;
      skipped += ms;
      engine.ports.clock.now = () => Date.now() + skipped;
      engine.pollAt(0);
    },
  };
  return Object.assign(masar, flows);
}

/** An n8n export from `{ Name: [type, version, parameters, settings] }` and links such as `A>B If.1>Merge:1`. */
export function n8nWorkflow(id, nodes, links, executionOrder = 'v1') {
  const connections = {};
  for (const link of links.split(' ')) {
    const [, from, output = 0, node, index = 0] = /(\w+)(?:\.(\d))?>(\w+)(?::(\d))?/.exec(link);
    connections[from] ??= { main: [[], []] };
    connections[from].main[output].push({ node, type: 'main', index: Number(index) });
  }
  const all = { In: ['webhook', 2, { httpMethod: 'POST', path: id }], ...nodes };
  return {
    id,
    connections,
    settings: { executionOrder },
    nodes: Object.entries(all).map(([name, [type, typeVersion, parameters = {}, settings]], row) => ({
      ...{ name, type: `n8n-nodes-base.${type}`, typeVersion, parameters, position: [0, row * 100] },
      ...settings,
    })),
  };
}
