// How each of a tracker's events changes its sums for the host's cells. Pinning a CPU twice, or freeing one that is
// not pinned, raises an exception there.

import type { CellUsage, GuestCell } from '../../src/nova/views.ts';
import { idleCells, pinningError, pinsOf, usageOfGuests, withGuest } from '../../src/resources/cells.ts';
import { type Claim, claimOf, holds } from '../claims.ts';
import { type Deployment, hostOf } from '../deployment.ts';
import type { PinningFailure } from '../faults.ts';
import type { TrackerEvent } from '../messages.ts';
import type { TrackerMemory } from '../roles.ts';

interface Entry {
  readonly server: string;
  readonly cells: readonly GuestCell[] | undefined;
  readonly sign: 1 | -1;
}

const added = ({ server, cells }: Claim): Entry => ({ server, cells, sign: 1 });
const removed = (claim: Claim | undefined): Entry[] => (claim ? [{ ...added(claim), sign: -1 }] : []);

/** A host lists its servers in the order of their creation. */
function inOrderOfCreation<Held extends Claim>(env: Deployment, claims: readonly Held[]): Held[] {
  const names = [...env.servers.keys()];
  return claims.toSorted((a, b) => names.indexOf(a.server) - names.indexOf(b.server));
}

function entriesOf({ host, tracked, moves }: TrackerMemory, event: TrackerEvent): Entry[] {
  switch (event.type) {
    case 'claim':
      return holds(tracked, event.claim.server) ? [] : [added(event.claim)];
    case 'claimMove':
      return holds(tracked, event.claim.server) && !event.isSameHost ? [] : [added(event.claim)];
    case 'count': {
      const earlier = [tracked, moves?.moving ?? []].flatMap((claims) => removed(claimOf(claims, event.server.server)));
      return [...earlier, added(event.server)];
    }
    case 'drop': {
      const own = claimOf(tracked, event.server);
      return removed(own && event.cells !== undefined ? { ...own, cells: event.cells ?? undefined } : own);
    }
    case 'dropMove': {
      const isSubtracted =
        event.flavor !== null || (holds(moves?.moving ?? [], event.server) && event.ifMoving !== null);
      return isSubtracted ? [{ server: event.server, cells: event.cells, sign: -1 }] : [];
    }
    default:
      throw new Error(`${event.type} changes no cells of ${host}`);
  }
}

/** With the fix, a move subtracts what was added, so the sums are always those of the claims. */
const keepsExactSums = (env: Deployment): boolean => env.hasMoves && !env.quirks.move_drop_subtracts_blindly;

export function failureOf(env: Deployment, memory: TrackerMemory, event: TrackerEvent): PinningFailure | undefined {
  const { numa } = hostOf(env, memory.host);
  if (!numa || !memory.cells || keepsExactSums(env) || event.type === 'count') return undefined;
  const [entry] = entriesOf(memory, event);
  const error = entry && pinningError(numa, memory.cells, entry.cells, entry.sign);
  return entry && error ? { error, server: entry.server, pins: pinsOf(entry.cells), others: [] } : undefined;
}

/** `after` has the tracker's lists as the event leaves them. */
export function cellsAfter(
  env: Deployment,
  before: TrackerMemory,
  after: Pick<TrackerMemory, 'tracked' | 'moves'>,
  event: TrackerEvent,
): readonly CellUsage[] | undefined {
  const { numa } = hostOf(env, before.host);
  if (!numa || !before.cells || failureOf(env, before, event)) return before.cells;
  if (keepsExactSums(env)) return usageOfGuests(numa, [...after.tracked, ...(after.moves?.moving ?? [])]);
  return entriesOf(before, event).reduce((used, { cells, sign }) => withGuest(used, cells, sign), before.cells);
}

interface Recount<Held extends Claim> {
  readonly tracked: readonly Held[];
  readonly moving: readonly Claim[];
  readonly cells?: readonly CellUsage[];
  readonly failure?: PinningFailure;
}

/** An audit that meets an exception keeps what it has counted so far, with the flavor of the server at fault. */
export function recountCells<Held extends Claim>(
  env: Deployment,
  host: string,
  tracked: readonly Held[],
  moving: readonly Claim[],
): Recount<Held> {
  const { numa } = hostOf(env, host);
  if (!numa) return { tracked, moving };
  const all = [...tracked, ...moving];
  const cells = usageOfGuests(numa, all);
  const pins = all.flatMap((claim) => pinsOf(claim.cells));
  const isSound = (claim: Claim): boolean => !pinningError(numa, idleCells(numa), claim.cells);
  if (new Set(pins).size === pins.length && all.every(isSound)) return { tracked, moving, cells };

  const counted: Claim[] = [];
  for (const claim of [...inOrderOfCreation(env, tracked), ...moving]) {
    const error = pinningError(numa, usageOfGuests(numa, counted), claim.cells);
    if (error) {
      const wanted = pinsOf(claim.cells);
      const rivals = counted.filter((each) => pinsOf(each.cells).some((cpu) => wanted.includes(cpu)));
      const others = rivals.map(({ server }) => server).filter((server) => server !== claim.server);
      const isReached = (each: Claim): boolean => each === claim || counted.includes(each);
      return {
        tracked: tracked.filter(isReached),
        moving: moving.filter(isReached),
        cells: usageOfGuests(numa, counted),
        failure: { error, server: claim.server, pins: wanted, others },
      };
    }
    counted.push(claim);
  }
  return { tracked, moving, cells };
}
