// How moves change a tracker's running sums. Nova adds and subtracts flavors without checking what it added before.

import type { Flavor, StandardResources } from '../../src/nova/views.ts';
import { NO_RESOURCES } from '../../src/resources/capacity.ts';
import { trackedDiskGb } from '../../src/resources/usage.ts';
import { type Claim, holds, withClaim, withoutClaim } from '../claims.ts';
import type { Deployment } from '../deployment.ts';
import type { Tracked, TrackerEvent } from '../messages.ts';
import type { MoveBooks, TrackerMemory } from '../roles.ts';

type Books = Pick<TrackerMemory, 'tracked' | 'moves'>;
type Event<Type> = TrackerEvent & { readonly type: Type };

const UNTOUCHED: MoveBooks = { moving: [], extra: NO_RESOURCES, inStatistics: [] };

export function plus(sum: StandardResources, flavor: Flavor | null | undefined, sign = 1): StandardResources {
  if (!flavor) return sum;
  return {
    VCPU: sum.VCPU + sign * flavor.vcpus,
    MEMORY_MB: sum.MEMORY_MB + sign * flavor.memory_mb,
    DISK_GB: sum.DISK_GB + sign * trackedDiskGb(flavor),
  };
}

export function totalOf(claims: readonly Claim[], besides = NO_RESOURCES): StandardResources {
  return claims.reduce((sum, { flavor }) => plus(sum, flavor), besides);
}

export const sumsOf = ({ tracked, moves }: Books): StandardResources => totalOf(tracked, moves?.extra);

/** Books that no move shows in are left out, so that equal states stay equal. */
function tidied(tracked: readonly Tracked[], moves: MoveBooks): Books {
  const isBlank = moves.moving.length + moves.inStatistics.length === 0 && !Object.values(moves.extra).some(Boolean);
  return { tracked, moves: isBlank ? undefined : moves };
}

const claimOf = <Held extends Claim>(claims: readonly Held[], server: string): Held | undefined =>
  claims.find((claim) => claim.server === server);

/** It subtracts the flavor that the caller's copy has. */
export function untrack({ quirks }: Deployment, { tracked, moves }: Books, { server, flavor }: Event<'drop'>): Books {
  const rest = withoutClaim(tracked, server);
  if (!flavor || !quirks.move_drop_subtracts_blindly) return { tracked: rest, moves };
  const books = moves ?? UNTOUCHED;
  return tidied(rest, { ...books, extra: plus(plus(books.extra, claimOf(tracked, server)?.flavor), flavor, -1) });
}

export function recount({ tracked, moving = [] }: Event<'recount'>): Books {
  return tidied(tracked, { ...UNTOUCHED, moving, extra: totalOf(moving) });
}

/** Counts a server that has arrived exactly once, in place of its claim. */
export function count({ tracked, moves = UNTOUCHED }: Books, arrived: Tracked): Books {
  const { server } = arrived;
  return tidied(withClaim(tracked, arrived), {
    moving: withoutClaim(moves.moving, server),
    extra: plus(moves.extra, claimOf(moves.moving, server)?.flavor, -1),
    inStatistics: withoutClaim(moves.inStatistics, server),
  });
}

export function claimMove({ tracked, moves = UNTOUCHED }: Books, { claim, isSameHost }: Event<'claimMove'>): Books {
  if (holds(tracked, claim.server) && !isSameHost) return tidied(tracked, moves);
  return tidied(tracked, { ...moves, moving: withClaim(moves.moving, claim), extra: plus(moves.extra, claim.flavor) });
}

function dropExactly(tracked: readonly Tracked[], moves: MoveBooks, { server, stays }: Event<'dropMove'>): Books {
  if (stays) return count({ tracked, moves }, { server, flavor: stays, building: false });
  const extra = plus(moves.extra, claimOf(moves.moving, server)?.flavor, -1);
  return tidied(withoutClaim(tracked, server), { ...moves, moving: withoutClaim(moves.moving, server), extra });
}

export function dropMove(env: Deployment, { tracked, moves = UNTOUCHED }: Books, event: Event<'dropMove'>): Books {
  if (!env.quirks.move_drop_subtracts_blindly) return dropExactly(tracked, moves, event);
  const { server } = event;
  const move = claimOf(moves.moving, server);
  const untracked = !move || env.flow.dropUntracksServer ? claimOf(tracked, server) : undefined;
  return tidied(untracked ? withoutClaim(tracked, server) : tracked, {
    moving: withoutClaim(moves.moving, server),
    extra: plus(plus(moves.extra, untracked?.flavor), event.flavor ?? (move && event.ifMoving), -1),
    inStatistics: untracked ? withClaim(moves.inStatistics, untracked) : moves.inStatistics,
  });
}
