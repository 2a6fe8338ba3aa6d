import type { ServerStatus } from '../src/nova/views.ts';

interface Meaning {
  /** As the API shows it. */
  readonly status: ServerStatus | undefined;
  /** Whether it runs for its user, and so counts towards its group's policy and its project's quota. */
  readonly isRunning: boolean;
  /** Whether nothing is left of it but records marked as deleted. */
  readonly isGone: boolean;
}

/**
 * A server's `vm_state`, preceded by the two states in which a build request stands for it: `requested`, with no row
 * yet, and `created`, with both. A row that is made after its request was deleted is `orphaned`, and is not shown.
 * Properties go by these meanings, so a new state cannot slip past them.
 */
export const VM_STATES = {
  unborn: { status: undefined, isRunning: false, isGone: false },
  requested: { status: 'BUILD', isRunning: false, isGone: false },
  created: { status: 'BUILD', isRunning: false, isGone: false },
  orphaned: { status: 'DELETED', isRunning: false, isGone: false },
  building: { status: 'BUILD', isRunning: false, isGone: false },
  active: { status: 'ACTIVE', isRunning: true, isGone: false },
  error: { status: 'ERROR', isRunning: false, isGone: false },
  terminated: { status: 'DELETED', isRunning: false, isGone: false },
  destroyed: { status: 'DELETED', isRunning: false, isGone: true },
  withdrawn: { status: 'DELETED', isRunning: false, isGone: true },
} as const satisfies Record<string, Meaning>;

export type VmState = keyof typeof VM_STATES;
