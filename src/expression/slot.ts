import type { AnyNode } from 'acorn';
import { findNodeAt } from 'acorn-walk';
import type { Write } from '../workflow/languages/language.ts';
import { calleeOf, type ExpressionPart } from '../workflow/template.ts';
import { compileFast } from './fast/compile.ts';
import { primitive } from './fast/values.ts';
import type { Closure } from './fast/variables.ts';
import { render } from './render.ts';

/** One `{{ }}` of a template. */
export interface Slot extends ExpressionPart {
  field: string;
  /** It stands among other text, so its value is rendered as text. */
  inText: boolean;
  fast: Closure | undefined;
  /** Its value may be made anew for each item, where a plain path only points at data that is there. */
  copies: boolean;
  /** Keeps its text from being read as the language that it stands in. */
  write?: Write | undefined;
}

const COPYING =
  /^(to(Lower|Upper)Case|replace(All)?|join|split|slice|stringify|keys|values|(en|de)codeURI(Component)?)$/;

export function createSlot(part: ExpressionPart, field: string, inText: boolean): Slot {
  const closure = compileFast(part.tree);
  const builds = findNodeAt(part.tree, undefined, undefined, (type) => /^(Array|Object)Expression$/.test(type));
  const finish = inText ? renderData : builds ? asJson : withoutNegativeZero;
  const calls = findNodeAt(part.tree, undefined, undefined, (_, node) => COPYING.test(calleeOf(node as AnyNode)));
  return {
    ...part,
    field,
    inText,
    copies: Boolean(builds ?? calls),
    fast: closure && ((scope, index, given) => finish(closure(scope, index, given))),
  };
}

function renderData(value: unknown): string {
  if (Array.isArray(value)) value.forEach(primitive);
  return render(value);
}

/** Only arrays and objects that the expression itself builds can hold what JSON cannot. */
function asJson(value: unknown): unknown {
  return typeof value === 'object' ? JSON.parse(JSON.stringify(value)) : withoutNegativeZero(value);
}

function withoutNegativeZero(value: unknown): unknown {
  return value === 0 ? 0 : value;
}
