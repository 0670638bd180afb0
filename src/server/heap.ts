import { getHeapStatistics } from 'node:v8';

/** What lasting data may take. V8's own figure includes up to 192 MB for new objects, which is much of a small heap. */
export function heapBytes(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const megabytes = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return Math.min(getHeapStatistics().heap_size_limit, Number(megabytes) * 1024 * 1024 || Number.POSITIVE_INFINITY);
}
