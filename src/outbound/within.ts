/** For a library's calls that have no time limit of their own. The work is not stopped, only no longer waited for. */
export function within<T>(
  ms: number,
  work: Promise<T>,
  late = (): Error => new Error(`it did not finish within ${ms} ms`),
): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(late()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
