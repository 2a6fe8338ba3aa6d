// Where a host has room for every server at once, the order of claims on it decides nothing.

import { type Allocation, demandFor, sumOf } from '../../actors/claims.ts';
import { type Deployment, hostOf } from '../../actors/deployment.ts';
import { deleteAllocations } from '../../actors/placement/allocations.ts';
import { listCandidates } from '../../actors/placement/candidates.ts';
import { PROVIDER } from '../../actors/roles.ts';
import type { Pending } from '../kernel/pending.ts';
import type { System } from '../kernel/system.ts';
import { capacityOf, exceededClasses } from '../resources/capacity.ts';
import type { DeployOptions } from './deploy.ts';

/** Two of these for one server still conflict, through the list of its providers. */
const USES = ['allocate', deleteAllocations.name, listCandidates.name];

function isRoomy(env: Deployment, name: string): boolean {
  const host = hostOf(env, name);
  const allocations = [...env.servers.values()]
    .filter(({ initial_host = name }) => initial_host === name)
    .map(({ name: server, flavor }) => ({ consumer: server, resources: demandFor(env, { server, flavor }).resources }));
  const fits = (besides: readonly Allocation[]): boolean =>
    exceededClasses(sumOf([...allocations, ...besides], host.leaked), capacityOf(host)).length === 0;
  // Without alternates, a server asks for candidates again, and may still hold its last allocation.
  return env.flow.alternates ? fits([]) : allocations.every((again) => fits([again]));
}

/** A move holds more than one allocation, a pinned flavor has two sizes, and a plugin can look at any moment. */
export function roomyPlacement(env: Deployment, { open, plugins }: DeployOptions): System['commutes'] {
  if (!env.hasPlacement || env.hasMoves || env.hasCells || open || plugins?.loaded.length) return undefined;
  const known = new Map<string, boolean>();
  return ({ what }: Pending, { family, name }) => {
    if (family !== PROVIDER || !USES.includes(what)) return false;
    if (!known.has(name)) known.set(name, isRoomy(env, name));
    return known.get(name) as boolean;
  };
}
