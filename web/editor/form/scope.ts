import { createContext, use } from 'react';
import type { InputOf, Json } from '../../api/client.ts';
import type { Knowledge } from '../code/completion.ts';
import type { Finding } from '../model/draft.ts';
import type { Schema } from './schema.ts';

export type Path = (string | number)[];

/** What all the fields of one form share. */
export interface Scope {
  root: Schema;
  /** The type of step, or what else the form is about. */
  type: string;
  findings: Finding[];
  readOnly: boolean;
  takesExpressions(path: Path): boolean;
  knowledge?: Knowledge | undefined;
  /** Where expressions are previewed, once there is data. */
  sample?: Omit<InputOf<'GET /workflows/:id/preview'>, 'text'> | undefined;
  /** Gives true if it has taken the text for the form as a whole. */
  onPaste?: ((text: string) => boolean) | undefined;
}

export const ScopeContext = createContext<Scope | undefined>(undefined);

export function useScope(): Scope {
  return use(ScopeContext) as Scope;
}

/** What every control gets. Without a value, the option is left out of the file. */
export interface ControlProps {
  label: string;
  path: Path;
  value: Json | undefined;
  onChange(value: Json | undefined): void;
}

/** The option that a path ends in, past any places in lists. */
export function optionAt(path: Path): string {
  return path.findLast((key) => typeof key === 'string') ?? '';
}

export function optionOf({ field }: Finding): string | undefined {
  return field?.split(/[.[]/)[0];
}
