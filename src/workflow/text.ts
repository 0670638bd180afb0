const EASTERN_DIGIT = /[٠-٩۰-۹]/g;

/** Ends in … where it was cut. */
export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Both runs of Arabic-Indic digits start at a multiple of 16. */
export function withLatinDigits(text: string): string {
  return text.replace(EASTERN_DIGIT, (digit) => String(digit.charCodeAt(0) % 16));
}
