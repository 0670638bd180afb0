import { SYNTAX } from '../../../steps/connectors/bound.ts';
import type { Json } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { partsOf } from './app.ts';

const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Each quoted text that holds an expression becomes a value of its own, so that data cannot change the search. */
export function bound(node: NodeReader, query: Json | undefined, option = 'query', syntax = SYNTAX.search): Options {
  if (typeof query !== 'string' || !isTemplate(query)) return { [option]: query };
  const expressions: string[] = [];
  const marked = partsOf(query).map((part) =>
    part.kind === 'literal' ? part.text : `\uE000${expressions.push(`{{${part.source}}}`) - 1}\uE000`,
  );
  const restored = (text: string): string =>
    text.replace(/\uE000(\d+)\uE000/g, (_, index) => String(expressions[index]));
  const values: string[] = [];
  const rest = marked.join('').replace(syntax, (quoted) => {
    if (!/^['"].*\uE000/s.test(quoted)) return quoted;
    const inside = quoted.startsWith('"""') ? quoted.slice(3, -3) : unescaped(quoted.slice(1, -1));
    values.push(restored(inside));
    return '?';
  });
  if (values.some((value) => /\\\\['"]/.test(value)))
    node.warn('values in the search are now escaped for you; take out the code that escapes them');
  else if (values.length > 0) node.safer('a quote in the data cannot change the search');
  return { [option]: restored(rest), values: values.length > 0 ? values : undefined };
}

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\dA-Fa-f]{4})|(.))/g, (_, code, mark) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[mark] ?? mark),
  );
}
