/** Runs one job at a time. Calls that come meanwhile cause one more run. */
export function coalesce(job: () => Promise<void>) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = false;
    }
  };
}
