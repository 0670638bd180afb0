import type { AnyNode } from 'acorn';
import { full } from 'acorn-walk';
import { moduleNamed, noSuchModule } from '../../expression/modules.ts';
import type { Problem } from '../../workflow/declaration.ts';
import { lackedBy } from '../../workflow/environment.ts';
import { isVariable, literalText, parseCode, stepNamedBy } from '../../workflow/template.ts';

/** What can be seen to be wrong without running the code. */
export function checkSource(source: string, hasStep: (name: string) => boolean): Problem[] {
  const tree = parseCode(source);
  if (typeof tree === 'string') return [{ field: 'code', message: `the code is not valid JavaScript: ${tree}` }];
  // Code may have a `$` of its own, such as a helper that formats money.
  const ownsDollar = /\b(?:const|let|var|function)\s+\$[\s=(]/.test(source);
  const messages = new Set<string>();
  full(tree, (node) => {
    const step = ownsDollar ? undefined : stepNamedBy(node);
    if (step !== undefined && !hasStep(step)) messages.add(`the code names "${step}", but there is no such step`);
  });
  return [...messages].map((message) => ({ field: 'code', message }));
}

export function lackedBySource(source: string): Problem[] {
  const tree = parseCode(source);
  return typeof tree === 'string' ? [] : lackedBy(tree, missingModule).map((message) => ({ field: 'code', message }));
}

function missingModule(node: AnyNode): string | undefined {
  const module = node.type === 'CallExpression' && isVariable(node.callee, 'require') && literalText(node.arguments[0]);
  return module && !moduleNamed(module) ? noSuchModule(module) : undefined;
}
