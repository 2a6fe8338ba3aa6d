import type { CellUsage, HostUsage } from '../src/nova/views.ts';
import { usageOfGuests } from '../src/resources/cells.ts';
import { sumOfAmounts } from '../src/resources/devices.ts';
import { nodeUsage } from '../src/resources/usage.ts';
import { type Claim, demandFor, localFlavor } from './claims.ts';
import { bootOf, type Deployment, hostOf } from './deployment.ts';

export function devicesOf(env: Deployment, claims: readonly Claim[]): NonNullable<HostUsage['pci_used']> {
  return sumOfAmounts(claims.map((claim) => demandFor(env, claim).devices));
}

/** A server that is not being built is taken for active. */
function talliesOf(env: Deployment, counted: readonly Claim[], building: number): HostUsage['tallies'] {
  const keys = counted.flatMap(({ server }) => {
    const { project_id, image_properties } = bootOf(env, server);
    return [`num_proj_${project_id}`, `num_os_type_${image_properties.os_type ?? 'None'}`];
  });
  const states = { num_vm_building: building, num_vm_active: counted.length - building };
  const tallies: Record<string, number> = { num_instances: counted.length, io_workload: building, ...states };
  for (const key of keys.sort()) tallies[key] = (tallies[key] ?? 0) + 1;
  return tallies;
}

interface Counts {
  /** Those in the statistics, if they are not just the claims. */
  readonly counted?: readonly Claim[];
  readonly ioOps?: number;
  readonly failedBuilds?: number;
  /** A tracker's own sums, which can differ from those of its claims. */
  readonly cells?: readonly CellUsage[];
}

/** What a host reports if it holds just these servers. */
export function usageWith(env: Deployment, name: string, claims: readonly Claim[], counts: Counts = {}): HostUsage {
  const host = hostOf(env, name);
  const flavors = claims.map((claim) => localFlavor(env, claim));
  const usage = nodeUsage(host, flavors, counts.ioOps ?? 0, counts.failedBuilds ?? 0);
  if (!host.numa && !host.pci_devices && !env.keepsTallies) return usage;
  return {
    ...usage,
    ...(env.keepsTallies && { tallies: talliesOf(env, counts.counted ?? claims, counts.ioOps ?? 0) }),
    ...(host.numa && { numa_used: counts.cells ?? usageOfGuests(host.numa, claims) }),
    ...(host.pci_devices && { pci_used: devicesOf(env, claims) }),
  };
}
