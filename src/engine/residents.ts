import { limits } from '../workflow/limits.ts';
import type { Execution } from './execution.ts';
import { Registry } from './registry.ts';
import { Room } from './room.ts';
import { Shares } from './shares.ts';
import type { Candidate } from './store.ts';
import { DEATHS, Suspects } from './suspects.ts';

export interface Capacity {
  mostRunning?: number;
  runningBytes?: number;
}

/** The executions in memory, and who may join them: by their number, by their weight, and by the deaths they have seen. */
export class Residents {
  readonly live = new Registry<Execution>();
  readonly shares: Shares;
  readonly suspects = new Suspects();
  readonly room: Room;
  private readonly mostLeavingBytes: number;
  /** It starts once all others have left. */
  private solitary: Execution | undefined;

  constructor({ mostRunning = limits.runningExecutions, runningBytes = limits.runningBytes }: Capacity) {
    this.shares = new Shares(mostRunning);
    this.room = new Room(runningBytes);
    this.mostLeavingBytes = runningBytes / 8;
  }

  /** Much is in memory only until its last write is on disk. */
  get areManyLeaving(): boolean {
    const leaving = this.live.values().filter(({ closed }) => closed);
    return leaving.reduce((sum, { recorder }) => sum + recorder.history.weight, 0) > this.mostLeavingBytes;
  }

  hasRoom(workflowId: string): boolean {
    return this.shares.hasRoom(workflowId) && this.room.admits(workflowId) && !this.suspects.isOneAlone;
  }

  /** Keeps room for one that is about to be claimed, or says why not. */
  reserve({ id, workflowId, weight, deaths }: Candidate): 'reserved' | 'crowded' | 'suspects' {
    if (!this.room.admits(workflowId, weight)) return 'crowded';
    if (!this.suspects.admits(deaths)) return 'suspects';
    this.room.weigh(id, workflowId, weight);
    this.suspects.add(id, deaths);
    return 'reserved';
  }

  /** Gives up what was kept for one that is not in memory. */
  unreserve(id: string): void {
    if (this.live.has(id)) return;
    this.room.release(id);
    this.suspects.release(id);
  }

  add(execution: Execution): void {
    // One whose lease ran out may be claimed again while its old self is still here.
    if (!this.live.has(execution.id)) this.shares.take(execution.origin.workflowId);
    this.live.set(execution.id, execution);
  }

  start(execution: Execution, deaths: number): void {
    if (deaths < DEATHS.alone || this.live.size === 1) {
      execution.start();
      return;
    }
    this.solitary = execution;
    for (const other of this.live.values()) if (other !== execution) other.halt({ reason: 'requeue' });
  }

  weigh({ id, origin, recorder }: Execution): void {
    this.room.weigh(id, origin.workflowId, recorder.weight);
  }

  mayGrow(execution: Execution): boolean {
    this.weigh(execution);
    return !this.room.mustLeave(execution.id, execution.origin.workflowId);
  }

  /** False for an old self, whose place another has taken. */
  remove(execution: Execution): boolean {
    const { id, origin } = execution;
    if (this.solitary === execution) this.solitary = undefined;
    if (this.live.get(id) !== execution) return false;
    this.live.take(id);
    this.shares.giveBack(origin.workflowId);
    this.unreserve(id);
    if (this.solitary && this.live.size === 1) {
      this.solitary.start();
      this.solitary = undefined;
    }
    return true;
  }
}
