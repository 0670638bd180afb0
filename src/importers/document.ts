import { readFile, stat } from 'node:fs/promises';
import { convertByLength } from '../steps/converter/converter.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import { textOfFile } from '../workflow/file-text.ts';
import { nestsDeeperThan } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { excessInJson } from '../workflow/size.ts';
import { type Parsed, parseJson, startsLikeJson } from './json-text.ts';

const STARTS_LIKE_YAML = /^\s*(#|-|[\w$]+:)/;
const BINDINGS = /\.bindings\.yaml$/i;

export const DIAGRAM = /\.(bpmn|bpmn20\.xml)$/i;

export const isBindings = (file: string): boolean => BINDINGS.test(file);

/** The file that may lie beside a BPMN diagram, and say what does its tasks. */
export function bindingsFileOf(file: string): string | undefined {
  return DIAGRAM.test(file) ? file.replace(DIAGRAM, '.bindings.yaml') : undefined;
}

/** Reads the text of a JSON or YAML file. A mistake is reported with its line and column. */
export async function parseDocuments(whole: string, file = ''): Promise<Parsed> {
  if (whole.length > limits.workflowFileBytes) throw tooLarge();
  const text = withoutFence(whole.replace(/^\uFEFF/, ''));
  if (text.trim() === '') throw new MasarError('bad-file', 'the file is empty');
  // YAML would accept some broken JSON and read it as something else, such as code with its line breaks gone.
  if (startsLikeJson(text) || (/\.json$/i.test(file) && !STARTS_LIKE_YAML.test(text))) {
    const excess = excessInJson(text, 'workflowFileValues');
    if (excess) throw new MasarError('bad-file', `the file ${excess}`);
    return parseJson(text);
  }
  const documents = await convertByLength('readYaml', text, text.length);
  if (documents.some((document) => nestsDeeperThan(document, limits.nesting)))
    throw new MasarError('bad-file', `the file nests deeper than the limit of ${limits.nesting}`);
  return { documents };
}

/** A workflow copied from a chat or a guide comes inside a Markdown fence. Every line keeps its number. */
function withoutFence(text: string): string {
  const inside = text.replace(/^(\s*)```\w*/, '$1');
  return inside === text ? text : inside.replace(/^```[^`]*$(?![\s\S])/m, '');
}

function tooLarge(): MasarError {
  return new MasarError('bad-file', `the file is over the limit of ${limits.workflowFileBytes} bytes`);
}

export async function readText(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  if (!found) throw new MasarError('bad-file', 'there is no such file');
  if (found.size > limits.workflowFileBytes) throw tooLarge();
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new MasarError('bad-file', `the file cannot be read: ${messageOf(error)}`);
  });
  return textOfFile(bytes);
}
