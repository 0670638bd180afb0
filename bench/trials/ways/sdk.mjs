import { fileURLToPath } from 'node:url';
import { NODE_24 } from '../../peers.mjs';

const APP = fileURLToPath(new URL('../../apps/embedded.mjs', import.meta.url));

export async function sdk(sites, note) {
  const { processes, database } = await sites.get('sdk');
  for (const row of JSON.parse(await processes.run(NODE_24, [APP], { env: { DATABASE: database } }))) note(...row);
}
