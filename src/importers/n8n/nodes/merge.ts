import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translator } from '../translator.ts';

const KEEP = {
  keepMatches: 'matches',
  keepNonMatches: 'non-matches',
  keepEverything: 'all',
  enrichInput1: 'all-a',
  enrichInput2: 'all-b',
} as const;

/** Each mode leaves the settings of the others in the file. */
const OF_SOME_MODE = [
  ...['join', 'propertyName1', 'propertyName2', 'overwrite', 'output', 'useDataOfInput', 'chooseBranchMode', 'query'],
  ...['combineBy', 'combinationMode', 'numberInputs', 'advanced', 'fieldsToMatchString', 'mergeByFields', 'joinMode'],
  ...['outputDataFrom', 'options.clashHandling', 'options.fuzzyCompare', 'options.disableDotNotation'],
  ...['options.multipleMatches', 'options.includeUnpaired', 'options.emptyQueryResult', 'options.queryParameters'],
];

export const merge: Translator = {
  nodeType: 'n8n-nodes-base.merge',
  versions: [1, 2, 2.1, 3, 3.1, 3.2],
  kind: 'step',
  translate(node) {
    node.ignore(...OF_SOME_MODE);
    return { type: 'merge', ...(node.version < 2 ? first(node) : node.version < 3 ? second(node) : third(node)) };
  },
};

function first(node: NodeReader): Options {
  const byKey = ['keepKeyMatches', 'removeKeyMatches', 'mergeByKey'] as const;
  const mode = node.choice('mode', ['append', 'mergeByIndex', 'multiplex', 'passThrough', 'wait', ...byKey]);
  if (mode === 'append') return {};
  if (mode === 'multiplex') return { mode: 'pairs', depth: 'none' };
  if (mode === 'wait') return { mode: 'choose', use: 'none' };
  if (mode === 'passThrough')
    return { mode: 'choose', use: node.choice('output', ['input1', 'input2']) === 'input1' ? 0 : 1 };
  if (mode === 'mergeByIndex') {
    const unpaired = { left: 'keep-first-input', inner: 'drop', outer: 'keep' };
    return { mode: 'position', depth: 'none', unpaired: unpaired[node.choice('join', ['left', 'inner', 'outer'])] };
  }
  const by = [{ a: node.value('propertyName1', ''), b: node.value('propertyName2', '') }];
  const common = { mode: 'fields', by, compare: 'text', allowAbsent: true };
  if (mode !== 'mergeByKey')
    return { ...common, keep: mode === 'keepKeyMatches' ? 'matches' : 'non-matches', only: 'a' };
  const overwrite = node.choice('overwrite', ['always', 'blank', 'undefined']);
  const clash = { prefer: overwrite === 'always' ? 1 : 0, keepFilled: overwrite === 'blank' };
  return { ...common, keep: 'all-a', matches: 'last', depth: 'none', ...clash };
}

function second(node: NodeReader): Options {
  const mode = node.choice('mode', ['append', 'combine', 'chooseBranch']);
  if (mode === 'append') return {};
  if (mode === 'chooseBranch') {
    const use = { input1: 0, input2: 1, empty: 'none' }[node.choice('output', ['input1', 'input2', 'empty'])];
    return { mode: 'choose', use, needs: [0, 1] };
  }
  const how = node.choice('combinationMode', ['mergeByFields', 'mergeByPosition', 'multiplex']);
  if (how === 'mergeByFields') return byFields(node, true);
  if (how === 'multiplex') return { mode: 'pairs', ...clashOf(node, 'always') };
  const unpaired = node.flag('options.includeUnpaired') ? 'keep' : 'keep-lone-input';
  return { mode: 'position', unpaired, ...clashOf(node, 'always') };
}

function third(node: NodeReader): Options {
  const mode = node.choice('mode', ['append', 'combine', 'combineBySql', 'chooseBranch', 'mergeByPosition']);
  const inputs = Number(node.raw('numberInputs') ?? 2);
  if (mode === 'append') return { inputs };
  if (mode === 'combineBySql') return { inputs, ...byQuery(node) };
  if (mode === 'chooseBranch') {
    const chosen = node.value('useDataOfInput', 1);
    const input = isTemplate(String(chosen))
      ? String(chosen).replace(/^\s*\{\{(.*)\}\}\s*$/s, '{{ ($1) - 1 }}')
      : Number(chosen) - 1;
    const use = node.choice('output', ['specifiedInput', 'empty']) === 'empty' ? 'none' : input;
    return { mode: 'choose', inputs, use, needs: [0, 1] };
  }
  if (mode === 'mergeByPosition')
    node.warn('"mergeByPosition" is how version 2 spells it, and n8n fails on it here; it is read as by position');
  const how = mode === 'combine' && node.choice('combineBy', ['combineByFields', 'combineByPosition', 'combineAll']);
  if (how === 'combineByFields') return byFields(node, node.flag('advanced'));
  if (how === 'combineAll') return { mode: 'pairs', ...clashOf(node, 'always') };
  const unpaired = node.flag('options.includeUnpaired') ? 'keep' : 'drop';
  return { mode: 'position', inputs, unpaired, ...clashOf(node, 'also-plain') };
}

function byFields(node: NodeReader, inPairs: boolean): Options {
  const by = inPairs
    ? node
        .rows('mergeByFields.values')
        .map((row) => ({ a: node.value(`${row}.field1`, ''), b: node.value(`${row}.field2`, '') }))
    : node.value('fieldsToMatchString', '');
  if (by === '' || (Array.isArray(by) && by.length === 0))
    node.warn('no field to match is named, so this step fails, as it does in n8n');
  const keep = node.pick('joinMode', KEEP);
  const from = keep.endsWith('matches') ? node.choice('outputDataFrom', ['both', 'input1', 'input2']) : 'both';
  const joins = keep !== 'non-matches' && from === 'both';
  return {
    mode: 'fields',
    by,
    keep,
    only: { both: undefined, input1: 'a', input2: 'b' }[from],
    compare: node.flag('options.fuzzyCompare') ? 'loose' : undefined,
    literalNames: node.flag('options.disableDotNotation') || undefined,
    allowAbsent: node.version > 2,
    matchNull: true,
    ...(joins
      ? { matches: node.value('options.multipleMatches'), matchesFirst: true, ...clashOf(node, 'always', 1) }
      : { markSource: from === 'both' || undefined }),
  };
}

function clashOf(node: NodeReader, numbered: string, last?: number): Options {
  const clash = 'options.clashHandling.values';
  const resolve = String(node.raw(`${clash}.resolveClash`) ?? '');
  if (resolve === 'addSuffix') return { numbered };
  const [known, input] = /^(?:preferInput(\d+)|preferLast|)$/.exec(resolve) ?? [];
  if (known === undefined) node.lacks(`resolveClash set to ${JSON.stringify(resolve)}`);
  return {
    prefer: input ? Number(input) - 1 : resolve ? last : undefined,
    depth:
      node.choice(`${clash}.mergeMode`, ['deepMerge', 'shallowMerge']) === 'deepMerge' ? 'objects-and-lists' : 'none',
    keepFilled: node.value(`${clash}.overrideEmpty`) || undefined,
  };
}

function byQuery(node: NodeReader): Options {
  const query = node.raw('query') ?? 'SELECT * FROM input1 LEFT JOIN input2 ON input1.name = input2.id';
  const succeeds = node.version < 3.2 || node.choice('options.emptyQueryResult', ['empty', 'success']) === 'success';
  return {
    mode: 'sql',
    // n8n fills in the expressions of a query whether or not it is marked as having any.
    query: String(query).replace(/^=/, ''),
    parameters: node.value('options.queryParameters') || undefined,
    ifNoRows: succeeds ? { success: true } : undefined,
  };
}
