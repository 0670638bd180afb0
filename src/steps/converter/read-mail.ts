import { type ParsedMail, type SimpleParserOptions, simpleParser } from 'mailparser';

export async function readMail({
  source,
  reading,
}: {
  source: Buffer;
  reading: SimpleParserOptions;
}): Promise<ParsedMail> {
  return simpleParser(source, reading);
}
