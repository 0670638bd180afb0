import { hash } from 'node:crypto';
import type { FileHandle, Files } from '../../engine/item.ts';
import type { HttpRequest } from '../../outbound/http-message.ts';
import { MasarError } from '../../workflow/error.ts';
import { asText, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import { putField } from '../field-path.ts';
import { pairsOf, parseJson, urlEncoded } from './fields.ts';
import type { Described } from './options.ts';

export const BODIES = ['json', 'jsonText', 'jsonFields', 'form', 'multipart', 'body', 'file'] as const;

type Part = NonNullable<Described['multipart']>[number];

export function addBody(request: HttpRequest, options: Described, files: Files | undefined): void {
  const { jsonText, form, multipart, body, file } = options;
  const { headers } = request;
  const json = jsonBodyOf(options);
  if (json !== undefined) {
    // Text goes as it was written: parsing would round its long numbers.
    request.body = typeof jsonText === 'string' ? jsonText : JSON.stringify(json);
    headers['content-type'] ??= 'application/json';
  } else if (form !== undefined) {
    request.body = urlEncoded(pairsOf(form, 'form'), options.formArrays);
    headers['content-type'] ??= 'application/x-www-form-urlencoded';
  } else if (body !== undefined) {
    request.body = asText(body);
    headers['content-type'] ??= 'text/plain; charset=utf-8';
  } else if (file !== undefined) {
    const handle = fileNamed(files, file, 'file');
    request.body = [handle];
    headers['content-type'] ??= handle.mimeType;
  } else if (multipart) {
    addMultipart(request, multipart, files);
  }
}

export function jsonBodyOf({ json, jsonText, jsonFields, literalNames }: Described): Json | undefined {
  if (json !== undefined) return json;
  if (!jsonFields) return typeof jsonText === 'string' ? parseJson(jsonText, 'jsonText') : jsonText;
  const built: JsonObject = {};
  for (const { name, value } of jsonFields) if (value !== undefined) putField(built, name, value, literalNames);
  return built;
}

function fileNamed(files: Files | undefined, name: string, field: string): FileHandle {
  const file = valueAt(files, [name]) as FileHandle | undefined;
  if (file) return file;
  const has = Object.keys(files ?? {}).join(', ') || 'none';
  throw new MasarError('no-such-file', `the item has no file named "${name}"; it has ${has}`, { field });
}

function addMultipart(request: HttpRequest, parts: Part[], files: Files | undefined): void {
  const sections = parts.flatMap((part, index) => {
    const file = part.file === undefined ? undefined : fileNamed(files, part.file, `multipart[${index}].file`);
    const content = file ?? (part.value === undefined ? undefined : asText(part.value));
    return content === undefined ? [] : [{ head: headOf(part, file), content }];
  });
  // Made from the content, it cannot occur in it, and the same parts always give the same bytes.
  const boundary = `masar-${hash('sha256', JSON.stringify(sections)).slice(0, 40)}`;
  request.body = [
    ...sections.flatMap(({ head, content }) => [`--${boundary}\r\n${head}\r\n`, content, '\r\n']),
    `--${boundary}--\r\n`,
  ];
  const [type = 'multipart/form-data'] = /^multipart\/[\w-]+/i.exec(request.headers['content-type'] ?? '') ?? [];
  request.headers['content-type'] = `${type}; boundary=${boundary}`;
}

function headOf({ name, fileName, contentType }: Part, file: FileHandle | undefined): string {
  const shownName = fileName ?? (file && (file.fileName ?? name));
  const type = contentType ?? file?.mimeType;
  const disposition = `form-data; name="${quotable(name)}"${shownName ? `; filename="${quotable(shownName)}"` : ''}`;
  return `Content-Disposition: ${disposition}\r\n${type ? `Content-Type: ${type.replace(/[\r\n]/g, ' ')}\r\n` : ''}`;
}

function quotable(text: string): string {
  return text.replace(/["\r\n\\]/g, encodeURIComponent);
}
