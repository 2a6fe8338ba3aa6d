import { Procedure } from '../../src/kernel/effects.ts';
import type { RequestSpec } from '../../src/nova/topology.ts';
import type { Resources } from '../../src/nova/views.ts';
import { fitsHost } from '../../src/resources/capacity.ts';
import { demandOf } from '../../src/resources/demand.ts';
import { isRegistered } from '../database/tables.ts';
import { type CloudStore, type Deployment, PLACEMENT } from '../deployment.ts';
import { note } from '../facts.ts';
import { excluding } from '../names.ts';
import { providerAt } from '../roles.ts';
import { faultOfQuery, hostsInScope } from './scope.ts';

/** A request that refers to other servers is not capped, since the cap could hide the only host that suits it. */
export function refersToServers({ group, scheduler_hints: hints }: RequestSpec): boolean {
  return group !== undefined || hints.same_host !== undefined || hints.different_host !== undefined;
}

export function limitOf({ flow, settings }: Deployment, spec: RequestSpec): number {
  const isCapped = flow.cappedCandidates && !(flow.uncappedAffinity && refersToServers(spec));
  return isCapped ? settings.scheduler.max_placement_results : Infinity;
}

/** Whether the scheduler asks a second time, for hosts that still report their dedicated CPUs as `VCPU`. */
export function asksTwice({ release, settings, quirks }: Deployment, spec: RequestSpec): boolean {
  const isAllowed = quirks.fallback_query_claims_vcpu && !settings.workarounds.disable_fallback_pcpu_query;
  return isAllowed && demandOf(release, spec).hasFallback === true;
}

/** There are more hosts than the limit if Placement is to draw among them. The caller makes those choices. */
export type CandidatesReply = { readonly type: 'candidates'; readonly hosts: readonly string[] };

interface Query {
  readonly server: string;
  readonly spec: RequestSpec;
}

const faultIn = (store: CloudStore, spec: RequestSpec): string | undefined =>
  faultOfQuery(store.env, spec, (host) => isRegistered(store, host));

function hostsWithRoom(store: CloudStore, spec: RequestSpec, wanted: Resources): string[] {
  const limit = store.env.settings.placement.randomize_allocation_candidates ? Infinity : limitOf(store.env, spec);
  const hosts: string[] = [];
  for (const host of hostsInScope(store.env, spec)) {
    if (!isRegistered(store, host.name)) continue;
    const { value, context } = store.actor(providerAt(host.name));
    if (value === 'enabled' && fitsHost(host, context.used, wanted) && hosts.push(host.name) >= limit) break;
  }
  return hosts;
}

export const listCandidates = new Procedure(
  'listCandidates',
  PLACEMENT,
  (store: CloudStore, { server, spec }: Query): CandidatesReply => {
    const cause = faultIn(store, spec);
    const hosts = cause ? [] : hostsWithRoom(store, spec, demandOf(store.env.release, spec).resources);
    store.emit(note(cause ? { type: 'queryFailed', server, cause } : { type: 'candidatesListed', server, hosts }));
    return { type: 'candidates', hosts };
  },
);

export const listFallback = new Procedure(
  'listFallback',
  PLACEMENT,
  (store: CloudStore, { server, spec, found }: Query & { readonly found: readonly string[] }): CandidatesReply => {
    const { resources, unpinned = resources } = demandOf(store.env.release, spec);
    const hosts = faultIn(store, spec) ? [] : hostsWithRoom(store, spec, unpinned);
    store.emit(note({ type: 'fallbackListed', server, hosts: excluding(hosts, found) }));
    return { type: 'candidates', hosts };
  },
);
