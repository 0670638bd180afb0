import { MasarError } from './error.ts';

const XML_ENCODING = /^<\?xml[^>]*\sencoding=["'](?!utf-)([\w.:-]+)/i;

/** A file is UTF-8 unless it says otherwise itself, as XML may, and as what PowerShell saves does by a mark. */
export function textOfFile(bytes: Uint8Array, name = 'the file'): string {
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  const encoding = start.startsWith('\xff\xfe') ? 'UTF-16' : (XML_ENCODING.exec(start)?.[1] ?? 'UTF-8');
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Unless it is streaming, Node 20 reads windows-1252 as Latin-1 and loses the euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new MasarError('bad-file', `${name} is not ${encoding} text; save it as UTF-8`);
  }
}
