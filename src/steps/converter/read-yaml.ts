import {
  type Alias,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  parseAllDocuments,
  visit,
  type YAMLError,
} from 'yaml';
import { MasarError, messageOf } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';

const UNQUOTED = 'put quotes around a value that starts with a {{ expression }}';

/** What even an empty value counts as. */
const NODE_BYTES = 16;

type Mistake = (at: number, cause: string) => MasarError;

export function readYaml(source: string): Json[] {
  const text = source.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const mistake: Mistake = (at, cause) => {
    const { line, col } = lineCounter.linePos(at);
    return new MasarError('bad-file', `not valid YAML at line ${line}, column ${col}: ${cause}`);
  };
  // The library's own search for a repeated key takes quadratic time.
  const settings = {
    lineCounter,
    merge: true,
    prettyErrors: false,
    resolveKnownTags: false,
    schema: 'core',
    uniqueKeys: false,
  };
  const aliases = new Aliases(mistake);
  return parseAllDocuments(text, settings).flatMap((tree) => {
    const [error] = [...tree.errors, ...tree.warnings];
    if (error) throw mistake(error.pos[0], causeOf(error, text));
    aliases.weigh(tree.contents);
    visit(tree, {
      // To YAML, an expression with no quotes around it is a map whose key is a map.
      Pair(_key, { key }) {
        if (isCollection(key)) throw mistake(key.range?.[0] ?? 0, UNQUOTED);
      },
      Map(_key, { items }) {
        const seen = new Set<unknown>();
        for (const { key } of items)
          if (isScalar(key) && seen.size === seen.add(key.value).size)
            throw mistake(key.range?.[0] ?? 0, 'this key is there twice');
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
      return tree.toJS({ maxAliasCount: -1 }) ?? [];
    } catch (error) {
      throw new MasarError('bad-file', `the YAML cannot be read: ${messageOf(error)}`);
    }
  });
}

/** Adds up what aliases stand for, before any is followed. The library's own count overlooks empty lists and long text. */
class Aliases {
  private readonly mistake: Mistake;
  private readonly anchors = new Map<string, number>();
  private count = 0;
  private bytes = 0;

  constructor(mistake: Mistake) {
    this.mistake = mistake;
  }

  weigh(node: unknown): number {
    if (isPair(node)) return this.weigh(node.key) + this.weigh(node.value);
    if (isAlias(node)) return this.follow(node);
    if (!isNode(node)) return 0;
    // An alias inside its own anchor has no end.
    if (node.anchor) this.anchors.set(node.anchor, Number.POSITIVE_INFINITY);
    const parts: unknown[] = isCollection(node) ? node.items : [];
    const own = NODE_BYTES + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    const bytes = parts.reduce<number>((sum, part) => sum + this.weigh(part), own);
    if (node.anchor) this.anchors.set(node.anchor, bytes);
    return bytes;
  }

  private follow({ source, range }: Alias): number {
    const refuse = (cause: string): never => {
      throw this.mistake(range?.[0] ?? 0, cause);
    };
    const bytes =
      this.anchors.get(source) ?? refuse(`there is no anchor &${source}; put quotes around text that starts with *`);
    this.bytes += bytes;
    if (++this.count > limits.yamlAliases) refuse(`there are more aliases than the limit of ${limits.yamlAliases}`);
    if (this.bytes > limits.workflowFileBytes)
      refuse(`its aliases stand for more than the limit of ${limits.workflowFileBytes} bytes`);
    return bytes;
  }
}

function causeOf({ code, message, pos: [at] }: YAMLError, text: string): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', at - 1) + 1).split('\n', 1);
  if (code === 'RESOURCE_EXHAUSTION') return `it nests deeper than the limit of ${limits.nesting}`;
  if (/^ *\u00a0|[:-]\u00a0/.test(line)) return 'there is a no-break space where a plain space must be';
  if (/^[^"'{]*[:-] +\{\{/.test(line)) return UNQUOTED;
  if (/\{\{[^}]*$/.test(line.split('"', 3).slice(1, -1).join()))
    return `inside a value in double quotes, write 'text' in single ones`;
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return 'check the indentation, and put quotes around text that holds ": "';
  return message.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());
}
