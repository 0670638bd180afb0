import { mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import { resolve } from 'node:path';
import { requireVersionMayUse } from '../access/credential-rights.ts';
import { publicUrl } from '../access/links.ts';
import { Credentials } from '../credentials/credentials.ts';
import { AccessTokens } from '../credentials/oauth2/tokens.ts';
import { Signer } from '../credentials/signer.ts';
import type { Channel, Observer, Ports } from '../engine/ports.ts';
import { createExpressions, createSandbox } from '../expression/index.ts';
import { DeclaredRateLimits } from '../operations/rate-limits.ts';
import { directoryOf } from '../operations/tasks.ts';
import type { Workplace } from '../operations/workplace.ts';
import { AddressRules } from '../outbound/address-rules.ts';
import { BrowserChannel } from '../outbound/browser/channel.ts';
import { realNetwork } from '../outbound/connector.ts';
import { DatabaseChannel } from '../outbound/databases/channel.ts';
import { Folder } from '../outbound/folder.ts';
import { FolderChannel } from '../outbound/folder-channel.ts';
import { FUNCTION_CHANNEL, FunctionChannel } from '../outbound/function-channel.ts';
import { HttpChannel } from '../outbound/http-channel.ts';
import { MailChannel } from '../outbound/mail/channel.ts';
import { McpChannel } from '../outbound/mcp/channel.ts';
import type { Codebase } from '../sdk/codebase.ts';
import { contentOf } from '../steps/code/content.ts';
import { converter } from '../steps/converter/converter.ts';
import type { Services } from '../steps/define.ts';
import { signedUrl } from '../steps/signed-url.ts';
import { CredentialStore } from '../store/credentials.ts';
import { SqlExecutions } from '../store/executions.ts';
import { PostOffice } from '../store/messages.ts';
import { SearchIndex } from '../store/search/search-index.ts';
import { StateChannel } from '../store/state/channel.ts';
import { type DeskSettings, TaskDesk } from '../store/tasks/desk.ts';
import { TriggerStore } from '../store/triggers/store.ts';
import { Variables } from '../store/variables.ts';
import { listOf } from '../workflow/fields.ts';
import { fitLimitsTo } from '../workflow/limits.ts';
import { catalog } from './catalog.ts';
import { heapBytes } from './heap.ts';
import { ImportedConnectors } from './imported-connectors.ts';
import { keySource, passingKey, rotateKey, unlock } from './key.ts';
import { createLibrary } from './library.ts';
import { openBlobs, openDatabase, openMemoryDatabase } from './storage.ts';
import * as system from './system.ts';

export interface InstallationSettings {
  data: string;
  database?: string | undefined;
  /** A folder or `s3://bucket`, for the files that executions carry. */
  blobs?: string | undefined;
  keyFile?: string | undefined;
  /** The one folder in which workflows may read and write files. */
  files?: string | undefined;
  /** Private hosts and networks that addresses from data may reach. */
  allowHost?: string[] | undefined;
  /** The program for browser steps, if it is not on the PATH. */
  chromium?: string | undefined;
  observer: Observer;
  /** Says something that the operator must see. */
  notice(message: string): void;
  scratch?: Scratch;
}

/** Makes an installation that keeps its database in memory, has a key of its own, and has these in place of the real. */
export interface Scratch extends Pick<Ports, 'clock' | 'random'> {
  sandbox: Services['sandbox'];
  credentials(store: CredentialStore): Credentials;
  channel(name: string, real: Channel): Channel;
}

/** A data folder, opened: everything that a command or a server works with. */
export interface Installation extends Workplace {
  folder: string;
  services: Services;
  tokens: AccessTokens;
  variables: Variables;
  /** Where the code that it has loaded came from. */
  workflowFolder?: string;
  /** Gives the file that now holds the key, if the key is the folder's own. */
  rotateKey(newKey: string | undefined): Promise<string | undefined>;
  close(): Promise<void>;
}

export function prepareFolder(data: string): string {
  const folder = resolve(data);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export async function openInstallation(settings: InstallationSettings): Promise<Installation> {
  fitLimitsTo(heapBytes());
  const { scratch } = settings;
  const { clock, random } = scratch ?? system;
  const folder = prepareFolder(settings.data);
  const files = settings.files
    ? new Folder(settings.files, [folder, ...listOf(settings.keyFile), ...listOf(settings.blobs)])
    : undefined;
  const database = await (scratch ? openMemoryDatabase() : openDatabase(folder, settings.database));
  const { queries } = database;
  const key = scratch ? passingKey() : keySource(folder, settings.keyFile);
  const cipher = await unlock(queries, key, (file) =>
    settings.notice(
      `Made the encryption key ${file}. Back it up apart from the data: stored secrets cannot be read without it.`,
    ),
  ).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });

  const credentialStore = new CredentialStore(queries, cipher);
  const credentials =
    scratch?.credentials(credentialStore) ??
    new Credentials(credentialStore, (versionId, credential) => requireVersionMayUse(queries, versionId, credential));
  const sandbox = scratch?.sandbox ?? createSandbox();
  const expressions = createExpressions(sandbox, (file) => contentOf(file, services.blobs));
  const services: Services = {
    blobs: await openBlobs(folder, settings.blobs),
    converter,
    credentials,
    sandbox,
    expressions,
    sign: (...parts) => cipher.sign(...parts),
    site: { url: await publicUrl(queries) },
  };
  const rules = new AddressRules(settings.allowHost ?? []);
  const http = new HttpChannel(rules, services.blobs);
  const reach = { credentials, blobs: services.blobs, rules, network: realNetwork, dial: connect };
  const databases = new DatabaseChannel(reach);
  const browser = new BrowserChannel({ ...reach, chromium: settings.chromium });
  const tokens = new AccessTokens(credentials, http.fetch);
  const variables = new Variables(queries);
  await variables.load();
  const connectors = new ImportedConnectors(queries);
  await connectors.refresh();
  const rateLimits = new DeclaredRateLimits(queries, credentials);
  const announce: DeskSettings['announce'] = async (transaction, notices, { workflowId }) => {
    const { announceTasks } = await import('../operations/channels/task-notices.ts');
    await announceTasks({ cipher, ports }, services, transaction, notices, workflowId);
  };
  const codebase: Codebase = new Map();
  const signer = new Signer(http, credentials, tokens, settings.observer);
  const ports: Ports = {
    store: new SqlExecutions(database, cipher),
    library: createLibrary(queries, services, codebase, connectors),
    channels: new Map<string, Channel>([
      ['http', signer],
      ['browser', browser],
      ['database', databases],
      ['folder', new FolderChannel(files, services.blobs)],
      [FUNCTION_CHANNEL, new FunctionChannel(clock)],
      ['mail', new MailChannel(reach)],
      ['mcp', new McpChannel(signer, services.blobs)],
      [
        'state',
        new StateChannel(
          queries,
          clock,
          new TaskDesk({ cipher, clock, random, directory: directoryOf, announce }),
          new PostOffice(cipher, clock),
        ),
      ],
    ]),
    clock,
    random,
    observer: settings.observer,
    instance: {
      variables: () => variables.values,
      rateLimitsOn: (destination) => rateLimits.on(destination),
      resumeUrl: (id, { maker, mark }) => signedUrl(services, 'resume', [id, maker, String(mark)]),
    },
  };
  if (scratch) ports.channels = new Map([...ports.channels].map(([name, real]) => [name, scratch.channel(name, real)]));
  const rotate = (newKey: string | undefined): Promise<string | undefined> =>
    rotateKey(database, key, newKey).then(() => key.ownFile);
  async function close(): Promise<void> {
    converter.close();
    await tokens.close();
    await Promise.all([http.close(), browser.close(), databases.close(), sandbox.close()]);
    await database.close();
  }
  const triggerStore = new TriggerStore(queries, cipher);
  return {
    folder,
    database,
    cipher,
    blobs: services.blobs,
    search: new SearchIndex(database, cipher),
    queries,
    catalog,
    connectors,
    codebase,
    ports,
    services,
    credentials,
    tokens,
    rateLimits,
    triggerStore,
    variables,
    rotateKey: rotate,
    close,
  };
}
