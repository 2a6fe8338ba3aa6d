// The quirks as planted bugs: each is switched on alone, and generated scenarios must catch it.

import fc from 'fast-check';
import type { Tally } from '../../src/check/tally.ts';
import { EVERY_FIX, QUIRK_ROWS } from '../../src/nova/quirks.ts';
import { isBoot, requestsOf, serverNames } from '../../src/scenario/requests.ts';
import type { RequestEntry, Scenario } from '../../src/scenario/types.ts';
import { arbitraryCase, type Case, searchSchedules } from './search.ts';

const SEARCHES = {
  broad: { maxServers: 5, runs: 12, runsPerOutcome: undefined },
  deep: { maxServers: 3, runs: 400, runsPerOutcome: undefined },
  deepest: { maxServers: 3, maxHosts: 1, runs: 2000, runsPerOutcome: 2000 },
  quota: {
    maxServers: 3,
    maxHosts: 1,
    operations: ['multi-create', 'delete'],
    faults: [],
    runs: 2000,
    runsPerOutcome: 500,
  },
} as const;
const MOST_RUNS_WHEN_STORED = 50_000;
const RUNS_TO_SPARE = 100;

export const CATCHES = QUIRK_ROWS.flatMap(({ name, caught }) =>
  caught.map((each) => ({ ...each, quirk: name, label: `${name}=${each.value}` })),
);

type Catch = (typeof CATCHES)[number];

/** The scenario with this quirk alone, and with none. */
function variantsOf({ quirk, value, beside }: Catch, scenario: Scenario): { planted: Scenario; fixed: Scenario } {
  const fixes = { ...EVERY_FIX, ...beside };
  return { planted: { ...scenario, quirks: { ...fixes, [quirk]: value } }, fixed: { ...scenario, quirks: fixes } };
}

/** Whether the scenario asks for more servers than its quota, and has a step in which a delete meets several boots. */
function racesPastQuota({ config, servers, steps }: Scenario): boolean {
  const booted = steps.flatMap(requestsOf).filter(isBoot).flatMap(serverNames);
  const isCrowded = (requests: readonly RequestEntry[]): boolean =>
    requests.filter(isBoot).length > 1 && !requests.every(isBoot);
  return (
    servers.length + booted.length > (config.quota?.instances ?? Infinity) && steps.map(requestsOf).some(isCrowded)
  );
}

/** What a stored scenario violates with the quirk, and with its fix in a longer search. */
export function searchStored(row: Catch, scenario: Scenario): { planted: string[]; fixed: string[] } {
  const search = (variant: Scenario, runs: number): Tally =>
    searchSchedules({ scenario: variant, seed: 1 }, [row.breaks], runs, runs);
  const variants = variantsOf(row, scenario);
  const planted = search(variants.planted, MOST_RUNS_WHEN_STORED);
  const fixed = search(variants.fixed, planted.runs + RUNS_TO_SPARE);
  return { planted: [...planted.firstRuns.keys()], fixed: [...fixed.firstRuns.keys()] };
}

/** Generates scenarios until one shows the quirk, and gives it without its quirks. */
export function findCatch(row: Catch, seed: number, scenarios: number): Scenario | undefined {
  const { runs, runsPerOutcome, ...size } = SEARCHES[row.search ?? 'broad'];
  // The generator knows nothing of the quirk.
  const cases = arbitraryCase({ release: row.shownOn, ...size }).filter(
    ({ scenario }) => row.search !== 'quota' || racesPastQuota(scenario),
  );
  const isCatch = (each: Case): boolean => {
    const violates = (scenario: Scenario): boolean =>
      searchSchedules({ ...each, scenario }, [row.breaks], runs, runsPerOutcome).firstRuns.has(row.breaks);
    const { planted, fixed } = variantsOf(row, each.scenario);
    // An advisory can fail with no quirk at all, so a catch counts only if the fix cures that very scenario.
    if (!violates(planted) || violates(fixed)) return false;
    // One seed may have been lucky either way.
    const again = searchStored(row, each.scenario);
    return again.planted.length > 0 && again.fixed.length === 0;
  };
  const { counterexample } = fc.check(
    fc.property(cases, (each) => !isCatch(each)),
    { seed, numRuns: scenarios, endOnFailure: true },
  );
  // A crash in the model also fails the property, and is no catch: this throws it again.
  return counterexample && isCatch(counterexample[0]) ? counterexample[0].scenario : undefined;
}
