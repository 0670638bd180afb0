// What a form asks for. The form trigger, its further pages and tasks all declare their fields with this.
import { z } from 'zod';
import { addNew } from '../../workflow/collections.ts';
import { jsonValue, listOf, text } from '../../workflow/fields.ts';
import { limits } from '../../workflow/limits.ts';

const TYPED = ['text', 'textarea', 'email', 'phone', 'url', 'password', 'number', 'date'] as const;
const CHOSEN = ['select', 'radio', 'checkboxes'] as const;

const choice = z.union([
  text.transform((value) => ({ value, label: value })),
  z.strictObject({ value: text.describe('What the item gets.'), label: text.describe('What the page shows.') }),
]);

const field = z
  .strictObject({
    name: text.optional().describe('Its key in the item. Default: the label.'),
    label: text.optional().describe('What the page shows; for a `note`, its text. Default: the name.'),
    type: z
      .enum([...TYPED, ...CHOSEN, 'checkbox', 'file', 'hidden', 'note'])
      .default('text')
      .describe('`checkboxes` gives a list, and `checkbox` true or false. A `note` asks for nothing.'),
    required: z.boolean().default(false).describe('Refuse the form without it.'),
    help: text.optional().describe('Shown under the label.'),
    placeholder: text.optional().describe('Shown in the empty box.'),
    default: z
      .union([text, z.array(text)])
      .nullish()
      .describe('What it holds at first, unless the query of the address names the field.'),
    choices: z.array(choice).max(limits.formChoices).optional().describe('For `select`, `radio` and `checkboxes`.'),
    min: z.number().optional().describe('The least number, length of text, or count of choices or files.'),
    max: z.number().optional().describe('The greatest. Default for files: 1.'),
    empty: jsonValue.optional().describe('Its value when it is left empty. Default: null.'),
    verbatim: z.boolean().optional().describe('Keep the spaces around the text, and its line endings as they came.'),
    format: z
      .string()
      .optional()
      .describe("How a date is written in the item, in Luxon's tokens. Default: yyyy-MM-dd."),
    fileKey: z.string().min(1).optional().describe('What its files are called in the item. Default: the name.'),
    accept: z.array(z.string()).optional().describe('The kinds of file that it takes, such as `.pdf` or `image/*`.'),
  })
  .superRefine(({ name, label, type, choices, accept, min = -Infinity, max = Infinity }, context) => {
    const fault = (at: string, message: string): void => context.addIssue({ code: 'custom', path: [at], message });
    if (!name && !label) fault('name', 'a field needs a name or a label');
    if (isChosen(type) !== (choices !== undefined))
      fault('choices', choices ? `only ${CHOSEN.join(', ')} have choices` : 'a value is required');
    if (accept && type !== 'file') fault('accept', 'only a file field has this');
    if (min > max) fault('max', 'it is less than min');
  })
  .transform(({ name, label, ...rest }) => ({
    ...rest,
    name: name || label || '',
    label: label || name || '',
    max: rest.max ?? (rest.type === 'file' ? Math.max(1, rest.min ?? 1) : undefined),
  }));

export type Field = z.output<typeof field>;

export const formFields = z
  .array(field)
  .max(limits.formFields)
  .superRefine((fields, context) => {
    const seen = new Set<string>();
    // A field that has a fault of its own comes here as it was written, perhaps with no name.
    for (const [index, each] of fields.entries())
      if (each.name && each.type !== 'note' && !addNew(seen, inputName(each)))
        context.addIssue({ code: 'custom', path: [index, 'name'], message: `another field is named "${each.name}"` });
  });

/** What every page has. */
export const pageOptions = z.strictObject({
  title: text.optional().describe('The heading of the page.'),
  description: text.optional().describe('Text under the heading.'),
  language: z
    .enum(['en', 'ar'])
    .optional()
    .describe("The language of the page's own words, and so its direction. Default: that of its title and labels."),
  html: z.boolean().default(false).describe('The description and notes are HTML, of which only formatting is kept.'),
});

export const formOptions = pageOptions.extend({
  fields: formFields.default([]).describe('What the form asks for, in order.'),
  button: text.optional().describe('The words on the button.'),
});

export type PageOptions = Partial<z.output<typeof pageOptions>>;
export type Form = PageOptions & { fields: Field[]; button?: string | undefined };

/** What a person has entered, or is offered, for each field by its name. */
export type Entered = Map<string, string[]>;

function isChosen(type: string): boolean {
  return (CHOSEN as readonly string[]).includes(type);
}

/** Browsers rewrite line breaks, quotes and percent signs in the name of an input. */
export function inputName({ name }: Pick<Field, 'name'>): string {
  return name.replace(/[\r\n"%\\]/g, '_');
}

/** The defaults, and over them whatever `given` names, such as the query of an address. */
export function offered(fields: Field[], given: Readonly<Record<string, unknown>> = {}): Entered {
  return new Map(
    fields
      .filter(({ type }) => type !== 'note')
      .map(({ name, label, default: preset }) => {
        const key = [name, label].find((each) => Object.hasOwn(given, each));
        return [name, listOf((key === undefined ? preset : given[key]) ?? undefined).map(String)];
      }),
  );
}
