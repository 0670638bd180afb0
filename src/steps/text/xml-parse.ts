import { z } from 'zod';
import { nextTurn } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { limitOf, limits } from '../../workflow/limits.ts';
import { putKey } from '../field-path.ts';

const CHARACTERS_PER_TURN = 65_536;

export const xmlKeys = {
  attributeKey: z.string().default('$').describe("The key that holds an element's attributes."),
  textKey: z.string().default('_').describe('The key that holds the text of an element that has more than text.'),
};

export const xmlShape = z.object({
  ...xmlKeys,
  attributes: z
    .enum(['merge', 'group', 'drop'])
    .default('merge')
    .describe('Put them beside the children, under `attributeKey`, or nowhere.'),
  alwaysLists: z.boolean().default(false).describe('Make a list even of an element that appears once.'),
  keepRoot: z.boolean().default(true).describe('Keep the outermost element as a field.'),
  trim: z.boolean().default(false).describe('Remove the spaces around text.'),
  collapseSpaces: z.boolean().default(false).describe('Trim, and make one space of several.'),
  lowerCaseTags: z.boolean().default(false).describe('Write the names of elements in lower case.'),
});
export type XmlShape = z.output<typeof xmlShape>;
const DEFAULT_SHAPE = xmlShape.parse({});

interface Element {
  fields: JsonObject | undefined;
  text: string;
  hasCdata: boolean;
}

/**
 * XML as JSON. Entities that the document declares are refused, so it can neither multiply itself nor name a file or an
 * address. A long document is read in turns, between which the server does other work.
 */
export async function parseXml(xml: string, given: Partial<XmlShape> = {}): Promise<JsonObject> {
  const shape = { ...DEFAULT_SHAPE, ...given };
  if (xml.length > limits.parsedFileBytes)
    throw new MasarError('too-large', `the XML is longer than ${limitOf('parsedFileBytes', 'characters')}`);
  const parser = (await import('sax')).default.parser(true);
  const refuse = (cause: string): never => {
    throw new MasarError('bad-xml', `the XML cannot be read at line ${parser.line + 1}: ${cause}`);
  };
  const document: JsonObject = {};
  const open: Element[] = [];
  let root: Json | undefined;

  parser.onerror = ({ message }) => refuse(String(message.split('\n')[0]));
  let values = 0;
  const count = (): void => {
    if (++values > limits.values) refuse(`it holds more than ${limitOf('values', 'elements and attributes')}`);
  };
  parser.onattribute = count;
  parser.onopentag = ({ attributes }) => {
    count();
    if (root !== undefined) refuse('there is a second root element');
    if (open.length === limits.nesting) refuse(`it nests deeper than the limit of ${limits.nesting}`);
    open.push({ fields: fieldsFrom(attributes as Record<string, string>, shape), text: '', hasCdata: false });
  };
  parser.ontext = (text) => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  parser.oncdata = (text) => {
    const element = open.at(-1) ?? refuse('there is text outside the root element');
    element.text += text;
    element.hasCdata = true;
  };
  parser.onclosetag = (tag) => {
    const name = shape.lowerCaseTags ? tag.toLowerCase() : tag;
    const value = jsonOf(open.pop() as Element, shape);
    const parent = open.at(-1);
    if (parent) {
      parent.fields ??= {};
      addChild(parent.fields, name, value, shape);
    } else {
      root = value;
      putKey(document, name, value);
    }
  };

  // The XML standard reads every kind of line ending as a line feed.
  const source = xml.trimEnd().replace(/\r\n?/g, '\n');
  for (let at = 0; at < source.length; at += CHARACTERS_PER_TURN) {
    if (at > 0) await nextTurn();
    parser.write(source.slice(at, at + CHARACTERS_PER_TURN));
  }
  parser.close();
  if (root === undefined) return refuse('there is no root element');
  if (shape.keepRoot) return document;
  return isObject(root) ? root : { [shape.textKey]: root };
}

function fieldsFrom(attributes: Record<string, string>, shape: XmlShape): JsonObject | undefined {
  const entries = Object.entries(attributes);
  if (entries.length === 0 || shape.attributes === 'drop') return undefined;
  if (shape.attributes === 'group') return { [shape.attributeKey]: Object.fromEntries(entries) };
  const fields: JsonObject = {};
  for (const [name, value] of entries) addChild(fields, name, value, shape);
  return fields;
}

function addChild(fields: JsonObject, name: string, value: Json, { alwaysLists }: XmlShape): void {
  const earlier = Object.hasOwn(fields, name) ? fields[name] : undefined;
  if (Array.isArray(earlier)) earlier.push(value);
  else if (earlier !== undefined) putKey(fields, name, [earlier, value]);
  else putKey(fields, name, alwaysLists ? [value] : value);
}

function jsonOf({ fields, text, hasCdata }: Element, { trim, collapseSpaces, textKey }: XmlShape): Json {
  if (!hasCdata && text.trim() === '') return fields ?? text;
  const spaced = collapseSpaces ? text.replace(/\s{2,}/g, ' ') : text;
  const content = trim || collapseSpaces ? spaced.trim() : spaced;
  return fields ? { [textKey]: content, ...fields } : content;
}
