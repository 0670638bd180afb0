import { MasarError } from '../../../workflow/error.ts';
import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import { fieldNames } from '../../data/fields.ts';
import { operation } from '../operation.ts';
import { amongNewest } from '../records.ts';
import type { Fields } from '../service.ts';
import { API, issue, issueOf, server } from './service.ts';

type Found = { fields: { summary: string; description: string | null; created: string } };
type Transition = { id: string; name: string; to: { id: string; name: string } };

const summary = text.describe('Its title.');
const issueType = text.describe('The name or id of its type, such as `Task`.');
const details = {
  description: text.optional().describe("In Jira's wiki markup."),
  assignee: text.optional().describe('An account id, or on a server a user name.'),
  reporter: text.optional().describe('Written like `assignee`.'),
  priority: text.optional().describe('Its name or id.'),
  labels: fieldNames.optional().describe('All of its labels.'),
  components: fieldNames.optional().describe('The names or ids of all of its components.'),
  parent: text.optional().describe('The key of the issue above it.'),
  fields: jsonObject.default({}).describe('Other fields as Jira takes them, such as `customfield_10010`.'),
  server,
};

const named = (given: string | undefined, name = 'name'): Fields | undefined =>
  given ? { [/^\d+$/.test(given) ? 'id' : name]: given } : undefined;

function fieldsOf(
  options: Values<typeof details> & { summary?: string | undefined; issueType?: string | undefined },
): Fields {
  const { summary, description, labels, components, server } = options;
  const person = (given: string | undefined): Fields | undefined =>
    given ? { [server ? 'name' : 'accountId']: given } : undefined;
  return {
    summary,
    description,
    labels,
    issuetype: named(options.issueType),
    assignee: person(options.assignee),
    reporter: person(options.reporter),
    priority: named(options.priority),
    components: components?.map((each) => named(each)),
    parent: named(options.parent?.toUpperCase(), 'key'),
    ...options.fields,
  };
}

export const searchPath = (server: boolean): string => `${API}/search${server ? '' : '/jql'}`;

export const create = operation({
  summary: 'Makes an issue.',
  safety: 'once',
  looksUp: true,
  options: { project: text.describe('The key or id of the project.'), issueType, summary, ...details },
  request(options, call) {
    const { project, summary, description = '', server } = options;
    const jql = `project = ${JSON.stringify(project)} AND creator = currentUser() ORDER BY created DESC`;
    return {
      method: 'POST',
      path: `${API}/issue`,
      json: { fields: { project: named(project, 'key'), ...fieldsOf(options) } },
      verify: amongNewest<Found>(
        call,
        () => ({ path: searchPath(server), query: { jql, fields: 'summary,description,created', maxResults: 100 } }),
        {
          items: 'issues',
          madeAt: ({ fields }) => fields.created,
          isSame: ({ fields }) =>
            fields.summary === summary.trim() && (fields.description ?? '').trim() === description.trim(),
        },
      ),
    };
  },
});

export const update = operation({
  summary: 'Changes the fields of an issue, and moves it to another status.',
  safety: 'once',
  looksUp: true,
  options: {
    issue,
    issueType: issueType.optional(),
    summary: summary.optional(),
    ...details,
    transition: text.optional().describe('The id or name of a transition, or the name of the status that it leads to.'),
  },
  async run(options, { api }) {
    const at = issueOf(options.issue);
    const { transition } = options;
    const fields = fieldsOf(options);
    if (transition) {
      const { transitions } = await api.send<{ transitions: Transition[] }>({ path: `${at}/transitions` });
      const chosen = transitions.find(({ id, name, to }) =>
        [id, name, to.name].some((each) => each.toLowerCase() === transition.toLowerCase()),
      );
      const offered = transitions.map(({ id, name }) => `${name} (${id})`).join(', ') || 'none';
      if (!chosen)
        throw new MasarError('bad-option', `${options.issue} has no transition "${transition}"; it has ${offered}`, {
          field: 'transition',
        });
      await api.send({
        method: 'POST',
        path: `${at}/transitions`,
        json: { transition: { id: chosen.id } },
        verify: {
          path: at,
          query: { fields: 'status' },
          found: ({ fields }: { fields: { status: { id: string } } }) =>
            fields.status.id === chosen.to.id ? {} : undefined,
          // A rule or a person may have moved it on since.
          provesPresenceOnly: true,
        },
      });
    }
    if (Object.values(fields).some((value) => value !== undefined))
      await api.send({ method: 'PUT', safety: 'repeatable', path: at, json: { fields } });
    return { success: true };
  },
});
