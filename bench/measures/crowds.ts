import { SampledSearch } from '../../src/check/sample.ts';
import type { StrategyName } from '../../src/search/portfolio.ts';
import { figure, type Measure, modelOf, type Row, timed } from '../measure.ts';
import { BASE, cloudOf } from './scale.ts';

const STRATEGIES: readonly StrategyName[] = ['latency', 'random', 'pos', 'stall', 'pct', 'bursts'];
const MOST_GROWTH = 1.3;

async function microsecondsAStep(strategy: StrategyName, requests: number): Promise<number> {
  const search = new SampledSearch(modelOf(cloudOf({ ...BASE, requests, wave: requests })), { seed: 1, strategy });
  const { cpu } = await timed(() => search.sample(0));
  return (cpu * 1e6) / search.tally.steps;
}

/** The time of a step while every request is in flight at once. */
export const crowds: Measure = async () => {
  // Otherwise the small case would pay for compiling the code, which would flatter every ratio.
  for (const strategy of STRATEGIES) await microsecondsAStep(strategy, BASE.requests);
  const rows: Row[] = [];
  for (const strategy of STRATEGIES) {
    const small = await microsecondsAStep(strategy, BASE.requests);
    const large = await microsecondsAStep(strategy, BASE.requests * 10);
    rows.push({
      measure: `Time of a step of \`${strategy}\`, ten times the requests at once`,
      ours: `${figure(large)} µs`,
      against: `${BASE.requests} requests on ${BASE.hosts} hosts: ${figure(small)} µs`,
      ratio: `${figure(large / small)}x`,
      target: `at most ${MOST_GROWTH}x`,
      verdict: large / small <= MOST_GROWTH ? 'met' : 'missed',
    });
  }
  return { rows };
};
