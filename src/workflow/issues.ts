import { z } from 'zod';
import { MasarError } from './error.ts';
import { formatPath, valueAt } from './json.ts';
import { didYouMean } from './spelling.ts';

export interface Issue {
  path: PropertyKey[];
  message: string;
}

type Excuse = (value: unknown) => boolean;

const KNOWN = 'known: ';

/**
 * Options for a parse, with which `explain` can suggest the key that was meant; `beside` are those that `root` may have too.
 * zod tells only an error map which schema refused a key, so the keys travel in the message.
 */
export function suggesting(root: unknown, beside: string[] = []): z.core.ParseContext<z.core.$ZodIssue> {
  return {
    error: ({ code, inst, input }) =>
      code === 'unrecognized_keys' && inst instanceof z.ZodObject
        ? KNOWN + [...Object.keys(inst.shape), ...(input === root ? beside : [])].join(' ')
        : undefined,
  };
}

function knownKeysIn(message: string): string[] {
  return message.startsWith(KNOWN) ? message.slice(KNOWN.length).split(' ') : [];
}

/** Says what zod found in plain words. An issue with a value that `excuse` accepts is left out. */
export function explain(
  issues: readonly z.core.$ZodIssue[],
  root: unknown,
  excuse?: Excuse,
  base: PropertyKey[] = [],
): Issue[] {
  return issues.flatMap((issue): Issue[] => {
    const path = [...base, ...issue.path];
    const value = valueAt(root, path);
    if (excuse?.(value)) return [];
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `unknown option${didYouMean(key, knownKeysIn(issue.message))}`,
      }));
    if (value === undefined && issue.code !== 'custom') return [{ path, message: 'a value is required' }];
    if (issue.code === 'invalid_union') {
      // Of the forms that a union allows, the writer meant the one whose complaints are about its inside.
      const named = issue.errors.filter((form) => !lacksDiscriminator(form, value));
      const forms = (named.some((form) => form[0]?.path.length) ? named : issue.errors).map((form) =>
        explain(form, root, excuse, path),
      );
      const meant = forms.filter((form) => form.every((each) => each.path.length > path.length));
      const closest = meant.sort((a, b) => a.length - b.length)[0];
      if (closest) return closest;
      if (issue.message === 'Invalid input')
        return [{ path, message: [...new Set(forms.map((form) => form[0]?.message))].join(', or ') }];
    }
    return [{ path, message: issue.message.replace(/^Invalid (input|option): /, '') }];
  });
}

/** Such a form complains only of the field that would have chosen it. */
function lacksDiscriminator([issue]: z.core.$ZodIssue[], value: unknown): boolean {
  return issue?.code === 'invalid_union' && issue.errors.length === 0 && valueAt(value, issue.path) === undefined;
}

export function fieldOf({ path }: Issue): string | undefined {
  return path.length > 0 ? formatPath(path) : undefined;
}

/** The first thing that is wrong with a value that a schema has refused. */
export function firstIssue(error: z.ZodError, value: unknown): { message: string; field: string | undefined } {
  const [issue = { path: [], message: 'not valid' }] = explain(error.issues, value);
  return { message: issue.message, field: fieldOf(issue) };
}

/** The value as the schema reads it. A refusal has this code, and names the field. */
export function readAs<Schema extends z.ZodType>(schema: Schema, value: unknown, code: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const { message, field } = firstIssue(error, value);
  throw new MasarError(code, message, { field });
}
