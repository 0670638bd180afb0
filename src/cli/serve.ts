import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { writeAudit } from '../access/audit.ts';
import { localCaller, localUser } from '../access/caller.ts';
import { openForPeople } from '../access/links.ts';
import type { OidcSettings } from '../access/oidc.ts';
import { createApp } from '../api/app.ts';
import { saveWorkflow } from '../operations/workflows/versions.ts';
import { returnMemoryWhenIdle } from '../server/idle-memory.ts';
import type { Installation } from '../server/installation.ts';
import { createLog } from '../server/log.ts';
import { openServer } from '../server/server.ts';
import { findWorkflow } from '../store/workflows.ts';
import { idOf } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import type { GlobalOptions } from './options.ts';
import { print, tell } from './output.ts';

export interface ServeOptions extends GlobalOptions {
  port: number;
  host: string;
  publicUrl?: string;
  trustProxy?: string[];
  maxBody: number;
  grace: number;
  example?: boolean;
  workflows?: string;
  watch?: boolean;
  oidc?: OidcSettings | undefined;
}

/** Runs the server until it is told to stop. */
export async function serve(options: ServeOptions): Promise<void> {
  const { port, host, maxBody, trustProxy, oidc } = options;
  const stopped = new Promise<string>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const log = createLog(process.stdout);
  const server = await openServer({ ...options, notice: tell }, log);
  let baseUrl = '';
  const app = createApp(server, { maxBody, trustProxy, publicUrl: options.publicUrl, oidc, baseUrl: () => baseUrl });
  try {
    if (options.example) await publishExample(server.installation);
    const folder = options.workflows ? await import('./workflow-folder.ts') : undefined;
    const stopWatching = await folder?.serveFolder(server, options);
    await app.listen({ port, host, backlog: 4096 }).catch((cause: NodeJS.ErrnoException) => {
      throw cause.code === 'EADDRINUSE'
        ? new MasarError('port-taken', `port ${port} is in use; choose another with --port or MASAR_PORT`)
        : cause;
    });
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
    baseUrl = options.publicUrl || url;
    server.installation.services.site.url = baseUrl;
    await server.start();
    const setupLink = await openForPeople(server.installation.queries, baseUrl).catch((error: unknown) =>
      server.monitor.trouble('making the link for the first account', error),
    );
    print(`Masar is ready at ${url}`);
    returnMemoryWhenIdle();
    if (setupLink) print(`Make the first account with this link, which works once:\n  ${setupLink}`);
    if (options.example)
      print(`Try it:\n  curl ${url}/webhook/hello -H 'Content-Type: application/json' -d '{"name": "world"}'`);

    log.info({ signal: await stopped }, 'stopping: waiting for the sends in flight');
    await stopWatching?.();
    await server.drain(options.grace * 1000);
    // Callers have their answers by now; one that is still sending its request is not waited for.
    setTimeout(() => app.server.closeAllConnections(), 1000).unref();
    await app.close();
  } finally {
    await server.close();
  }
  // Timers of destinations and of abandoned sends would otherwise keep the process alive.
  process.exit();
}

async function publishExample(installation: Installation): Promise<void> {
  const { readWorkflows } = await import('../importers/index.ts');
  const [reading] = await readWorkflows(
    createRequire(import.meta.url).resolve('#package/examples/hello.yaml'),
    installation.catalog,
  );
  if (reading?.workflow && !(await findWorkflow(installation.queries, idOf(reading.workflow)))) {
    const { id, workflowId } = await saveWorkflow(installation, reading.workflow, { by: localUser(), publish: true });
    const about = { subject: workflowId, details: { version: id } };
    await writeAudit(installation.queries, localCaller(localUser()), 'workflow.publish', [about], 'done');
  }
}
