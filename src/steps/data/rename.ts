import { z } from 'zod';
import { recordOf } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField, putField } from '../field-path.ts';
import { literalNames, withoutFields } from './fields.ts';
import { sandboxed } from './sandboxed.ts';

const pattern = z.strictObject({
  find: z.string().describe('A regular expression. Its first match in each name is replaced.'),
  replace: z.string().describe('`$1` stands for the first group.'),
  ignoreCase: z.boolean().default(false).describe('Letters match in either case.'),
  depth: z.int().min(0).optional().describe('How many levels to go into nested objects and lists. Default: all.'),
});

const options = z.strictObject({
  fields: z
    .union([
      z.array(z.strictObject({ from: z.string(), to: z.string() })),
      recordOf(z.string()).transform((names) => Object.entries(names).map(([from, to]) => ({ from, to }))),
    ])
    .default([])
    .describe('Old names with their new ones. All change at once, so two fields can swap.'),
  patterns: z.array(pattern).default([]).describe('Applied in order, after `fields`.'),
  literalNames,
});

const REPLACE = `const pattern = new RegExp($rule.find, $rule.ignoreCase ? 'i' : '');
  return $names.map((name) => name.replace(pattern, $rule.replace));`;

export const rename = defineStep({
  type: 'rename',
  summary: 'Gives fields new names. A renamed field comes after the others.',
  options,
  run(context, { expressions }) {
    if (!context.written.patterns)
      return context.each((item, options) => ({ json: moved(item.json, options), files: item.files }));
    const replace = sandboxed(expressions, 'patterns', REPLACE);
    // Items mostly share their names, so the sandbox is asked only about those that are new.
    const known = new Map<string, Map<string, string>>();
    return context.each(async (item, options) => {
      let json = moved(item.json, options);
      for (const { depth = Number.POSITIVE_INFINITY, ...rule } of options.patterns) {
        const id = JSON.stringify(rule);
        const newNames = known.get(id) ?? new Map<string, string>();
        known.set(id, newNames);
        const unknown = new Set<string>();
        const apply = (): Json =>
          renamed(json, depth, (name) => {
            if (!newNames.has(name)) unknown.add(name);
            return newNames.get(name) ?? name;
          });
        let result = apply();
        if (unknown.size > 0) {
          const $names = [...unknown];
          const replaced = (await replace(context, { $rule: rule, $names })) as string[];
          for (const [index, name] of $names.entries()) newNames.set(name, replaced[index] || name);
          result = apply();
        }
        json = result as JsonObject;
      }
      return { json, files: item.files };
    });
  },
});

function moved(json: JsonObject, { fields, literalNames }: z.output<typeof options>): JsonObject {
  const moves = fields.filter(
    ({ from, to }) => from && to && from !== to && getField(json, from, literalNames) !== undefined,
  );
  if (moves.length === 0) return json;
  const result = withoutFields(
    json,
    moves.map(({ from }) => from),
    literalNames,
  );
  const fresh = { ...result };
  for (const { from, to } of moves) putField(fresh, to, getField(json, from, literalNames) ?? null, literalNames);
  return fresh;
}

/** Gives the value itself when no name in it changes. */
function renamed(value: Json, depth: number, newName: (name: string) => string): Json {
  if (depth < 0 || typeof value !== 'object' || value === null) return value;
  let changed = false;
  const [kept, moved]: [[string, Json][], [string, Json][]] = [[], []];
  for (const [name, inner] of Object.entries(value)) {
    const entry: [string, Json] = [isObject(value) ? newName(name) : name, renamed(inner, depth - 1, newName)];
    changed ||= entry[0] !== name || entry[1] !== inner;
    (entry[0] === name ? kept : moved).push(entry);
  }
  if (!changed) return value;
  return isObject(value) ? Object.fromEntries([...kept, ...moved]) : kept.map(([, inner]) => inner);
}
