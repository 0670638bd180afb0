import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel, Outcome } from '../../engine/ports.ts';
import type { Sender } from '../../steps/http/send.ts';
import { MasarError } from '../../workflow/error.ts';
import { masker } from '../../workflow/secrets.ts';
import type { ActiveTrigger } from '../define.ts';
import { ComeBackLater } from '../routine.ts';

/** A short wait is sat out, since a long look at a source with a rate limit would otherwise never reach its end. */
const [LONGEST_WAIT_MS, MOST_WAITS] = [60_000, 3];

/** Sends a trigger's reads through the channels that actions use. They change nothing, so they need no journal. */
export function senderFor({ name, engine, plan }: ActiveTrigger<unknown>, signal: AbortSignal): Sender {
  const { channels, random } = engine.ports;
  return {
    items: [],
    async act(_item, { channel, destination, request, timeoutMs, secrets = [], sample }) {
      for (let waits = 0; ; waits++) {
        signal.throwIfAborted();
        const sending = {
          key: random.id(),
          mayBeRepeat: false,
          connectWithinMs: timeoutMs,
          replyWithinMs: timeoutMs,
          plan,
          trigger: name,
          sample,
        };
        const reader = { id: sending.key, workflowId: plan.version.workflowId, signal };
        const outcome = await engine.destinations.withinLimits(destination, reader, () =>
          unlessAborted((channels.get(channel) as Channel).send(request, sending), signal),
        );
        if (outcome.kind === 'done') return outcome.reply;
        const message = masker([...secrets, ...(outcome.secrets ?? [])], [])(outcome.message);
        const waitMs = outcome.kind === 'temporary' ? outcome.retryAfterMs : undefined;
        if (waitMs === undefined) throw new MasarError('poll-failed', message, { details: outcome.reply });
        if (waitMs > LONGEST_WAIT_MS || waits === MOST_WAITS) throw new ComeBackLater(message, waitMs);
        await sleep(waitMs, undefined, { signal });
      }
    },
  };
}

function unlessAborted(sent: Promise<Outcome>, signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const listening = addAbortListener(signal, () => reject(signal.reason));
    sent.then(resolve, reject).finally(() => listening[Symbol.dispose]());
  });
}
