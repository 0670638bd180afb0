import type { Entry } from '../engine/journal.ts';
import type { ExecutionDetail } from '../operations/executions/summary.ts';
import { describeFailure } from '../workflow/error.ts';
import { shortened } from '../workflow/text.ts';
import { print } from './output.ts';
import { progressLine, standingsLine } from './progress.ts';

const SHOWN_LENGTH = 300;

export function printExecution({
  id,
  version,
  status,
  deadLetter,
  error,
  steps,
  doubts,
  progress,
  journal,
}: ExecutionDetail): void {
  print(`Execution ${id} of ${version}: ${status}${deadLetter ? ' (dead letter)' : ''}`);
  if (error) print(describeFailure(error));

  print('\nTimeline');
  const actions = new Map<string, string>();
  for (const entry of journal) {
    if (entry.type === 'action') actions.set(entry.action, `"${entry.step}" item ${entry.item}`);
    const subject = 'action' in entry ? actions.get(entry.action) : 'step' in entry ? `"${entry.step}"` : undefined;
    print(`  ${new Date(entry.at).toISOString()}  ${subject ? `${subject}: ` : ''}${happening(entry)}`);
  }

  print('\nData (--json shows all of it)');
  for (const { step, outputs } of steps)
    print(`  "${step}": ${outputs.map(({ length }) => length).join(' + ')} item(s) ${brief(outputs.flat()[0]?.json)}`);

  if (progress.length > 0) print('\nActions');
  for (const each of progress) print(`  ${progressLine(each)} (${standingsLine(each)})`);

  for (const { action, step, sentAt, request } of doubts) {
    print(`\nIn doubt: action ${action} of "${step}", last sent at ${sentAt}\n  ${JSON.stringify(request)}`);
    if (deadLetter)
      print(`Look in the other system, then: masar executions settle ${id} --happened [--reply JSON] | --resend`);
  }
  if (deadLetter && status === 'failed')
    print(`\nOnce the cause is mended: masar executions replay ${id}\nAdd --newest if you mended the workflow itself.`);
}

function happening(entry: Entry): string {
  switch (entry.type) {
    case 'start':
      return `started by "${entry.trigger}"`;
    case 'step':
      return `finished in ${entry.at - entry.startedAt} ms`;
    case 'begin':
      return `began (${entry.kind})`;
    case 'throw':
      return `failed: ${entry.failure.message}`;
    case 'action':
      return `action with key ${entry.key}: ${brief(entry.request)}`;
    case 'permit':
      return 'waited until now for the rate limit';
    case 'attempt':
      return 'sent';
    case 'result':
      return entry.outcome.kind === 'done'
        ? 'done'
        : `${entry.outcome.kind === 'unknown' ? 'outcome unknown' : 'not applied'}: ${entry.outcome.message}`;
    case 'verify':
      return `looked up: ${entry.message ?? entry.finding}`;
    case 'give-up':
      return entry.failure.inDoubt ? 'in doubt' : 'gave up';
    case 'settle':
      return `${entry.by} said: ${entry.verdict === 'happened' ? 'it happened' : 'send it again'}`;
    case 'twin':
      return 'held a request identical to one in doubt';
    case 'note':
      return `noted ${entry.name}: ${brief(entry.value)}`;
    case 'secrets':
      return 'made secret links';
    case 'use':
      return `used by "${entry.by.step}" with ${brief(entry.arguments)}`;
    case 'used':
      return 'items' in entry.result
        ? `gave ${brief(entry.result.items.map(({ json }) => json))}`
        : `failed: ${entry.result.failure.message}`;
    case 'child':
      return `started sub-workflow execution ${entry.executionId}`;
    case 'signal':
      return `received signal ${entry.name}`;
    case 'label':
      return `labelled ${entry.name}=${entry.value}`;
    case 'answer':
      return 'answered the caller';
    case 'log':
      return `${entry.level}: ${entry.message}`;
    case 'dismiss':
      return `dismissed by ${entry.by}: ${entry.reason}`;
    case 'replay':
      return `replayed by ${entry.by}${entry.upgrade ? ` on ${entry.upgrade.versionId}` : ''}`;
    case 'end':
      return entry.by ? `${entry.status} by ${entry.by}` : entry.status;
  }
}

function brief(value: unknown): string {
  return shortened(JSON.stringify(value) ?? '', SHOWN_LENGTH);
}
