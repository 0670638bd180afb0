import { range, writeWorkflows } from './samples.mjs';
import { perSecond, timed } from './timing.mjs';

const [GOES, SENT] = [21, 500];

function formOf(length) {
  const id = `form-${length}`;
  const fields = range(length).map((index) => ({ name: `field${index}`, type: index % 2 ? 'number' : 'text' }));
  const triggers = [{ name: 'Form', type: 'form', path: id, auth: 'none', title: 'Claim', fields }];
  return { id, name: id, triggers, steps: [{ name: 'Nothing', type: 'no-op' }] };
}

export async function forms(sites, note) {
  const site = await sites.get('forms');
  const all = [4, 400].map(formOf);
  await site.cli('import', writeWorkflows(site.folder, 'forms', all), '--publish');
  await site.admit();
  await site.start();
  for (const { id, triggers } of all) {
    const [{ fields }] = triggers;
    const body = new URLSearchParams(fields.map(({ name }) => [name, '12']));
    const send = async () => (await fetch(`${site.url}/form/${id}`, { method: 'POST', body })).text();
    note(`show ${fields.length} fields`, await timed(() => site.get(`/form/${id}`), GOES), 'ms');
    note(`send ${fields.length} fields`, await timed(send, GOES), 'ms');
    note(`forms of ${fields.length} fields a second`, await perSecond(send, { count: SENT }), '');
    await site.whenAll(id, 'succeeded', GOES + SENT);
  }
}
