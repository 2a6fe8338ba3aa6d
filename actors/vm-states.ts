import type { ServerStatus } from '../src/nova/views.ts';

interface Meaning {
  /** As the API shows it. */
  readonly status: ServerStatus | undefined;
  /** Whether it was built and has not failed since, and so counts towards its group's policy and its project's quota. */
  readonly isBuilt: boolean;
  /** Whether nothing is left of it but records marked as deleted. */
  readonly isGone: boolean;
}

/**
 * A server's `vm_state`, preceded by the two states in which a build request stands for it: `requested`, with no row
 * yet, and `created`, with both. A row that is made after its request was deleted is `orphaned`, and is not shown.
 * Properties go by these meanings, so a new state cannot slip past them.
 */
export const VM_STATES = {
  unborn: { status: undefined, isBuilt: false, isGone: false },
  requested: { status: 'BUILD', isBuilt: false, isGone: false },
  created: { status: 'BUILD', isBuilt: false, isGone: false },
  orphaned: { status: 'DELETED', isBuilt: false, isGone: false },
  building: { status: 'BUILD', isBuilt: false, isGone: false },
  active: { status: 'ACTIVE', isBuilt: true, isGone: false },
  error: { status: 'ERROR', isBuilt: false, isGone: false },
  terminated: { status: 'DELETED', isBuilt: false, isGone: false },
  destroyed: { status: 'DELETED', isBuilt: false, isGone: true },
  withdrawn: { status: 'DELETED', isBuilt: false, isGone: true },
} as const satisfies Record<string, Meaning>;

export type VmState = keyof typeof VM_STATES;
