// What the translators of n8n's nodes for models share.
import type { Json } from '../../../workflow/json.ts';
import { optional } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translator } from '../translator.ts';

export const PACKAGE = '@n8n/n8n-nodes-langchain.';

/** Options, of which those left undefined are not written. */
export type Options = { [name: string]: Json | Options | Options[] | undefined };
export type Translate = (node: NodeReader) => Options & { type: string };

/** `newest` is the last version of each major one, such as `[1.9, 2.2]`. */
export function translator(
  name: string,
  newest: number[],
  translate: Translate,
  { kind = 'step', families = ['ai'] }: Partial<Pick<Translator, 'kind' | 'families'>> = {},
): Translator {
  const nodeType = name.includes('.') ? name : PACKAGE + name;
  return { nodeType, versions: newest.flatMap(upTo), kind, families, translate: translate as Translator['translate'] };
}

function upTo(newest: number): number[] {
  const major = Math.floor(newest);
  return Array.from({ length: Math.round((newest - major) * 10) + 1 }, (_, minor) => Number(`${major}.${minor}`));
}

/** By the name of a sub-node's type: its newest version, and how it is read. */
export type Parts<Read> = Record<string, [newest: number, read: (node: NodeReader) => Read]>;

export function readPart<Read>(node: NodeReader | undefined, parts: Parts<Read>): Read | undefined {
  if (!node) return undefined;
  const [, known] = Object.entries(parts).find(([name]) => node.node.type === PACKAGE + name) ?? [];
  if (!known) node.lacksType();
  else if (node.version > known[0]) node.lacks(`version ${node.version}`);
  else return known[1](node);
  return undefined;
}

/** For a number at which -1 means that there is no limit. */
export function positive(node: NodeReader, path: string): Json | undefined {
  const value = optional(node, path);
  return typeof value === 'number' && value <= 0 ? undefined : value;
}

/** How many items n8n gives the model at once. */
export function concurrencyOf(node: NodeReader, path: string, usual: number): number | undefined {
  const size = node.raw(`${path}.batchSize`) ?? usual;
  if (node.raw(`${path}.delayBetweenBatches`))
    node.differs("there is no pause between batches; the provider's rate limit is obeyed as it is met");
  return typeof size === 'number' && size > 1 ? Math.min(Math.floor(size), 100) : undefined;
}
