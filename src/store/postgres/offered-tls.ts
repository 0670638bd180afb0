import pg from 'pg';
import { CONNECT_WITHIN_MS } from './pool.ts';

/** Unless told otherwise the library uses no TLS, where PostgreSQL's own clients use it if the server offers it. */
export async function withOfferedTls(url: string): Promise<string> {
  if (/[?&]ssl/.test(url) || process.env.PGSSLMODE) return url;
  const connectionString = `${url}${url.includes('?') ? '&' : '?'}sslmode=no-verify`;
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: CONNECT_WITHIN_MS }).on('error', () => {});
  // Whatever else is wrong, the first query says so.
  const isOffered = await client.connect().then(
    () => true,
    () => false,
  );
  await client.end();
  return isOffered ? connectionString : url;
}
