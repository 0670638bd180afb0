import type { Family } from '../families.ts';
import { calculate } from './calculate.ts';
import { classify } from './classify.ts';
import { extract } from './extract.ts';
import { image } from './image.ts';
import { checkAddresses } from './options.ts';
import { agent, prompt } from './prompt.ts';
import { speak, transcribe } from './speech.ts';
import { summarize } from './summarize.ts';
import { answer, index, search } from './vectors/steps.ts';

export const family: Family = {
  title: 'Models and agents',
  steps: [agent, answer, calculate, classify, extract, image, index, prompt, search, speak, summarize, transcribe].map(
    (step) => ({
      ...step,
      check: (written, whole) => [...checkAddresses(written), ...(step.check?.(written, whole) ?? [])],
    }),
  ),
};
