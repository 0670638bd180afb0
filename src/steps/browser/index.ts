import type { NewItem } from '../../engine/item.ts';
import type { Action, LookUp, StepContext } from '../../engine/step.ts';
import type { BrowserReply, BrowserRequest, Operation, Placed } from '../../outbound/browser/request.ts';
import type { Effect } from '../../workflow/effect.ts';
import { MasarError } from '../../workflow/error.ts';
import { formatPath, type JsonObject, stringsIn, valueAt } from '../../workflow/json.ts';
import { urlLanguage } from '../../workflow/languages/index.ts';
import { defineStep } from '../define.ts';
import type { Family } from '../families.ts';
import { outlineOf, requestEffect } from '../http/effect.ts';
import { checkBrowser, operationsIn } from './check.ts';
import { type BrowserOptions, browserOptions } from './options.ts';

const browser = defineStep({
  type: 'browser',
  summary: 'Works a web site in Chromium, once for each item. A last resort, for a system that has no API.',
  options: browserOptions,
  literal: ['readOnly'],
  languageOf: (field) => (field.endsWith('.url') ? urlLanguage : undefined),
  check: checkBrowser,
  effect,
  run: (context) => context.each((_item, options, index) => visit(context, options, index)),
});

export const family: Family = { title: 'Browser', steps: [browser] };

function effect(written: JsonObject): Effect {
  const all = ['login', 'operations', 'verify.operations'].flatMap((list) => operationsIn(written, list));
  return {
    safety: all.some(({ commits }) => commits) ? 'once' : 'read',
    systems: [...new Set(all.flatMap(({ url }) => (url ? requestEffect('GET', outlineOf(url), []).systems : [])))],
    looksUp: written.verify !== undefined,
    remedy: { field: 'verify', fix: 'add `verify` with a page that shows what it made' },
  };
}

async function visit(context: StepContext<BrowserOptions>, options: BrowserOptions, item: number): Promise<NewItem> {
  const operations = [...placed(options.login, 'login'), ...placed(options.operations, 'operations')];
  // A target that lost its text would fit any row, and a field that lost its value would be emptied.
  for (const [, path] of stringsIn(context.written))
    if (valueAt(options as JsonObject, path) === undefined)
      throw new MasarError('bad-option', 'the expression gave nothing', { field: formatPath(path) });
  const { origin } = new URL((operations[0] as { url: string }).url);
  const action = (stage: BrowserRequest['stage']): Action => ({
    name: stage,
    channel: 'browser',
    destination: options.credential ? `${origin} ${options.credential}` : origin,
    safety: stage === 'commit' ? 'once' : 'read',
    timeoutMs: options.timeout,
    request: requestOf(options, stage, operations),
  });

  // The way to the commit is a read of its own, so that a crash on the way leaves no doubt.
  const commits = operations.some((operation) => operation.commits);
  if (commits) await context.act(item, action('prepare'));
  const last = commits ? { ...action('commit'), verify: lookUpFor(options) } : action('read');
  const { json, files, unfinished } = (await context.act(item, last)) as BrowserReply;
  if (unfinished)
    throw new MasarError(
      'unfinished',
      `the site confirmed the commit, which is not done again; then ${unfinished.message}`,
      {
        details: { ...unfinished.evidence, read: json },
      },
    );
  return { json, files: Object.keys(files).length > 0 ? files : undefined };
}

function lookUpFor(options: BrowserOptions): LookUp | undefined {
  const { login, verify } = options;
  if (!verify) return undefined;
  return {
    request: requestOf(options, 'look-up', [
      ...placed(login, 'login'),
      ...placed(verify.operations, 'verify.operations'),
      { do: 'wait', on: verify.found, unless: verify.absent, field: 'verify' },
      ...placed(verify.reply, 'verify.reply'),
    ]),
    async judge(outcome) {
      if (outcome.kind !== 'done') throw new MasarError('look-up-failed', outcome.message);
      const { json, absent } = outcome.reply as BrowserReply;
      return absent ? undefined : { body: json };
    },
  };
}

function requestOf(
  { credential, skipTlsVerification }: BrowserOptions,
  stage: BrowserRequest['stage'],
  operations: Placed[],
): BrowserRequest {
  return { stage, operations, ...(credential && { credential }), skipTlsVerification };
}

function placed(operations: Operation[], list: string): Placed[] {
  return operations.map((operation, at) => ({ ...operation, field: `${list}[${at}]` }));
}
