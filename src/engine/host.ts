import type { Cluster } from './cluster.ts';
import type { Destinations } from './destinations.ts';
import type { Report } from './ending.ts';
import type { Execution } from './execution.ts';
import type { Floor } from './floor.ts';
import type { GroupCommit } from './group-commit.ts';
import type { Leases } from './leases.ts';
import type { Ports } from './ports.ts';
import type { Loss } from './recorder.ts';
import type { Replies } from './replies.ts';
import type { Standing, Write } from './store.ts';

/** The engine, as an execution sees it. */
export interface Host {
  readonly ports: Ports;
  readonly commits: GroupCommit;
  readonly destinations: Destinations;
  readonly floor: Floor;
  readonly replies: Replies;
  readonly leases: Leases;
  readonly cluster: Cluster | undefined;
  waker(id: string, workflowId: string, topic: string): () => void;
  hasCaller(execution: Execution): boolean;
  /** Weighs it, and says whether it may go on growing in memory. */
  mayGrow(execution: Execution): boolean;
  /** It has got on since the last death that it saw. */
  cleared(execution: Execution): void;
  stored(execution: Execution, write: Write): void;
  answered(report: Report): void;
  /** The execution has left memory: parked or ended with this standing, or lost. */
  released(execution: Execution, how: Standing | Loss): void;
}
