import { setTimeout as sleep } from 'node:timers/promises';
import type { Flavor } from '../nova/views.ts';

export interface DriverTask {
  readonly server: string;
  readonly host: string;
  readonly flavor: Flavor;
  /** Aborted when the call has taken too long, or the cloud is stopped. */
  readonly signal: AbortSignal;
}

/** Your own hypervisor. A call that rejects, or takes longer than the timeout, has failed. */
export interface Driver {
  /** After a failure the server is rescheduled. `destroy` is called first, to clean up. */
  spawn(task: DriverTask): Promise<unknown>;
  /** Must succeed if there is no such guest. After a failure the server goes to ERROR. */
  destroy(task: DriverTask): Promise<unknown>;
}

/** Whether a call of the driver succeeded in time. It leaves no timer behind, whatever the driver does. */
export async function succeeds(
  call: (signal: AbortSignal) => Promise<unknown>,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<boolean> {
  if (stop.aborted) return false;
  const timer = new AbortController();
  const task = new AbortController();
  const cancel = (): void => {
    timer.abort();
    task.abort();
  };
  stop.addEventListener('abort', cancel);
  const timedOut = sleep(Math.min(timeoutMs, 2 ** 31 - 1), undefined, { signal: timer.signal }).then(() => {
    task.abort();
    return false;
  });
  try {
    return await Promise.race([timedOut, (async () => call(task.signal))().then(() => true)]);
  } catch {
    return false;
  } finally {
    timer.abort();
    stop.removeEventListener('abort', cancel);
  }
}
