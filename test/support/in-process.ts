// The real engine and a real database inside the test's own process, which is far cheaper than starting the program.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { resultOf } from '../../src/engine/ending.ts';
import { loadTypesIn, readDocument } from '../../src/importers/index.ts';
import { describeExecution } from '../../src/operations/executions/summary.ts';
import { runOnce } from '../../src/operations/run-once.ts';
import { saveWorkflow } from '../../src/operations/workflows/versions.ts';
import { openInstallation } from '../../src/server/installation.ts';
import { describeFailure } from '../../src/workflow/error.ts';
import { newDatabase } from './servers.ts';

/** One installation for all the tests of a file. */
export function useInstallation(settings = {}) {
  const data = mkdtempSync(join(tmpdir(), 'masar-test-'));
  const trouble = (_doing, error) => {
    throw error;
  };
  const masar = {
    installation: undefined,

    checked(document) {
      const { workflow, findings } = readDocument(JSON.parse(JSON.stringify(document)), masar.installation.catalog);
      if (!workflow) throw new Error(findings.map(describeFailure).join('\n'));
      return workflow;
    },

    async publish(document) {
      await loadTypesIn(document, masar.installation.catalog);
      return saveWorkflow(masar.installation, masar.checked(document), { by: 'test', publish: true });
    },

    /** Runs a native or n8n workflow. `items` is the JSON of the result, and `outputsOf` that of a step's last run. */
    async run(document, event = {}) {
      await loadTypesIn(document, masar.installation.catalog);
      const request = {
        workflow: masar.checked(document),
        event,
        by: 'test',
        signal: new AbortController().signal,
        onProgress() {},
      };
      const { id, last } = await runOnce(masar.installation, request);
      const detail = await describeExecution(masar.installation, id);
      const outputsOf = (step) =>
        detail.steps.findLast((run) => run.step === step)?.outputs.map((items) => items.map(({ json }) => json));
      return { ...detail, items: resultOf(last).map(({ json }) => json), outputsOf };
    },

    /** Runs steps after a manual trigger named Start. A step with no name is called after its type. */
    runSteps(steps, event = {}, rest = {}) {
      const named = steps.map((step) => ({ name: step.type, ...step }));
      return masar.run({ name: 'Test', triggers: [{ name: 'Start', type: 'manual' }], steps: named, ...rest }, event);
    },
  };
  beforeAll(async () => {
    masar.installation = await openInstallation({
      data,
      database: newDatabase(),
      observer: { ended() {}, breaker() {}, credential() {}, trouble },
      notice() {},
      ...settings,
    });
  });
  afterAll(async () => {
    await masar.installation.close();
    rmSync(data, { recursive: true, force: true });
  });
  return masar;
}

/** The items of an execution that must succeed. */
export async function itemsOf(running) {
  const { status, error, items } = await running;
  expect(status, error?.message).toBe('succeeded');
  return items;
}

export const errorOf = async (running) => (await running).error?.message;
