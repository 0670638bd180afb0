import { stepFields, triggerFields, workflowSchema } from '../../src/workflow/definition.ts';
import { jsonSchemaOf, workflowJsonSchema } from '../../src/workflow/json-schema.ts';
import { limitsTable } from './limits.mjs';
import { anchorOf, prose, sectionsOf, table } from './options.mjs';

const FOLDER = 'docs/reference';
const NOTICE = '<!-- Made by `npm run reference` from the declarations in src/. -->';
/** A page with more sections than this starts with a list of them. */
const FEW_SECTIONS = 5;

/** The text of every generated file, by its path. */
export function referenceFiles(catalog) {
  const kinds = [
    ['trigger', catalog.triggers, triggerFields],
    ['step', catalog.steps, stepFields],
  ].map(([kind, types, common]) => ({
    kind,
    common,
    types: [...types.values()].sort((a, b) => (a.type < b.type ? -1 : 1)),
  }));
  const outer = jsonSchemaOf(workflowSchema.omit({ triggers: true, steps: true }));
  return new Map([
    ['schema/workflow.json', `${JSON.stringify(workflowJsonSchema(catalog), null, 2)}\n`],
    [`${FOLDER}/README.md`, index(kinds)],
    [`${FOLDER}/workflow.md`, page('Workflow', ['What a file has beside its `triggers` and `steps`.'], outer)],
    [
      `${FOLDER}/limits.md`,
      text([
        NOTICE,
        '# Limits',
        'Input past one is refused with a message. Some are lowered in step with a small heap, so that the server refuses what it cannot hold; ' +
          '`NODE_OPTIONS=--max-old-space-size=MEGABYTES` sets the heap.',
        limitsTable(),
      ]),
    ],
    ...kinds.flatMap(({ kind, common, types }) => [
      [
        `${FOLDER}/every-${kind}.md`,
        page(`Every ${kind}`, [`What a ${kind} has beside the options of its type.`], jsonSchemaOf(common)),
      ],
      ...types.map((each) => [`${FOLDER}/${kind}s/${each.type}.md`, typePage(kind, each)]),
    ]),
  ]);
}

function index(kinds) {
  const lists = kinds.flatMap(({ kind, types }) => [
    `## ${kind === 'step' ? 'Steps' : 'Triggers'}`,
    table(
      ['Type', 'What it does'],
      types.map(({ type, summary }) => [`[\`${type}\`](${kind}s/${type}.md)`, prose(summary.split(/(?<=\.) /)[0])]),
    ),
  ]);
  const intro =
    '[Workflow files](../workflows.md) explains the format. These pages list the options of the ' +
    '[workflow](workflow.md), of [every trigger](every-trigger.md), of [every step](every-step.md), and of each type. ' +
    'All [limits](limits.md) are on one page.';
  return text([NOTICE, '# Reference', intro, ...lists]);
}

function typePage(kind, { type, summary, options, literal = [] }) {
  const schema = jsonSchemaOf(options);
  const names = Object.keys(schema.properties ?? {});
  const named = (wanted) =>
    names
      .filter(wanted)
      .map((name) => `\`${name}\``)
      .join(', ');
  const [fixed, free] = [named((name) => literal.includes(name)), named((name) => !literal.includes(name))];
  const expressions =
    kind === 'trigger' || !free
      ? `Expressions are evaluated in ${free || 'none of its options'}.`
      : `Any option may be an expression${fixed && `, except ${fixed}`}.`;
  const common = `It also has the options of [every ${kind}](../every-${kind}.md).`;
  return page(
    `The \`${type}\` ${kind}`,
    [prose(summary), names.length > 0 ? `${expressions} ${common}` : common],
    schema,
  );
}

function page(title, paragraphs, schema) {
  const [first, ...rest] = sectionsOf(schema);
  const contents =
    rest.length > FEW_SECTIONS && rest.map(({ heading }) => `[${heading}](#${anchorOf(heading)})`).join(' · ');
  return text([
    NOTICE,
    `# ${title}`,
    ...paragraphs,
    contents,
    first.body,
    ...rest.flatMap(({ heading, body }) => [`## ${heading}`, body]),
  ]);
}

function text(blocks) {
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
