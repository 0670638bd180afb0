import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { convertByLength } from '../converter/converter.ts';
import { requestOptions } from '../http/options.ts';
import { type Sender, sendRequest } from '../http/send.ts';

const ACCEPT = 'application/rss+xml, application/atom+xml, application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5';

export const feedOptions = z.strictObject({
  url: z.string().describe('The address of an RSS or Atom feed.'),
  credential: requestOptions.shape.credential,
  skipTlsVerification: requestOptions.shape.skipTlsVerification,
  extraFields: z
    .array(z.string())
    .default([])
    .describe('Further elements of an entry to keep, such as `media:content`.'),
});

/** The entries in the feed's own order; none if it still has this `etag`. */
export async function readFeed(
  sender: Sender,
  item: number,
  { url, credential, skipTlsVerification, extraFields }: z.output<typeof feedOptions>,
  etag?: string,
): Promise<{ entries: JsonObject[]; etag: string | undefined }> {
  const headers = { accept: ACCEPT, ...(etag && { 'if-none-match': etag }) };
  const request = { url: url.trim(), credential, skipTlsVerification, headers, reply: { format: 'text' } } as const;
  const reply = await sendRequest(sender, item, request).catch((error: unknown) => {
    if (etag && error instanceof MasarError && (error.failure.details as JsonObject | undefined)?.status === 304)
      return;
    throw error;
  });
  if (!reply) return { entries: [], etag };
  const text = typeof reply.body === 'string' ? reply.body : '';
  return {
    entries: await convertByLength('readFeed', { text, extraFields }, text.length),
    etag: reply.headers.etag as string | undefined,
  };
}
