import fc from 'fast-check';
import { arbitraryScenario, type ScenarioOptions } from '../../properties/arbitraries/scenario.ts';
import { compile, type Model } from '../../src/cloud/compile.ts';
import { catalogueNames } from '../../src/scenario/catalogue.ts';
import { play } from '../../src/search/play.ts';
import { mix, STRATEGIES } from '../../src/search/portfolio.ts';
import { Sampler } from '../../src/search/sampler.ts';
import type { Strategy } from '../../src/search/strategy.ts';
import { figure, judged, type Measure, modelOf, timed } from '../measure.ts';

const SEEDS = 15;
const MOST_RUNS = 2000;
const { portfolio, ...others } = STRATEGIES;
const COLUMNS: readonly (readonly [string, Strategy])[] = [
  ['`portfolio`', portfolio],
  ['The mix alone', mix],
  ...Object.entries(others).map(([name, strategy]) => [`\`${name}\``, strategy] as const),
];

interface Search {
  /** By property, how many runs it took to violate it. */
  readonly found: ReadonlyMap<string, number>;
  readonly steps: number;
}

/** The runs are made in order, so a strategy that learns has no run but these to learn from. */
function search(model: Model, strategy: Strategy, seed: number, mostRuns: number, until?: readonly string[]): Search {
  const found = new Map<string, number>();
  let steps = 0;
  for (let run = 0; run < mostRuns; run++) {
    const played = play(model.kernel, new Sampler(model, strategy, seed, run));
    steps += played.steps;
    for (const { property } of played.findings) if (!found.has(property)) found.set(property, run + 1);
    if (until?.every((property) => found.has(property))) break;
  }
  return { found, steps };
}

function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

interface Cost {
  readonly runs: number;
  readonly steps: number;
  readonly cpuMs: number;
}

/** The medians, until every property that the entry expects has been violated. */
async function costToFind(name: string, strategy: Strategy): Promise<Cost> {
  const { scenario } = modelOf(name);
  const costs: Cost[] = [];
  // A timed search starts with an empty table, as a user's does. The others save time by sharing one.
  const shared = strategy === portfolio || strategy === mix ? undefined : compile(scenario);
  for (let seed = 1; seed <= SEEDS && costs.filter(({ runs }) => runs === Infinity).length < SEEDS / 2; seed++) {
    const model = shared ?? compile(scenario);
    const { result, cpu } = await timed(() => search(model, strategy, seed, MOST_RUNS, scenario.expect));
    const runs = Math.max(1, ...scenario.expect.map((property) => result.found.get(property) ?? Infinity));
    costs.push({ runs, steps: result.steps, cpuMs: shared ? Number.NaN : cpu * 1000 });
  }
  // Counted from the slowest, since the last seeds are skipped once most have failed.
  const median = (unit: keyof Cost): number =>
    costs.map((cost) => cost[unit]).sort((a, b) => b - a)[SEEDS >> 1] as number;
  return { runs: median('runs'), steps: median('steps'), cpuMs: median('cpuMs') };
}

export const strategies: Measure = async () => {
  const entries: { name: string; costs: Cost[] }[] = [];
  for (const name of catalogueNames()) {
    const costs: Cost[] = [];
    for (const [, strategy] of COLUMNS) costs.push(await costToFind(name, strategy));
    // What every strategy finds in its first run does not depend on the order.
    if (costs.some(({ runs }) => runs > 1)) entries.push({ name, costs });
  }
  const means = (of: (cost: Cost) => number): number[] =>
    COLUMNS.map((_, column) => geometricMean(entries.map(({ costs }) => of(costs[column] as Cost))));
  const cell = (value: number): string => {
    if (value === Infinity) return `over ${figure(MOST_RUNS)}`;
    return Number.isNaN(value) ? '' : figure(value);
  };
  const meanRuns = means(({ runs }) => Math.min(runs, MOST_RUNS));
  const [ours, theirs] = meanRuns as [number, number];
  const against = `The mix alone: ${figure(theirs)}`;
  return {
    rows: [
      { measure: 'Runs to find a race of the catalogue', ours: figure(ours), against, ...judged(theirs / ours, 2) },
    ],
    table: [
      ['Median runs to find', ...COLUMNS.map(([heading]) => heading)],
      ...entries.map(({ name, costs }) => [`\`${name}\``, ...costs.map(({ runs }) => cell(runs))]),
      ['Geometric mean', ...meanRuns.map(cell)],
      ['The same, of steps', ...means(({ steps }) => steps).map(cell)],
      ['The same, of CPU time in ms', ...means(({ cpuMs }) => cpuMs).map(cell)],
    ],
  };
};

const FAMILIES: Readonly<Record<string, ScenarioOptions>> = {
  'Boots and deletes': { faults: [] },
  'Boots and deletes, with faults': { faults: ['spawn_failures', 'audits', 'restarts', 'lost_messages', 'timeouts'] },
  'Moves and NUMA': { release: '2025.1', moves: true, resources: true, faults: [] },
  'Moves and NUMA, with faults': { release: '2025.1', moves: true, resources: true },
};
const SCENARIOS_A_FAMILY = 100;
const RUNS_A_SCENARIO = 150;

export const generatedRaces: Measure = async () => {
  const lines = Object.entries(FAMILIES).map(([family, options]) => {
    const races = fc
      .sample(arbitraryScenario(options), { seed: 1, numRuns: SCENARIOS_A_FAMILY })
      .flatMap((scenario, seed) => {
        const model = compile(scenario);
        const searches = [portfolio, mix].map((strategy) => search(model, strategy, seed, RUNS_A_SCENARIO).found);
        return [...new Set(searches.flatMap((found) => [...found.keys()]))]
          .map((property) => searches.map((found) => found.get(property) ?? Infinity))
          .filter((counts) => counts.some((runs) => runs > 1));
      });
    const sides = [0, 1].map((side) => races.map((counts) => counts[side] as number));
    const means = sides.map((counts) => geometricMean(counts.map((runs) => Math.min(runs, RUNS_A_SCENARIO))));
    const missed = sides.map((counts) => counts.filter((runs) => runs === Infinity).length);
    return [family, ...[races.length, ...means, ...missed].map(figure)];
  });
  const heading = [
    'Scenarios',
    'Violations',
    'Runs, `portfolio`',
    'Runs, the mix',
    'Missed, `portfolio`',
    'Missed, the mix',
  ];
  return { table: [heading, ...lines] };
};
