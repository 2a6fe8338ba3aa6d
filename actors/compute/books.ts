// How claims and moves change a tracker's running sums. Nova adds and subtracts flavors without checking what it added before.

import type { Flavor, StandardResources } from '../../src/nova/views.ts';
import { NO_RESOURCES } from '../../src/resources/capacity.ts';
import { trackedDiskGb } from '../../src/resources/usage.ts';
import { type Claim, claimOf, holds, localFlavor, withClaim, withoutClaim } from '../claims.ts';
import { type Deployment, hostOf } from '../deployment.ts';
import type { Tracked, TrackerEvent } from '../messages.ts';
import type { MoveBooks, TrackerMemory } from '../roles.ts';

type Books = Pick<TrackerMemory, 'tracked' | 'moves'>;
type Event<Type> = TrackerEvent & { readonly type: Type };

const UNTOUCHED: MoveBooks = { moving: [], extra: NO_RESOURCES, inStatistics: [] };

function plus(env: Deployment, sum: StandardResources, claim: Claim | undefined, sign = 1): StandardResources {
  if (!claim) return sum;
  const flavor = localFlavor(env, claim);
  return {
    VCPU: sum.VCPU + sign * flavor.vcpus,
    MEMORY_MB: sum.MEMORY_MB + sign * flavor.memory_mb,
    DISK_GB: sum.DISK_GB + sign * trackedDiskGb(flavor),
  };
}

export function totalOf(env: Deployment, claims: readonly Claim[], besides = NO_RESOURCES): StandardResources {
  return claims.reduce<StandardResources>((sum, claim) => plus(env, sum, claim), besides);
}

export const sumsOf = (env: Deployment, { tracked, moves }: Books): StandardResources =>
  totalOf(env, tracked, moves?.extra);

/** Books that no move shows in are left out, so that equal states stay equal. */
function tidied(tracked: readonly Tracked[], moves: MoveBooks): Books {
  const isBlank = moves.moving.length + moves.inStatistics.length === 0 && !Object.values(moves.extra).some(Boolean);
  return { tracked, moves: isBlank ? undefined : moves };
}

/** The column is an integer, so subtracting part of a GB takes a whole one, unless that would go below zero. */
function afterRounding(env: Deployment, host: string, books: Books, subtracted: Flavor | undefined): Books {
  if (!subtracted || subtracted.swap % 1024 === 0 || !env.quirks.swap_rounds_up_on_removal) return books;
  const used = sumsOf(env, books).DISK_GB + Math.floor(hostOf(env, host).reserved_host_disk_mb / 1024);
  const { tracked, moves = UNTOUCHED } = books;
  return used > 0 ? tidied(tracked, { ...moves, extra: { ...moves.extra, DISK_GB: moves.extra.DISK_GB - 1 } }) : books;
}

export function track(_: Deployment, { tracked, moves }: Books, { claim, isUnshelve }: Event<'claim'>): Books {
  return { tracked: withClaim(tracked, { ...claim, building: !isUnshelve }), moves };
}

/** It subtracts the flavor that the caller's copy has. */
export function untrack(env: Deployment, { host, tracked, moves }: TrackerMemory, event: Event<'drop'>): Books {
  const { server, flavor } = event;
  const [own, rest] = [claimOf(tracked, server), withoutClaim(tracked, server)];
  if (!flavor || !env.quirks.move_drop_subtracts_blindly) {
    return afterRounding(env, host, { tracked: rest, moves }, own?.flavor);
  }
  const books = moves ?? UNTOUCHED;
  const extra = plus(env, plus(env, books.extra, own), { server, flavor }, -1);
  return afterRounding(env, host, tidied(rest, { ...books, extra }), flavor);
}

export function recount(env: Deployment, tracked: readonly Tracked[], moving: readonly Claim[]): Books {
  return tidied(tracked, { ...UNTOUCHED, moving, extra: totalOf(env, moving) });
}

/** Counts a server that has arrived exactly once, in place of its claim. */
export function count(env: Deployment, { tracked, moves = UNTOUCHED }: Books, event: Event<'count'>): Books {
  const { server } = event.server;
  return tidied(withClaim(tracked, event.server), {
    moving: withoutClaim(moves.moving, server),
    extra: plus(env, moves.extra, claimOf(moves.moving, server), -1),
    inStatistics: withoutClaim(moves.inStatistics, server),
  });
}

export function claimMove(env: Deployment, { tracked, moves = UNTOUCHED }: Books, event: Event<'claimMove'>): Books {
  const { claim, isSameHost } = event;
  // With the fix, a server that an audit has counted in passing does not hide the cells of its next claim.
  const addsCells = claim.cells !== undefined && !env.quirks.move_drop_subtracts_blindly;
  if (holds(tracked, claim.server) && !isSameHost && !addsCells) return tidied(tracked, moves);
  return tidied(tracked, { ...moves, moving: withClaim(moves.moving, claim), extra: plus(env, moves.extra, claim) });
}

function dropExactly(env: Deployment, memory: TrackerMemory, { server, stays }: Event<'dropMove'>): Books {
  const { host, tracked, moves = UNTOUCHED } = memory;
  const [own, move] = [claimOf(tracked, server), claimOf(moves.moving, server)];
  const rest = { ...moves, moving: withoutClaim(moves.moving, server), extra: plus(env, moves.extra, move, -1) };
  const books = stays
    ? count(env, memory, { type: 'count', server: { ...stays, building: false } })
    : tidied(withoutClaim(tracked, server), rest);
  return afterRounding(env, host, books, (move ?? own)?.flavor);
}

export function dropMove(env: Deployment, memory: TrackerMemory, event: Event<'dropMove'>): Books {
  if (!env.quirks.move_drop_subtracts_blindly) return dropExactly(env, memory, event);
  const { host, tracked, moves = UNTOUCHED } = memory;
  const { server } = event;
  const move = claimOf(moves.moving, server);
  const untracked = !move || env.flow.dropUntracksServer ? claimOf(tracked, server) : undefined;
  const flavor = event.flavor ?? (move && event.ifMoving) ?? undefined;
  const books = tidied(untracked ? withoutClaim(tracked, server) : tracked, {
    moving: withoutClaim(moves.moving, server),
    extra: plus(env, plus(env, moves.extra, untracked), flavor && { server, flavor }, -1),
    inStatistics: untracked ? withClaim(moves.inStatistics, untracked) : moves.inStatistics,
  });
  return afterRounding(env, host, books, flavor);
}
