// How a value is written into a page so that it stays text.
import type { Json } from '../../workflow/json.ts';
import { spelled } from '../../workflow/json.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character] as string);
}

/** A missing value is no text at all. */
export function shownText(value: Json | undefined): string {
  return spelled(value ?? '');
}
