import pTimeout, { TimeoutError } from 'p-timeout';
import { LONGEST_TIMER_MS } from '../base/duration.ts';
import type { Failure } from '../live/runtime.ts';
import type { Amounts, Flavor, GuestCell } from '../nova/views.ts';

/** Where on its host a guest is. All three are left out for a guest with no NUMA topology. */
export interface GuestPlace {
  /** The host cell of each of its own. */
  readonly cells?: readonly number[];
  /** Its host CPUs, in order, if it is pinned. */
  readonly pins?: readonly number[];
  /** Its cells in full, with the memory, page size and pins of each. */
  readonly numa?: readonly GuestCell[];
}

export interface DriverTask extends GuestPlace {
  readonly server: string;
  /** Only if an earlier server had the same name. It tells them apart, as in `web@2`. */
  readonly id?: string;
  readonly host: string;
  readonly flavor: Flavor;
  /** By alias, if the flavor asks for any. */
  readonly pci_devices?: Amounts;
  /** Set if the root disk is a volume. */
  readonly volume?: true;
  /** Aborted when the call has taken too long, or the cloud is stopped. */
  readonly signal: AbortSignal;
}

/** Your own hypervisor. A call that rejects, or takes longer than the timeout, has failed. */
export interface Driver {
  /** After a failure the server is rescheduled. `destroy` is called first, to clean up. */
  spawn(task: DriverTask): Promise<unknown>;
  /** Must succeed if there is no such guest. After a failure the server goes to ERROR. */
  destroy(task: DriverTask): Promise<unknown>;
  /** Stops a guest and keeps it, ahead of a cold move or a shelve. Without this it is destroyed. */
  powerOff?(task: DriverTask): Promise<unknown>;
  /** Starts a guest that `powerOff` has stopped, after a revert. Without this it is spawned anew. */
  powerOn?(task: DriverTask): Promise<unknown>;
  /** Moves a running guest, or fails and leaves it where it was. Without this it is spawned there and destroyed here. */
  liveMigrate?(
    task: DriverTask & { readonly destination: string; readonly onDestination?: GuestPlace },
  ): Promise<unknown>;
}

/** Why a call of the driver failed, if it did. It leaves no timer behind, whatever the driver does. */
export async function failureOf(
  call: (signal: AbortSignal) => Promise<unknown>,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<Failure | undefined> {
  if (stop.aborted) return { error: stop.reason };
  // AbortSignal.any would let a later stop abort what a finished call left running, such as the guest itself.
  const task = new AbortController();
  const abort = (): void => task.abort();
  let timeout: TimeoutError | undefined;
  const fallback = (): void => {
    timeout = new TimeoutError(`The call did not end within ${timeoutMs} ms.`);
    abort();
  };
  stop.addEventListener('abort', abort);
  try {
    const milliseconds = Math.min(timeoutMs, LONGEST_TIMER_MS);
    await pTimeout(Promise.resolve(call(task.signal)), { milliseconds, signal: task.signal, fallback });
    return timeout && { error: timeout };
  } catch (error) {
    return { error: timeout ?? error };
  } finally {
    stop.removeEventListener('abort', abort);
  }
}
