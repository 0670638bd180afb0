// What the SQL steps share: items become statements, statements one action, and results items again.

import { z } from 'zod';
import type { Action, Emission, StepContext } from '../../engine/step.ts';
import type { DatabaseRequest, Dialect, Statement, StatementResult } from '../../outbound/databases/request.ts';
import type { StepDeclaration } from '../../workflow/declaration.ts';
import { CALL_IT_REPEATABLE, type Effect, type Safety } from '../../workflow/effect.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { duration, type Values } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { Step } from '../define.ts';

/** `stated` is what a person gave when they said that it had happened. */
export type Reply<Result> = { results?: Result[]; stated?: Json };
type Conduct = Pick<DatabaseRequest, 'mode' | 'taints'>;

export function connectionTo(kind: DatabaseRequest['kind']) {
  return {
    credential: z
      .string()
      .min(1)
      .meta({ description: `A stored credential of kind \`${kind}\`.`, credentialKinds: [kind] }),
    timeout: duration
      .pipe(z.number().min(1).max(limits.requestTimeoutMs, 'the longest timeout is 24h'))
      .prefault(kind === 'redis' ? '30s' : '5m')
      .describe('How long one transaction may take.'),
  };
}

export function actionOf(request: DatabaseRequest, safety: Safety, timeoutMs: number): Action {
  return { channel: 'database', destination: `${request.kind} ${request.credential}`, safety, timeoutMs, request };
}

export function effectOf(safety: Safety): Effect {
  return { safety, systems: [null], remedy: CALL_IT_REPEATABLE };
}

const common = z.object({
  together: z
    .boolean()
    .default(true)
    .describe('All items go in one transaction, and succeed or fail as one. Otherwise each has its own.'),
  reply: z
    .strictObject({
      noRows: z
        .enum(['count', 'nothing', 'success', 'success-once'])
        .optional()
        .describe('What stands for no rows. Default: `{ affectedRows }` after a change, and nothing after a query.'),
      instants: z
        .enum(['none', 'times', 'all'])
        .default('none')
        .describe('Give times that have no zone, or dates too, as instants in UTC.'),
      repeatedColumns: z
        .enum(['fail', 'last'])
        .default('fail')
        .describe('When columns of one name, as from a join, have different values: fail, or keep the last.'),
      numbers: z.boolean().default(false).describe('Give decimals and long integers as numbers, which may round them.'),
    })
    .prefault({})
    .describe('How results become items.'),
});
type Common = z.output<typeof common> & { credential: string; timeout: number };

export interface SqlOperation<Shape extends z.ZodRawShape>
  extends Pick<StepDeclaration, 'summary' | 'literal' | 'check'> {
  options: Shape;
  conduct(written: JsonObject): Conduct;
  statements(options: Values<Shape>, json: JsonObject): Statement[];
  /** Puts the next item's statement into the one before, if it can. That must give one row for each item. */
  absorb?(into: Statement, next: Statement): boolean;
}

export function sqlStep<Shape extends z.ZodRawShape>(
  kind: Dialect,
  name: string,
  operation: SqlOperation<Shape>,
): Step {
  const { summary, literal, check, conduct } = operation;
  const safetyOf = ({ mode }: Conduct): Safety => (mode === 'read' ? 'read' : 'once');

  /** Gives the results of each of these items. */
  async function send(context: StepContext, indexes: number[]): Promise<Map<number, StatementResult[]>> {
    const statements: Statement[] = [];
    const owners: number[][] = [];
    for (const index of indexes)
      for (const statement of statementsFor(context, index)) {
        const last = statements.at(-1);
        if (last && operation.absorb?.(last, statement)) owners.at(-1)?.push(index);
        else owners[statements.push(statement) - 1] = [index];
      }
    const [first = 0] = indexes;
    const { credential, timeout, reply } = context.options(first) as Common;
    const { mode, taints = false } = conduct(context.written);
    const lenient = reply.repeatedColumns === 'last' && { lastColumnCounts: true };
    const action = actionOf({ kind, credential, statements, mode, taints, ...lenient }, safetyOf({ mode }), timeout);
    const { results, stated } = (await context.act(first, action)) as Reply<StatementResult>;
    if (!results) return new Map(indexes.map((index) => [index, [{ rows: [isObject(stated) ? stated : {}] }]]));

    const byItem = new Map(indexes.map((index): [number, StatementResult[]] => [index, []]));
    for (const [at, result] of results.entries())
      for (const [row, index] of (owners[at] ?? []).entries())
        byItem
          .get(index)
          ?.push(owners[at]?.length === 1 ? result : { ...result, rows: result.rows?.slice(row, row + 1) ?? [] });
    return byItem;
  }

  function statementsFor(context: StepContext, item: number): Statement[] {
    try {
      return operation.statements(context.options(item) as never, context.items[item]?.json ?? {});
    } catch (error) {
      throw MasarError.from({ ...failureOf(error), item });
    }
  }

  return {
    summary,
    literal,
    neverEmpty: ['schema', 'values'],
    check,
    type: `${kind}.${name}`,
    options: z.strictObject({ ...connectionTo(kind), ...operation.options, ...common.shape }),
    effect: (written) => effectOf(safetyOf(conduct(written))),
    run(context) {
      const batches = new Map<string, ReturnType<typeof send>>();
      // It rejects and never throws, so that an item with bad options is looked for once, and not once for each item.
      const sendAllOf = async (credential: string): ReturnType<typeof send> =>
        send(
          context,
          [...context.items.keys()].filter((index) => {
            const other = context.options(index);
            return other.together && other.credential === credential;
          }),
        );
      return context.each(async (_item, options, index): Promise<Emission> => {
        const { together, credential, reply } = options as Common;
        const opens = !together || !batches.has(credential);
        if (together && opens) batches.set(credential, sendAllOf(credential));
        const batch = (await (together ? batches.get(credential) : send(context, [index]))) ?? new Map();
        if (reply.noRows === 'success-once' && opens && [...batch.values()].flat().every(({ rows }) => !rows?.length))
          return { json: { success: true } };
        return itemsOf(batch.get(index) ?? [], reply).map((json) => ({ json }));
      });
    },
  };
}

function itemsOf(results: StatementResult[], reply: Common['reply']): JsonObject[] {
  const rows = results.flatMap((result) => rowsOf(result, reply));
  const { noRows = results.some((result) => result.rows) ? 'nothing' : 'count' } = reply;
  if (rows.length > 0 || noRows === 'nothing' || noRows === 'success-once') return rows;
  if (noRows === 'success') return [{ success: true }];
  const affectedRows = results.reduce((sum, result) => sum + (result.affectedRows ?? 0), 0);
  const insertId = results.at(-1)?.insertId;
  return [{ affectedRows, ...(insertId !== undefined && { insertId }) }];
}

function rowsOf({ rows = [], kinds = {} }: StatementResult, { instants, numbers }: Common['reply']): JsonObject[] {
  const wanted = { exact: numbers, time: instants !== 'none', date: instants === 'all' };
  const columns = Object.entries(kinds).filter(([, kind]) => wanted[kind]);
  if (columns.length === 0) return rows;
  return rows.map((row) => {
    const copy = { ...row };
    for (const [name, kind] of columns) {
      const value = row[name];
      if (typeof value !== 'string') continue;
      copy[name] = kind === 'exact' ? Number(value) : (new Date(`${value.replace(' ', 'T')}Z`).toJSON() ?? value);
    }
    return copy;
  });
}
