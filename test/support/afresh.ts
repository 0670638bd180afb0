// The files of `npm test` share processes, so that the libraries are loaded once. Each gets Masar's own modules afresh.
import { afterAll, vi } from 'vitest';

vi.resetModules();

afterAll(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.useRealTimers();
});
