import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Tests that need outside programs are in a folder of their own, and run with `--mode FOLDER`. */
const APART = ['browser', 'cluster', 'services'];

/** The tests of all that is stored, which `--mode cluster` runs again on PostgreSQL. */
const ON_BOTH_DATABASES = [
  'src/steps/state/*.test.ts',
  'test/bpmn/purchase-request.test.ts',
  'test/{api,flow,monitoring,triggers}/*.test.ts',
  'test/credentials/sending.test.ts',
  'test/engine/store.test.ts',
  'test/{gate,long-journal,outages,record}.test.ts',
];

/** These spend a minute or more waiting, so the others run meanwhile. */
const LONG = /\/(lab|chaos)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => LONG.test(b.moduleId) - LONG.test(a.moduleId));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    include: APART.includes(mode)
      ? [`test/${mode}/**/*.test.ts`, ...(mode === 'cluster' ? ON_BOTH_DATABASES : [])]
      : ['src/**/*.test.ts', 'test/**/*.test.ts'],
    exclude: APART.filter((folder) => folder !== mode).map((folder) => `test/${folder}/**`),
    globalSetup: mode === 'cluster' ? ['test/cluster/setup.ts'] : [],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most tests wait on real processes, so more workers than cores still helps.
    maxWorkers: 4,
    isolate: APART.includes(mode),
    setupFiles: ['test/support/afresh.ts'],
    sequence: { sequencer: LongFirst },
  },
}));
