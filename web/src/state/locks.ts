// Web Locks, which the browser frees when a tab goes, however it goes.

/** Holds a lock from when it is free until the returned function is called. `start` returns what ends its job. */
export function hold(name: string, mode: LockMode, start?: () => () => void) {
  const ending = new AbortController();
  const { signal } = ending;
  const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const held = () => (signal.aborted ? undefined : ended.then(start?.()));
  navigator.locks.request(name, { mode, signal }, held).catch(() => {}); // it rejects when the wait is given up
  return () => ending.abort();
}

/** The names of the locks that any tab holds. */
export async function heldLocks() {
  const { held = [] } = await navigator.locks.query();
  return held.map(({ name }) => name);
}
