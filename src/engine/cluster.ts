// What an engine needs to be one of several on one database.
import type { RateLimit } from '../workflow/rate-limit.ts';
import type { Health } from './destination.ts';

export interface Cluster {
  /** How many executions this process may run at once; none, if it only takes events. */
  readonly places: number;
  /** Sees that what is due in these workflows has a job, which some worker adds to its `offers`. */
  handOut(workflowIds: string[], now: number): void;
  /** Waits until the limits allow one more send by any process. Gives the function to call when it has ended. */
  permit(limits: RateLimit[], abandoned: () => boolean): Promise<(() => void) | undefined>;
  /** Lets the others know what this process has learnt of a destination. */
  tell(destination: string, health: Health): void;
}
