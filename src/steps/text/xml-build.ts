import { z } from 'zod';
import { isTurnOver, nextTurn } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject, spelled } from '../../workflow/json.ts';
import { xmlKeys } from './xml-parse.ts';

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const NAME = /^[:_\p{L}\p{Nl}][-.:_·\p{L}\p{M}\p{Nl}\p{Nd}]*$/u;
const FORBIDDEN = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  '\t': '&#x9;',
  '\n': '&#xA;',
  '\r': '&#xD;',
};

export const xmlStyle = z.object({
  ...xmlKeys,
  root: z.string().optional().describe('The outermost element. Default: the only field, if there is one, or `root`.'),
  declaration: z.boolean().default(true).describe('Start with `<?xml … ?>`.'),
  cdata: z.boolean().default(false).describe('Wrap text that holds markup in CDATA instead of escaping it.'),
});
type XmlStyle = z.output<typeof xmlStyle>;

export async function buildXml(json: JsonObject, style: XmlStyle): Promise<string> {
  const [name, content] = (style.root === undefined && soleElement(json, style)) || [style.root ?? 'root', json];
  return (style.declaration ? DECLARATION : '') + (await element(name, content, '', style));
}

/** A document has one root, so a list of objects at the top shares it. */
function soleElement(json: JsonObject, { attributeKey, textKey }: XmlStyle): [string, Json] | undefined {
  const [first, second] = Object.entries(json);
  if (!first || second || first[0] === attributeKey || first[0] === textKey) return undefined;
  return !Array.isArray(first[1]) || first[1].every(isObject) ? first : undefined;
}

/** Most elements hold one value, which needs no promise. */
function element(name: string, content: Json, indent: string, style: XmlStyle): string | Promise<string> {
  if (typeof content === 'object' && content !== null) return parent(name, content, indent, style);
  const start = `${indent}<${checked(name)}`;
  return content === null || content === '' ? `${start}/>` : `${start}>${textOf(content, style)}</${name}>`;
}

async function parent(name: string, content: Json, indent: string, style: XmlStyle): Promise<string> {
  const inner = `${indent}  `;
  const lines: string[] = [];
  let start = `${indent}<${checked(name)}`;
  let text: string | undefined;
  for (const [key, value] of entriesOf(content, style)) {
    if (key === style.attributeKey && isObject(value)) start += attributes(value);
    else if (key !== style.textKey)
      for (const each of Array.isArray(value) ? (value as unknown[]).flat(Number.POSITIVE_INFINITY) : [value]) {
        const child = element(key, each as Json, inner, style);
        lines.push(typeof child === 'string' ? child : await child);
        if (isTurnOver()) await nextTurn();
      }
    else if (value !== null && value !== '') {
      text = textOf(value, style);
      lines.push(inner + text);
    }
  }
  if (lines.length === 0) return `${start}/>`;
  if (lines.length === 1 && text !== undefined) return `${start}>${text}</${name}>`;
  return `${start}>\n${lines.join('\n')}\n${indent}</${name}>`;
}

function entriesOf(content: Json, style: XmlStyle): [string, Json][] {
  if (Array.isArray(content)) return content.flatMap((each) => entriesOf(each, style));
  return isObject(content) ? Object.entries(content) : [[style.textKey, content]];
}

function attributes(values: JsonObject): string {
  return Object.entries(values)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => ` ${checked(name)}="${escaped(allowed(value), /[&<"\t\n\r]/g)}"`)
    .join('');
}

function textOf(value: Json, { cdata }: XmlStyle): string {
  const text = allowed(value);
  // In CDATA, a carriage return would be read as a line feed.
  if (cdata && /[&<>]/.test(text) && !text.includes('\r'))
    return `<![CDATA[${text.replaceAll(']]>', ']]]]><![CDATA[>')}]]>`;
  return escaped(text, /[&<>\r]/g);
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, (character) => ESCAPES[character] as string);
}

function allowed(value: Json): string {
  const text = spelled(value);
  const code = FORBIDDEN.exec(text)?.[0].charCodeAt(0).toString(16).padStart(4, '0');
  if (code) throw new MasarError('bad-xml', `XML cannot hold the character U+${code.toUpperCase()}`);
  return text;
}

function checked(name: string): string {
  if (!NAME.test(name)) throw new MasarError('bad-xml', `"${name}" cannot be a name in XML; rename the field`);
  return name;
}
