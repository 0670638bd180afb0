import { useTranslation } from 'react-i18next';
import { createTranslator, LANGUAGES, type Language } from './translator.ts';

const KEPT_AS = 'masar-language';

const wished = [localStorage.getItem(KEPT_AS) ?? '', ...navigator.languages].map((tag) => tag.slice(0, 2));
const i18n = createTranslator((wished.find((tag) => tag in LANGUAGES) ?? 'en') as Language);

export function setLanguage(language: Language): void {
  localStorage.setItem(KEPT_AS, language);
  void i18n.changeLanguage(language);
}

/** A component that calls this, or any `useText`, is drawn again when the language changes. */
export function useLanguage(): { language: Language; direction: 'ltr' | 'rtl' } {
  useTranslation(undefined, { i18n, useSuspense: false });
  return { language: i18n.language as Language, direction: i18n.dir() };
}

type KeyOf<Texts> = {
  [Name in keyof Texts & string]: Texts[Name] extends string
    ? Name extends `${infer Counted}_${'one' | 'other'}`
      ? Counted
      : Name
    : `${Name}.${KeyOf<Texts[Name]>}`;
}[keyof Texts & string];

type Values = Record<string, string | number | undefined>;

export interface Translate<Texts> {
  (key: KeyOf<Texts>, values?: Values): string;
  /** For a key that is made from what the server sent, which may have no text. */
  maybe(key: string, values?: Values): string | undefined;
}

/**
 * Each area keeps `text/en.json` and `text/ar.json`, and makes its `useText` with this. They load with the area's code.
 * A key that takes `count` has the endings of i18next: `_one` and `_other`, and in Arabic all six.
 */
export function defineText<Texts extends object>(
  area: string,
  texts: { en: Texts } & Record<Language, object>,
): () => Translate<Texts> {
  for (const [language, bundle] of Object.entries(texts)) i18n.addResourceBundle(language, area, bundle);
  const translate = (language: Language): Translate<Texts> => {
    const t = i18n.getFixedT(language, area);
    const maybe = (key: string, values?: Values): string | undefined =>
      t(key, { replace: values, count: values?.count as number, defaultValue: '', nsSeparator: false }) || undefined;
    return Object.assign((key: string, values?: Values) => maybe(key, values) ?? key, { maybe });
  };
  const byLanguage = { en: translate('en'), ar: translate('ar') };
  return () => byLanguage[useLanguage().language];
}
