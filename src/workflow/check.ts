import { addNew } from './collections.ts';
import { type Catalog, type Declaration, familyOf, type Problem } from './declaration.ts';
import {
  optionsOf,
  stepFields,
  type TriggerDefinition,
  triggerFields,
  type Workflow,
  workflowSchema,
} from './definition.ts';
import { listOf } from './fields.ts';
import type { Finding } from './finding.ts';
import { graphOf } from './graph.ts';
import { explain, fieldOf, type Issue, suggesting } from './issues.ts';
import { formatPath, isObject, type Json, type JsonObject, type Path, stringsIn, valueAt } from './json.ts';
import { limits } from './limits.ts';
import { slipsIn } from './slips.ts';
import { didYouMean } from './spelling.ts';
import { inspectTemplate, isTemplate } from './template.ts';
import { checkTools } from './tools.ts';

type Node = TriggerDefinition;
type Kind = 'trigger' | 'step';

const ADDRESS_FIELD = /^(?:(?:verify|model|embeddings|store|(?:operations|login)\[\d+\])\.)?url$/;
/** Or it is added to the credential's `baseUrl`, or an expression gives the scheme, or it is not set. */
const STARTS_ADDRESS = /^\s*(?:https?:\/\/|\/|(?:https?:?)?\{\{|$)/i;

interface Declared {
  node: Node;
  kind: Kind;
  types: ReadonlyMap<string, Declaration>;
  families: Catalog['families'];
  written: JsonObject;
}

/** Everything that is wrong with a document that claims to be a workflow. With no error, it is a `Workflow`. */
export function checkWorkflow(document: Json, catalog: Catalog): Finding[] {
  const { code, ...written } = isObject(document) ? document : ({} as JsonObject);
  // The schema would first find fault with each of them.
  const field = ['triggers', 'steps'].find((key) => listOf(written[key]).length > limits.stepsPerWorkflow);
  if (field) return [invalid({ field, message: `there are more than the limit of ${limits.stepsPerWorkflow}` })];
  const parsed = workflowSchema.safeParse(code ? written : document, suggesting(document));
  if (!parsed.success) return explain(parsed.error.issues, document).map((issue) => invalid(placed(issue, document)));

  const workflow = document as Workflow;
  const nodes = [
    ...workflow.triggers.map((node) => declared(node, 'trigger', catalog)),
    ...workflow.steps.map((node) => declared(node, 'step', catalog)),
  ];
  const problems = [...repeatedNames(nodes), ...nodes.flatMap(checkOptions)];
  if (problems.length > 0) return problems.map(invalid);

  const graph = graphOf(workflow, catalog);
  // A workflow that swallows such errors can run in spite of them, perhaps on a branch that is never taken.
  const level = parsed.data.settings.swallowExpressionErrors ? 'warning' : 'error';
  return [
    ...[...graph.problems, ...checkTools(workflow.steps, catalog)].map(invalid),
    ...unseenSteps(workflow, catalog),
    ...nodes
      .flatMap((node) => checkExpressions(node, graph.outputs))
      .map((problem): Finding => ({ level, code: 'bad-expression', ...problem })),
    ...nodes.flatMap(checkAddresses).map((problem): Finding => ({ level, code: 'bad-url', ...problem })),
    ...nodes.flatMap((node) => findSlips(node, level === 'error')),
  ];
}

/** What is wrong with the options of one trigger or step. */
export function checkNode(node: Node, kind: Kind, catalog: Catalog): Problem[] {
  return checkOptions(declared(node, kind, catalog));
}

function declared(node: Node, kind: Kind, catalog: Catalog): Declared {
  const types = kind === 'step' ? catalog.steps : catalog.triggers;
  return {
    node,
    kind,
    types,
    families: catalog.families,
    written: optionsOf(node, kind === 'step' ? stepFields : triggerFields),
  };
}

function invalid(problem: Problem): Finding {
  return { level: 'error', code: 'invalid', ...problem };
}

/** Names the step that an issue is in, where the document gives it a name. */
function placed(issue: Issue, document: Json): Problem {
  const step = issue.path.length > 2 ? valueAt(document, [...issue.path.slice(0, 2), 'name']) : undefined;
  if (typeof step !== 'string') return { field: fieldOf(issue), message: issue.message };
  return { step, field: formatPath(issue.path.slice(2)), message: issue.message };
}

function unseenSteps({ triggers, steps }: Workflow, catalog: Catalog): Finding[] {
  return steps.flatMap(({ name, type, disabled }): Finding[] => {
    const needed = catalog.steps.get(type)?.needsTrigger;
    if (!needed || disabled || triggers.some((trigger) => trigger.type === needed)) return [];
    const message = `nobody will see what it shows, because the workflow has no ${needed} trigger`;
    return [{ level: 'warning', code: 'needs-trigger', step: name, message }];
  });
}

function repeatedNames(nodes: Declared[]): Problem[] {
  const seen = new Set<string>();
  return nodes
    .map(({ node }) => node)
    .filter(({ name }) => !addNew(seen, name))
    .map(({ name }) => ({ step: name, field: 'name', message: 'another step or trigger has this name' }));
}

function checkOptions({ node, kind, types, families, written }: Declared): Problem[] {
  const declaration = types.get(node.type);
  if (!declaration) {
    const family = familyOf(node.type);
    const known = families.has(family)
      ? [...types.keys()].filter((type) => familyOf(type) === family)
      : [
          ...[...types.keys()].filter((type) => !families.has(familyOf(type))),
          ...[...families.keys()].map((name) => `${name}.*`),
        ];
    const hint = didYouMean(node.type, types.keys()) || `; the types are ${known.sort().join(', ')}`;
    const message = `unknown ${kind} type "${node.type}"${hint}`;
    return [{ step: node.name, field: 'type', message }];
  }
  const common = Object.keys((kind === 'step' ? stepFields : triggerFields).shape);
  const issues = declaration.options.safeParse(written, suggesting(written, common)).error?.issues ?? [];
  // An expression may stand for any value; what it gives is checked when it is evaluated.
  const problems: Problem[] = issues.flatMap((issue) => {
    const literal = declaration.literal?.includes(String(issue.path[0]));
    const found = explain([issue], written, (value) => !literal && typeof value === 'string' && isTemplate(value));
    return found.map((each) => ({ field: fieldOf(each), message: each.message }));
  });
  return (problems.length > 0 ? problems : (declaration.check?.(written, node) ?? [])).map((problem) => ({
    ...problem,
    step: node.name,
  }));
}

/** The texts of a node that may hold expressions. */
function evaluatedIn({ node, types, written }: Declared): [text: string, path: Path][] {
  const literal = types.get(node.type)?.literal;
  return [...stringsIn(written), ...stringsIn(node.tool, ['tool'])].filter(
    ([, path]) => !node.disabled && !literal?.includes(String(path[0])),
  );
}

function checkAddresses(each: Declared): Problem[] {
  return evaluatedIn(each)
    .filter(([text, path]) => ADDRESS_FIELD.test(formatPath(path)) && !STARTS_ADDRESS.test(text))
    .map(([, path]) => ({
      step: each.node.name,
      field: formatPath(path),
      message: 'a URL starts with https:// or http://',
    }));
}

function findSlips(each: Declared, strict: boolean): Finding[] {
  return evaluatedIn(each).flatMap(([text, path]) =>
    [
      ...slipsIn(text),
      // In a translated workflow, such an `=` is meant.
      ...(strict && text.startsWith('={{') ? ['the "=" before {{ becomes part of the value; leave it out'] : []),
    ].map(
      (message): Finding => ({
        level: 'warning',
        code: 'slip',
        step: each.node.name,
        field: formatPath(path),
        message,
      }),
    ),
  );
}

function checkExpressions(each: Declared, known: Map<string, unknown>): Problem[] {
  const { node, types, written } = each;
  if (node.disabled) return [];
  const declaration = types.get(node.type);
  const inCode = declaration?.checkCode?.(written, (name) => known.has(name)) ?? [];
  const inTemplates = evaluatedIn(each)
    .filter(([text]) => isTemplate(text))
    .flatMap(([text, path]) => {
      const { steps, syntaxError } = inspectTemplate(text);
      const absent = steps.filter((name) => !known.has(name));
      const messages = syntaxError
        ? [`the expression is not valid JavaScript: ${syntaxError}`]
        : absent.map(
            (name) => `the expression names "${name}", but there is no such step${didYouMean(name, known.keys())}`,
          );
      return messages.map((message) => ({ step: node.name, field: formatPath(path), message }));
    });
  return [...inCode.map((problem) => ({ ...problem, step: node.name })), ...inTemplates];
}
