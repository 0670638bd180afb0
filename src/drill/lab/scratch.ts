import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { ExecutionDetail, ExecutionSummary } from '../../operations/executions/summary.ts';
import { MasarError } from '../../workflow/error.ts';

const MAIN = createRequire(import.meta.url).resolve('#dist/cli/main.js');

// The user's own settings could point the lab at their real database.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('MASAR_')));

/** A real Masar in a temporary folder, driven through its command line as a user drives it. */
export class ScratchServer {
  readonly folder = mkdtempSync(join(tmpdir(), 'masar-lab-'));
  url = '';
  #child?: ChildProcess;

  constructor() {
    process.once('exit', this.remove);
  }

  async run(...args: string[]): Promise<string> {
    const { stdout } = await promisify(execFile)(process.execPath, this.#commandLine(args), {
      env,
      maxBuffer: 2 ** 26,
    });
    return stdout;
  }

  async executions(workflowId: string): Promise<ExecutionSummary[]> {
    return JSON.parse(await this.run('executions', 'list', '--json', '--workflow', workflowId));
  }

  async inDoubt(workflowId: string): Promise<ExecutionDetail[]> {
    return JSON.parse(await this.run('executions', 'show', '--json', '--status', 'in-doubt', '--workflow', workflowId));
  }

  async start(): Promise<void> {
    const child = spawn(process.execPath, this.#commandLine(['start', '--port', '0']), { env });
    this.#child = child;
    this.url = await new Promise((resolve, reject) => {
      let output = '';
      const read = (chunk: Buffer): void => {
        output += chunk;
      };
      child.stderr.on('data', read);
      child.stdout.on('data', read).on('data', () => {
        const [url] = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output) ?? [];
        if (!url) return;
        for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners('data').resume();
        resolve(url);
      });
      child.on('error', reject);
      child.on('close', () => reject(new MasarError('lab-failed', `The scratch server did not start:\n${output}`)));
    });
  }

  /** `kill -9`: the process gets no chance to finish anything. */
  async kill(): Promise<void> {
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
  }

  readonly remove = (): void => {
    process.off('exit', this.remove);
    this.#child?.kill('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };

  #commandLine(args: string[]): string[] {
    return [MAIN, ...args, '--data', join(this.folder, 'data')];
  }
}
