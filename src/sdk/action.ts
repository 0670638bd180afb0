// A function of the user's as an action.

import { Scrubber } from '../credentials/scrub.ts';
import { secretValues } from '../credentials/values.ts';
import type { Outcome, Work } from '../engine/ports.ts';
import type { Action } from '../engine/step.ts';
import { FUNCTION_CHANNEL, type FunctionRequest } from '../outbound/function-channel.ts';
import { unsent } from '../outbound/unsent.ts';
import type { Services } from '../steps/define.ts';
import type { Safety } from '../workflow/effect.ts';
import { messageOf } from '../workflow/error.ts';
import { duration } from '../workflow/fields.ts';
import { isObject } from '../workflow/json.ts';
import { NotApplied } from './errors.ts';
import { parsed } from './planning.ts';
import type { ActionCall, Repeating } from './steps.ts';
import { stored } from './values.ts';

const TIMEOUT_MS = 300_000;

type Callback = (call: ActionCall<never>) => unknown;

export interface FunctionAction extends Repeating {
  request: FunctionRequest;
  destination: string;
  timeout?: string | undefined;
  credentialKinds?: string[] | undefined;
  run: Callback;
  verify?: Callback | undefined;
}

export function safetyOf({ readOnly, repeatable }: Repeating): Safety {
  if (readOnly === true) return 'read';
  return repeatable === 'keyed' ? 'keyed' : repeatable === true ? 'repeatable' : 'once';
}

export function actionFor(action: FunctionAction, services: Services): Action {
  const { request, destination, timeout, verify } = action;
  return {
    channel: FUNCTION_CHANNEL,
    destination: `function ${destination}`,
    safety: safetyOf(action),
    timeoutMs: timeout === undefined ? TIMEOUT_MS : parsed(duration, timeout, 'timeout'),
    request,
    work: (recorded, call) => perform(action, recorded as FunctionRequest, call, services),
    verify: verify && {
      request: { ...request, lookUp: true },
      async judge(outcome) {
        if (outcome.kind !== 'done') throw new Error(outcome.message);
        return isObject(outcome.reply) && 'found' in outcome.reply ? { body: outcome.reply.found ?? null } : undefined;
      },
    },
  };
}

async function perform(
  action: FunctionAction,
  request: FunctionRequest,
  sending: Parameters<Work>[1],
  { credentials }: Services,
): Promise<Outcome> {
  if (request.credential === undefined) return outcomeOf(action, request, sending, {});
  try {
    const credential = await credentials.get(request.credential, action.credentialKinds as never);
    const outcome = await outcomeOf(action, request, sending, { ...credential.values });
    return { ...new Scrubber(secretValues(credential)).scrub(outcome), kind: outcome.kind } as Outcome;
  } catch (error) {
    return unsent(error);
  }
}

async function outcomeOf(
  { run, verify }: FunctionAction,
  { input, lookUp }: FunctionRequest,
  sending: Parameters<Work>[1],
  credential: object,
): Promise<Outcome> {
  // A copy, since the next attempt must get what this one got.
  const call = Object.assign(sending, { input: input && stored(input), credential }) as ActionCall<never>;
  try {
    if (!lookUp) return { kind: 'done', reply: stored(await run(call)) };
    // A look-up that says `null` or `false` has not found it either.
    const found = await verify?.(call);
    return { kind: 'done', reply: found === undefined || found === null || found === false ? {} : stored({ found }) };
  } catch (error) {
    const message = messageOf(error);
    if (!(error instanceof NotApplied)) return { kind: 'unknown', message };
    const reply = error.details === undefined ? undefined : stored(error.details);
    return error.retry
      ? { kind: 'temporary', message, reply, retryAfterMs: error.retryAfterMs }
      : { kind: 'permanent', message, reply };
  }
}
