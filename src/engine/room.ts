import { limits } from '../workflow/limits.ts';
import type { Item } from './item.ts';

interface Tenant {
  workflowId: string;
  bulk: number;
}

/** Nobody knows what an execution will grow to, so one is let in only while there is this many times the room. */
const HEADROOM = 3;

/** About what one byte of a file weighs once it has been read into items. */
const FILE_WEIGHT = 8;

/** Light executions are limited by their number, so only what one weighs beyond that takes room. */
export const bulkOf = (weight: number): number => Math.max(0, weight - limits.lightExecutionBytes);

export function weightOfFiles(items: readonly Item[]): number {
  const files = items.flatMap(({ files = {} }) => Object.values(files));
  return FILE_WEIGHT * files.reduce((sum, { size }) => sum + size, 0);
}

/**
 * Shares memory among workflows, by the weight of their executions. A workflow may hold as much as it leaves free. Past
 * that, its executions go back to the queue, and they return once there is room for all to double, so that reading them
 * back costs no more than their work did. The largest execution does not count and never leaves, so one always gets on.
 */
export class Room {
  private readonly capacity: number;
  private readonly tenants = new Map<string, Tenant>();
  private readonly byWorkflow = new Map<string, number>();
  private total = 0;
  private largest: Tenant | undefined;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  admits(workflowId: string, weight = 0): boolean {
    const added = Math.min(bulkOf(weight), this.largest?.bulk ?? 0);
    return !this.isOver((this.heldBy(workflowId) + added) * HEADROOM, added);
  }

  isUsedBy(workflowId: string): boolean {
    return this.heldBy(workflowId) > 0;
  }

  mustLeave(id: string, workflowId: string): boolean {
    return this.isOver(this.heldBy(workflowId)) && this.tenants.get(id) !== this.largest;
  }

  weigh(id: string, workflowId: string, weight: number): void {
    const bulk = bulkOf(weight);
    if (bulk === 0 && !this.tenants.has(id)) return;
    const tenant = this.tenants.get(id) ?? { workflowId, bulk: 0 };
    this.tenants.set(id, tenant);
    this.resize(tenant, bulk);
  }

  release(id: string): void {
    const tenant = this.tenants.get(id);
    if (!tenant) return;
    this.tenants.delete(id);
    this.resize(tenant, 0);
  }

  private isOver(held: number, added = 0): boolean {
    return held > 0 && held > this.capacity - (this.total + added - (this.largest?.bulk ?? 0));
  }

  private heldBy(workflowId: string): number {
    const { largest } = this;
    if (!largest) return 0;
    return (this.byWorkflow.get(workflowId) ?? 0) - (largest.workflowId === workflowId ? largest.bulk : 0);
  }

  private resize(tenant: Tenant, bulk: number): void {
    const more = bulk - tenant.bulk;
    this.byWorkflow.set(tenant.workflowId, (this.byWorkflow.get(tenant.workflowId) ?? 0) + more);
    this.total += more;
    tenant.bulk = bulk;
    if (more >= 0 || tenant !== this.largest) {
      this.compare(tenant);
      return;
    }
    this.largest = undefined;
    for (const other of this.tenants.values()) this.compare(other);
  }

  private compare(tenant: Tenant): void {
    if (tenant.bulk > (this.largest?.bulk ?? 0)) this.largest = tenant;
  }
}
