import { isTicked } from '../../workflow/typed.ts';
import { type Entered, type Field, type Form, inputName, offered } from './fields.ts';
import { attributes, type Content, type Html, html } from './html.ts';
import { type Page, page, prose } from './page.ts';
import { localeOf, WORDS, type Words } from './words.ts';

export interface FormState {
  /** Default: the defaults of the fields. A `Submission` gives both this and `errors`. */
  entered?: Entered;
  errors?: Map<string, string>;
  /** Sent back with the form. */
  hidden?: Record<string, string>;
  /** In place of the one button. The one pressed is sent under its name. */
  buttons?: { label: string; name: string; value: string; skipsChecks?: boolean }[];
  /** Shown above the fields. */
  intro?: Content;
}

interface Shown {
  field: Field;
  id: string;
  values: string[];
  error: string | undefined;
  words: Words;
}

/** A browser's own number and address inputs refuse Arabic-Indic digits and addresses that we take. */
const INPUTS: Partial<Record<Field['type'], Record<string, string>>> = {
  email: { type: 'email', autocomplete: 'email', dir: 'ltr' },
  phone: { type: 'tel', autocomplete: 'tel', dir: 'ltr' },
  url: { inputmode: 'url', autocapitalize: 'none', dir: 'ltr' },
  number: { autocomplete: 'off', dir: 'ltr' },
  date: { type: 'date', max: '9999-12-31' },
  password: { type: 'password', dir: 'ltr' },
};

/** A form that posts to its own address; with errors, its status is 422. */
export function formPage(form: Form, state: FormState = {}): Page {
  const { entered = offered(form.fields), errors = new Map<string, string>(), hidden = {}, buttons, intro } = state;
  const locale = localeOf(form);
  const words = WORDS[locale.language];
  const shown = form.fields.map((field, index): Shown => {
    const [values = [], error] = field.type === 'note' ? [] : [entered.get(field.name), errors.get(field.name)];
    return { field, id: `field-${index}`, values, error, words };
  });
  const pressable = buttons?.map(
    ({ label, name, value, skipsChecks }) =>
      html`<button${attributes({ name, value, formnovalidate: skipsChecks })}>${label}</button>`,
  );
  // Enter in a box presses the first button, which must not make a choice among several.
  const noDefault = buttons && buttons.length > 1 && html`<input type="submit" disabled hidden>`;
  const content = html`${intro}${errors.size > 0 && problems(shown, words)}
<form method="post" enctype="multipart/form-data">
${Object.entries(hidden).map(([name, value]) => hiddenInput(name, value))}
${shown.map((each) => (each.field.type === 'note' ? prose(each.field.label, form) : fieldOf(each)))}
<div class="buttons">${noDefault}${pressable ?? html`<button>${form.button || words.submit}</button>`}</div>
</form>`;
  return page({ ...form, locale, ...(errors.size > 0 && { status: 422, alert: words.error }) }, content);
}

function problems(shown: Shown[], words: Words): Html {
  const links = shown.map(
    ({ field, id, error }) => error && html`<li><a href="#${id}"><bdi>${field.label}</bdi>: ${error}</a></li>`,
  );
  return html`<div class="problems" role="alert" tabindex="-1" autofocus><h2>${words.problems}</h2><ul>${links}</ul></div>`;
}

function hiddenInput(name: string, value = ''): Html {
  return html`<input type="hidden" name="${name}" value="${value}">`;
}

function fieldOf(shown: Shown): Html {
  const { field, id, values, error, words } = shown;
  const { type, label, required, accept, choices } = field;
  const name = inputName(field);
  if (type === 'hidden') return hiddenInput(name, values[0]);

  const help = field.help ?? (accept && !error ? words.fileKinds(accept) : undefined);
  const remarks = html`${help && html`<p class="help" id="${id}-help"><bdi>${help}</bdi></p>`}
${error && html`<p class="error" id="${id}-error">${error}</p>`}`;
  const described = {
    'aria-describedby': [help && `${id}-help`, error && `${id}-error`].join(' ').trim() || undefined,
  };
  const common = { id, name, required, ...described, 'aria-invalid': error && 'true' };
  if (type === 'checkbox') {
    const box = attributes({ ...common, value: 'true', checked: isTicked(values[0]) });
    return html`<div class="field"><label class="choice"><input type="checkbox"${box}><bdi>${label}</bdi></label>${remarks}</div>`;
  }
  const caption = html`<bdi>${label}</bdi>${!required && html` <span class="optional">(${words.optional})</span>`}`;
  if (type !== 'radio' && type !== 'checkboxes')
    return html`<div class="field"><label class="label" for="${id}">${caption}</label>${remarks}${controlOf(shown, common)}</div>`;

  const kind = type === 'radio' ? { type, required } : { type: 'checkbox' };
  const options = choices?.map(({ value, label }, index) => {
    const box = attributes({ ...kind, id: index === 0 && id, name, value, checked: values.includes(value) });
    return html`<label class="choice"><input${box}><bdi>${label}</bdi></label>`;
  });
  return html`<fieldset class="field"${attributes(described)}><legend class="label">${caption}</legend>${remarks}${options}</fieldset>`;
}

function controlOf({ field, values: [value], words }: Shown, common: Parameters<typeof attributes>[0]): Html {
  const { type, placeholder, min, max, accept, choices } = field;
  const box = { class: 'box', ...common };
  if (choices) {
    const options = choices.map(
      (each) =>
        html`<option${attributes({ value: each.value, selected: each.value === value })}>${each.label}</option>`,
    );
    return html`<select${attributes(box)}><option value="">${placeholder || words.choose}</option>${options}</select>`;
  }
  if (type === 'file') return html`<input${attributes({ ...box, type, accept: accept?.join(), multiple: max !== 1 })}>`;
  // The parser drops a line break that directly follows the tag.
  if (type === 'textarea') return html`<textarea${attributes({ ...box, placeholder, rows: 5 })}>\n${value}</textarea>`;
  // The number pad of some phones has no minus sign.
  const pad = type === 'number' && min !== undefined && min >= 0 && { inputmode: 'decimal' };
  return html`<input${attributes({ ...box, ...INPUTS[type], ...pad, placeholder, value: type !== 'password' && value })}>`;
}
