import type { FilterSchedulerSettings } from '../nova/options.ts';
import { lacksClass, type Release, type ReleaseName, releaseOf } from '../nova/releases.ts';
import type { HostView, RequestView } from '../nova/views.ts';
import { type FitRules, fitRules } from '../resources/fit.ts';
import { FILTER_LIMITS, type Limit } from '../resources/limits.ts';
import { FILTERS } from './filters/built-in.ts';
import type { Filter } from './filters/filter.ts';
import { type Screen, screenFor } from './filters/screen.ts';
import { builtInWeighers } from './weighers/built-in.ts';
import type { ImagePropertiesOf } from './weighers/image-properties.ts';
import { weighUnscaled, weighWithLastingBounds } from './weighers/older-weighing.ts';
import { scaleFromSmallest, type Weigher } from './weighers/weigher.ts';
import { type Bounds, bestFirst, type Ranking, type Weighing, weighWithFreshBounds } from './weighers/weighing.ts';

export type { Bounds };

/** The bounds of a scheduler that has weighed nothing yet. */
export const NO_BOUNDS: Bounds = {};

function weighingOf(has: Release['has']): Weighing {
  if (has.freshBounds) return weighWithFreshBounds;
  return has.scaledWeights ? weighWithLastingBounds(has) : weighUnscaled;
}

export type ExtraFilter = (host: HostView, request: RequestView) => boolean;

export interface ExtraWeigher {
  /** Any finite number. The values are scaled to 0..1, smallest to largest, except in Grizzly. */
  weigh(host: HostView, request: RequestView): number;
  readonly multiplier: number;
}

/** Extras run after the enabled filters and weighers, or in the place where the settings name them. */
export interface RankerOptions {
  /** `zed` by default. */
  readonly release?: ReleaseName;
  readonly defaultZone?: string;
  /** The release's own by default. */
  readonly fitRules?: FitRules;
  /** Without it, `ImagePropertiesWeigher` finds nothing in common on any host. */
  readonly imagePropertiesOf?: ImagePropertiesOf;
  readonly filters?: ReadonlyMap<string, ExtraFilter>;
  readonly weighers?: ReadonlyMap<string, ExtraWeigher>;
}

/** Why a host was removed, or how it came by its weight. Contributions of 0 are left out. */
export type HostVerdict =
  | { readonly host: string; readonly rejectedBy: string }
  | { readonly host: string; readonly weight: number; readonly contributions: ReadonlyMap<string, number> };

/** `round` counts the servers of a multi-create from 0. */
export interface Ranker {
  /** The hosts that pass, best first. */
  order(hosts: readonly HostView[], request: RequestView, round?: number, bounds?: Bounds): Ranking;
  /** A verdict for each host, in the order given. */
  explain(hosts: readonly HostView[], request: RequestView, round?: number, bounds?: Bounds): HostVerdict[];
  /** The limits that filtering leaves on this host's state, in the order VCPU, MEMORY_MB, DISK_GB. */
  limitsSetOn(host: HostView, request: RequestView, round?: number): Limit[];
  /** The filtering half of `order`. */
  screen(request: RequestView, round?: number): Screen;
  /** The weighing half of `order`. */
  weigh(survivors: readonly HostView[], request: RequestView, bounds?: Bounds): Ranking;
}

function asFilter(passes: ExtraFilter): Filter {
  return { oncePerRequest: false, prepare: (request) => (host) => passes(host, request) };
}

function asWeigher(extra: ExtraWeigher, name: string): Weigher {
  return {
    measure(hosts, values, request) {
      for (const [index, host] of hosts.entries()) {
        const value = extra.weigh(host, request);
        if (!Number.isFinite(value)) {
          throw new Error(`Weigher "${name}" gave host "${host.name}" the value ${value}; it must be a finite number.`);
        }
        values[index] = value;
      }
    },
    scale: scaleFromSmallest,
    multiplier: () => extra.multiplier,
  };
}

function resolve<Part, Extra>(
  kind: string,
  enabled: readonly string[],
  builtIn: ReadonlyMap<string, Part>,
  adapt: (extra: Extra, name: string) => Part,
  extras: ReadonlyMap<string, Extra> = new Map(),
): (Part & { readonly name: string })[] {
  const appended = [...extras.keys()].filter((name) => !enabled.includes(name));
  return [...enabled, ...appended].map((name) => {
    const extra = extras.get(name);
    const part = extra === undefined ? builtIn.get(name) : adapt(extra, name);
    if (part) return { name, ...part };
    const known = [...builtIn.keys(), ...extras.keys()].sort().join(', ');
    throw new Error(`Unknown ${kind} "${name}". The known ${kind}s are ${known}.`);
  });
}

/** Throws if the settings name a filter or weigher that is neither built in nor among the extras. */
export function createRanker(settings: FilterSchedulerSettings, options: RankerOptions = {}): Ranker {
  const { release = 'zed' } = options;
  const { has, defaults, quirks } = releaseOf(release);
  const weighHosts = weighingOf(has);
  const ownFilters = new Map([...FILTERS].filter(([name]) => !lacksClass(release, name)));
  const filters = resolve('filter', settings.enabled_filters, ownFilters, asFilter, options.filters);
  const builtIn = builtInWeighers(settings, options.imagePropertiesOf);
  const weighers = resolve('weigher', settings.weight_classes, builtIn, asWeigher, options.weighers);
  const defaultZone = options.defaultZone ?? defaults.DEFAULT.default_availability_zone;
  const rules = options.fitRules ?? fitRules({ release, settings: defaults, quirks });
  const context = { has, settings, defaultZone, fitRules: rules };

  function screen(request: RequestView, round = 0): Screen {
    return screenFor(filters, context, request, round);
  }

  function weigh(survivors: readonly HostView[], request: RequestView, bounds = NO_BOUNDS): Ranking {
    return bestFirst(survivors, weighHosts(weighers, settings, survivors, request, bounds));
  }

  function order(hosts: readonly HostView[], request: RequestView, round = 0, bounds = NO_BOUNDS): Ranking {
    const rejection = screen(request, round);
    const survivors = hosts.filter((host) => rejection(host) === undefined);
    return weigh(survivors, request, bounds);
  }

  function explain(hosts: readonly HostView[], request: RequestView, round = 0, bounds = NO_BOUNDS): HostVerdict[] {
    const rejections = hosts.map(screen(request, round));
    const survivors = hosts.filter((_, index) => rejections[index] === undefined);
    const shares = survivors.map(() => new Map<string, number>());
    const { totals } = weighHosts(weighers, settings, survivors, request, bounds, (weigher, terms) => {
      for (const [index, share] of shares.entries()) {
        const term = terms[index];
        if (term) share.set(weigher, (share.get(weigher) ?? 0) + term);
      }
    });
    let survivor = -1;
    return hosts.map(({ name: host }, index) => {
      const rejectedBy = rejections[index];
      if (rejectedBy !== undefined) return { host, rejectedBy };
      survivor++;
      return { host, weight: totals[survivor] as number, contributions: shares[survivor] as Map<string, number> };
    });
  }

  function limitsSetOn(host: HostView, request: RequestView, round = 0): Limit[] {
    if (request.force_hosts.length > 0) return [];
    const rejectedBy = screen(request, round)(host);
    // An ignored host reaches no filter, and gets -1.
    const stop = rejectedBy === undefined ? filters.length : filters.findIndex(({ name }) => name === rejectedBy);
    const limits: Limit[] = [];
    for (const [filter, { limit, evenOnFailure }] of FILTER_LIMITS) {
      const place = filters.findIndex(({ name }) => name === filter);
      if (place >= 0 && (place < stop || (place === stop && evenOnFailure))) limits.push(limit);
    }
    return limits;
  }

  return { order, explain, limitsSetOn, screen, weigh };
}

export interface PickWindows {
  /** How many leading hosts may be picked first. */
  readonly first: number;
  /** How many leading hosts are shuffled, which also reorders the alternates. */
  readonly tied: number;
}

/** Where chance enters the final pick, given the weights best first. The caller makes the choices. */
export function pickWindows(
  weights: readonly number[],
  settings: Pick<FilterSchedulerSettings, 'host_subset_size' | 'shuffle_best_same_weighed_hosts'>,
): PickWindows {
  let tied = 0;
  if (settings.shuffle_best_same_weighed_hosts) {
    while (tied < weights.length && weights[tied] === weights[0]) tied++;
  }
  return { first: Math.min(weights.length, Math.max(settings.host_subset_size, tied)), tied };
}
