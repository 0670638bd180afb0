// Sends each item where its conditions say. Regular expressions run in the sandbox, which can stop a runaway one.
import type { Expressions, Template } from '../../engine/expressions.ts';
import type { Item } from '../../engine/item.ts';
import type { Emission, Outputs, StepContext } from '../../engine/step.ts';
import { eachInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Surroundings } from './comparison.ts';

type Question = [source: string, flags: string, text: string];

const MATCH_ALL = `{{ ((patterns) => $questions.map(([source, flags, text]) =>
  text.search(patterns[flags + '/' + source] ??= new RegExp(source, flags)) >= 0))({}) }}`;

const matchers = new WeakMap<Expressions, Template>();

export async function route<Options>(
  context: StepContext<Options>,
  expressions: Expressions,
  decide: (options: Options, surroundings: Surroundings, item: Item) => Emission,
): Promise<Outputs> {
  const answers = new Map<string, boolean>();
  const open = new Map<string, Question>();
  const surroundings: Surroundings = {
    dates: context.workflow,
    matches(pattern, text, ignoreCase) {
      const key = `${ignoreCase}/${pattern.length}/${pattern}${text}`;
      const answer = answers.get(key);
      if (answer === undefined) open.set(key, [...readPattern(pattern, ignoreCase), text]);
      return answer ?? false;
    },
  };
  // Rehearsals gather the questions of all items, so that the sandbox is asked once for many.
  let rehearse = JSON.stringify(context.written).includes('"matches":');
  while (rehearse) {
    await eachInTurns(context.items, (item, index) => {
      try {
        decide(context.options(index), surroundings, item);
      } catch {
        // It fails again below, where `onError` applies.
      }
    });
    rehearse = open.size > 0;
    const found = rehearse ? await matchAll(context, expressions, [...open.values()]) : [];
    for (const [at, key] of [...open.keys()].entries()) answers.set(key, found[at] === true);
    open.clear();
  }
  return context.each((item, options) => decide(options, surroundings, item));
}

/** Throws if it is not a regular expression. Compiling one is quick; only running it can take for ever. */
function readPattern(pattern: string, ignoreCase: boolean): [source: string, flags: string] {
  const [, bare = pattern, written = ''] = /^\/(.*)\/([gimsuy]*)$/s.exec(pattern) ?? [];
  const { source, flags } = new RegExp(bare, ignoreCase && !written.includes('i') ? `${written}i` : written);
  return [source, flags];
}

async function matchAll(
  context: StepContext<unknown>,
  expressions: Expressions,
  $questions: Question[],
): Promise<boolean[]> {
  const matcher = matchers.get(expressions) ?? expressions.compile({ found: MATCH_ALL });
  matchers.set(expressions, matcher);
  const [filled] = await matcher.fill(context, [0], { $questions });
  if (!(filled instanceof MasarError) && Array.isArray(filled?.found)) return filled.found as boolean[];
  const why = filled instanceof MasarError ? `: ${filled.message.split(' in {{')[0]}` : '';
  throw new MasarError('pattern-failed', `a regular expression could not be run to its end${why}`);
}
