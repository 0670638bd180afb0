import { listOf } from '../../workflow/fields.ts';
import type { Json } from '../../workflow/json.ts';
import { jsonOrText } from '../../workflow/json.ts';
import { isTicked, readDate, readEmail, readNumber, readPhone, readUrl } from '../../workflow/typed.ts';
import { type Entered, type Field, type Form, inputName } from './fields.ts';
import { type Words, wordsOf } from './words.ts';

/** What was sent under each name: text and files. */
export type Sent = Map<string, (string | File)[]>;

export interface Submission {
  /** As it was typed, to show the form again. */
  entered: Entered;
  /** By the name of a field, in the form's language. The form is valid when there is none. */
  errors: Map<string, string>;
  /** For every field but notes. That of a file field is null; its files are in `uploads`. */
  values: Map<string, Json>;
  uploads: Map<string, File[]>;
}

type Reading = { value: Json } | { error: string };

const READERS: Record<string, [(typed: string, format?: string) => string | undefined, `not${string}` & keyof Words]> =
  {
    date: [readDate, 'notDate'],
    email: [readEmail, 'notEmail'],
    phone: [readPhone, 'notPhone'],
    url: [readUrl, 'notUrl'],
  };

/** Checks what was sent against the form. A script may also name a field by its place, as `field-0`. */
export function validate(form: Form, sent: Sent): Submission {
  const words = wordsOf(form);
  const submission: Submission = { entered: new Map(), errors: new Map(), values: new Map(), uploads: new Map() };
  for (const [index, field] of form.fields.entries()) {
    if (field.type === 'note') continue;
    const parts = sent.get(field.name) ?? sent.get(inputName(field)) ?? sent.get(`field-${index}`) ?? [];
    const texts = parts.filter((part) => typeof part === 'string');
    const files = parts.filter((part) => typeof part !== 'string');
    const reading = field.type === 'file' ? readFiles(field, files, words) : read(field, texts, words);
    submission.entered.set(field.name, texts);
    if ('error' in reading) submission.errors.set(field.name, reading.error);
    else submission.values.set(field.name, reading.value);
    if (field.type === 'file' && files.length > 0) submission.uploads.set(field.name, files);
  }
  if (submission.errors.size > 0)
    for (const name of submission.uploads.keys())
      if (!submission.errors.has(name)) submission.errors.set(name, words.fileAgain);
  return submission;
}

function read(field: Field, sent: string[], words: Words): Reading {
  const { type, required } = field;
  const texts = type === 'hidden' && sent.length === 0 ? listOf(field.default ?? undefined) : sent;
  if (type === 'checkboxes') return readChoices(field, texts, words);
  const [typed = ''] = texts;
  const text = type === 'password' || field.verbatim ? typed : tidy(typed);
  if (type === 'checkbox') {
    const ticked = isTicked(text);
    return required && !ticked ? { error: words.notTicked } : { value: ticked };
  }
  if (text.trim() === '')
    return required ? { error: field.choices ? words.notChosen : words.missing } : { value: field.empty ?? null };
  if (field.choices) {
    const known = choicesOf(field);
    const value = known.get(tidy(text)) ?? known.get(listIn(text).join());
    return value === undefined ? { error: words.notChosen } : { value };
  }
  if (type === 'number') {
    const value = readNumber(text);
    return typeof value === 'string' ? { error: words[value] } : (outside(field, value, words.number) ?? { value });
  }
  const [reader, complaint] = READERS[type] ?? [];
  if (reader && complaint) {
    const value = reader(text, field.format);
    return value === undefined ? { error: words[complaint] } : { value };
  }
  return outside(field, text.length, words.length) ?? { value: text };
}

function tidy(text: string): string {
  return text.replaceAll('\r\n', '\n').trim();
}

/** By their text as a browser sends it back. */
function choicesOf({ choices = [] }: Field): Map<string, string> {
  return new Map(choices.map(({ value }) => [tidy(value), value]));
}

function readChoices(field: Field, texts: string[], words: Words): Reading {
  const known = choicesOf(field);
  const wanted = new Set(texts.map(tidy).flatMap((text) => (known.has(text) ? text : listIn(text).map(tidy))));
  if (wanted.size === 0) return field.required ? { error: words.notChosen } : { value: [] };
  const value = [...wanted].flatMap((text) => known.get(text) ?? []);
  if (value.length < wanted.size) return { error: words.notChosen };
  return outside(field, value.length, words.count) ?? { value };
}

/** A script may send several choices as one JSON list. */
function listIn(text: string): string[] {
  return text === '' ? [] : [jsonOrText(text)].flat().map(String);
}

function readFiles(field: Field, files: File[], words: Words): Reading {
  if (files.length === 0) return field.required ? { error: words.noFile } : { value: null };
  const { accept } = field;
  if (accept && !files.every((file) => accept.some((kind) => isOfKind(file, kind))))
    return { error: words.fileKinds(accept) };
  return outside(field, files.length, words.count) ?? { value: null };
}

export function isOfKind({ name, type }: File, written: string): boolean {
  const kind = written.toLowerCase();
  if (!kind.includes('/')) return name.toLowerCase().endsWith(kind.replace(/^\*?\.?/, '.').replace(/^\.\*?$/, ''));
  return kind === '*/*' || (kind.endsWith('/*') ? type.startsWith(kind.slice(0, -1)) : type === kind);
}

function outside({ min, max }: Field, amount: number, say: Words['count']): Reading | undefined {
  if (min !== undefined && amount < min) return { error: say.min(min) };
  return max !== undefined && amount > max ? { error: say.max(max) } : undefined;
}
