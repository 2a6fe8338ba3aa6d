// A claim's test of the host's cells and devices. Placement sees neither.

import type { HostUsage } from '../../src/nova/views.ts';
import { lackingDevice } from '../../src/resources/devices.ts';
import { fitCells } from '../../src/resources/fit.ts';
import { type Claim, demandFor } from '../claims.ts';
import { type Deployment, hostOf } from '../deployment.ts';
import type { Claimant, FitReply } from '../messages.ts';

export const NO_ROOM = 'ComputeResourcesUnavailable';

export const needsFit = (env: Deployment, claim: Claim): boolean =>
  claim.cells !== undefined || demandFor(env, claim).devices !== undefined;

/** The claim with the cells that it asks for. Its own come from an earlier fit, if there has been one. */
export function askingAgain(env: Deployment, claim: Claim): Claim {
  return claim.cells && !env.quirks.page_size_settles_early ? { ...claim, cells: demandFor(env, claim).cells } : claim;
}

function hasLimits({ settings, quirks }: Deployment, claimant: Claimant): boolean {
  if (claimant === 'live-migration' && quirks.live_claim_gets_no_limits) return false;
  const isFiltered = claimant !== 'forced' && settings.filter_scheduler.enabled_filters.includes('NUMATopologyFilter');
  return isFiltered || !quirks.cell_claim_needs_filter;
}

export function fitClaim(env: Deployment, name: string, usage: HostUsage, claim: Claim, claimant: Claimant): FitReply {
  const host = hostOf(env, name);
  const device = lackingDevice(
    { pci_devices: host.pci_devices, pci_used: usage.pci_used },
    demandFor(env, claim).devices,
  );
  if (device !== undefined) return { type: 'insufficient', lacks: device };
  if (!claim.cells) return { type: 'fits' };
  if (!host.numa || !usage.numa_used) return { type: env.quirks.cell_claim_needs_filter ? 'fits' : 'insufficient' };
  const ratios = hasLimits(env, claimant) ? host : null;
  const cells = fitCells(host.numa, usage.numa_used, claim.cells, ratios, env.fitRules);
  return cells ? { type: 'fits', cells } : { type: 'insufficient' };
}
