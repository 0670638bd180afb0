import { z } from 'zod';
import { text } from '../../workflow/fields.ts';
import { count } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { parseable, requiredFile, requireText } from '../item-files.ts';
import { keyCredential, keyIn } from '../text/keys.ts';
import { keepOptions, withFields } from '../text/result.ts';
import { afterReading, sourceOptions } from './from-file.ts';

export const fromPdf = defineStep({
  type: 'from-pdf',
  summary: 'Reads the text of a PDF into `text`, with `numpages` and what the file says of itself in `info`.',
  options: z.strictObject({
    ...sourceOptions.shape,
    joinPages: z.boolean().default(true).describe('Off, `text` is a list of pages.'),
    maxPages: count.default(0).describe('Read only this many pages; 0 reads all.'),
    allowEmpty: z
      .boolean()
      .default(false)
      .describe('Give empty text for a file that has none, such as a scan, instead of failing.'),
    credential: keyCredential,
    password: text
      .optional()
      .describe('A password that comes from data. One that is typed here is moved into a credential.'),
    ...keepOptions,
  }),
  literal: ['credential'],
  readsFiles: true,
  run: (context, { blobs, converter, credentials }) =>
    context.each(async (item, options) => {
      const file = parseable(requiredFile(item, options.file));
      const password = options.credential ? await keyIn(credentials, options.credential, 'secret') : options.password;
      const order = { password, maxPages: options.maxPages };
      const { pages, facts } = await blobs.withPath(file, (path) => converter.run('readPdf', { ...order, path }));
      requireText(pages, file, options.allowEmpty, context);
      return withFields(afterReading(item, options), options, {
        ...facts,
        text: options.joinPages ? pages.join('\n\n') : pages,
      });
    }),
});
