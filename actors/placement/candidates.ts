import { Procedure } from '../../src/kernel/system.ts';
import type { BootSpec, Host } from '../../src/nova/topology.ts';
import { fitsHost, resourcesOf } from '../../src/resources/capacity.ts';
import { bootOf, type CloudStore, type Deployment, hostOf, PLACEMENT } from '../deployment.ts';
import { report } from '../facts.ts';
import { providerAt } from '../roles.ts';

/** Placement knows zones only as aggregates. A zone with none, as the default one is, narrows nothing. */
export function hostsInScope(env: Deployment, { forced_host, availability_zone: zone }: BootSpec): Iterable<Host> {
  const hosts = forced_host === undefined ? env.hosts.values() : [hostOf(env, forced_host)];
  if (zone === undefined) return hosts;
  const zoned = [...env.aggregates.values()].filter(({ metadata }) => metadata.availability_zone === zone);
  if (zoned.length === 0) return hosts;
  const members = new Set(zoned.flatMap((aggregate) => aggregate.hosts));
  return [...hosts].filter(({ name }) => members.has(name));
}

/** A request that refers to other servers is not capped, since the cap could hide the only host that suits it. */
export function refersToServers({ group, scheduler_hints: hints }: BootSpec): boolean {
  return group !== undefined || hints.same_host !== undefined || hints.different_host !== undefined;
}

export type CandidatesReply = { readonly type: 'candidates'; readonly hosts: readonly string[] };

export const listCandidates = new Procedure(
  'listCandidates',
  PLACEMENT,
  (store: CloudStore, name: string): CandidatesReply => {
    const server = bootOf(store.env, name);
    const demand = resourcesOf(server.flavor);
    const limit = refersToServers(server) ? Infinity : store.env.settings.scheduler.max_placement_results;
    const hosts: string[] = [];
    for (const host of hostsInScope(store.env, server)) {
      const { value, context } = store.actor(providerAt(host.name));
      if (value === 'enabled' && fitsHost(host, context.used, demand) && hosts.push(host.name) >= limit) break;
    }
    store.emit(report({ type: 'candidatesListed', server: name, hosts }));
    return { type: 'candidates', hosts };
  },
);
