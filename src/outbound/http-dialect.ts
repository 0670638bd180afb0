// How one service reports errors and rate limits. It is data, kept with the request, so that every later send of an
// action is judged alike, even one that a person orders after its step has finished.

import type { Outcome } from '../engine/ports.ts';
import { type Json, readJson, valueAt } from '../workflow/json.ts';
import type { HttpReply } from './http-message.ts';

/** It fits a reply that meets all of its conditions. */
export type ReplyRule = {
  status?: number[];
  /** A dotted path in the JSON body, such as `error.errors.0.reason`. Without `is`, it must only be there. */
  field?: string;
  /** Instead, a header, in lower case. */
  header?: string;
  is?: Json[];
  /** In place of `is`: words that its text has. */
  includes?: string;
  /** Only when an earlier send of the action may have been applied. */
  afterDoubt?: boolean;
  /** `temporary` and `permanent` both say that nothing was applied. */
  means: Outcome['kind'];
  /** For a rate limit: the pause, where the reply names none. A pause uses no attempt. */
  pauseSeconds?: number;
  /** Where the reply names the pause: a field that holds seconds, or a header that holds a Unix time. */
  pauseField?: string;
  pauseUntilHeader?: string;
};

export type Dialect = {
  /** The first that fits decides. With none, the status does. */
  rules?: ReplyRule[];
  /** The fields that may say what went wrong. */
  messages?: string[];
};

export interface Verdict {
  rule: ReplyRule | undefined;
  message: string;
  pauseMs: number | undefined;
}

/** The rules for a send that nothing can have come before. */
export function atFirst(dialect: Dialect): Dialect {
  return { ...dialect, rules: dialect.rules?.filter(({ afterDoubt }) => !afterDoubt) };
}

export function verdictOn(reply: HttpReply, { rules = [], messages = [] }: Dialect, now: number): Verdict {
  let body: unknown;
  const fieldAt = (path: string): unknown => {
    // The error page of a gateway has none of the service's fields.
    body ??= readJson(reply.body) ?? {};
    return valueAt(body, path.split('.')) ?? undefined;
  };
  const rule = rules.find(({ status, field, header, is, includes }) => {
    if (status && !status.includes(reply.status)) return false;
    const value = field ? fieldAt(field) : header ? reply.headers[header] : true;
    if (includes) return String(value).includes(includes);
    return is ? is.includes(value as Json) : value !== undefined;
  });
  const said = rule || reply.status >= 300 ? messages.map(fieldAt) : [];
  const waits = [
    rule?.pauseField && fieldAt(rule.pauseField),
    rule?.pauseUntilHeader && Number(reply.headers[rule.pauseUntilHeader]) - now / 1000,
    rule?.pauseSeconds,
  ];
  const seconds = waits.map(Number).find(Number.isFinite);
  return {
    rule,
    message: said.filter((part) => typeof part === 'string' && part).join(': '),
    pauseMs: seconds === undefined ? undefined : Math.max(0, Math.ceil(seconds * 1000)),
  };
}
