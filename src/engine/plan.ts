// A version of a workflow, prepared once for all its executions.
import { hash } from 'node:crypto';
import type { Catalog } from '../workflow/declaration.ts';
import {
  optionsOf,
  type Settings,
  type StepDefinition,
  type StepSettings,
  settingsSchema,
  stepFields,
  type Workflow,
} from '../workflow/definition.ts';
import { type Edge, graphOf, inputCountOf } from '../workflow/graph.ts';
import { hostsSpelledOut } from '../workflow/hosts.ts';
import { fieldKey } from '../workflow/secrets.ts';
import type { Expressions, Scope, Template } from './expressions.ts';
import { Options } from './options.ts';
import type { StepType } from './step.ts';

export interface Version {
  id: string;
  workflowId: string;
  workflow: Workflow;
}

export interface PlannedStep extends StepSettings {
  kind: StepType;
  options: Options;
  /** Its place in the file. */
  index: number;
  tag: string;
  inputCount: number;
  /** The inputs that some edge leads to. */
  connectedInputs: number[];
  /** The inputs without which it does not run. */
  requiredInputs: number[];
  awaits?: 'all' | 'taken' | undefined;
  /** The error output, where there is one, is the last. */
  outputCount: number;
}

/** The one step in the graph of a workflow in code. It runs the function, which asks for all the others. */
export const FUNCTION_STEP: StepDefinition = { name: 'Function', type: 'function' };

const MOST_TAGS = 1000;
const tags = new Map<string, string>();

/** Stands for the name of a step in keys, which must be ASCII. Code asks for it in every execution. */
export function tagOf(name: string): string {
  if (tags.size >= MOST_TAGS) tags.clear();
  if (!tags.has(name)) tags.set(name, hash('sha256', name).slice(0, 12));
  return tags.get(name) as string;
}

export class Plan {
  readonly version: Version;
  readonly catalog: Catalog<StepType>;
  readonly settings: Settings;
  readonly facts: Scope['workflow'];
  readonly hosts = new Set<string>();
  /** Those of them that it writes with `http://`. */
  readonly plainHosts = new Set<string>();
  readonly masked: string[] | undefined;
  readonly concurrencyKey: Template | undefined;
  readonly steps = new Map<string, PlannedStep>();
  /** The edges that leave each trigger and step. */
  readonly edgesFrom = new Map<string, Edge[]>();
  readonly edgesTo = new Map<string, Edge[]>();
  private readonly upstream = new Map<string, Map<string, number>>();
  private readonly bodies = new Map<string, Set<string>>();
  private readonly feeders = new Map<string, Set<string>[]>();
  private ranks: Map<string, number> | undefined;

  constructor(version: Version, catalog: Catalog<StepType>, expressions: Expressions) {
    const workflow = version.workflow.code ? { ...version.workflow, steps: [FUNCTION_STEP] } : version.workflow;
    this.version = version;
    this.catalog = catalog;
    this.settings = settingsSchema.parse(workflow.settings ?? {});
    const { timezone, retention, monthFirst, swallowExpressionErrors, verbatimValues, optionalFilters } = this.settings;
    this.facts = {
      id: version.workflowId,
      name: workflow.name,
      timezone,
      retention,
      monthFirst,
      swallowExpressionErrors,
    };
    this.trustHostsOf(workflow);
    this.masked = this.settings.mask.length > 0 ? this.settings.mask.map(fieldKey) : undefined;
    const key = this.settings.concurrency?.key;
    this.concurrencyKey = key === undefined ? undefined : expressions.compile({ key });

    const { edges, outputs } = graphOf(workflow, catalog);
    for (const name of outputs.keys()) {
      this.edgesFrom.set(name, []);
      this.edgesTo.set(name, []);
    }
    for (const edge of edges) {
      this.edgesFrom.get(edge.from)?.push(edge);
      this.edgesTo.get(edge.to)?.push(edge);
    }
    for (const [index, step] of workflow.steps.entries()) {
      const kind = catalog.steps.get(step.type);
      if (!kind) throw new Error(`workflow ${version.workflowId} has a step of the unknown type "${step.type}"`);
      const written = optionsOf(step, stepFields);
      if (kind.body) this.bodies.set(step.name, new Set(kind.body(written)));
      this.steps.set(step.name, {
        ...stepFields.parse(step),
        ...(step.tool && step.onError === 'branch' && { onError: 'continue' }),
        kind,
        options: new Options(written, kind, expressions, {
          verbatimValues,
          optionalFilters,
          checksSpelling: !swallowExpressionErrors,
        }),
        index,
        tag: tagOf(step.name),
        inputCount: inputCountOf(step, catalog),
        connectedInputs: [...new Set(this.edgesTo.get(step.name)?.map((edge) => edge.input))],
        requiredInputs: (!step.disabled && kind.requiredInputs?.(written)) || [],
        awaits: kind.awaits?.(written),
        outputCount: step.tool ? 1 : (outputs.get(step.name)?.length ?? 1),
      });
    }
  }

  /** Also called with newer code that takes over the executions of this version. */
  trustHostsOf(workflow: Workflow): void {
    for (const host of hostsSpelledOut(workflow)) this.hosts.add(host);
    for (const host of hostsSpelledOut(workflow, 'http:')) this.plainHosts.add(host);
  }

  /** Every trigger and step from which `step` can be reached, with the output on the shortest way there. */
  upstreamOf(step: string): ReadonlyMap<string, number> {
    let found = this.upstream.get(step);
    if (!found) {
      found = new Map([[step, 0]]);
      for (const name of found.keys()) {
        for (const { from, output } of this.edgesTo.get(name) ?? []) if (!found.has(from)) found.set(from, output);
      }
      this.upstream.set(step, found);
    }
    return found;
  }

  /** For each input of a join, the steps that lead to it without passing the join or leaving a scope around it. */
  feedersOf({ name, inputCount }: PlannedStep): ReadonlySet<string>[] {
    let feeders = this.feeders.get(name);
    if (!feeders) {
      const isBarrier = (step: string): boolean =>
        step === name || (this.steps.get(step)?.kind.body !== undefined && this.bodies.get(step)?.has(name) === true);
      const sourcesOf = (edges: Edge[] = []): string[] =>
        edges.map(({ from }) => from).filter((from) => !isBarrier(from));
      feeders = Array.from({ length: inputCount }, (_, input) => {
        const found = new Set(sourcesOf(this.edgesTo.get(name)?.filter((edge) => edge.input === input)));
        for (const step of found) for (const from of sourcesOf(this.edgesTo.get(step))) found.add(from);
        return found;
      });
      this.feeders.set(name, feeders);
    }
    return feeders;
  }

  /** The steps that follow `step` until the way leads back to it or before it; for a loop, those of its rounds. */
  bodyOf({ name, kind }: PlannedStep): ReadonlySet<string> {
    let body = this.bodies.get(name);
    if (!body) {
      body = new Set([name]);
      for (const from of body) {
        for (const { output, to } of this.edgesFrom.get(from) ?? []) {
          const leaves = from === name && output !== (kind.loopOutput ?? output);
          if (!leaves && this.rankOf(to) > this.rankOf(name)) body.add(to);
        }
      }
      body.delete(name);
      this.bodies.set(name, body);
    }
    return body;
  }

  /** Lower for a step that comes earlier on the way from the triggers, whatever loops lead back. */
  rankOf(step: string): number {
    if (!this.ranks) {
      const ranks = new Map<string, number>();
      let rank = 0;
      const visit = (name: string): void => {
        if (ranks.has(name)) return;
        ranks.set(name, 0);
        for (const { to } of this.edgesFrom.get(name) ?? []) visit(to);
        ranks.set(name, --rank);
      };
      for (const { name } of this.version.workflow.triggers) visit(name);
      this.ranks = ranks;
    }
    return this.ranks.get(step) ?? 0;
  }
}
