import type { CellUsage, HostUsage } from '../src/nova/views.ts';
import { usageOfGuests } from '../src/resources/cells.ts';
import { sumOfAmounts } from '../src/resources/devices.ts';
import { nodeUsage } from '../src/resources/usage.ts';
import { type Claim, demandFor, localFlavor } from './claims.ts';
import { type Deployment, hostOf } from './deployment.ts';

export function devicesOf(env: Deployment, claims: readonly Claim[]): NonNullable<HostUsage['pci_used']> {
  return sumOfAmounts(claims.map((claim) => demandFor(env, claim).devices));
}

interface Counts {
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
  if (!host.numa && !host.pci_devices) return usage;
  return {
    ...usage,
    ...(host.numa && { numa_used: counts.cells ?? usageOfGuests(host.numa, claims) }),
    ...(host.pci_devices && { pci_used: devicesOf(env, claims) }),
  };
}
