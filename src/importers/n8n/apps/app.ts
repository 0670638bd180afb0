// What the translators of n8n's app nodes share.

import { MasarError } from '../../../workflow/error.ts';
import { isObject, type Json, type JsonObject, plainJson, valueAt } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import { type ExpressionPart, isTemplate, type LiteralPart, splitTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { pollTimesOf } from '../nodes/schedule.ts';
import { credentialOf, type Options } from '../options.ts';
import type { Translation, Translator } from '../translator.ts';

/** Gives the connector's operation or trigger as `type`, without the family, and its options. */
export type Translate = (node: NodeReader) => Translation;
/** By n8n's name. The first is its default. */
export type Operations = Record<string, Translate>;

export interface AppNode {
  /** The type, without `n8n-nodes-base.`. */
  node: string;
  versions: readonly number[];
  family: string;
  /** n8n's type of credential for each value of the parameter `authentication`, the default first. */
  credentials: Record<string, string>;
  /** The parameter that chooses among them, where it is not `authentication`. */
  credentialBy?: string;
  /** Parameters that have no effect unless the chosen operation reads them: exports keep those of other operations. */
  stale?: readonly string[];
}

/** For a node with `resource` and `operation`. Of resources too, the first is n8n's default. */
export function appStep(app: AppNode & { resources: Record<string, Operations> }): Translator {
  return appTranslator(app, 'step', (node) => node.pick('operation', node.pick('resource', app.resources))(node));
}

export function appTranslator(app: AppNode, kind: Translator['kind'], translate: Translate): Translator {
  return {
    nodeType: app.node.includes('.') ? app.node : `n8n-nodes-base.${app.node}`,
    versions: app.versions,
    kind,
    families: [app.family],
    translate(node) {
      node.ignore(...(app.stale ?? []));
      const credential = credentialOf(node, credentialTypeOf(node, app));
      const { type, ...options } = translate(node);
      return { type: `${app.family}.${type}`, credential, ...options };
    },
  };
}

/** The default differs between versions, and the credential that is attached shows which was meant. */
function credentialTypeOf(
  node: NodeReader,
  { credentials: types, credentialBy = 'authentication' }: AppNode,
): string | undefined {
  if (node.raw(credentialBy) !== undefined) return node.pick(credentialBy, types);
  const all = Object.values(types);
  return all.find((type) => valueAt(node.node.credentials, [type])) ?? all[0];
}

/** The value of a parameter, plain or in a resource locator. Undefined when it is blank. */
export function optional(node: NodeReader, path: string): Json | undefined {
  const given = node.value(path);
  const value = isObject(given) && ('__rl' in given || 'mode' in given) ? given.value : given;
  return value === '' || value === null ? undefined : value;
}

/** Shared templates leave ids for their user to fill in. Such a step imports, with a warning, and fails when it runs. */
export function required(node: NodeReader, path: string): Json {
  const value = optional(node, path);
  if (value !== undefined) return value;
  if (Object.keys(node.node.parameters).length === 0) node.lacks('a node whose parameters are all blank');
  node.warn(`${path} is blank; fill it in before the step runs`);
  return '';
}

/** How a resource locator names its target: `list`, `id`, `url` or `name`. */
export function modeOf(node: NodeReader, path: string): string {
  return String(valueAt(node.raw(path), ['mode']) ?? 'id');
}

/** `returnAll` and `limit`, as a connector's `limit`. */
export function limitOf(node: NodeReader, fallback = 50): Json | undefined {
  return either(node, 'returnAll', false, undefined, node.value('limit', fallback));
}

/** Those of the parameters below `path` that are set, under the native names that `names` gives them. */
export function renamed(node: NodeReader, path: string, names: Record<string, string>): Options {
  return Object.fromEntries(
    Object.entries(names).map(([theirs, ours]) => [ours, optional(node, path ? `${path}.${theirs}` : theirs)]),
  );
}

/** One of two values, by a switch that may be an expression, as it is in an agent's tool. */
export function either(node: NodeReader, path: string, fallback: boolean, on?: Json, off?: Json): Json | undefined {
  const given = node.value(path, fallback);
  if (typeof given !== 'string' || !isTemplate(given)) return node.flag(path, fallback) ? on : off;
  return `{{ ${codeOf(given)} ? ${codeOf(on)} : ${codeOf(off)} }}`;
}

/** The parts of a template. One that does not parse makes the node unsupported. */
export function partsOf(template: string): (LiteralPart | ExpressionPart)[] {
  return splitTemplate(template).map((part) => {
    if (part.kind === 'broken') throw new MasarError('bad-option', part.syntaxError);
    return part;
  });
}

/** JavaScript that gives a native value, to be part of a larger expression. */
export function codeOf(value: Json | undefined): string {
  if (typeof value !== 'string' || !isTemplate(value)) return JSON.stringify(value) ?? 'undefined';
  const parts = partsOf(value).map((part) =>
    part.kind === 'literal' ? JSON.stringify(part.text) : `(${part.source.slice(part.tree.start, part.tree.end)})`,
  );
  return parts.length > 1 ? `[${parts.join(', ')}].join('')` : String(parts[0]);
}

/** For a polling trigger. n8n starts one execution with all that a look finds. */
export function appPoller(app: AppNode, translate: Translate): Translator {
  return appTranslator(app, 'trigger', (node) => ({
    batchSize: limits.polledItems,
    ...pollTimesOf(node),
    ...translate(node),
  }));
}

/** For `renamed`: parameters that keep their names. */
export function same(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, name]));
}

/** The entries of a list, each `renamed`. Undefined when there is none. */
export function rowsOf(node: NodeReader, path: string, names: Record<string, string>): JsonObject[] | undefined {
  const rows = node.rows(path).map((row) => plainJson(renamed(node, row, names)));
  return rows.length > 0 ? rows : undefined;
}

/** For a value inside JSON that a service takes as text only: an expression alone might give a number, or nothing. */
export function asTextOf(value: Json): Json {
  return typeof value === 'string' && isTemplate(value) && splitTemplate(value).length === 1
    ? `{{ '' }}${value}`
    : value;
}
