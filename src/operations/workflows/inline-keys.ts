import type { StoredCredential } from '../../credentials/credential.ts';
import { type InlineKeys, parametersWithoutKeys, withoutKeys } from '../../importers/inline-keys.ts';
import type { CredentialStore } from '../../store/credentials.ts';
import { hostsReachedBy } from '../../workflow/credentials.ts';
import { idOf, type StepDefinition, type Workflow } from '../../workflow/definition.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type JsonObject } from '../../workflow/json.ts';
import { PLACEHOLDER } from '../../workflow/placeholder.ts';
import { KEY_OPTIONS } from '../../workflow/secrets.ts';
import { isTemplate } from '../../workflow/template.ts';

const REQUESTING = new Set(['http', 'poll', 'feed', 'mcp.tools', 'mcp.call', 'discord.post']);

/** Stores the keys that are typed into a workflow's steps, and gives the workflow that names them instead. */
export async function moveInlineKeys(store: CredentialStore, workflow: Workflow, by: string): Promise<Workflow> {
  async function keep(step: string, content: Pick<StoredCredential, 'kind' | 'written' | 'hosts'>): Promise<string> {
    // The id follows from the content, so that a draft or a trial run never changes the key of what is published.
    const id = `inline-${store.fingerprint([idOf(workflow), content]).slice(0, 12)}`;
    const facts = { id, name: `${workflow.name}: ${step}`, owner: workflow.owner ?? by, awaitsHosts: false };
    const known = await store.byId(id);
    const credential: StoredCredential = known ?? { ...facts, account: 'unknown', ...content };
    // Whoever typed the key knows it, and so may use it.
    const { owner, sharedWith = [] } = credential;
    const lacking = by.includes('@') && ![owner, ...sharedWith].includes(by) ? [by] : [];
    if (!known || lacking.length > 0) await store.save({ ...credential, sharedWith: [...sharedWith, ...lacking] });
    return id;
  }

  async function move(step: string, request: JsonObject, without: typeof withoutKeys): Promise<JsonObject> {
    const keys: InlineKeys = { headers: new Map(), query: new Map() };
    const clean = without(request, keys);
    if (keys.headers.size + keys.query.size === 0 && !keys.path) return request;
    const id = await keep(step, { ...credentialFor(keys), hosts: hostsReachedBy(request.url, workflow) });
    return { ...clean, credential: clean.credential ? [...listOf(clean.credential), id] : id };
  }

  const steps: StepDefinition[] = [];
  for (const step of [...workflow.triggers, ...workflow.steps]) {
    let moved = step as JsonObject;
    const { type, name, verify, original } = step;
    const [option = '', field = ''] = KEY_OPTIONS.get(type) ?? [];
    const key = moved[option];
    if ((typeof key === 'string' && key && !isTemplate(key)) || typeof key === 'number') {
      const { [option]: _typed, ...others } = moved;
      moved = {
        ...others,
        credential: await keep(name, { kind: 'key', written: { [field]: String(key) }, hosts: [] }),
      };
    } else if (REQUESTING.has(type)) {
      moved = await move(name, moved, withoutKeys);
      if (isObject(verify)) moved = { ...moved, verify: await move(name, verify, withoutKeys) };
    } else if (type === PLACEHOLDER && isObject(original) && isObject(original.parameters) && original.parameters.url) {
      const parameters = await move(name, original.parameters, parametersWithoutKeys);
      moved = { ...moved, original: { ...original, parameters } };
    }
    steps.push(moved as StepDefinition);
  }
  return { ...workflow, triggers: steps.splice(0, workflow.triggers.length), steps };
}

function credentialFor({ headers, query, path }: InlineKeys): Pick<StoredCredential, 'kind' | 'written'> {
  const [first, second] = [...headers, ...query];
  if (path && !first) return { kind: 'path', written: { token: path } };
  if (first && !second && !path)
    return { kind: headers.size ? 'header' : 'query', written: { name: first[0], value: first[1] } };
  return {
    kind: 'custom',
    written: { headers: Object.fromEntries(headers), query: Object.fromEntries(query), ...(path && { path }) },
  };
}
