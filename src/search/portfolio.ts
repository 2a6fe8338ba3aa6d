import { bursts } from './strategies/bursts.ts';
import { latency } from './strategies/latency.ts';
import { pct } from './strategies/pct.ts';
import { pos } from './strategies/pos.ts';
import { stall } from './strategies/stall.ts';
import { uniform } from './strategies/uniform.ts';
import type { Strategy } from './strategy.ts';

/** Weighted by the table of runs to find each race, in bench/README.md. */
const MIX = [bursts, bursts, bursts, bursts, pct, pct, pct, stall, stall, stall, stall, uniform, pos, latency];

/** Lets each run's seed pick the strategy, since none is best for every race. */
const portfolio: Strategy = (random, target) => random.pick(MIX)(random, target);

export const STRATEGIES = { portfolio, random: uniform, pct, pos, bursts, stall, latency } satisfies Record<
  string,
  Strategy
>;
export type StrategyName = keyof typeof STRATEGIES;
