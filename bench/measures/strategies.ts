import { samplerFor } from '../../src/check/sample.ts';
import type { Model } from '../../src/cloud/compile.ts';
import { catalogueNames } from '../../src/scenario/catalogue.ts';
import { play } from '../../src/search/play.ts';
import { STRATEGIES, type StrategyName } from '../../src/search/portfolio.ts';
import { figure, type Measure, modelOf } from '../measure.ts';

const SEEDS = 15;
const MOST_RUNS = 2000;
const NAMES = Object.keys(STRATEGIES) as StrategyName[];

/** Until every property that the entry expects has been violated. */
function runsToFind(model: Model, strategy: StrategyName, seed: number): number {
  const missing = new Set(model.scenario.expect);
  for (let run = 0; run < MOST_RUNS; run++) {
    const { findings } = play(model.kernel, samplerFor(model, { seed, strategy }, run));
    for (const { property } of findings) missing.delete(property);
    if (missing.size === 0) return run + 1;
  }
  return Infinity;
}

function medianRuns(model: Model, strategy: StrategyName): number {
  const counts: number[] = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    counts.push(runsToFind(model, strategy, seed));
    if (counts.filter((count) => count === Infinity).length > SEEDS / 2) return Infinity;
  }
  return counts.sort((a, b) => a - b)[SEEDS >> 1] as number;
}

function geometricMean(medians: readonly number[]): number {
  return Math.exp(medians.reduce((sum, runs) => sum + Math.log(Math.min(runs, MOST_RUNS)), 0) / medians.length);
}

export const strategies: Measure = async () => {
  const entries = catalogueNames()
    .map((name) => {
      const model = modelOf(name);
      return { name, medians: NAMES.map((strategy) => medianRuns(model, strategy)) };
    })
    // What every strategy finds in its first run does not depend on the order.
    .filter(({ medians }) => medians.some((runs) => runs > 1));
  const cell = (runs: number): string => (runs === Infinity ? `over ${figure(MOST_RUNS)}` : figure(runs));
  const means = NAMES.map((_, column) => geometricMean(entries.map(({ medians }) => medians[column] as number)));
  return {
    table: [
      ['Median runs to find', ...NAMES.map((name) => `\`${name}\``)],
      ...entries.map(({ name, medians }) => [`\`${name}\``, ...medians.map(cell)]),
      ['Geometric mean', ...means.map(figure)],
    ],
  };
};
