import { PluginError } from '../plugins/plugin.ts';
import type { Holds } from './advance.ts';
import { bootAdvice, moveText } from './format.ts';
import type { Position } from './position.ts';
import { type Line, MOST_ROWS } from './table.ts';

const MOST_AFTER_A_STEP = 6;

export function pendingLines(position: Position, holds: Holds, most = MOST_ROWS): Line[] {
  const moves = position.moves();
  if (moves.length === 0) return [`Nothing is pending. "${bootAdvice(position)}" makes a request.`];
  const rows = moves.slice(0, most).map((move, index) => {
    const mark = holds.blocks(move) ? ' (held)' : '';
    return [String(index + 1).padStart(3), move.pending.thread, moveText(position, move) + mark];
  });
  return [{ rows }, ...(moves.length > most ? [`... and ${moves.length - most} more`] : [])];
}

/** The start of `pending`, to follow a step. A plugin that will fail in a later step does not undo this one. */
export function comingLines(position: Position, holds: Holds): Line[] {
  if (position.world.finished) return [];
  try {
    return ['Pending:', ...position.guarded(() => pendingLines(position, holds, MOST_AFTER_A_STEP))];
  } catch (error) {
    if (error instanceof PluginError) return [`A plugin fails in a step that is pending: ${error.message}`];
    throw error;
  }
}
