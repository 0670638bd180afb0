import { stringOf } from '../workflow/json.ts';

/** How a value reads inside text: nothing for what is missing or not a number, else as JavaScript writes it. */
export function render(value: unknown): string {
  return value || value === 0 || value === false ? stringOf(value) : '';
}
