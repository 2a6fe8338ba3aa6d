import { all, cast, type Effect } from '../../src/kernel/effects.ts';
import { bootOf, type Deployment } from '../deployment.ts';
import { report } from '../facts.ts';
import type { BuildOrder, Failure, InstanceFault } from '../messages.ts';
import { RESCHEDULE } from '../roles.ts';

/** One attempt to build a server, and how it has gone so far. */
export interface Attempt extends BuildOrder {
  readonly env: Deployment;
  readonly failure: Failure | null;
  /** A save was refused, because the server is being deleted or is gone. */
  readonly deleted: boolean;
}

export function hasLateCheck({ env, server }: Attempt): boolean {
  const policy = bootOf(env, server).group?.policy;
  const isHard = policy === 'affinity' || policy === 'anti-affinity';
  return isHard && !env.settings.workarounds.disable_group_policy_check_upcall;
}

/** What the host's `failed_builds` is raised for, if this failed attempt raises it. */
export function blameFor({ env, failure, deleted }: Attempt): Failure | 'deleted' | null {
  if (env.settings.compute.consecutive_build_service_disable_threshold === 0) return null;
  if (failure === 'driver' || failure === 'cleanup') return failure;
  if (deleted) return env.quirks.delete_counts_as_failed_build ? 'deleted' : null;
  return env.quirks.late_check_counts_as_failed_build ? failure : null;
}

/** The fault of an attempt that cannot be rescheduled. */
export function faultOf({ env, failure }: Attempt): InstanceFault {
  if (failure === 'cleanup') return { name: 'BuildAbortException', shows: failure };
  // The release that stopped blaming the host did so by giving the late check an exception of its own.
  const isToldApart = failure === 'policy' && !env.quirks.late_check_counts_as_failed_build;
  return { name: isToldApart ? 'RescheduledByPolicyException' : 'RescheduledException', shows: failure };
}

/** Casts the server back to whoever finds it another host. */
export function handBack({ server, attempt, failure, retry: before }: Attempt, on: string | readonly string[]): Effect {
  if (!before || !failure) throw new Error(`"${server}" cannot be rescheduled`);
  const retry = { ...before, driverFailed: before.driverFailed || failure === 'driver' };
  return all(
    report({ type: 'rescheduled', server, attempt }),
    cast({ role: RESCHEDULE, name: `${server}#${attempt + 1}`, on, order: { server, attempt, failure, retry } }),
  );
}

/** Whether a guest that could not be cleaned up keeps its host and its resources. */
export function accountsForLeftovers({ quirks }: Deployment): boolean {
  return !quirks.failed_cleanup_forgets_guest || quirks.error_servers === 'release_when_clean';
}
