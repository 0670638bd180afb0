import type { Command } from 'commander';
import { readFiles } from '../importers/code.ts';
import { filesAt, isScript } from '../importers/files.ts';
import type { Reading } from '../importers/index.ts';
import { claimsOf } from '../operations/workflows/versions.ts';
import { catalog } from '../server/catalog.ts';
import { readFolder } from '../server/workflow-folder.ts';
import { groupBy } from '../workflow/collections.ts';
import type { Problem } from '../workflow/declaration.ts';
import type { Workflow } from '../workflow/definition.ts';
import { describeFailure } from '../workflow/error.ts';
import { describeFinding, type Finding } from '../workflow/finding.ts';
import { RISKS } from '../workflow/review/advice.ts';
import { reviewWorkflow } from '../workflow/review/index.ts';
import { withApi } from './api.ts';
import { exitWhenDone } from './exit.ts';
import { hasInstallation } from './installation.ts';
import { type ListOptions, remoteUrl } from './options.ts';
import { print, printJson } from './output.ts';

interface Verdict {
  file: string;
  runnable: boolean;
  unsupported: Problem[];
  findings: Finding[];
}

export interface CheckOptions extends ListOptions {
  strict?: boolean;
  workflows?: string;
}

type Reviewer = (workflow: Workflow) => Promise<Finding[]>;

const FILE_ALONE: Finding = {
  level: 'note',
  code: 'no-installation',
  message:
    'with no data folder or --url, it is not known whether there is an alert channel, an owner has left or a credential is personal',
};

/** It asks an installation for the review where there is one, and never makes one. */
export function checkFiles(paths: string[], options: CheckOptions, command: Command): Promise<void> {
  if (!remoteUrl(command) && !hasInstallation(command))
    return checkWith(async (workflow) => [...reviewWorkflow(workflow, catalog), FILE_ALONE], paths, options);
  return withApi(command, (api) =>
    checkWith(
      // A server takes no word of code, so it reviews the rest.
      async ({ code: _, ...workflow }) =>
        (await api('POST /workflows/check', { workflow })).findings.filter(({ code }) =>
          RISKS.some((risk) => risk === code),
        ),
      paths,
      options,
    ),
  );
}

async function checkWith(review: Reviewer, paths: string[], options: CheckOptions): Promise<void> {
  const { json, limit, strict, workflows } = options;
  const verdicts: Verdict[] = [];
  const fileByClaim = new Map<string, string>();
  const files = (await filesAt(paths, { code: true })).slice(0, limit);
  if (workflows) await readFolder(workflows);
  if (workflows || files.some(isScript)) exitWhenDone();
  for await (const { file, imported, readings } of readFiles(files, catalog)) {
    if (imported) continue;
    const findings = readings.flatMap((reading) => reading.findings);
    for (const { workflow, label } of readings)
      for (const finding of workflow ? await review(workflow) : []) findings.push({ workflow: label, ...finding });
    for (const { claim, trigger } of readings.flatMap(({ workflow }) =>
      workflow ? claimsOf(workflow, catalog) : [],
    )) {
      const other = fileByClaim.get(claim);
      if (other)
        findings.push({
          level: 'warning',
          code: 'path-taken',
          step: trigger,
          field: 'path',
          message: `${claim} is also in ${other}; only one can be published`,
        });
      else fileByClaim.set(claim, file);
    }
    const unsupported = readings.flatMap((reading) => reading.unsupported);
    const verdict = {
      file,
      runnable:
        unsupported.length === 0 &&
        readings.every(({ workflow, credential, connector }) => workflow ?? credential ?? connector),
      unsupported,
      findings,
    };
    verdicts.push(verdict);
    if (json) continue;
    printVerdict(verdict);
    printEach(readings);
  }
  const passing = strict ? ['note'] : ['note', 'advice'];
  if (verdicts.some(({ runnable, findings }) => !runnable || findings.some(({ level }) => !passing.includes(level))))
    process.exitCode = 1;
  if (json) return printJson(verdicts);
  if (verdicts.length > 1)
    print(`${verdicts.filter(({ runnable }) => runnable).length} of ${verdicts.length} files are runnable`);
  if (verdicts.some(({ findings }) => findings.some(isOfEveryFile))) print(describeFinding(FILE_ALONE));
}

function isOfEveryFile({ code }: Finding): boolean {
  return code === FILE_ALONE.code;
}

/** One export often holds all of a server's workflows, and the verdict on the file says nothing of each. */
function printEach(readings: Reading[]): void {
  const several = readings.filter(({ label, credential }) => label && !credential);
  if (several.length === 0) return;
  const blocked = several.filter(({ workflow, unsupported }) => !workflow || unsupported.length > 0);
  print(`  ${several.length - blocked.length} of its ${several.length} workflows are runnable`);
  for (const { label } of blocked) print(`  not runnable: workflow ${label}`);
}

function printVerdict({ file, runnable, unsupported, findings }: Verdict): void {
  print(`${file}: ${runnable ? 'runnable' : 'not runnable'}`);
  for (const problem of unsupported) print(`  unsupported: ${describeFailure(problem)}`);
  for (const finding of merged(findings.filter((each) => !isOfEveryFile(each))))
    print(describeFinding(finding).replace(/^/gm, '  '));
}

/** Advice or a note that holds for several workflows as a whole, such as that they name no deputy, is said once. */
function merged(findings: Finding[]): Finding[] {
  const isGeneral = ({ step, level }: Finding): boolean => !step && (level === 'advice' || level === 'note');
  return [...groupBy(findings, (each) => (isGeneral(each) ? each.message : each)).values()].map(
    ([first, ...others]) => {
      const { workflow, ...finding } = first as Finding & { workflow?: string };
      return {
        ...finding,
        workflow: workflow && others.length > 0 ? `${workflow} and ${others.length} more` : workflow,
      };
    },
  );
}
