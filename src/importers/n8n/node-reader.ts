import { hash } from 'node:crypto';
import type { Finding } from '../../workflow/finding.ts';
import { formatPath, isObject, type Json, type JsonObject, type Path, valueAt } from '../../workflow/json.ts';
import { escapeTemplate } from '../../workflow/template.ts';
import type { N8nNode } from './file.ts';

/** n8n marks an expression by a leading `=`; in any other string, braces are plain text. */
const isExpression = (value: unknown): value is `=${string}` => typeof value === 'string' && value.startsWith('=');

export function toNative(value: Json): Json {
  if (typeof value === 'string') return isExpression(value) ? value.slice(1) : escapeTemplate(value);
  if (Array.isArray(value)) return value.map(toNative);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, toNative(each)]))
    : value;
}

/** A sub-node, such as a model. */
export interface Attached {
  kind: string;
  from: string;
  open(): NodeReader;
}

export interface Neighbours {
  attached: readonly Attached[];
  /** The nodes that it is attached to. */
  users: readonly N8nNode[];
  /** All those of the workflow. */
  nodes: readonly N8nNode[];
}

/**
 * Gives a translator a node's parameters, by dotted paths, and notes which it asked for. Whatever is left unread is
 * reported as unsupported, so an option that no translator knows can never be dropped in silence.
 */
export class NodeReader {
  readonly node: N8nNode;
  readonly neighbours: Neighbours;
  readonly findings: Finding[] = [];
  private readonly missing: string[] = [];
  private readonly read = new Set<string>();

  private untaken: readonly Attached[];
  private readonly parts: NodeReader[] = [];

  constructor(node: N8nNode, neighbours: Neighbours = { attached: [], users: [], nodes: [node] }) {
    this.node = node;
    this.neighbours = neighbours;
    this.untaken = neighbours.attached;
  }

  /** The sub-nodes that have become part of this node's translation, and theirs. */
  get folded(): NodeReader[] {
    return this.parts.flatMap((part) => [part, ...part.folded]);
  }

  /** The sub-nodes of one kind, to be read into this node's options. What they leave unread counts as its own. */
  fold(kind: string): NodeReader[] {
    const readers = this.take(kind).map(({ open }) => open());
    this.parts.push(...readers);
    return readers;
  }

  /** The sub-nodes of one kind, which stay steps of their own. */
  take(kind: string): Attached[] {
    const taken = this.untaken.filter((each) => each.kind === kind);
    this.untaken = this.untaken.filter((each) => each.kind !== kind);
    return taken;
  }

  get version(): number {
    return this.node.typeVersion;
  }

  /** For a page whose export has lost its address. The same node gets the same one. */
  get fallbackPath(): string {
    return hash('sha256', JSON.stringify(this.node.original)).slice(0, 32);
  }

  get expectsParameters(): boolean {
    return this.read.size > 0;
  }

  /** The parameter as n8n wrote it. */
  raw(path: string): Json | undefined {
    this.read.add(path);
    return this.at(path);
  }

  /** The parameter with its expressions in native form. Exports leave defaults out, so give n8n's as `fallback`. */
  value(path: string, fallback: Json): Json;
  value(path: string): Json | undefined;
  value(path: string, fallback?: Json): Json | undefined {
    const value = this.raw(path);
    return value === undefined ? fallback : toNative(value);
  }

  /** A switch that decides what the step is, so it cannot be an expression. */
  flag(path: string, fallback = false): boolean {
    const value = this.raw(path) ?? fallback;
    if (typeof value !== 'boolean') this.lacks(`${path} set to ${JSON.stringify(value)}`);
    return value === true;
  }

  /** One of the known choices; the first is n8n's default. */
  choice<const Choice extends string>(path: string, choices: readonly [Choice, ...Choice[]]): Choice {
    const value = this.raw(path) ?? choices[0];
    // The editor leaves the mark of an expression on a choice that was once switched to one.
    const chosen = choices.find((choice) => value === choice || value === `=${choice}`);
    if (chosen !== undefined) return chosen;
    this.lacks(`${path} set to ${JSON.stringify(value)}`);
    return choices[0];
  } /** What a table holds for the choice at `path`. Its first entry is n8n's default. */
  pick<Value>(path: string, table: Record<string, Value>): Value {
    return table[this.choice(path, Object.keys(table) as [string])] as Value;
  }

  /** The paths of the entries of a list, to read their fields by. */
  rows(path: string): string[] {
    const list = this.at(path);
    // Taken for an empty list, the conditions of a deletion would choose every row.
    if (isExpression(list)) this.lacks(`an expression in place of ${path}`);
    return Array.isArray(list) ? list.map((_, index) => `${path}.${index}`) : [];
  }

  /** For parameters that have no effect: those of the editor, and those left behind by a switch that is now off. */
  ignore(...paths: string[]): void {
    for (const path of paths) this.read.add(path);
  }

  lacks(what: string): void {
    this.missing.push(`${this.node.type}: ${what} is not supported`);
  }

  /** For a sub-node of a type that nothing here knows. */
  lacksType(): void {
    this.missing.push(`${this.node.type} is not supported`);
  }

  /** For what keeps a node from running in n8n too. */
  isIncomplete(why: string): void {
    this.missing.push(`${this.node.type}: ${why}`);
  }
  note(code: string, message: string): void {
    this.findings.push({ level: 'note', code, step: this.node.name, message });
  }

  /** Tells the user where Masar will behave more safely than n8n did. */
  safer(message: string): void {
    this.note('safer', message);
  }

  /** For something that imports, and will not do what its author meant. */
  warn(message: string): void {
    this.findings.push({ level: 'warning', code: 'suspect', step: this.node.name, message });
  }

  /** Tells the user of a difference from n8n that changes no data. */
  differs(message: string): void {
    this.note('differs', message);
  }

  /** Call it once the translator is done. */
  unsupported(): string[] {
    if (this.missing.length === 0) {
      for (const path of this.unread(this.node.parameters, [])) this.lacks(`the option ${formatPath(path)}`);
      for (const { kind, from } of this.untaken) this.lacks(`the ${kind} connection from "${from}"`);
    }
    const faults = this.node.faults.map((fault) => `${this.node.type}: ${fault}`);
    return [...faults, ...this.missing, ...this.parts.flatMap((part) => part.unsupported())];
  }

  /** What lies inside an expression is known only when it runs, and must not be taken for absent. */
  private at(path: string): Json | undefined {
    let value: unknown = this.node.parameters;
    for (const key of path.split('.')) {
      if (isExpression(value)) this.lacks(`an expression in place of what holds ${path}`);
      value = valueAt(value, [key]);
    }
    return value as Json | undefined;
  }

  private *unread(value: Json, path: Path): Generator<Path> {
    if (path.length > 0 && this.read.has(path.join('.'))) return;
    if (typeof value !== 'object') yield path;
    else
      for (const [key, each] of Object.entries((value ?? {}) as JsonObject))
        yield* this.unread(each, [...path, Array.isArray(value) ? Number(key) : key]);
  }
}
