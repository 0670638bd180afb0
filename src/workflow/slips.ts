// Text that is valid as it stands, but is almost surely not what its writer meant.
import { full } from 'acorn-walk';
import { didYouMean } from './spelling.ts';
import { splitTemplate } from './template.ts';

/** No other variable is spelled nearly like one of these. */
const COMMON_VARIABLES = ['$json', '$input', '$binary', '$vars', '$today', '$workflow', '$execution'];
const OUTSIDE_BRACES = /\{\{?\s*\$(json\b|input\b|vars\b|\()[^\n}]{0,40}\}?/;

export function slipsIn(text: string): string[] {
  const slips = new Set<string>();
  for (const part of splitTemplate(text)) {
    const [stray] = (part.kind === 'literal' && OUTSIDE_BRACES.exec(part.text)) || [];
    if (stray) slips.add(`"${stray}" is plain text; an expression stands between {{ and }}`);
    if (part.kind !== 'expression') continue;
    full(part.tree, (node) => {
      if (node.type !== 'Identifier' || !node.name.startsWith('$')) return;
      const hint = didYouMean(node.name, COMMON_VARIABLES);
      if (hint) slips.add(`there is no variable ${node.name}${hint}`);
    });
  }
  return [...slips];
}
