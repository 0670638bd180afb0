import { isUnderWay } from '../../engine/store.ts';
import type { ExecutionDetail, ExecutionSummary } from '../../operations/executions/summary.ts';
import type { Billing } from './billing.ts';
import type { Order } from './sender.ts';

/** What was counted in one scenario: at the fake API and, for Masar, in its own record. */
export interface Figures {
  invoices: number;
  duplicates: number;
  /** Orders that were taken in and have no invoice. */
  uninvoiced: number;
  requests: number;
  refused: number;
  notifications: number;
  notifiedTwice: number;
  /** Invoiced orders that were not notified and whose execution is not held in doubt. */
  silent: number;
  succeeded: number;
  failed: number;
  inDoubt: number;
  /** Of the executions in doubt, those held at the invoice rather than the notification. */
  invoicesInDoubt: number;
  unfinished: number;
  deadLetters: number;
  kills: number;
}

/** What Masar says of a scenario. The script has no such thing. */
export interface Account {
  executions: ExecutionSummary[];
  held: ExecutionDetail[];
  kills: number;
}

export type Figure = keyof Figures;
export type Must = Partial<Record<Figure, number | { under: number }>>;

export function isUnfinished({ status }: ExecutionSummary): boolean {
  return isUnderWay(status);
}

function orderIdOf({ steps: [trigger] }: ExecutionDetail): string | undefined {
  return (trigger?.outputs[0]?.[0]?.json.body as Partial<Order> | undefined)?.order_id;
}

export function count(billing: Billing, taken: Set<string>, account?: Account): Figures {
  const { executions = [], held = [], kills = 0 } = account ?? {};
  const stats = billing.stats();
  // A notification reads "order ORDER -> INVOICE".
  const notified = new Set(billing.notifications.map((text) => text.split(' ')[1]));
  const heldOrders = new Set(held.map(orderIdOf));
  const having = (status: string): number => executions.filter((execution) => execution.status === status).length;
  return {
    invoices: stats.invoices,
    duplicates: stats.duplicate_invoices,
    uninvoiced: [...taken].filter((orderId) => billing.invoicesOf(orderId).length === 0).length,
    requests: stats.requests,
    refused: stats.injected_failures,
    notifications: stats.notifications,
    notifiedTwice: stats.notifications - notified.size,
    silent: billing.invoicedOrders().filter((orderId) => !notified.has(orderId) && !heldOrders.has(orderId)).length,
    succeeded: having('succeeded'),
    failed: having('failed'),
    inDoubt: having('in-doubt'),
    invoicesInDoubt: held.filter(({ doubts }) => doubts.some(({ step }) => step === 'Create invoice')).length,
    unfinished: executions.filter(isUnfinished).length,
    deadLetters: executions.filter(({ deadLetter }) => deadLetter).length,
    kills,
  };
}

/** Each way in which the figures fall short, in words. */
export function missesOf(figures: Figures, must: Must): string[] {
  return Object.entries(must).flatMap(([name, wanted]) => {
    const got = figures[name as Figure];
    if (typeof wanted === 'number') return got === wanted ? [] : `${name} is ${got}, not ${wanted}`;
    return got < wanted.under ? [] : `${name} is ${got}, not under ${wanted.under}`;
  });
}
