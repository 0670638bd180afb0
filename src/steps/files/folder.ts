// Steps for the one folder that the operator has opened to workflows.

import { z } from 'zod';
import type { FileHandle } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { describeFile } from '../../expression/binary.ts';
import type { FolderRequest, Found } from '../../outbound/folder-channel.ts';
import type { Safety } from '../../workflow/effect.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { plainJson } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { fileKey, intoFile, requiredFile, typeOfName, withFiles } from '../item-files.ts';
import { keepOptions } from '../text/result.ts';

const TIMEOUT_MS = 600_000;
const SYSTEM = 'the files folder';

export const readFile = defineStep({
  type: 'read-file',
  summary: 'Gives an item for each file that it reads from the folder named by `--files`.',
  options: z.strictObject({
    path: text.describe('Inside the folder.'),
    wildcards: z
      .enum(['none', 'stars', 'all'])
      .default('none')
      .describe('`stars` makes a pattern of `*`, `**`, `?` and `{a,b}`; `all`, also of `[a-z]` and `(a|b)`.'),
    allowNone: z.boolean().default(false).describe('Give no items when nothing is found, instead of failing.'),
    fileName: text.optional().describe("Default: the file's own."),
    fileExtension: text.optional().describe("Takes the place of the name's ending."),
    mimeType: z.string().optional().describe('Default: from the name.'),
    fields: z
      .enum(['path', 'details', 'none'])
      .default('path')
      .describe('What the item is told: the `path`, or the name, type and size of the file.'),
    into: intoFile,
    ...keepOptions,
  }),
  effect: () => ({ safety: 'read', systems: [SYSTEM] }),
  run: (context) =>
    context.each(async (item, options, index) => {
      const { path, wildcards, fileExtension } = options;
      const found = (await inFolder(context, index, { do: 'read', path, wildcards })) as Found[];
      if (found.length === 0 && !options.allowNone) throw new MasarError('no-file', `the folder has no file "${path}"`);
      const items = [];
      for (const { path, file: stored } of found) {
        const name = options.fileName || String(stored.fileName);
        const fileName = fileExtension ? `${name.replace(/\.[^.]*$/, '')}.${fileExtension}` : name;
        const file = { ...stored, fileName, mimeType: options.mimeType || (await typeOfName(path)) };
        const { json, files } = withFiles(item, options, { [options.into]: file });
        items.push({
          json: { ...json, ...{ path: { path }, details: detailsOf(file), none: {} }[options.fields] },
          files,
        });
      }
      return items;
    }),
});

export const writeFile = defineStep({
  type: 'write-file',
  summary: "Writes an item's file into the folder named by `--files`.",
  options: z.strictObject({
    path: text.describe('Inside the folder. Folders on the way are made.'),
    file: fileKey,
    ifExists: z
      .enum(['fail', 'replace', 'append'])
      .default('fail')
      .describe('What to do when another file is there. One with the same content counts as written.'),
    into: z.string().optional().describe('The field that gets `path`.'),
  }),
  effect: ({ ifExists = 'fail' }) => ({ safety: safetyOfWrite(ifExists), systems: [SYSTEM] }),
  run: (context) =>
    context.each(async (item, { path, file, ifExists, into }, index) => {
      await inFolder(context, index, { do: 'write', path, ifExists, file: requiredFile(item, file) });
      return into ? { json: { ...item.json, [into]: path }, files: item.files } : item;
    }),
});

function inFolder(context: Pick<StepContext, 'act'>, item: number, request: FolderRequest): Promise<Json> {
  const safety = request.do === 'read' ? 'read' : safetyOfWrite(request.ifExists);
  return context.act(item, { channel: 'folder', destination: 'folder', safety, timeoutMs: TIMEOUT_MS, request });
}

function safetyOfWrite(ifExists: unknown): Safety {
  return ifExists === 'fail' || ifExists === 'replace' ? 'repeatable' : 'once';
}

function detailsOf({ size, mimeType, fileName }: FileHandle): JsonObject {
  return plainJson({ ...describeFile(size, mimeType, fileName), bytes: undefined });
}
