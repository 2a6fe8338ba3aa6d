import fc from 'fast-check';
import { toScenario } from '../../src/scenario/load.ts';
import type { Scenario } from '../../src/scenario/types.ts';
import { arbitraryConfig } from './config.ts';
import { mostly, withoutUndefined } from './draws.ts';
import { arbitraryFlavors, arbitraryGroups, arbitraryHosts } from './fleet.ts';
import { type Bounds, boundsOf, OPERATIONS, type ScenarioOptions } from './options.ts';
import { arbitraryResidents, settle } from './residents.ts';
import { arbitraryDrafts, stepsOf } from './steps.ts';

export type { OperationKind, ScenarioOptions } from './options.ts';

function arbitraryFaults({ faults }: Bounds): fc.Arbitrary<Scenario['faults']> {
  const budget = mostly(undefined, 1, fc.integer({ min: 1, max: 2 }));
  return fc.record(Object.fromEntries(faults.map((name) => [name, budget]))).map(withoutUndefined);
}

/** Every part is drawn on its own and refers to others by position, so each shrinks without the rest being redrawn. */
function scenarioWithin(bounds: Bounds): fc.Arbitrary<Scenario> {
  const { release, quirks, maxServers } = bounds;
  return fc
    .record({
      drafts: arbitraryDrafts(bounds),
      residents: arbitraryResidents(Math.floor(maxServers / 3)),
      fleet: arbitraryHosts(bounds),
      faults: arbitraryFaults(bounds),
      groups: arbitraryGroups(bounds),
      flavors: arbitraryFlavors,
      config: arbitraryConfig(bounds),
      scheduler_cache: mostly(undefined, 2, fc.constant('cold' as const)),
    })
    .map(({ drafts, residents, fleet, ...parts }) => {
      const cloud = { ...parts, hosts: fleet.map(({ entry }) => entry), servers: settle(residents, fleet, parts) };
      const steps = stepsOf(drafts, cloud, maxServers);
      return toScenario({ name: 'generated', release, quirks, ...cloud, steps }, 'arbitraryScenario').scenario;
    })
    .filter(({ steps }) => steps.length > 0);
}

/**
 * Valid scenarios, small and tight enough that requests often compete. None violates anything before its first
 * step, and none uses an option that gives an invariant up.
 */
export function arbitraryScenario(options: ScenarioOptions = {}): fc.Arbitrary<Scenario> {
  const bounds = boundsOf(options);
  // Swarm testing (Groce et al., 2012): a scenario leaves some kinds of operation out, so that the rest meet more often.
  const swarm = fc.tuple(
    ...bounds.operations.map((kind) =>
      fc.nat(99).map((roll) => (roll < (OPERATIONS.get(kind)?.percent ?? 0) ? [kind] : [])),
    ),
  );
  return fc.noBias(fc.noShrink(swarm).chain((kinds) => scenarioWithin({ ...bounds, operations: kinds.flat() })));
}
