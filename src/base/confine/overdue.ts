/** How long one call of a plugin, or loading it, may compute. */
export const MOST_CPU_MS = 5_000;
/** How long it may take if it does not compute: it may be waiting for ever, or only for a busy machine. */
export const MOST_WAIT_MS = 120_000;

function cpuMsSince(since: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(since);
  return (user + system) / 1000;
}

/** The processor time is that of all threads, so it alone is not enough. */
export function isOverdue(waitedMs: number, since: NodeJS.CpuUsage): boolean {
  return waitedMs >= MOST_WAIT_MS || Math.min(waitedMs, cpuMsSince(since)) >= MOST_CPU_MS;
}

/** What a thread shares with its watchdog. */
export interface Watched {
  readonly cells: Int32Array;
  readonly threadId: number;
}

/** The cell with the number of the call in progress, or 0. */
export const CALL = 0;
/** What that cell holds while the call is being ended. */
export const CONDEMNED = -1;
