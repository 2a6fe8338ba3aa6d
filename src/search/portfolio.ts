import { bursts } from './strategies/bursts.ts';
import { latency } from './strategies/latency.ts';
import { pairs, steering } from './strategies/pairs/pairs.ts';
import { pct } from './strategies/pct.ts';
import { pos } from './strategies/pos.ts';
import { stall } from './strategies/stall.ts';
import { uniform } from './strategies/uniform.ts';
import { estimatedSteps, type Strategy } from './strategy.ts';

/** Weighted by the table of runs to find each race, in bench/README.md. */
const MIX = [bursts, bursts, bursts, bursts, pct, pct, pct, stall, stall, stall, stall, uniform, pos, latency];

/** Lets each run's seed pick a strategy that learns nothing, since none of those is best for every race. */
export const mix: Strategy = (random, target, id) => random.pick(MIX)(random, target, id);

/** The share is small, since a reversal takes longer than a run of the mix and the lessons have tried the best. */
const steeredMix = steering(mix, 0.15);
/** Longer runs have more pairs and get fewer lessons, and steering them did not pay on generated scenarios. */
const MOST_STEPS_TO_STEER = 400;

const portfolio: Strategy = (random, target, id) =>
  (estimatedSteps(target) <= MOST_STEPS_TO_STEER ? steeredMix : mix)(random, target, id);

export const STRATEGIES = { portfolio, random: uniform, pct, pos, bursts, stall, latency, pairs } satisfies Record<
  string,
  Strategy
>;
export type StrategyName = keyof typeof STRATEGIES;
