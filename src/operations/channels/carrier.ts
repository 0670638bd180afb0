// One try at sending a notice is one execution of a built-in workflow, which is kept out of lists and statistics.
import type { Engine } from '../../engine/engine.ts';
import { History } from '../../engine/history.ts';
import { submit } from '../../engine/intake.ts';
import type { StoredExecution } from '../../engine/store.ts';
import { addVersion } from '../../store/workflows.ts';
import { BUILT_IN, type Workflow } from '../../workflow/definition.ts';
import { type JsonObject, valueAt } from '../../workflow/json.ts';
import type { Workplace } from '../workplace.ts';
import type { ChannelSettings } from './channels.ts';
import { channelKinds, type Letter } from './kinds.ts';

type Named = ChannelSettings & { name: string };

export interface Setback {
  message: string;
  /** It was refused, which a second try is unlikely to change. */
  definite: boolean;
  /** It may have arrived. */
  unknown?: boolean;
  /** Only this recipient is affected. */
  ofRecipient?: boolean;
}

const TRIGGER = 'Notice';

export async function carrierFor(
  { credentials, ports }: Workplace,
  channel: Named,
  letter: Letter,
): Promise<{ workflow: Workflow; json: JsonObject }> {
  const { options, send } = channelKinds[channel.kind];
  const own = Object.fromEntries(Object.entries(channel).filter(([field]) => field in options.shape));
  const { step, values } = await send(options.parse(own), letter, credentials, ports.clock.now());
  const fromItem = Object.keys(values).flatMap((field) => (field === 'path' ? [] : [[field, `{{ $json.${field} }}`]]));
  // It does not wait behind a breaker, so that a channel is soon seen to be broken. Its notice is what tries again.
  const policy = { onError: 'continue', retry: { attempts: 1, within: '10m' }, settleWithin: '30s' };
  const workflow = {
    name: `Channel ${channel.name}`,
    settings: { retention: '7d' },
    triggers: [{ name: TRIGGER, type: 'manual' }],
    steps: [{ name: 'Send', ...step, ...Object.fromEntries(fromItem), ...policy }],
  };
  return { workflow, json: values };
}

/** Harmless to do twice, since the id is also the event's. */
export async function dispatch(
  workplace: Workplace,
  engine: Engine,
  id: string,
  channel: Named,
  letter: Letter,
): Promise<void> {
  const { workflow, json } = await carrierFor(workplace, channel, letter);
  const version = await workplace.queries
    .transaction()
    .execute((transaction) => addVersion(transaction, `${BUILT_IN}channel:${channel.name}`, workflow, 'masar'));
  const plan = await workplace.ports.library.version(version.id);
  // With a secret, its journal is encrypted.
  const secrets = [id, ...(channel.endpoint ? [channel.endpoint] : [])];
  await submit(
    engine,
    { plan, trigger: TRIGGER, items: [{ json }], secrets, executionId: id, delivery: { eventId: id } },
    0,
  );
}

/** What kept a try that has ended from arriving, if anything did. */
export function setbackOf({ kind }: ChannelSettings, { row, entries }: StoredExecution): Setback | undefined {
  const history = History.read(entries);
  const [action] = history.actions.values();
  if (action?.result) {
    const message = channelKinds[kind].refusalIn?.(action.result.reply);
    return message === undefined ? undefined : { message, definite: true };
  }
  const setback = action?.setback;
  const handedOn = valueAt(history.steps[0]?.outputs, [0, 0, 'json', 'error', 'message']);
  return {
    message: setback?.message ?? row.failure?.message ?? String(handedOn ?? `it was ${row.status}`),
    definite: !setback || setback.kind === 'permanent',
    unknown: setback?.kind === 'unknown',
    ofRecipient: valueAt(setback?.reply, ['rejected', 0]) !== undefined,
  };
}
