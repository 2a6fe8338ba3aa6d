import { addResources, capacityOf, NO_RESOURCES, resourcesOf } from '../src/placement/capacity.ts';
import { capacityWithoutPlacement } from '../src/placement/limits.ts';
import type { Resources } from '../src/placement/views.ts';
import { type CloudView, type Deployment, hostOf, serverOf } from './deployment.ts';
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
  return (env.hasPlacement ? capacityOf : capacityWithoutPlacement)(hostOf(env, host));
}

export function demandOf(env: Deployment, servers: readonly string[]): Resources {
  return servers.reduce((sum, server) => addResources(sum, resourcesOf(serverOf(env, server).flavor)), NO_RESOURCES);
}

/** Whether an audit counts a row that names its host. */
export function auditCounts({ quirks }: Deployment, state: unknown, hasGuest: () => boolean): boolean {
  if (state !== 'error') return state !== 'terminated';
  return quirks.error_servers === 'count' || (quirks.error_servers === 'release_when_clean' && hasGuest());
}
