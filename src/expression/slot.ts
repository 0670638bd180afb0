import { findNodeAt } from 'acorn-walk';
import type { ExpressionPart } from '../workflow/template.ts';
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
}

export function createSlot(part: ExpressionPart, field: string, inText: boolean): Slot {
  const closure = compileFast(part.tree);
  const builds = findNodeAt(part.tree, undefined, undefined, (type) => /^(Array|Object)Expression$/.test(type));
  const finish = inText ? renderData : builds ? asJson : withoutNegativeZero;
  return { ...part, field, inText, fast: closure && ((scope, index, extra) => finish(closure(scope, index, extra))) };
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
