// What a person sees who follows a link to a task.
import { DateTime } from 'luxon';
import type { Task } from '../../store/tasks/task.ts';
import type { Json } from '../../workflow/json.ts';
import { spelled } from '../../workflow/json.ts';
import type { Form } from '../forms/fields.ts';
import { formPage } from '../forms/form-page.ts';
import { type Content, html } from '../forms/html.ts';
import { type Page, page, prose } from '../forms/page.ts';
import type { Submission } from '../forms/validate.ts';
import { languageOfBrowser, localeOf } from '../forms/words.ts';
import { ANYONE } from './link.ts';

/** The name under which a page sends the button that was pressed. */
export const DECISION_INPUT = '_decision';

const en = {
  buttons: { approved: 'Approve', rejected: 'Reject', submitted: 'Submit' } as Record<string, string>,
  outcomes: { approved: 'Approved', rejected: 'Rejected', submitted: 'Submitted' } as Record<string, string>,
  deadline: 'Deadline',
  answeringAs: 'Answering as',
  decision: 'Decision',
  by: 'By',
  at: 'When',
  recorded: 'Thank you. Your answer is recorded.',
  decided: 'This has already been decided.',
  'timed-out': 'The deadline has passed, and this can no longer be decided.',
  canceled: 'This is no longer needed.',
  expired: ['This link has expired', 'Ask whoever sent it for a new one.'],
  early: ['Not ready yet', 'This page updates by itself.'],
};

const ar: typeof en = {
  buttons: { approved: 'موافقة', rejected: 'رفض', submitted: 'إرسال' },
  outcomes: { approved: 'تمت الموافقة', rejected: 'تم الرفض', submitted: 'تم الإرسال' },
  deadline: 'الموعد النهائي',
  answeringAs: 'الإجابة باسم',
  decision: 'القرار',
  by: 'بواسطة',
  at: 'الوقت',
  recorded: 'شكرًا لك. تم تسجيل إجابتك.',
  decided: 'سبق البتّ في هذا الطلب.',
  'timed-out': 'انقضى الموعد النهائي، ولم يعد البتّ في هذا الطلب ممكنًا.',
  canceled: 'لم يعد هذا الطلب قائمًا.',
  expired: ['انتهت صلاحية هذا الرابط', 'اطلب رابطًا جديدًا ممن أرسله إليك.'],
  early: ['الصفحة غير جاهزة بعد', 'تتحدّث هذه الصفحة تلقائيًا.'],
};

const WORDS = { en, ar };

export function formOf({ title, form }: Task): Form & { thanks?: string; redirect?: string } {
  return { ...(form as unknown as Form), title };
}

/** `submission` is one that was refused. */
export function openPage(task: Task, to: string, submission?: Submission): Page {
  const form = formOf(task);
  const words = WORDS[localeOf(form).language];
  const buttons = task.decisions.map(({ name, label, needsFields }) => ({
    name: DECISION_INPUT,
    value: name,
    label: label ?? wordFor(words.buttons, name),
    skipsChecks: !needsFields,
  }));
  const intro = table([
    ...Object.entries(task.details ?? {}),
    [words.deadline, task.deadline === undefined ? undefined : timeOn(task, task.deadline)],
    [words.answeringAs, to === ANYONE ? undefined : to],
  ]);
  return formPage(form, { ...submission, buttons, intro });
}

/** Says who decided and when, or why nobody can. `isOwn`: it answers the decision that counted. */
export function closedPage(task: Task, status: number, isOwn = false): Page {
  const { title, decided, decisions } = task;
  const form = formOf(task);
  const locale = localeOf(form);
  const words = WORDS[locale.language];
  const why = task.status === 'timed-out' || task.status === 'canceled' ? task.status : 'decided';
  const label = decisions.find(({ name }) => name === decided?.decision)?.label;
  const facts =
    decided &&
    table([
      [words.decision, label ?? wordFor(words.outcomes, decided.decision)],
      [words.by, decided.by === ANYONE ? undefined : decided.by],
      [words.at, timeOn(task, decided.at)],
    ]);
  const said = isOwn && form.thanks ? prose(form.thanks, form) : prose(isOwn ? words.recorded : words[why]);
  return page({ title, locale, status, mark: isOwn ? 'done' : undefined }, [said, facts]);
}

/** It shows nothing of the task, so its language is the browser's. */
export function blankPage(why: 'expired' | 'early', acceptLanguage = ''): Page {
  const language = languageOfBrowser(acceptLanguage);
  const [title, description] = WORDS[language][why];
  if (why === 'expired') return page({ title, description, language, status: 410, mark: 'failed' });
  const waiting = page({ title, description, language, status: 202, mark: 'waiting' });
  return { ...waiting, headers: { ...waiting.headers, refresh: '3' } };
}

function wordFor(words: Record<string, string>, name: string): string {
  return Object.hasOwn(words, name) ? String(words[name]) : name;
}

function timeOn(task: Task, time: number): string {
  const locale = localeOf(formOf(task)).language === 'ar' ? 'ar-u-nu-latn' : 'en-GB';
  return DateTime.fromMillis(time, { zone: task.timezone, locale }).toLocaleString(DateTime.DATETIME_FULL);
}

function table(rows: [string, Json | undefined][]): Content {
  const cells = rows
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => html`<dt><bdi>${name}</bdi></dt><dd><bdi>${spelled(value ?? '')}</bdi></dd>`);
  return cells.length > 0 && html`<dl class="facts">${cells}</dl>`;
}
