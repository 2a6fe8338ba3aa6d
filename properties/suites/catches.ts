// The quirks as planted bugs: each is switched on alone, and generated scenarios must catch it.

import fc from 'fast-check';
import type { Tally } from '../../src/check/tally.ts';
import { EVERY_FIX, QUIRK_ROWS } from '../../src/nova/quirks.ts';
import { isBoot, requestsOf, serverNames } from '../../src/scenario/requests.ts';
import type { RequestEntry, Scenario } from '../../src/scenario/types.ts';
import { arbitraryCase, type Case, searchSchedules } from './search.ts';

const WITH_MOVES = { moves: true, maxServers: 3, faults: ['spawn_failures', 'audits', 'cleanup_failures'] } as const;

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
  moves: { ...WITH_MOVES, runs: 200, runsPerOutcome: 60 },
  'deep moves': {
    maxServers: 1,
    maxHosts: 2,
    operations: ['resize', 'audit'],
    faults: ['audits'],
    runs: 1500,
    runsPerOutcome: 500,
  },
  'lone mover': {
    maxServers: 1,
    maxHosts: 2,
    operations: ['outage', 'live_migrate', 'resize', 'disable'],
    faults: [],
    runs: 60,
    runsPerOutcome: 60,
  },
  'tight cells': {
    maxServers: 3,
    maxHosts: 2,
    operations: ['resize', 'live_migrate', 'delete', 'audit'],
    faults: ['audits'],
    runs: 600,
    runsPerOutcome: 200,
  },
  neighbours: {
    maxServers: 2,
    maxHosts: 2,
    operations: ['resize'],
    faults: ['audits'],
    runs: 600,
    runsPerOutcome: 200,
  },
  'lone boot': {
    maxServers: 1,
    maxHosts: 2,
    operations: ['delete', 'break'],
    faults: [],
    runs: 4000,
    runsPerOutcome: 2000,
  },
  outages: { ...WITH_MOVES, operations: ['sudden-outage', 'audit'], runs: 400, runsPerOutcome: 100 },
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

/** Whether some step mixes a plain boot, a multi-create and another request. */
function isMixed({ steps }: Scenario): boolean {
  const kindOf = (request: RequestEntry): string =>
    isBoot(request) ? ((request.count ?? 1) > 1 ? 'multi' : 'plain') : 'other';
  return steps.some((step) => new Set(requestsOf(step).map(kindOf)).size === 3);
}

/** Gives the scenario a quota that is one server short of all that it asks for. */
function shortOfQuota(scenario: Scenario): Scenario {
  const booted = scenario.steps.flatMap(requestsOf).filter(isBoot).flatMap(serverNames);
  const instances = Math.max(scenario.servers.length + booted.length - 1, 1);
  return { ...scenario, config: { ...scenario.config, quota: { instances } } };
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
  const drawn = arbitraryCase({ release: row.shownOn, resources: row.resources, ...size });
  const cases =
    row.search === 'quota'
      ? drawn
          .filter(({ scenario }) => isMixed(scenario))
          .map(({ scenario, seed }) => ({ scenario: shortOfQuota(scenario), seed }))
      : drawn;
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
