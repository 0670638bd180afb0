import type { Expressions } from '../engine/expressions.ts';
import type { ReadFile } from './answers.ts';
import { evaluatorFor } from './evaluate.ts';
import type { Sleep } from './sandbox/calls.ts';
import { Sandbox } from './sandbox/sandbox.ts';
import { compileTemplate } from './template.ts';

export type { Sandbox };

/** No thread starts until the first job, and an idle one does not keep the process alive. */
export function createSandbox(sleep?: Sleep): Sandbox {
  return new Sandbox(sleep);
}

export function createExpressions(sandbox: Sandbox, readFile?: ReadFile): Expressions {
  return {
    compile: (tree, rules) => compileTemplate(tree, (slots) => evaluatorFor(sandbox, slots, readFile), rules),
  };
}
