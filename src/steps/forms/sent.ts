// From the body of a call to what was sent, and from a valid submission to an item.
import type { FileHandle, Files } from '../../engine/item.ts';
import type { Blobs } from '../../store/blobs.ts';
import { addTo } from '../../workflow/collections.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { spelled } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { UNKNOWN_TYPE } from '../item-files.ts';
import type { Form } from './fields.ts';
import type { Sent, Submission } from './validate.ts';

/** Reads a body that a browser's form sends, with files or without. */
export async function sentIn(body: Buffer, contentType = ''): Promise<Sent> {
  const [, boundary] = /;\s*boundary="?([^";]+)/i.exec(contentType) ?? [];
  requireFewFields(body, /^\s*multipart\//i.test(contentType) ? `--${boundary}` : '&');
  const { Response } = await import('undici');
  const parts = await new Response(body, { headers: { 'content-type': contentType } }).formData().catch(() => {
    throw new MasarError('bad-body', 'the body is not the form data that its Content-Type and boundary should give');
  });
  const sent: Sent = new Map();
  let files = 0;
  for (const [name, part] of parts as Iterable<[string, string | File]>) {
    // A browser sends a nameless, empty file for a field where none was chosen.
    if (typeof part !== 'string' && !part.name && part.size === 0) continue;
    if (typeof part !== 'string' && ++files > limits.filesPerCall)
      throw new MasarError('too-large', `the body has more files than the limit of ${limits.filesPerCall}`);
    addTo(sent, name, part);
  }
  return sent;
}

/** Counts them unread, since each takes a hundred times the memory of its bytes. */
export function requireFewFields(body: Buffer | string, separator: string): void {
  let fields = 0;
  for (let at = body.indexOf(separator); at >= 0; at = body.indexOf(separator, at + 1))
    if (++fields > limits.fieldsPerCall)
      throw new MasarError('too-large', `the body has more fields than the limit of ${limits.fieldsPerCall}`);
}

/** For values that come as JSON, such as from a command. */
export function sentAs(values: JsonObject): Sent {
  return new Map(Object.entries(values).map(([name, value]) => [name, listOf(value ?? undefined).map(spelled)]));
}

/** The file is on disk before the event that names it. */
export async function keep(
  content: Uint8Array | File,
  about: { type: string; name?: string | undefined },
  blobs: Blobs,
): Promise<FileHandle> {
  const { type, name } = about;
  try {
    const bytes = content instanceof Uint8Array ? content : new Uint8Array(await content.arrayBuffer());
    return await blobs.put(bytes, { mimeType: type || UNKNOWN_TYPE, ...(name && { fileName: name }) });
  } catch (error) {
    throw new MasarError('unavailable', 'the file could not be stored', {}, { cause: error });
  }
}

/**
 * Stores the uploads of a valid submission and gives its item. A file has the key of its field, with `_0`, `_1`… when
 * there are several, and the field itself describes it.
 */
export async function itemOf(
  { fields }: Form,
  { values, uploads }: Submission,
  blobs: Blobs,
): Promise<{ json: JsonObject; files?: Files }> {
  const json = new Map(values);
  const files = new Map<string, FileHandle>();
  for (const { name, max = 1, fileKey = name } of fields) {
    const chosen = uploads.get(name);
    if (!chosen) continue;
    const described: JsonObject[] = [];
    for (const [index, file] of chosen.entries()) {
      let key = chosen.length > 1 ? `${fileKey}_${index}` : fileKey;
      while (files.has(key)) key += '_';
      const handle = await keep(file, file, blobs);
      files.set(key, handle);
      described.push({ filename: file.name, mimetype: handle.mimeType, size: handle.size });
    }
    json.set(name, max > 1 ? described : (described[0] ?? null));
  }
  return { json: Object.fromEntries(json), ...(files.size > 0 && { files: Object.fromEntries(files) }) };
}

/** They are secrets of the execution, so that they are encrypted and masked. */
export function passwordsIn({ fields }: Form, answers: JsonObject): string[] {
  return fields.flatMap(({ type, name }) => (type === 'password' && answers[name] ? String(answers[name]) : []));
}
