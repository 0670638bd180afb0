// A diagram's expressions as Masar's. What cannot be read is refused in the name of its element.
import { parseExpression } from 'feelin';
import { escapePiece } from '../../workflow/template.ts';
import type { Draft } from './draft.ts';
import { juelToScript } from './juel.ts';
import type { Element } from './model.ts';

const EMBEDDED = /[$#]\{([^{}]*)\}/;
const WHOLE = /^[$#]\{([^{}]*)\}$/;

export const template = (script: string): string => `{{ ${script} }}`;

export function feelOf(draft: Draft, element: Element, written: string): string {
  const source = written.trim().replace(/^=\s*/, '');
  let isSound = true;
  parseExpression(source).iterate({
    enter({ type }) {
      if (type.isError) isSound = false;
    },
  });
  return isSound ? `$feel(${JSON.stringify(source)}, $json)` : refused(draft, element, written);
}

/** The script of a condition; undefined if it is left empty. */
export function conditionOf(draft: Draft, element: Element, expression: Element | undefined): string | undefined {
  const written = expression?.body?.trim();
  if (!written) return undefined;
  const language = expression?.language ?? draft.diagram.definitions.expressionLanguage ?? '';
  const juel = WHOLE.exec(written)?.[1];
  if (juel === undefined && (written.startsWith('=') || /feel/i.test(language)))
    return `${feelOf(draft, element, written)} === true`;
  return juelToScript(juel ?? written, 'truth') ?? refused(draft, element, written);
}

/** An attribute that is plain text, FEEL after `=`, or text with `${…}` in it. */
export function optionOf(draft: Draft, element: Element, written: string): string {
  if (written.startsWith('=')) return template(feelOf(draft, element, written));
  return written
    .split(EMBEDDED)
    .map((part, at) =>
      at % 2 ? template(juelToScript(part, 'value') ?? refused(draft, element, written)) : escapePiece(part),
    )
    .join('');
}

/** The same, where plain text is a number or the name of a variable. */
export function variableOf(draft: Draft, element: Element, written: string): string {
  return optionOf(draft, element, /^[=$#]/.test(written) ? written : `\${${written}}`);
}

function refused(draft: Draft, element: Element, written: string): string {
  draft.refuse(element, `the expression ${JSON.stringify(written.slice(0, 200))}`, 'expression');
  return 'null';
}
