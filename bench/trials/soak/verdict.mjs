import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { faultOf } from '../alone.mjs';
import { WEBHOOKS } from './flows.mjs';

const REST_WITHIN_MS = 180_000;

/** Holds what the senders were told against what the destination applied: as things stand, and with no dead letter left. */
export async function judge({ senders, destination, operator, folder }) {
  const { applied } = destination;
  const unfinished = () =>
    [...senders.accepted].filter((ref) =>
      WEBHOOKS[ref.split('-')[0]].effects.some((effect) => !applied.has(`/${effect}/${ref}`)),
    );
  const deadLetters = () => operator.list({ deadLetters: true });

  const parentsOfDeadLetters = async () => new Set((await deadLetters()).map(({ parentId }) => parentId));
  const stuck = await operator.awaitRest(REST_WITHIN_MS, parentsOfDeadLetters);
  const lost = [];
  // What is still under way is not lost.
  for (const ref of stuck.length > 0 ? [] : unfinished())
    if ((await operator.list({ deadLetters: true, search: ref })).length === 0) lost.push(ref);
  console.log(
    `${(await deadLetters()).length} dead letters stood at the end, ${unfinished().length} with work undone.`,
  );

  await operator.clearDeadLetters((path) => applied.has(path));
  if (stuck.length === 0) stuck.push(...(await operator.awaitRest(REST_WITHIN_MS)));
  const doubled = [...applied].filter(([, times]) => times > 1).map(([path]) => path);
  return [
    ...faultOf('lost', lost),
    ...faultOf('doubled', doubled),
    ...faultOf('stuck', stuck),
    ...faultOf('not finished once their dead letters were cleared', unfinished()),
    ...faultOf('wrong answers', senders.wrongAnswers),
    ...faultOf('damaged files', destination.damagedFiles),
    ...faultOf("gaps or overlaps in the schedule's periods", breaksInTicks(applied)),
    ...faultOf('errors in the log', errorsLogged(folder)),
  ];
}

function breaksInTicks(applied) {
  const ticks = [...applied.keys()].filter((path) => path.startsWith('/ticks/')).sort();
  const periods = ticks.map((path) => path.match(/\d+/g));
  return ticks.length > 0 ? ticks.filter((_, at) => at > 0 && periods[at][0] !== periods[at - 1][1]) : ['none ran'];
}

function errorsLogged(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.log'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'))
    .filter((line) => /"msg":"(trouble|a request failed)|Warning:/.test(line));
}
