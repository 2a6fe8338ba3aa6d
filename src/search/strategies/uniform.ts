import type { Strategy } from '../strategy.ts';

/** Any pending item, with equal chance. Requests then advance almost in lockstep, which is where they collide. */
export const uniform: Strategy = (random) => ({ choose: (world) => random.pick(world.pending) });
