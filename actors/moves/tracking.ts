// How the handlers of moves reach their host's resource tracker.

import { type Call, type Granted, orElse } from '../../src/kernel/effects.ts';
import { publishUsage } from '../compute/services.ts';
import { type Columns, type Raised, raised, TIMED_OUT } from '../copies.ts';
import type { Deployment } from '../deployment.ts';
import type { Done, FitReply, UsageReply } from '../messages.ts';
import type { Place } from './handling.ts';

export type TrackerAnswer = FitReply | Granted | UsageReply | Done | { readonly type: 'untracked' };

export function publish({ host }: Place, usage: UsageReply): Call<Done | Raised> {
  return orElse(publishUsage(host, usage), raised(TIMED_OUT));
}

/** Whether the tracker counts a server in this state as I/O. */
export function isBusy({ state, task }: Columns): boolean {
  return state === 'building' || ['resize_prep', 'resize_migrating', 'rebuilding', 'unshelving'].includes(task ?? '');
}

/** Whether the tracker takes a server in this state to hold nothing. */
export function holdsNothing({ quirks }: Deployment, { state, task }: Columns): boolean {
  if (state !== 'shelved_offloaded') return state === 'terminated';
  return task !== 'spawning' || quirks.audit_skips_unshelving_server;
}

/** A state that takes the tracker's lock only for the server's PCI devices, and so waits for a claim or an audit. */
export const passingTracker = <const Next extends string>(
  next: Next,
): { entry: 'lockTracker'; exit: 'unlockTracker'; on: { granted: Next } } => ({
  entry: 'lockTracker',
  exit: 'unlockTracker',
  on: { granted: next },
});
