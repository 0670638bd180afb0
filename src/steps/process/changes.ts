import { isDeepStrictEqual } from 'node:util';
import type { Item, NewItem } from '../../engine/item.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { putKey } from '../field-path.ts';

/** `base` with what each branch has changed in it. Where two changed one field, the later in the list counts. */
export function withChanges(base: NewItem, branches: readonly Item[], local: readonly string[] = []): NewItem {
  const json = { ...base.json };
  let { files } = base;
  for (const branch of branches) {
    for (const [name, value] of Object.entries(branch.json))
      if (!local.includes(name)) applyChange(json, name, base.json, value);
    for (const [name, file] of Object.entries(branch.files ?? {}))
      if (!isDeepStrictEqual(file, base.files?.[name])) files = { ...files, [name]: file };
  }
  return { json, files, from: branches };
}

function applyChange(target: JsonObject, name: string, base: Json | undefined, value: Json): void {
  const [before, now] = [base, target].map((each) =>
    isObject(each) && Object.hasOwn(each, name) ? each[name] : undefined,
  );
  if (isDeepStrictEqual(before, value)) return;
  if (now !== before && isObject(now) && isObject(value)) {
    // Another branch has changed this object too, perhaps in other fields.
    const both = { ...now };
    for (const [inner, each] of Object.entries(value)) applyChange(both, inner, before, each);
    putKey(target, name, both);
  } else putKey(target, name, value);
}
