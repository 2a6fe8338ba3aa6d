import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import type { Move } from '../kernel/pending.ts';
import { type Condition, parseCondition } from './conditions.ts';
import type { Holds } from './holds.ts';
import type { Position } from './position.ts';

const ENDED = 'The scenario has ended. Go "back", or "boot" a server.';

/** The move that `pending` lists under this number. */
export function item(position: Position, number: number): Move {
  const moves = position.moves();
  if (moves.length === 0) throw new InputError(ENDED);
  const move = moves[number - 1];
  if (!move) throw new InputError(`There is no item ${number}; "pending" lists 1 to ${moves.length}.`);
  return move;
}

/** The oldest move that is no fault and not held. */
function nextMove({ model, world }: Position, holds: Holds): Move | undefined {
  for (const pending of model.kernel.due(world)) {
    for (const option of pending.options.slice(0, pending.ordinary)) {
      if (!holds.blocks({ pending, option })) return { pending, option };
    }
  }
  return undefined;
}

/** Takes at least one step, and goes on until the condition is met or nothing is free to go. */
export function drive(start: Position, holds: Holds, isMet: Condition): Position {
  let position = start;
  for (let move = nextMove(position, holds); move; move = nextMove(position, holds)) {
    position = position.after(move);
    if (isMet(position)) break;
  }
  if (position !== start) return position;
  throw new InputError(start.world.finished ? ENDED : `All that is pending is held. ${holds.summary()}`);
}

export function driveUntil(start: Position, holds: Holds, condition: string): Position {
  const isMet = parseCondition(condition, start);
  const end = drive(start, holds, isMet);
  if (isMet(end)) return end;
  const limit = end.world.finished ? 'the scenario ends' : 'only held items are left';
  throw new InputError(`${quoted(condition)} does not come up before ${limit}, so nothing was done.`);
}
