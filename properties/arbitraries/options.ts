import type { Quirks } from '../../src/nova/quirks.ts';
import { type ReleaseName, releaseOf } from '../../src/nova/releases.ts';
import { releaseNamed, unknownRelease } from '../../src/nova/versions.ts';
import type { FaultBudget } from '../../src/scenario/types.ts';
import { ACTING_VERBS, type ActingVerb, VERBS, verbRow } from '../../src/scenario/verbs.ts';

/**
 * What a scenario may do besides plain boots. `zone` and `force-host` are boots with an availability zone, `disable`
 * covers `enable` and hosts that start disabled, `break` covers `repair` and hosts that start broken, and `down` is a
 * host that starts out empty and down. The moves are `resize`, which covers `migrate`, `confirm` and `revert`,
 * `live_migrate`, `shelve`, which covers `unshelve`, and `outage`, which covers `down`, `up` and `evacuate`. With
 * `sudden-outage` a host can also go down in the midst of other requests. `drain` covers drains and `parallelism`.
 */
export type OperationKind =
  | 'multi-create'
  | 'zone'
  | 'force-host'
  | (typeof VERBS)[ActingVerb]['generated']['kind']
  | 'down'
  | 'sudden-outage'
  | 'drain';

interface Usage {
  /** The share of scenarios that may use it. */
  readonly percent: number;
  readonly onlyIfAsked?: true;
}

export const OPERATIONS: ReadonlyMap<OperationKind, Usage> = new Map<OperationKind, Usage>([
  ['multi-create', { percent: 30 }],
  ['zone', { percent: 15 }],
  ['force-host', { percent: 25 }],
  ...ACTING_VERBS.map((verb) => [VERBS[verb].generated.kind, VERBS[verb].generated] as const),
  ['down', { percent: 15 }],
  ['sudden-outage', { percent: 50, onlyIfAsked: true }],
  ['drain', { percent: 100, onlyIfAsked: true }],
]);

const MOVE_KINDS: readonly OperationKind[] = [
  ...new Set(ACTING_VERBS.filter((verb) => verbRow(verb).isMove).map((verb) => VERBS[verb].generated.kind)),
];

export const USUAL_OPERATIONS: readonly OperationKind[] = [...OPERATIONS].flatMap(([kind, { onlyIfAsked }]) =>
  onlyIfAsked ? [] : kind,
);

export const isAboutMoves = (kinds: readonly OperationKind[]): boolean =>
  kinds.some((kind) => kind === 'drain' || MOVE_KINDS.includes(kind));

/** What `resources` brings, with the share of scenarios that may use each. */
export const FEATURES = {
  cells: 75,
  /** Every cell has room for several pinned guests, and every flavor is pinned. */
  'pins only': 35,
  pages: 30,
  'unequal cells': 10,
  devices: 15,
  classes: 15,
  traits: 20,
  'request filters': 15,
  volumes: 25,
  swap: 15,
} as const;

export type Feature = keyof typeof FEATURES;

/** Bounds on what `arbitraryScenario` generates. */
export interface ScenarioOptions {
  /** Any name or version that a scenario's `release` takes. `zed` by default. */
  readonly release?: ReleaseName;
  /** Overrides the release's quirks. */
  readonly quirks?: Partial<Quirks>;
  /** 3 by default. */
  readonly maxHosts?: number;
  /** Counts those that are there at the start and those that are booted. 6 by default. */
  readonly maxServers?: number;
  /** Adds the four kinds of move to `operations`. Every scenario then has a move, and servers to move. */
  readonly moves?: boolean;
  /** Adds NUMA cells, devices, traits, further resource classes, volumes and `min_count`, and flavors that use them. */
  readonly resources?: boolean;
  /** By default every kind but `restart`, the moves, `sudden-outage` and `drain`. */
  readonly operations?: readonly OperationKind[];
  /** The fault budgets that may be above 0: `spawn_failures` and `audits` by default. */
  readonly faults?: readonly FaultBudget[];
}

export type Bounds = Required<Omit<ScenarioOptions, 'moves'>> & { readonly features: readonly Feature[] };

export function boundsOf({
  release = 'zed',
  quirks = {},
  maxHosts = 3,
  maxServers = 6,
  moves = false,
  resources = false,
  operations = USUAL_OPERATIONS,
  faults = ['spawn_failures', 'audits'],
}: ScenarioOptions): Bounds {
  for (const [option, value] of Object.entries({ maxHosts, maxServers })) {
    if (!Number.isSafeInteger(value) || value < 1) {
      throw new RangeError(`arbitraryScenario: ${option} must be a whole number, 1 or more, but is ${value}.`);
    }
  }
  const named = releaseNamed(String(release));
  if (named === undefined) throw new RangeError(`arbitraryScenario: ${unknownRelease(String(release))}`);
  const kinds = [...new Set([...operations, ...(moves ? MOVE_KINDS : [])])];
  if (isAboutMoves(kinds) && !releaseOf(named).has.moves) {
    throw new RangeError(`arbitraryScenario: moves are modelled from victoria on, but the release is ${named}.`);
  }
  if (resources && !releaseOf(named).has.resources) {
    throw new RangeError(`arbitraryScenario: resources are modelled from train on, but the release is ${named}.`);
  }
  const features = resources ? (Object.keys(FEATURES) as Feature[]) : [];
  return { release: named, quirks, maxHosts, maxServers, operations: kinds, faults, resources, features };
}
