import { localUser } from '../access/caller.ts';
import type { Server } from '../server/server.ts';
import { WorkflowFolder } from '../server/workflow-folder.ts';
import { exitWhenDone } from './exit.ts';

/** Loads the folder of `--workflows`. Gives the function that ends `--watch`. */
export async function serveFolder(
  { installation, log }: Server,
  { workflows = '', watch }: { workflows?: string; watch?: boolean },
): Promise<() => Promise<void>> {
  exitWhenDone();
  // The execution that left it would be taken up at the next start, and would end the server again.
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'a promise failed, and no code awaited it'));
  const folder = new WorkflowFolder(installation, workflows, localUser());
  for (const { level, message } of await folder.load()) log[level](message);

  const end = new AbortController();
  const follow = async (): Promise<void> => {
    for await (const { level, message } of folder.watch(end.signal)) log[level](message);
  };
  const watching = watch ? follow() : undefined;
  return async () => {
    end.abort();
    await watching;
  };
}
