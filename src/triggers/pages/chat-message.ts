import type { Files } from '../../engine/item.ts';
import { describeFile } from '../../expression/binary.ts';
import { keep, sentIn } from '../../steps/forms/sent.ts';
import { isOfKind } from '../../steps/forms/validate.ts';
import type { VisitorReply } from '../../steps/forms/visitor.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type JsonObject, plainJson } from '../../workflow/json.ts';
import type { Call } from '../define.ts';
import { contentOf } from '../webhook/body.ts';

/** A message, sent as JSON or as a form. Its files are `data0`, `data1`…, and `files` describes them. */
export async function messageIn(call: Call, kinds: string[] | undefined, blobs: Blobs): Promise<VisitorReply> {
  const type = call.headers['content-type'] ?? '';
  if (/^application\/json\b/i.test(type)) {
    const { body } = await contentOf(call, { parse: 'basic', nestKeys: 'none', keepRaw: false }, blobs);
    if (isObject(body)) return { json: body };
    throw new MasarError('bad-body', 'expected an object, such as {"sessionId": "1", "chatInput": "Hello"}');
  }
  const sent = [...(await sentIn(call.body, type))];
  const uploads = sent.flatMap(([, parts]) => parts.filter((part) => typeof part !== 'string'));
  if (!uploads.every((file) => kinds?.some((kind) => isOfKind(file, kind))))
    throw new MasarError('bad-body', `this chat takes ${kinds ? `only these files: ${kinds.join(', ')}` : 'no files'}`);
  const json: JsonObject = Object.fromEntries(
    sent.flatMap(([name, [part]]) => (typeof part === 'string' ? [[name, part.replaceAll('\r\n', '\n')]] : [])),
  );
  if (uploads.length === 0) return { json };

  const files: Files = {};
  for (const [index, file] of uploads.entries()) files[`data${index}`] = await keep(file, file, blobs);
  const described = Object.entries(files).map(([binaryKey, { size, mimeType, fileName }]) => {
    const { bytes: _, ...about } = describeFile(size, mimeType, fileName);
    return { ...about, binaryKey };
  });
  return { json: { ...json, files: plainJson(described) }, files };
}
