// The pages that only tell a person how things stand.
import { html } from '../../steps/forms/html.ts';
import { type Page, page } from '../../steps/forms/page.ts';
import { type Locale, languageOfBrowser, localeOf, WORDS } from '../../steps/forms/words.ts';

const en = {
  received: ['Thank you', 'Your answers have been received.'],
  working: ['One moment', 'Your answers are saved, and we are working on them. This page updates by itself.'],
  held: ['Your answers are saved', 'Something went wrong while we were working on them. You need not send them again.'],
  closed: ['This form is closed', 'It no longer takes answers.'],
  denied: ['You cannot open this page', 'Sign in, or ask whoever gave you the link.'],
  absent: ['Page not found', 'The link may have expired, or be incomplete.'],
  tooLarge: ['That is too large to send', 'Go back, and choose smaller or fewer files.'],
  unavailable: ['Something went wrong', 'Please go back, and try again in a moment.'],
};
export type Notice = keyof typeof en;

const ar: typeof en = {
  received: ['شكرًا لك', 'تم استلام إجاباتك.'],
  working: ['لحظة من فضلك', 'حُفظت إجاباتك، ونعمل على معالجتها. تتحدّث هذه الصفحة تلقائيًا.'],
  held: ['حُفظت إجاباتك', 'حدث خطأ أثناء معالجتها، ولا حاجة إلى إرسالها مرة أخرى.'],
  closed: ['هذا النموذج مغلق', 'لم يعد يستقبل الإجابات.'],
  denied: ['لا يمكنك فتح هذه الصفحة', 'سجّل الدخول، أو راجع من أرسل إليك الرابط.'],
  absent: ['الصفحة غير موجودة', 'ربما انتهت صلاحية الرابط، أو أنه غير مكتمل.'],
  tooLarge: ['الحجم أكبر من المسموح', 'ارجع واختر ملفات أصغر أو أقل عددًا.'],
  unavailable: ['حدث خطأ', 'ارجع وحاول مرة أخرى بعد قليل.'],
};

const BY_STATUS: Record<number, Notice> = { 401: 'denied', 403: 'denied', 404: 'absent', 413: 'tooLarge' };

export function wordingOf(notice: Notice, { language }: Locale): { title: string; description: string } {
  const [title = '', description = ''] = { en, ar }[language][notice];
  return { title, description };
}

export function noticePage(notice: Notice, { language }: Locale, status: number): Page {
  // Every word on it is ours, so its direction is that of our language.
  const locale = localeOf({ language });
  const layout = { ...wordingOf(notice, locale), locale, status };
  if (notice !== 'working') return page({ ...layout, mark: 'failed' });
  const again = html`<p class="text"><a href="">${WORDS[language].lookAgain}</a></p>`;
  return page({ ...layout, mark: 'waiting' }, again);
}

/** In place of an error in JSON. There may be no form to take the language from, so it is the browser's. */
export function errorPage(status: number, acceptLanguage = ''): Page {
  const locale = localeOf({ language: languageOfBrowser(acceptLanguage) });
  return noticePage(BY_STATUS[status] ?? 'unavailable', locale, status);
}
