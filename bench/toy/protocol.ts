/**
 * The toy claim protocol. Each client reads a host's generation and, unless the host is full, claims a slot with it.
 * A claim with an old generation is refused, and the client tries again. Each message's arrival is one step.
 */
export const SLOTS = 3;
export const ATTEMPTS = 3;
/** The holders, in order of arrival, are the digits of one number. Clients count from 1. */
export const RADIX = 8;

export interface Explored {
  readonly states: number;
  /** The holders of each end state, sorted. */
  readonly ends: readonly number[];
  readonly cpu: number;
}

export function sorted(ends: Iterable<number>): number[] {
  return [...new Set(ends)].sort((a, b) => a - b);
}
