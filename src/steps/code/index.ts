import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { NewItem } from '../../engine/item.ts';
import type { Outputs, StepContext } from '../../engine/step.ts';
import { type Code, type CodeOutcome, compileCode } from '../../expression/code.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration } from '../../workflow/fields.ts';
import { isObject, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { defineStep, type Services } from '../define.ts';
import { readStaticData, type StaticData, saveStaticData } from '../state/static-data.ts';
import { checkSource, lackedBySource } from './check.ts';
import { contentOf } from './content.ts';
import { codeEffect, formulaInCode } from './effect.ts';
import { Requests } from './requests.ts';

const options = z.strictObject({
  code: z.string().describe('The body of an async JavaScript function, which returns the items to put out.'),
  runs: z
    .enum(['once', 'for-each-item'])
    .default('once')
    .describe('With `for-each-item` the code returns one item, or nothing to drop it.'),
  credential: z
    .string()
    .min(1)
    .optional()
    .describe('The stored credential that `helpers.httpRequestWithAuthentication` adds.'),
  timeLimit: duration
    .optional()
    .describe(
      `Time to compute, not counting waits. Default: ${limits.sandboxMs / 1000}s, and ${limits.sandboxMsPerItem}ms more for each item.`,
    ),
  ignoreUnknownKeys: z
    .boolean()
    .default(false)
    .describe('Drop what a returned item has beside `json`, instead of failing.'),
  allowLists: z.boolean().default(false).describe('The `json` of a returned item may be a list.'),
});

type Context = StepContext<z.output<typeof options>>;

interface Prepared {
  run: Code;
  /** It may leave a mark outside, so a second run must meet the same time and randomness. */
  acts: boolean;
  usesState: boolean;
}

/** By the options as written, which last as long as their version of the workflow is in use. */
const preparedSteps = new WeakMap<JsonObject, Prepared>();

export const code = defineStep({
  type: 'code',
  summary: 'Runs JavaScript in a sandbox, once for all items or once for each.',
  options,
  literal: Object.keys(options.shape),
  evaluates: 'first',
  checkCode: (written, hasStep) => checkSource(String(written.code), hasStep),
  lacks: ({ code }) => lackedBySource(String(code)),
  effect: ({ code }) => codeEffect(String(code)),
  formulaFor: ({ code }, field) => formulaInCode(String(code), field),
  async run(context, services) {
    const { run, acts, usesState } = preparedSteps.get(context.written) ?? prepare(context, services);
    const { blobs } = services;
    const before = usesState ? await readStaticData(context) : undefined;
    let requests: Requests | undefined;
    const { results, state, customData } = await run(context, {
      replay: acts
        ? context.remember('start', () => ({ now: context.now(), seed: randomBytes(32).toString('base64') }))
        : undefined,
      request(request) {
        requests ??= new Requests(context, blobs, context.options().credential);
        return requests.send(request);
      },
      readFile: (file) => contentOf(file, blobs),
      storeFile: (content, about) => blobs.put(content, about),
      readState: (owner) => before?.[owner] ?? stateNotRead(),
    });
    if (before) await saveStaticData(context, before, changed(before, state));
    if (customData) context.state = { customData };
    for (const name in customData) context.label(name, String(customData[name]));
    return context.options().runs === 'once' ? [results as NewItem[]] : itemByItem(context, results);
  },
});

function prepare(context: Context, { sandbox }: Services): Prepared {
  const { code: source, runs, timeLimit, ignoreUnknownKeys, allowLists } = context.options();
  const eachItem = runs === 'for-each-item';
  const leniency = { ignoreUnknownKeys, allowLists };
  const keepGoing = context.handlesErrors;
  const run = compileCode(sandbox, { source, eachItem, keepGoing, leniency, timeMs: timeLimit });
  const usesState = source.includes('getWorkflowStaticData');
  const prepared = { run, usesState, acts: usesState || source.includes('helpers') };
  preparedSteps.set(context.written, prepared);
  return prepared;
}

function stateNotRead(): never {
  throw new MasarError('not-available', 'static data is there only for code that names $getWorkflowStaticData');
}

function changed(before: StaticData, { global, node }: CodeOutcome['state']): StaticData {
  return { global: isObject(global) ? global : before.global, node: isObject(node) ? node : before.node };
}

/** Leaves it to the engine to hand on the items that failed, as the step's `onError` says. */
function itemByItem(context: Context, results: CodeOutcome['results']): Promise<Outputs> {
  const byItem = new Map<unknown, NewItem | MasarError>();
  for (const result of results) {
    const isError = result instanceof MasarError;
    byItem.set(isError ? context.items[result.failure.item ?? 0] : 'batch' in result ? result : result.from, result);
  }
  return context.each((item) => {
    const result = byItem.get(item);
    if (result instanceof MasarError) throw result;
    return result;
  });
}
