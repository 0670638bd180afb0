import { isCollection, LineCounter, parseAllDocuments, visit, type YAMLError } from 'yaml';
import { MasarError, messageOf } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';

const UNQUOTED = 'put quotes around a value that starts with a {{ expression }}';

export function parseYaml(source: string): Json[] {
  const text = source.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const mistake = (at: number, cause: string): MasarError => {
    const { line, col } = lineCounter.linePos(at);
    return new MasarError('bad-file', `not valid YAML at line ${line}, column ${col}: ${cause}`);
  };
  const settings = { lineCounter, merge: true, prettyErrors: false, resolveKnownTags: false, schema: 'core' };
  return parseAllDocuments(text, settings).flatMap((tree) => {
    const [error] = [...tree.errors, ...tree.warnings];
    if (error) throw mistake(error.pos[0], causeOf(error, text));
    const anchors = new Set<string>();
    visit(tree, (_key, node) => {
      const { anchor } = (node ?? {}) as { anchor?: string };
      if (anchor) anchors.add(anchor);
    });
    visit(tree, {
      // To YAML, an expression with no quotes around it is a map whose key is a map.
      Pair(_key, { key }) {
        if (isCollection(key)) throw mistake(key.range?.[0] ?? 0, UNQUOTED);
      },
      Alias(_key, { source, range }) {
        if (!anchors.has(source))
          throw mistake(range?.[0] ?? 0, `there is no anchor &${source}; put quotes around text that starts with *`);
      },
      // As a number, an account such as 0042 or a 20-digit id would become another one.
      Scalar(_key, scalar) {
        const { value, source = '' } = scalar;
        if (typeof value !== 'number') return;
        if (
          /^(-?0\d|\+\d+$)/.test(source) ||
          (/^-?\d+$/.test(source) ? !Number.isSafeInteger(value) : !Number.isFinite(value))
        )
          scalar.value = source;
      },
    });
    try {
      return tree.toJS({ maxAliasCount: limits.yamlAliases }) ?? [];
    } catch (error) {
      const cause = messageOf(error).startsWith('Excessive alias')
        ? `its aliases repeat a part more often than the limit of ${limits.yamlAliases}`
        : messageOf(error);
      throw new MasarError('bad-file', `the YAML cannot be read: ${cause}`);
    }
  });
}

function causeOf({ code, message, pos: [at] }: YAMLError, text: string): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', at - 1) + 1).split('\n', 1);
  if (code === 'RESOURCE_EXHAUSTION') return `it nests deeper than the limit of ${limits.nesting}`;
  if (/^ *\u00a0|[:-]\u00a0/.test(line)) return 'there is a no-break space where a plain space must be';
  if (code === 'DUPLICATE_KEY') return 'this key is there twice';
  if (/^[^"'{]*[:-] +\{\{/.test(line)) return UNQUOTED;
  if (/\{\{[^}]*$/.test(line.split('"', 3).slice(1, -1).join()))
    return `inside a value in double quotes, write 'text' in single ones`;
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return 'check the indentation, and put quotes around text that holds ": "';
  return message.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());
}
