import type { Topology } from '../src/nova/topology.ts';
import type { Flavor, GuestCell, Resources } from '../src/nova/views.ts';
import { addResources } from '../src/resources/capacity.ts';
import { isPinned } from '../src/resources/cells.ts';
import { type Demand, demandOf } from '../src/resources/demand.ts';
import { bootOf, type Deployment, hostOf } from './deployment.ts';

/** What a server takes of a host, in a tracker's books or as a guest. */
export interface Claim {
  readonly server: string;
  readonly flavor: Flavor;
  /** Only for a server with a NUMA topology. */
  readonly cells?: readonly GuestCell[];
}

export interface Guest extends Claim {
  readonly isStopped?: true;
}

/** What one consumer holds of a provider in Placement. The consumer need not be a server. */
export interface Allocation {
  readonly consumer: string;
  readonly resources: Resources;
}

/** What the server asks for in this flavor. Its image and the kind of its root disk never change. */
export function demandFor(env: Topology, { server, flavor }: Claim): Demand {
  const { image_properties, volume } = bootOf(env, server);
  return demandOf(env.release, { flavor, image_properties, volume });
}

/** What a server should hold of a host. Without pins it runs on the shared CPUs, and it takes no class that the host lacks. */
export function allocationFor(env: Topology, host: string, claim: Claim): Allocation {
  const { resources, unpinned } = demandFor(env, claim);
  const taken = unpinned && !isPinned(claim.cells) ? unpinned : resources;
  const { leaked: classes } = hostOf(env, host);
  for (const name in taken) {
    if (name in classes) continue;
    const kept = Object.entries(taken).filter(([each]) => each in classes);
    return { consumer: claim.server, resources: Object.fromEntries(kept) as Resources };
  }
  return { consumer: claim.server, resources: taken };
}

/** The flavor as a tracker counts it, which is without a root disk that is a volume. */
export function localFlavor(env: Topology, { server, flavor }: Claim): Flavor {
  return env.servers.get(server)?.volume ? { ...flavor, root_gb: 0 } : flavor;
}

/** What the servers that are on a host before the first step hold there. */
export function initialClaims(env: Deployment, host: string): Claim[] {
  return (env.initialServers.get(host) ?? []).map((server) => {
    const { flavor, initial_cells: cells } = bootOf(env, server);
    return { server, flavor, ...(cells && { cells }) };
  });
}

export function sumOf(allocations: readonly Allocation[], besides: Resources): Resources {
  return allocations.reduce((sum, { resources }) => addResources(sum, resources), besides);
}

export function holds(claims: readonly Claim[], server: string): boolean {
  return claims.some((claim) => claim.server === server);
}

export function claimOf<Held extends Claim>(claims: readonly Held[], server: string): Held | undefined {
  return claims.find((claim) => claim.server === server);
}

export function withoutClaim<Held extends Claim>(claims: readonly Held[], server: string): Held[] {
  return claims.filter((claim) => claim.server !== server);
}

/** Replaces the server's earlier claim, if it has one. The list is sorted, so that equal sets make equal states. */
export function withClaim<Held extends Claim>(claims: readonly Held[], claim: Held): Held[] {
  return [...withoutClaim(claims, claim.server), claim].sort((a, b) => (a.server < b.server ? -1 : 1));
}
