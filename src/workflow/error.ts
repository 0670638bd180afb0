import type { Json } from './json.ts';

/** An error as it is stored and shown: a stable code, a message that is safe to show, and the place. */
export interface Failure {
  code: string;
  message: string;
  step?: string;
  field?: string;
  item?: number;
  /** The action may or may not have been applied. */
  inDoubt?: boolean;
  /** It waits for a person: neither its own code nor its parent is told, so nothing is undone. */
  held?: boolean;
  /** What the other system answered, or what a step attached. */
  details?: Json;
}

export class MasarError extends Error {
  readonly failure: Failure;

  constructor(code: string, message: string, place: Omit<Failure, 'code' | 'message'> = {}, options?: ErrorOptions) {
    super(message, options);
    this.failure = { code, message, ...place };
  }

  static from({ code, message, ...place }: Failure): MasarError {
    return new MasarError(code, message, place);
  }

  get code(): string {
    return this.failure.code;
  }
}

export function messageOf(error: unknown): string {
  // A connection that was tried at several addresses fails with an error that has no message of its own.
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** Whether Masar cannot do it at the moment, as when its database or its files are away. */
export function isUnavailable(error: unknown): boolean {
  return error instanceof MasarError && error.code === 'unavailable';
}

/** Whether Masar itself has said no, so that trying again would change nothing. */
export function isRefusal(error: unknown): error is MasarError {
  return error instanceof MasarError && !isUnavailable(error);
}

export function failureOf(error: unknown): Failure {
  return error instanceof MasarError ? error.failure : { code: 'step-failed', message: messageOf(error) };
}

export function describeFailure({
  message,
  workflow,
  step,
  field,
  item,
}: Pick<Failure, 'message' | 'step' | 'field' | 'item'> & { workflow?: string }): string {
  const place = [
    workflow && `workflow ${workflow}`,
    step && `step "${step}"`,
    field && `field ${field}`,
    item !== undefined && `item ${item}`,
  ].filter(Boolean);
  return place.length > 0 ? `${place.join(', ')}: ${message}` : message;
}
