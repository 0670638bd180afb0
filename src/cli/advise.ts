// Advice needs no installation, so this opens no data folder.
import { writeFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { type Answers, answersSchema } from '../operations/advise/answers.ts';
import { type Advice, advise } from '../operations/advise/index.ts';
import { questions } from '../operations/advise/questions.ts';
import type { Starter } from '../operations/advise/starter.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import { plainly, readNumber } from '../workflow/typed.ts';
import { flagOf } from './options.ts';
import { print, printJson, tell } from './output.ts';

type Question = (typeof questions)[number];
type Given = Record<string, unknown>;

const [YES, NO] = [/^(?:y|yes|true|نعم)$/, /^(?:n|no|false|لا)$/];

export async function giveAdvice(command: Command): Promise<void> {
  const { output, starter: wantsStarter, json } = command.opts<{ output?: string; starter: boolean; json?: boolean }>();
  const advice = await advise(await answersFor(command));
  const file = advice.starter && wantsStarter ? await write(advice.starter, output) : null;
  if (json) printJson({ ...advice, file });
  else printAdvice(advice, file);
}

async function answersFor(command: Command): Promise<Answers> {
  const given: Given = {};
  for (const question of questions) {
    const typed: string | undefined = command.getOptionValue(question.code);
    if (typed === undefined) continue;
    given[question.code] =
      answerIn(typed, question) ?? command.error(`error: ${flagOf(question.code)} takes ${expectedFor(question)}`);
  }
  const missing = (): Question[] => questions.filter(({ code, choices }) => choices && !(code in given));
  if (missing().length > 0 && process.stdin.isTTY) await askTheRest(given);
  const flags = missing().map(({ code, choices = {} }) => `${flagOf(code)} ${Object.keys(choices).join('|')}`);
  if (flags.length > 0) command.error(`error: answer at a terminal, or give ${flags.join(' ')}`);
  return answersSchema.parse(given);
}

async function askTheRest(given: Given): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  try {
    for (const question of questions.filter(({ code }) => !(code in given))) {
      const { code, text, choices, kind, default: fallback } = question;
      const usual = kind === 'yes-no' ? `yes or no; Enter for ${fallback ? 'yes' : 'no'}` : 'Enter to skip';
      tell(`\n${text}${choices ? '' : ` (${usual})`}`);
      for (const [index, meaning] of Object.values(choices ?? {}).entries()) tell(`  ${index + 1}. ${meaning}`);
      while (given[code] === undefined) {
        terminal.prompt();
        const { done, value: typed } = await lines.next();
        if (done) throw new MasarError('canceled', 'stopped before the last answer; nothing was written');
        if (!choices && !typed.trim()) break;
        given[code] = answerIn(typed, question);
        if (given[code] === undefined) tell(`Expected ${expectedFor(question)}.`);
      }
    }
    tell('');
  } finally {
    terminal.close();
  }
}

/** Undefined when the text is no answer to the question. A choice may be given by its number. */
function answerIn(typed: string, { code, kind, choices = {} }: Question): unknown {
  const word = plainly(typed).toLowerCase();
  const readings = {
    choice: Object.keys(choices)[Number(word) - 1] ?? word,
    'yes-no': YES.test(word) || (NO.test(word) ? false : word),
    number: readNumber(word),
    text: typed,
  };
  return answersSchema.shape[code as keyof Answers].safeParse(readings[kind]).data;
}

function expectedFor({ kind, choices = {} }: Question): string {
  const choice = `one of ${Object.keys(choices).join(', ')}`;
  return { choice, 'yes-no': 'yes or no', number: 'a number such as 20 or 0.5', text: '1 to 200 characters' }[kind];
}

/** Never over a file that is there. */
async function write({ fileName, text }: Starter, wanted: string | undefined): Promise<string> {
  const { name, ext } = parse(fileName);
  for (let number = 1; ; number++) {
    // Under another extension, code would be read as YAML.
    const chosen = ext === '.ts' ? wanted?.replace(/\.(ya?ml|json)$/i, ext) : wanted;
    const file = chosen ?? (number === 1 ? fileName : `${name}-${number}${ext}`);
    try {
      await writeFile(file, text, { flag: 'wx' });
      return file;
    } catch (error) {
      const isTaken = (error as NodeJS.ErrnoException).code === 'EEXIST';
      if (wanted || !isTaken)
        throw new MasarError(
          'bad-file',
          `${file} was not written: ${isTaken ? 'it is there already' : messageOf(error)}`,
        );
    }
  }
}

function printAdvice({ way, text, reasons, cautions }: Advice, file: string | null): void {
  print(`${text}.`);
  for (const [heading, list] of Object.entries({ Why: reasons, 'Bear in mind': cautions }))
    if (list.length > 0) print(`\n${heading}:\n${list.map((reason) => `  - ${reason.text}`).join('\n')}`);
  if (!file) return;
  if (way === 'do-not-automate') print(`\nWrote a checklist to fill in: ${file}`);
  else print(`\nWrote a starter: ${file}\nFill it in, and run \`masar check\` on it.`);
}
