// One node becomes one step or trigger, or else a placeholder that says what is missing.

import { checkNode } from '../../workflow/check.ts';
import type { Catalog } from '../../workflow/declaration.ts';
import { stepFields } from '../../workflow/definition.ts';
import { describeFailure, MasarError } from '../../workflow/error.ts';
import { explain, fieldOf } from '../../workflow/issues.ts';
import { type JsonObject, plainJson } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { PLACEHOLDER } from '../../workflow/placeholder.ts';
import type { Attachments } from './attachments.ts';
import type { N8nNode } from './file.ts';
import { type Link, MAIN } from './links.ts';
import type { Report } from './report.ts';
import { stepSettingsOf } from './step-settings.ts';
import type { Translator } from './translator.ts';
import { toolTranslatorsOf, translatorsOf } from './translators.ts';

const TRIGGER_TYPE = /(trigger|\.cron|\.interval|\.emailReadImap|\.webhook)$/i;

export interface Translated {
  kind: 'trigger' | 'step';
  definition: JsonObject & { type: string };
  /** The names of the sub-nodes that have become its options. */
  folded?: string[];
}

export interface Surroundings {
  attachments: Attachments;
  arriving: Link[];
  leaving: Link[];
  catalog: Catalog;
  report: Report;
}

export function translateNode(node: N8nNode, surroundings: Surroundings): Translated {
  const { type, typeVersion, faults } = node;
  const { arriving, leaving, attachments } = surroundings;
  const isTool = attachments.isTool(node);
  const ofType = isTool ? toolTranslatorsOf(type) : translatorsOf(type).filter(({ kind }) => kind !== 'tool');
  const translator = ofType.find(({ versions }) => versions.includes(typeVersion));
  const isFed = arriving.some(({ kind }) => kind === MAIN);
  const guessed = TRIGGER_TYPE.test(type) && !isFed && !isTool ? 'trigger' : 'step';
  const kind = ((translator ?? ofType[0])?.kind ?? guessed) === 'trigger' ? 'trigger' : 'step';
  const stray = leaving.filter((link) => link.kind !== MAIN && !isTool);

  let outcome: Translated | string[];
  if (faults.length > 0) outcome = faults.map((fault) => `${type}: ${fault}`);
  else if (!translator)
    outcome = [ofType.length > 0 ? `${type}: version ${typeVersion} is not supported` : `${type} is not supported`];
  else if (stray.length > 0)
    outcome = stray.map((link) => `${type}: the ${link.kind} connection to "${link.to}" is not supported`);
  else outcome = attempt(node, translator, kind, surroundings);
  return Array.isArray(outcome) ? { kind, definition: placeholderFor(node, outcome, surroundings) } : outcome;
}

export function placeholderFor(
  node: N8nNode,
  missing: string[],
  { arriving, leaving, attachments }: Surroundings,
): Translated['definition'] {
  const attached = [...arriving, ...leaving].filter((link) => link.kind !== MAIN);
  return {
    type: PLACEHOLDER,
    missing,
    original: node.original,
    inputs: portsFor(arriving, 'input'),
    outputs: portsFor(leaving, 'output'),
    ...(attached.length > 0 && { attachments: attached }),
    ...(attachments.isTool(node) && { tool: {} }),
  };
}

/** The definition, or what stands in its way. */
function attempt(
  node: N8nNode,
  translator: Translator,
  kind: Translated['kind'],
  { attachments, catalog, report }: Surroundings,
): Translated | string[] {
  const { name, type, parameters } = node;
  const reader = attachments.readerFor(node);
  try {
    // A field that was left undefined must replace no setting.
    const parts = plainJson<object[]>([kind === 'step' && stepSettingsOf(node), translator.translate(reader)]);
    const definition = Object.assign({}, ...parts);
    const missing = reader.unsupported();
    if (missing.length > 0) return missing;

    const { sequel: _step, ...whole } = { name, ...definition };
    const problems = [
      ...explain(stepFields.safeParse(whole).error?.issues ?? [], whole).map((issue) => ({
        ...issue,
        field: fieldOf(issue),
      })),
      ...checkNode(whole, kind, catalog),
    ].map(({ field, message }) => describeFailure({ field, message }));
    const blank = reader.expectsParameters && Object.keys(parameters).length === 0;
    if (problems.length > 0)
      return problems.map((each) => `${type}: ${blank ? 'its parameters are blank; ' : ''}${each}`);

    if (blank) report.note('blank-parameters', "its parameters are blank, so it runs with n8n's defaults", name);
    report.findings.push(...reader.findings, ...reader.folded.flatMap(({ findings }) => findings));
    return { kind, definition, folded: reader.folded.map((part) => part.node.name) };
  } catch (error) {
    if (error instanceof MasarError) return [`${type}: its parameters could not be translated: ${error.message}`];
    // The rest of the workflow still goes in, but nobody should look for the cause in their file.
    return [`${type}: its translator failed, which is a fault of Masar: ${String(error)}`];
  }
}

function portsFor(links: Link[], side: 'input' | 'output'): number {
  const highest = links.reduce((most, link) => (link.kind === MAIN ? Math.max(most, link[side]) : most), 0);
  return Math.min(highest + 1, limits.portsPerStep);
}
