import type { Resources, StandardResources } from '../../src/nova/views.ts';
import { type Allocation, allocationFor, type Guest, holds, sumOf } from '../claims.ts';
import { type CloudView, hostOf } from '../deployment.ts';
import { hypervisorAt, providerAt, trackerAt } from '../roles.ts';
import { VM_STATES, type VmState } from '../vm-states.ts';
import { sumsOf } from './books.ts';

// Who keeps a host's books: Placement where there is one, otherwise the host's own resource tracker.

export function accountedOn(view: CloudView, host: string): readonly Allocation[] {
  if (view.env.hasPlacement) return view.actor(providerAt(host)).context.allocations;
  return view.actor(trackerAt(host)).context.tracked.map((claim) => allocationFor(view.env, host, claim));
}

export function guestsOn(view: CloudView, host: string): readonly Guest[] {
  return view.actor(hypervisorAt(host)).context.guests;
}

/** What the tracker counts as used, less what is reserved. */
export function trackedOn(view: CloudView, host: string): StandardResources {
  return sumsOf(view.env, view.actor(trackerAt(host)).context);
}

/** What the books hold for a host, allocations that no server owns included. */
export function allocatedOn(view: CloudView, host: string): Resources {
  return sumOf(accountedOn(view, host), hostOf(view.env, host).leaked);
}

/** Whether an audit counts a row that names its host. */
export function auditCounts(view: CloudView, host: string, server: string, state: VmState): boolean {
  const policy = view.env.quirks.error_servers;
  if (state === 'terminated' || (state === 'error' && policy === 'ignore')) return false;
  if (VM_STATES[state].isBuilt || policy !== 'release_when_clean' || holds(guestsOn(view, host), server)) return true;
  // An aborted claim can leave the host on the row, and an audit must not take back what the abort released.
  return state === 'building' && holds(view.actor(trackerAt(host)).context.tracked, server);
}

/** Whether a compute finds the row, marked as deleted. Only then does its audit free the server's allocation. */
export function isDeletedInCell({ state, buried }: { readonly state: VmState; readonly buried: boolean }): boolean {
  return state === 'destroyed' && !buried;
}
