import { createHash } from 'node:crypto';
import { z } from 'zod';
import { MasarError } from '../../../workflow/error.ts';
import { text } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { fileKey, parseable, typeOfName } from '../../item-files.ts';
import type { Client } from '../client.ts';
import { operation, WithFiles } from '../operation.ts';
import { GONE_IS_DONE, path } from '../service.ts';
import { type Repo, repo, repoOf } from './service.ts';

type Content = JsonObject & { name: string; sha: string; content?: string; encoding?: string };

const MOST_LISTED = 1000;

const file = { ...repo, path: text.describe('The path of the file in the repository.') };
const ref = text.optional().describe('A branch, tag or commit. Default: the default branch.');
const person = z.strictObject({ name: text, email: text }).optional();
const commit = {
  message: text.describe('The message of the commit.'),
  branch: text.optional().describe('Default: the default branch.'),
  author: person.describe('Default: the committer.'),
  committer: person.describe("Default: the credential's user."),
};

function contentsOf(options: Repo & { path: string }): string {
  const segments = options.path.split('/').filter((part) => part && part !== '.');
  return `${repoOf(options)}/contents${segments.map((part) => path`/${part}`).join('')}`;
}

async function read(api: Client, options: Repo & { path: string }, ref: string | undefined): Promise<Content> {
  const found = await api.send<Content>({ path: contentsOf(options), query: { ref } });
  if (Array.isArray(found)) throw new MasarError('bad-option', `"${options.path}" is a folder`, { field: 'path' });
  return found;
}

export const fileOperations = {
  'get-file': operation({
    summary: 'Reads a file.',
    safety: 'read',
    options: {
      ...file,
      ref,
      into: z
        .string()
        .optional()
        .describe('Add it to the item under this key. Default: give its details, with `content` in base64.'),
    },
    async run(options, { api, item, services }) {
      const found = await read(api, options, options.ref);
      // A file of more than 1 MB comes without its content.
      if (found.encoding === 'none') {
        const { content, encoding } = await api.send<Content>({
          path: repoOf(options) + path`/git/blobs/${found.sha}`,
        });
        Object.assign(found, { content, encoding });
      }
      if (!options.into) return found;
      const named = { fileName: found.name, mimeType: await typeOfName(found.name) };
      const stored = await services.blobs.put(Buffer.from(found.content ?? '', 'base64'), named);
      return new WithFiles(item.json, { ...item.files, [options.into]: stored });
    },
  }),

  'list-files': operation({
    summary: 'Lists a folder. One of 1,000 entries or more fails, since GitHub would cut it short.',
    safety: 'read',
    options: { ...repo, path: text.default('').describe('Default: the top of the repository.'), ref },
    request: (options) => ({ path: contentsOf(options), query: { ref: options.ref } }),
    output(entries: Content[]) {
      if (entries.length === MOST_LISTED)
        throw new MasarError(
          'too-large',
          `GitHub lists only ${MOST_LISTED} entries of a folder; use its API for trees`,
        );
      return entries;
    },
  }),

  'put-file': operation({
    summary: 'Commits a new file, or new content for one.',
    safety: 'once',
    looksUp: true,
    options: {
      ...file,
      text: text.optional().describe('The content, in place of a file.'),
      file: fileKey,
      only: z
        .enum(['create', 'replace'])
        .optional()
        .describe('Fail if the file is there, or if it is not. Default: do either.'),
      ...commit,
    },
    async run(options, call) {
      const { text, only, message, branch, author, committer } = options;
      const bytes =
        text === undefined ? await call.services.blobs.read(parseable(call.file(options.file))) : Buffer.from(text);
      const current = { path: contentsOf(options), query: { ref: branch } };
      const before =
        only === 'create'
          ? undefined
          : await call.api.send<Content>({ ...current, rules: only ? [] : [{ status: [404], means: 'done' }] });
      const sha = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
      return call.api.send({
        method: 'PUT',
        path: current.path,
        json: { message, branch, author, committer, sha: before?.sha, content: bytes.toString('base64') },
        verify: {
          ...current,
          found: ({ content, encoding, ...found }: Content) => (found.sha === sha ? { content: found } : undefined),
        },
      });
    },
  }),

  'delete-file': operation({
    summary: 'Commits the removal of a file.',
    safety: 'repeatable',
    options: { ...file, ...commit },
    async run(options, { api }) {
      const { message, branch, author, committer } = options;
      const { sha } = await read(api, options, branch);
      return api.send({
        method: 'DELETE',
        path: contentsOf(options),
        json: { message, branch, author, committer, sha },
        ...GONE_IS_DONE,
      });
    },
  }),
};
