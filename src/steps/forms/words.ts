// The pages' own words.
import type { Form, PageOptions } from './fields.ts';

/** `.pdf` and `application/pdf` are both PDF to a person. */
function named(kinds: string[], families: Record<string, string>): string[] {
  return [
    ...new Set(
      kinds.map((kind) => families[kind.replace('/*', '')] ?? kind.replace(/^(\*?\.|\w+\/)/, '').toUpperCase()),
    ),
  ];
}

const en = {
  submit: 'Submit',
  download: 'Download',
  lookAgain: 'Check again',
  optional: 'optional',
  choose: 'Choose…',
  problems: 'Please check these answers',
  error: 'Error',
  missing: 'Fill in this field.',
  notChosen: 'Choose one of the options.',
  notTicked: 'Tick this box to go on.',
  noFile: 'Choose a file.',
  fileAgain: 'Choose the file again; the browser does not keep it.',
  notNumber: 'Enter a number, such as 1250.5.',
  unclearComma: 'Write the number without a comma, such as 1250 or 1.25.',
  tooManyDigits: 'This number has too many digits.',
  notDate: 'Enter a real date, with the year first, such as 2030-12-31.',
  notEmail: 'Enter an email address, such as name@example.com.',
  notPhone: 'Enter a phone number, in digits.',
  notUrl: 'Enter a web address, such as https://example.com.',
  fileKinds: (kinds: string[]) =>
    `Accepted files: ${named(kinds, { image: 'pictures', audio: 'sound', video: 'video' }).join(', ')}`,
  number: { min: (n: number) => `Enter ${n} or more.`, max: (n: number) => `Enter ${n} or less.` },
  length: { min: (n: number) => `Use at least ${n} characters.`, max: (n: number) => `Use at most ${n} characters.` },
  count: { min: (n: number) => `Choose at least ${n}.`, max: (n: number) => `Choose at most ${n}.` },
};

export type Words = typeof en;

// Counts come after a colon or "هو", where the noun need not agree with them.
const ar: Words = {
  submit: 'إرسال',
  download: 'تنزيل',
  lookAgain: 'تحقّق الآن',
  optional: 'اختياري',
  choose: 'اختر…',
  problems: 'يُرجى مراجعة هذه الإجابات',
  error: 'خطأ',
  missing: 'املأ هذا الحقل.',
  notChosen: 'اختر أحد الخيارات.',
  notTicked: 'حدّد هذا المربع للمتابعة.',
  noFile: 'اختر ملفًا.',
  fileAgain: 'اختر الملف مرة أخرى، فالمتصفح لا يحتفظ به.',
  notNumber: 'أدخل رقمًا، مثل 1250.5',
  unclearComma: 'اكتب الرقم دون فاصلة، مثل 1250 أو 1.25',
  tooManyDigits: 'هذا الرقم أطول من المسموح.',
  notDate: 'أدخل تاريخًا صحيحًا يبدأ بالسنة، مثل \u20662030-12-31\u2069.',
  notEmail: 'أدخل عنوان بريد إلكتروني، مثل name@example.com',
  notPhone: 'أدخل رقم هاتف بالأرقام.',
  notUrl: 'أدخل عنوان موقع، مثل https://example.com',
  fileKinds: (kinds) => `الملفات المقبولة: ${named(kinds, { image: 'صور', audio: 'صوت', video: 'فيديو' }).join('، ')}`,
  number: { min: (n) => `أقل قيمة مقبولة هي \u2066${n}\u2069.`, max: (n) => `أكبر قيمة مقبولة هي \u2066${n}\u2069.` },
  length: { min: (n) => `أقل عدد للأحرف هو ${n}.`, max: (n) => `أكبر عدد للأحرف هو ${n}.` },
  count: { min: (n) => `اختر ${n} على الأقل.`, max: (n) => `اختر ${n} على الأكثر.` },
};

export const WORDS = { en, ar };

export interface Locale {
  language: keyof typeof WORDS;
  direction: 'ltr' | 'rtl';
}

/** A page in another right-to-left language, such as Persian or Hebrew, keeps its direction and gets English words. */
export function localeOf({ language, title, description, fields = [] }: PageOptions & Partial<Form>): Locale {
  if (language) return { language, direction: language === 'ar' ? 'rtl' : 'ltr' };
  const labels = fields.filter(({ type }) => type !== 'hidden' && type !== 'note').map(({ label }) => label);
  const sample = ([title, ...labels].join('') || description || '').slice(0, 1000);
  const count = (letters: RegExp): number => sample.match(letters)?.length ?? 0;
  if (count(/[\p{sc=Arabic}\p{sc=Hebrew}]/gu) * 2 <= count(/\p{L}/gu)) return { language: 'en', direction: 'ltr' };
  return { language: count(/[\p{sc=Hebrew}کیے]/gu) > 0 ? 'en' : 'ar', direction: 'rtl' };
}

export function wordsOf(page: PageOptions & Partial<Form>): Words {
  return WORDS[localeOf(page).language];
}

export function languageOfBrowser(acceptLanguage: string): Locale['language'] {
  return /^ar\b/i.test(acceptLanguage) ? 'ar' : 'en';
}
