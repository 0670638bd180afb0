import type { Item, NewItem } from '../../../engine/item.ts';
import { mapInTurns } from '../../../engine/turns.ts';
import { MasarError } from '../../../workflow/error.ts';
import { oneWord } from '../../../workflow/languages/index.ts';
import { everywhere, optionIn } from '../../../workflow/languages/language.ts';
import { defineStep } from '../../define.ts';
import { mergeByFields } from './by-fields.ts';
import { mergeByQuery } from './by-query.ts';
import { join, requireRoomFor } from './join.ts';
import { checkMerge, type MergeOptions, mergeOptions } from './options.ts';

type Inputs = (readonly Item[])[];

export const merge = defineStep({
  type: 'merge',
  summary: 'Brings branches together. It runs once every input has items, or nothing can bring it more.',
  options: mergeOptions,
  literal: ['mode', 'inputs', 'needs'],
  evaluates: 'first',
  inputs: ({ inputs = 2 }) => Number(inputs),
  requiredInputs: ({ needs = [] }) => needs as number[],
  check: checkMerge,
  languageOf: optionIn('query', everywhere(oneWord)),
  async run(context, { expressions }) {
    const options = context.options();
    const inputs = context.inputs.map((batch) => batch?.items ?? []);
    const [a = [], b = []] = inputs;
    switch (options.mode) {
      case 'append':
        return [inputs.flat()];
      case 'fields':
        return [await mergeByFields(a, b, options)];
      case 'position':
        return [await byPosition(inputs, options)];
      case 'pairs':
        requireRoomFor(a.length * b.length, a, b);
        return [
          await mapInTurns(
            a.flatMap((first) => b.map((second) => [first, second])),
            (pair) => join(pair, options),
          ),
        ];
      case 'choose':
        return [chosen(inputs, options)];
      case 'sql':
        return [await mergeByQuery(context, expressions)];
    }
  },
});

async function byPosition(inputs: Inputs, options: MergeOptions): Promise<readonly NewItem[]> {
  const { unpaired } = options;
  const lengths = inputs.map(({ length }) => length);
  const shortest = Math.min(...lengths);
  if (unpaired === 'keep-lone-input' && shortest === 0) return inputs.flat();
  const length = unpaired === 'keep' ? Math.max(...lengths) : unpaired === 'keep-first-input' ? lengths[0] : shortest;
  return mapInTurns(Array.from({ length: length ?? 0 }), (_, at) =>
    join(
      inputs.map((items) => items[at]),
      options,
    ),
  );
}

function chosen(inputs: Inputs, { use }: MergeOptions): readonly NewItem[] {
  const items = use === 'none' ? [{ json: {}, from: inputs.flat() }] : inputs[use];
  if (!items) throw new MasarError('bad-option', `there is no input ${use}`, { field: 'use' });
  return items;
}
