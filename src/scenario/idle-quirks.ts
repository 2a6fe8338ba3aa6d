// Finds the quirks of cells, traits and swap that a scenario sets and gives nothing to act on.

import { isStandardTrait } from '../nova/names.ts';
import { isMoveQuirk, type Quirks } from '../nova/quirks.ts';
import { actsIn, releaseOf } from '../nova/releases.ts';
import type { Flavor } from '../nova/views.ts';
import { type Demand, demandOf } from '../resources/demand.ts';
import type { Remark } from './remarks.ts';
import { hasMoves } from './requests.ts';
import { resolveSettings } from './resolve.ts';
import type { Scenario } from './types.ts';
import { flavorsOf, type Use } from './uses.ts';

interface Need {
  /** What is missing if no flavor meets it, after "since". */
  readonly lack: string;
  isMet(demand: Demand, scenario: Scenario, flavor: Flavor): boolean;
}

const hasCells = ({ hosts }: Scenario): boolean => hosts.some(({ numa }) => numa);

const inCells = (what: string, test: (cells: NonNullable<Demand['cells']>) => boolean): Need => ({
  lack: `it needs a host with numa and a flavor with ${what}`,
  isMet: ({ cells }, scenario) => cells !== undefined && test(cells) && hasCells(scenario),
});

const CELLS = inCells('cells', () => true);
const CLAIM: Need = {
  lack: 'no flavor asks for cells or PCI devices',
  isMet: ({ cells, devices }) => (cells ?? devices) !== undefined,
};

const NEEDS: Partial<Record<keyof Quirks, Need>> = {
  fallback_query_claims_vcpu: {
    lack: 'it needs a flavor with hw:cpu_policy=dedicated, and disable_fallback_pcpu_query off',
    isMet: ({ hasFallback }, scenario) =>
      hasFallback === true && !resolveSettings(scenario).workarounds.disable_fallback_pcpu_query,
  },
  failed_claim_counts_as_failed_build: CLAIM,
  cell_claim_needs_filter: { lack: 'no flavor asks for cells', isMet: ({ cells }) => cells !== undefined },
  page_size_settles_early: inCells('the page size large or any', (cells) =>
    cells.some(({ page_kb }) => page_kb === 'large' || page_kb === 'any'),
  ),
  fit_confuses_guest_cells: inCells('several cells', (cells) => cells.length > 1),
  unknown_forbidden_trait_fails: {
    lack: 'no flavor forbids a custom trait that no host has',
    isMet: ({ forbidden }, { hosts }) =>
      forbidden.some((trait) => !isStandardTrait(trait) && !hosts.some(({ traits }) => traits?.includes(trait))),
  },
  saves_rewrite_cells: CELLS,
  swap_rounds_up_on_removal: {
    lack: 'no flavor has swap that is not a whole number of GB',
    isMet: (_demand, _scenario, { swap }) => swap % 1024 > 0,
  },
  live_claim_gets_no_limits: CELLS,
  refused_claim_sets_error: CLAIM,
  live_migration_ends_outside_lock: CELLS,
  live_rollback_needs_destination: CELLS,
  dropped_claim_keeps_cells: CELLS,
  audit_counts_foreign_cells: CELLS,
};

/** Every flavor counts, since the REPL and a live cloud can use any. A quirk that the release or a lack of moves idles is told elsewhere. */
export function* idleQuirks(scenario: Scenario, uses: readonly Use[]): Generator<Remark> {
  const { release, quirks } = scenario;
  for (const name of Object.keys(quirks) as (keyof Quirks)[]) {
    const need = NEEDS[name];
    if (!need || [undefined, releaseOf(release).quirks[name]].includes(quirks[name]) || !actsIn(release, name))
      continue;
    if (isMoveQuirk(name) && !hasMoves(scenario)) continue;
    const declared = [...flavorsOf(scenario).values()].map((flavor) => ({ flavor, image_properties: {} }));
    if ([...declared, ...uses].some((each) => need.isMet(demandOf(release, each), scenario, each.flavor))) continue;
    yield { path: ['quirks', name], opening: `quirk ${name} has no effect`, rest: `, since ${need.lack}.` };
  }
}
