// Placement's random sample of its candidates, made one pick at a time so that a search can try each.

import { type Call, choose, type Picked } from '../../src/kernel/effects.ts';
import { excluding } from '../names.ts';

export interface Draw {
  /** Those that are neither picked to stay nor picked to go. */
  readonly open: readonly string[];
  readonly kept: readonly string[];
  /** How many more may stay. */
  readonly room: number;
}

export const startDraw = (hosts: readonly string[], limit: number): Draw => ({ open: hosts, kept: [], room: limit });

export const isDrawn = ({ open, room }: Draw): boolean => room === 0 || open.length <= room;

export const drawn = ({ open, kept, room }: Draw): readonly string[] => (room === 0 ? kept : [...kept, ...open]);

/** It takes fewer picks to name the smaller side. */
const picksKept = ({ open, room }: Draw): boolean => room <= open.length - room;

export const KEEP_CANDIDATE = 'candidate to keep';
export const DROP_CANDIDATE = 'candidate to drop';

export const pickCandidate = (draw: Draw): Call<Picked> =>
  choose(picksKept(draw) ? KEEP_CANDIDATE : DROP_CANDIDATE, draw.open);

export function afterDrawing(draw: Draw, host: string): Draw {
  const open = excluding(draw.open, host);
  return picksKept(draw) ? { open, kept: [...draw.kept, host].sort(), room: draw.room - 1 } : { ...draw, open };
}
