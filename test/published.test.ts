import { expect, test, vi } from 'vitest';
import { useFlows } from './support/flows.ts';
import { eventually } from './support/masar.ts';

const masar = useFlows();

test('a call that follows a publish is taken, even while an earlier look is under way', async () => {
  const { triggers, installation } = masar.server;
  const publish = (path) =>
    masar.publish({
      name: path,
      triggers: [{ name: 'In', type: 'webhook', path, auth: 'none' }],
      steps: [{ name: 'Pass', type: 'no-op' }],
    });
  const { library } = installation.ports;
  const { prepare } = library;
  let goOn: (() => void) | undefined;
  vi.spyOn(library, 'prepare').mockImplementationOnce(async (version) => {
    await new Promise<void>((resolve) => (goOn = resolve));
    return prepare(version);
  });
  await publish('first');
  await eventually(() => expect(goOn).toBeDefined());
  await publish('second');
  const refreshed = triggers.refresh();
  goOn?.();
  await refreshed;
  expect(triggers.router.find('POST', '/webhook/second')).toBeDefined();
});
