// The two generations of n8n's conditions, as native ones.
import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';

type Test = [operator: string, fixed?: Json];

const KINDS = {
  string: 'text',
  number: 'number',
  boolean: 'boolean',
  dateTime: 'date',
  array: 'list',
  object: 'object',
};

/** By n8n's name without any leading `not`. */
const TESTS = new Map<string, Test>(
  Object.entries({
    exists: ['is', 'present'],
    empty: ['is', 'empty'],
    true: ['equals', true],
    false: ['equals', false],
    equals: ['equals'],
    equal: ['equals'],
    contains: ['contains'],
    startsWith: ['startsWith'],
    endsWith: ['endsWith'],
    regex: ['matches'],
    gt: ['greaterThan'],
    lt: ['lessThan'],
    gte: ['atLeast'],
    lte: ['atMost'],
    larger: ['greaterThan'],
    smaller: ['lessThan'],
    largerEqual: ['atLeast'],
    smallerEqual: ['atMost'],
    after: ['greaterThan'],
    before: ['lessThan'],
    afterOrEquals: ['atLeast'],
    beforeOrEquals: ['atMost'],
  }),
);

/** What the untyped conditions leave out: the operation, and a value. */
const UNTYPED_DEFAULTS = {
  boolean: ['equal', false],
  dateTime: ['after', ''],
  number: ['smaller', 0],
  string: ['equal', ''],
} as const;

export type UntypedKind = keyof typeof UNTYPED_DEFAULTS;

export function combined(form: 'all' | 'any', parts: Json[]): Json {
  return parts.length === 1 ? (parts[0] as Json) : { [form]: parts };
}

/** The conditions of If and Filter from version 2, and of Switch from version 3. */
export function typedConditions(node: NodeReader, path: string, edition: number): Json {
  // What counts is the node's own switches; the editor copies them here.
  const caseSensitive = node.raw(`${path}.options.caseSensitive`) !== false;
  const loose = node.raw(`${path}.options.typeValidation`) === 'loose';
  const version = Number(node.raw(`${path}.options.version`) ?? edition);
  node.ignore(`${path}.options`, 'looseTypeValidation', 'options.looseTypeValidation', 'options.ignoreCase');
  const parts = node.rows(`${path}.conditions`).map((row) => {
    node.ignore(`${row}.id`, `${row}.operator`);
    const type = node.choice(`${row}.operator.type`, ['string', 'number', 'boolean', 'dateTime', 'array', 'object']);
    const operation = String(node.raw(`${row}.operator.operation`));
    const measured = operation.startsWith('length');
    return comparison(node, operation.replace(/^length/, ''), node.value(`${row}.rightValue`, ''), {
      value: node.value(`${row}.leftValue`, ''),
      as: measured ? 'length' : KINDS[type],
      ...(loose && { convert: type === 'boolean' && version < 2 ? 'always' : 'safely' }),
      ...(type === 'number' && { emptyIsZero: true }),
      ...(!caseSensitive && { ignoreCase: true }),
    });
  });
  return combined(node.choice(`${path}.combinator`, ['and', 'or']) === 'or' ? 'any' : 'all', parts);
}

/** The conditions of If and Filter version 1. */
export function untypedConditions(node: NodeReader): Json[] {
  return (Object.keys(UNTYPED_DEFAULTS) as UntypedKind[]).flatMap((kind) =>
    node.rows(`conditions.${kind}`).map((row) => untypedComparison(node, kind, `${row}.value1`, row)),
  );
}

export function untypedComparison(node: NodeReader, kind: UntypedKind, valuePath: string, row: string): Json {
  const [usual, blank] = UNTYPED_DEFAULTS[kind];
  const operation = String(node.raw(`${row}.operation`) ?? usual).replace(/^is/, '');
  return comparison(node, operation, node.value(`${row}.value2`, blank), {
    value: node.value(valuePath, blank),
    ...(kind === 'dateTime' ? { as: 'date' } : !/^(not)?(equal|empty)$/i.test(operation) && { convert: 'always' }),
  });
}

function comparison(node: NodeReader, operation: string, other: Json, { value = null, ...rest }: JsonObject): Json {
  const name = operation.replace(/^not/i, '').replace(/^./, (letter) => letter.toLowerCase());
  const [operator, fixed] = TESTS.get(name) ?? [];
  if (!operator) node.lacks(`the operation ${operation}`);
  const negated = /^not/i.test(operation);
  // "Is false" also holds for a value that is missing.
  if (fixed === false) return { not: { value, equals: true, ...rest } };
  const test = { value, [operator ?? 'equals']: fixed ?? other, ...rest };
  // A missing date is neither equal nor unequal.
  if (negated && operator === 'equals' && rest.as === 'date')
    return { any: ['lessThan', 'greaterThan'].map((order) => ({ value, [order]: other, ...rest })) };
  return negated ? { not: test } : test;
}
