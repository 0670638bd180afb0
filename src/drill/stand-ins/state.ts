import type { Channel } from '../../engine/ports.ts';
import type { Operation, StateRequest } from '../../store/state/channel.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { refusalIn, type StandIn } from './stand-in.ts';

export const STATE = 'state';

export const operationsIn = (request: Json): Operation[] => (request as StateRequest).operations ?? [];
export const isAboutWaiting = (request: Json): boolean =>
  operationsIn(request).some(({ on }) => on === 'tasks' || on === 'messages' || on === 'line');

/** Whether doing it for one event twice leaves more behind than doing it once. */
export function adds(operation: Operation): boolean {
  if (operation.on === 'tasks') return operation.tasks !== undefined;
  return operation.on !== 'vectors' && ['insert', 'add', 'append'].includes(operation.do);
}

/** Masar's own state, tables and tasks are real, on the scratch database, unless a test gives the step a reply. */
export function stateStandIn(real: Channel): StandIn {
  return {
    patient: true,
    show: (request) => ({ operations: operationsIn(request) }) as JsonObject,
    operation(request) {
      const [first] = operationsIn(request);
      if (!first || first.on === 'tasks') return first?.tasks ? 'open a task' : 'look at tasks';
      if (first.on === 'messages') return 'listen for messages';
      if (first.on === 'line') return `${first.do} the line for ${first.name}`;
      return `${first.do} ${'table' in first ? `in table ${first.table}` : 'in the state'}`;
    },
    // A step that also sends elsewhere, as an agent does, keeps those replies for there.
    takes: (request, { body }) => !isObject(body) && !isAboutWaiting(request),
    answer: async (request, reply, sending) =>
      refusalIn(reply) ??
      (reply.body === undefined ? real.send(request, sending) : { kind: 'done', reply: reply.body }),
    scripted: (body) => ({ body }),
  };
}
