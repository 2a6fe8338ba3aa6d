import type { Resources } from '../src/nova/views.ts';
import { addResources, NO_RESOURCES, resourcesOf } from '../src/resources/capacity.ts';
import { capacityIn } from '../src/resources/limits.ts';
import { bootOf, type CloudView, type Deployment, hostOf } from './deployment.ts';
import { hypervisorAt, providerAt, trackerAt } from './roles.ts';

// Who keeps a host's books: Placement where there is one, otherwise the host's own resource tracker.

export function accountedOn(view: CloudView, host: string): readonly string[] {
  if (view.env.hasPlacement) return view.actor(providerAt(host)).context.consumers;
  return view.actor(trackerAt(host)).context.tracked.map(({ server }) => server);
}

export function guestsOn(view: CloudView, host: string): readonly string[] {
  return view.actor(hypervisorAt(host)).context.guests;
}

export function capacityFor(env: Deployment, host: string): Resources {
  return capacityIn(env.release, hostOf(env, host));
}

export function demandOf(env: Deployment, servers: readonly string[]): Resources {
  return servers.reduce((sum, server) => addResources(sum, resourcesOf(bootOf(env, server).flavor)), NO_RESOURCES);
}

/** What the books hold for a host, allocations that no server owns included. */
export function allocatedOn(view: CloudView, host: string): Resources {
  return addResources(demandOf(view.env, accountedOn(view, host)), hostOf(view.env, host).leaked);
}

/** Whether an audit counts a row that names its host. */
export function auditCounts(view: CloudView, host: string, server: string, state: unknown): boolean {
  const policy = view.env.quirks.error_servers;
  if (state === 'terminated' || (state === 'error' && policy === 'ignore')) return false;
  if (state === 'active' || policy !== 'release_when_clean' || guestsOn(view, host).includes(server)) return true;
  // An aborted claim can leave the host on the row, and an audit must not take back what the abort released.
  return state === 'building' && view.actor(trackerAt(host)).context.tracked.some((entry) => entry.server === server);
}
