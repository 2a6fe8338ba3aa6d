// The quirks as planted bugs: each is switched on alone, and generated scenarios must catch it.

import fc from 'fast-check';
import { EVERY_FIX, QUIRK_ROWS } from '../../src/nova/quirks.ts';
import type { Scenario } from '../../src/scenario/types.ts';
import { arbitraryCase, type Case, searchSchedules } from './search.ts';

const SEARCHES = {
  broad: { maxServers: 5, runs: 12, runsPerOutcome: undefined },
  deep: { maxServers: 3, runs: 400, runsPerOutcome: undefined },
  deepest: { maxServers: 3, maxHosts: 1, runs: 2000, runsPerOutcome: 2000 },
};

export const CATCHES = QUIRK_ROWS.flatMap(({ name, caught }) =>
  caught.map((each) => ({ ...each, quirk: name, label: `${name}=${each.value}` })),
);

type Catch = (typeof CATCHES)[number];

/** The scenario with this quirk alone, and with none. */
export function variantsOf(
  { quirk, value, beside }: Catch,
  scenario: Scenario,
): { planted: Scenario; fixed: Scenario } {
  const fixes = { ...EVERY_FIX, ...beside };
  return { planted: { ...scenario, quirks: { ...fixes, [quirk]: value } }, fixed: { ...scenario, quirks: fixes } };
}

/** Generates scenarios until one shows the quirk, and gives it without its quirks. */
export function findCatch(row: Catch, seed: number, scenarios: number): Scenario | undefined {
  const { runs, runsPerOutcome, ...size } = SEARCHES[row.search ?? 'broad'];
  // The generator knows nothing of the quirk.
  const cases = arbitraryCase({ release: row.shownOn, ...size });
  const isCatch = (each: Case): boolean => {
    const violates = (scenario: Scenario): boolean =>
      searchSchedules({ ...each, scenario }, [row.breaks], runs, runsPerOutcome).firstRuns.has(row.breaks);
    const { planted, fixed } = variantsOf(row, each.scenario);
    // An advisory can fail with no quirk at all, so a catch counts only if the fix cures that very scenario.
    return violates(planted) && !violates(fixed);
  };
  const { counterexample } = fc.check(
    fc.property(cases, (each) => !isCatch(each)),
    { seed, numRuns: scenarios, endOnFailure: true },
  );
  // A crash in the model also fails the property, and is no catch: this throws it again.
  return counterexample && isCatch(counterexample[0]) ? counterexample[0].scenario : undefined;
}
