import fc from 'fast-check';
import { toScenario } from '../../src/scenario/load.ts';
import { hasMoves, isBoot, isParallel } from '../../src/scenario/requests.ts';
import type { Phase, Scenario } from '../../src/scenario/types.ts';
import { arbitraryConfig } from './config.ts';
import { at, mostly, withoutUndefined } from './draws.ts';
import { arbitraryFlavors, arbitraryGroups, arbitraryHosts, type SizedHost } from './fleet.ts';
import { arbitraryHardware, type Hardware, withHardware } from './hardware.ts';
import { arbitraryStepDrafts, stepsWithMoves } from './moves.ts';
import { type Bounds, boundsOf, FEATURES, isAboutMoves, OPERATIONS, type ScenarioOptions } from './options.ts';
import { arbitraryMovers, arbitraryResidents, fitsModel, type Resident, settle } from './residents.ts';
import { arbitraryDrafts, stepsOf } from './steps.ts';

export type { ScenarioOptions } from './options.ts';

function arbitraryFaults({ faults }: Bounds): fc.Arbitrary<Scenario['faults']> {
  const budget = mostly(undefined, 1, fc.integer({ min: 1, max: 2 }));
  return fc.record(Object.fromEntries(faults.map((name) => [name, budget]))).map(withoutUndefined);
}

interface CloudParts extends Pick<Scenario, 'faults' | 'groups' | 'flavors' | 'config' | 'scheduler_cache'> {
  readonly fleet: SizedHost[];
  readonly hardware?: Hardware;
}

function cloudParts(bounds: Bounds): { readonly [Part in keyof CloudParts]: fc.Arbitrary<CloudParts[Part]> } {
  return {
    fleet: arbitraryHosts(bounds),
    faults: arbitraryFaults(bounds),
    groups: arbitraryGroups(bounds),
    flavors: arbitraryFlavors,
    config: arbitraryConfig(bounds),
    scheduler_cache: mostly(undefined, 2, fc.constant('cold' as const)),
    ...(bounds.resources && { hardware: arbitraryHardware(bounds) }),
  };
}

type Cloud = Pick<Scenario, 'name' | 'release' | 'quirks' | 'hosts' | 'flavors' | 'groups' | 'servers'>;

function cloudOf(
  { release, quirks }: Bounds,
  { fleet, hardware, ...parts }: CloudParts,
  residents: readonly Resident[],
): Cloud {
  const plain = { name: 'generated', release, quirks, ...parts, hosts: fleet.map(({ entry }) => entry) };
  if (!hardware) return { ...plain, servers: settle(residents, fleet, parts) };
  const cloud = { ...plain, ...withHardware(plain, hardware) };
  const unsized = cloud.hosts.map((entry) => ({ entry, slots: Infinity }));
  const servers = settle(residents, unsized, cloud, (tried) => fitsModel(cloud, tried));
  return {
    ...cloud,
    servers: servers.map((each, index) => (at(hardware.volumes, index) ? { ...each, volume: true } : each)),
  };
}

function withBootKeys(step: Phase, hardware: Hardware | undefined, index: number): Phase {
  if (!hardware) return step;
  if (isParallel(step))
    return { ...step, parallel: step.parallel.map((each, at) => withBootKeys(each, hardware, at)) } as Phase;
  if (!isBoot(step)) return step;
  const volume = at(hardware.volumes, index) && { volume: true };
  return { ...step, ...volume, ...(hardware.settles && step.count && { min_count: 1 }) };
}

/** Every part is drawn on its own and refers to others by position, so each shrinks without the rest being redrawn. */
function scenarioWithin(bounds: Bounds): fc.Arbitrary<Scenario> {
  const { maxServers } = bounds;
  return fc
    .record({
      drafts: arbitraryDrafts(bounds),
      residents: arbitraryResidents(Math.floor(maxServers / 3)),
      ...cloudParts(bounds),
    })
    .map(({ drafts, residents, ...parts }) => {
      const cloud = cloudOf(bounds, parts, residents);
      const steps = stepsOf(drafts, cloud, maxServers).map((step, index) => withBootKeys(step, parts.hardware, index));
      return toScenario({ ...cloud, steps }, 'arbitraryScenario').scenario;
    })
    .filter(({ steps }) => steps.length > 0);
}

function scenarioWithMoves(bounds: Bounds): fc.Arbitrary<Scenario> {
  const { maxServers } = bounds;
  return fc
    .record({
      drafts: arbitraryStepDrafts(bounds),
      residents: arbitraryMovers(Math.min(maxServers, 3)),
      ...cloudParts(bounds),
    })
    .map(({ drafts, residents, ...parts }) => {
      const cloud = cloudOf(bounds, parts, residents);
      const steps = stepsWithMoves(drafts, toScenario(cloud, 'arbitraryScenario').scenario, bounds);
      return toScenario({ ...cloud, steps }, 'arbitraryScenario').scenario;
    })
    .filter(hasMoves);
}

/**
 * Valid scenarios, small and tight enough that requests often compete. None violates anything before its first
 * step, and none uses an option that gives an invariant up.
 */
export function arbitraryScenario(options: ScenarioOptions = {}): fc.Arbitrary<Scenario> {
  const bounds = boundsOf(options);
  // Swarm testing (Groce et al., 2012): a scenario leaves some kinds of operation out, so that the rest meet more often.
  const someOf = <Kind>(kinds: readonly Kind[], percentOf: (kind: Kind) => number): fc.Arbitrary<Kind[]> =>
    fc
      .tuple(...kinds.map(() => fc.nat(99)))
      .map((rolls) => kinds.filter((kind, index) => at(rolls, index) < percentOf(kind)));
  const swarm = fc.record({
    operations: someOf(bounds.operations, (kind) => OPERATIONS.get(kind)?.percent ?? 0),
    features: someOf(bounds.features, (feature) => FEATURES[feature]),
  });
  const drawn = fc.noShrink(swarm.map((kinds) => ({ ...bounds, ...kinds })));
  if (!isAboutMoves(bounds.operations)) return fc.noBias(drawn.chain(scenarioWithin));
  return fc.noBias(drawn.filter(({ operations }) => isAboutMoves(operations)).chain(scenarioWithMoves));
}
