import { readFile } from 'node:fs/promises';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { MasarError, messageOf } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { plainJson } from '../../workflow/json.ts';
import { type Piece, textOfPage } from './pdf-text.ts';

export interface PdfOrder {
  path: string;
  password: string | undefined;
  maxPages: number;
}

export async function readPdf({ path, password, maxPages }: PdfOrder): Promise<{ pages: string[]; facts: JsonObject }> {
  const document = await getDocumentProxy(new Uint8Array(await readFile(path)), { password: password ?? '' }).catch(
    (error) => {
      if (error?.name !== 'PasswordException')
        throw new MasarError('bad-file', `the file cannot be read as a PDF: ${messageOf(error)}`);
      throw new MasarError(
        'bad-password',
        password ? 'the password does not open the PDF' : 'the PDF needs a password',
      );
    },
  );
  try {
    const pages: string[] = [];
    const count = Math.min(document.numPages, maxPages || document.numPages);
    while (pages.length < count) {
      const page = await document.getPage(pages.length + 1);
      pages.push(textOfPage((await page.getTextContent()).items as Piece[]));
      page.cleanup();
    }
    const { info, metadata } = await document.getMetadata();
    const facts = {
      numpages: document.numPages,
      numrender: document.numPages,
      info,
      metadata: metadata ? Object.fromEntries(metadata) : undefined,
      version: (await getResolvedPDFJS()).version,
    };
    return { pages, facts: plainJson(facts) };
  } finally {
    await document.destroy();
  }
}
