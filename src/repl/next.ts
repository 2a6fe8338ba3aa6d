// Runs one request up to a step whose place among those of other requests can matter.

import { WATCHES } from '../../actors/client/watching.ts';
import { CRASHED } from '../../actors/database/liveness.ts';
import { LIFE } from '../../actors/move-roles.ts';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { listed } from '../base/words.ts';
import { subjectOf } from '../cloud/read-outcome.ts';
import { LOCKS } from '../kernel/actor-runtime.ts';
import type { Key } from '../kernel/keys.ts';
import type { Move } from '../kernel/pending.ts';
import { Handler } from '../kernel/roles.ts';
import { RESTARTS, SPENT } from '../kernel/store.ts';
import type { World } from '../kernel/world.ts';
import { breaksSomething, ended, type Holds, nextMove } from './advance.ts';
import type { Position } from './position.ts';

/** Nearly every message looks at these, to see whether it can arrive. Only a write to one is worth a stop. */
const PLUMBING: readonly unknown[] = [RESTARTS, SPENT, CRASHED, LIFE, WATCHES];

export const requestsInFlight = ({ world }: Position): string[] => [
  ...new Set(world.pending.map(({ thread }) => thread)),
];

/** A server's own records and its lock are private to its boot, as long as nothing but boots is in flight. */
function touchesSharedState({ model: { kernel, env } }: Position, world: World, { pending, option }: Move): boolean {
  const { reads, writes, modelReads } = kernel.preview(world, pending, option);
  const hasOnlyBoots = world.pending.every(({ thread }) => env.servers.has(thread));
  const isOwn = (key: Key): boolean =>
    key.family === LOCKS ? key.name === `instance ${pending.thread}` : subjectOf(key) === pending.thread;
  const isShared = (key: Key): boolean =>
    PLUMBING.includes(key.family)
      ? writes.includes(key)
      : !(key.family instanceof Handler || (hasOnlyBoots && isOwn(key)));
  return reads.slice(0, modelReads).some(isShared);
}

/** A server also names the one request about it, such as `delete a`. */
function requestNamed(start: Position, name: string): string {
  const requests = requestsInFlight(start);
  const named = requests.includes(name) ? [name] : requests.filter((each) => each.split(' ')[1] === name);
  if (named.length === 1) return named[0] as string;
  if (named.length > 1) throw new InputError(`Name one of the requests about ${name}: ${listed(named)}.`);
  const others = requests.length > 0 ? `These can go on: ${listed(requests)}.` : 'Nothing is in flight.';
  throw new InputError(
    `Nothing is pending for ${quoted(name)}: it has not begun, has ended or waits for a lock. ${others}`,
  );
}

/** Takes one step of the request, and goes on until its next touches shared state or has options to choose from. */
export function afterNext(start: Position, holds: Holds, name: string | undefined): Position {
  const { world } = start;
  if (world.finished) throw ended(start);
  const first =
    name === undefined
      ? (nextMove(start, world, holds, start.choice?.thread) ?? nextMove(start, world, holds))
      : nextMove(start, world, holds, requestNamed(start, name));
  if (!first) throw new InputError(`All that is pending${name ? ` for ${name}` : ''} is held. ${holds.summary()}`);
  let hasBegun = false;
  const next = (now: World): Move | undefined => {
    const move = nextMove(start, now, holds, first.pending.thread);
    const stops = move && hasBegun && (move.pending.ordinary > 1 || touchesSharedState(start, now, move));
    hasBegun = true;
    return stops ? undefined : move;
  };
  return start.following({ next }, breaksSomething);
}
