import { overriddenOption } from '../nova/aggregates.ts';
import { parseDecimal } from '../nova/numbers.ts';
import type { FilterSchedulerSettings } from '../nova/options.ts';
import { lacksClass, type Release, type ReleaseName, releaseOf } from '../nova/releases.ts';
import type { HostView, RequestView } from '../nova/views.ts';
import { type FitRules, fitRules } from '../resources/fit.ts';
import { FILTER_LIMITS, type Limit } from '../resources/limits.ts';
import { type ByClass, type RankingClasses, type Sifted, siftInTurn } from './classes.ts';
import { FILTERS } from './filters/built-in.ts';
import type { Filter } from './filters/filter.ts';
import { type Screen, screenFor } from './filters/screen.ts';
import { builtInWeighers } from './weighers/built-in.ts';
import type { ImagePropertiesOf } from './weighers/image-properties.ts';
import { weighUnscaled, weighWithLastingBounds } from './weighers/older-weighing.ts';
import type { OwnWeigher } from './weighers/weigher.ts';
import { type Bounds, bestFirst, type Ranking, type Weighing, weighWithFreshBounds } from './weighers/weighing.ts';

export type { Bounds };

/** The bounds of a scheduler that has weighed nothing yet. */
export const NO_BOUNDS: Bounds = {};

function weighingOf(has: Release['has']): Weighing {
  if (has.freshBounds) return weighWithFreshBounds;
  return has.scaledWeights ? weighWithLastingBounds(has) : weighUnscaled;
}

type ExtraFilter = (host: HostView, request: RequestView) => boolean;

export interface ExtraWeigher {
  /** Any finite number. The values are scaled to 0..1, smallest to largest, except in Grizzly. */
  weigh(host: HostView, request: RequestView): number;
  readonly multiplier: number;
  readonly minval?: number;
  readonly maxval?: number;
  /** The key by which an aggregate gives its hosts another multiplier. */
  readonly multiplierOption?: string;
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
  readonly classes?: RankingClasses;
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
  limitsSetOn(host: HostView, request: RequestView, round?: number, rejection?: Screen): Limit[];
  /** The filtering half of `order`. */
  sift(hosts: readonly HostView[], request: RequestView, round?: number): Sifted;
  /** The same for one host at a time, which leaves out the classes. */
  screen(request: RequestView, round?: number): Screen;
  /** The weighing half of `order`, without the classes. */
  weigh(survivors: readonly HostView[], request: RequestView, bounds?: Bounds): Ranking;
}

function asFilter(passes: ExtraFilter): Filter {
  return { oncePerRequest: false, prepare: (request) => (host) => passes(host, request) };
}

/** Before Victoria a value beyond the bounds widens them instead. */
function asWeigher(extra: ExtraWeigher, name: string, has: Release['has']): OwnWeigher {
  const { minval, maxval, multiplier, multiplierOption: option } = extra;
  const weightOf = (host: HostView, request: RequestView): number => {
    const value = extra.weigh(host, request);
    if (!Number.isFinite(value)) {
      throw new Error(`Weigher "${name}" gave host "${host.name}" the value ${value}; it must be a finite number.`);
    }
    return has.freshBounds ? Math.min(Math.max(value, minval ?? value), maxval ?? Infinity) : value;
  };
  const multiplierOf = ({ aggregates }: HostView): number =>
    option !== undefined && has.aggregateMultipliers
      ? overriddenOption(aggregates, option, multiplier, parseDecimal)
      : multiplier;
  return {
    assess: (hosts, request) => ({
      values: hosts.map((host) => weightOf(host, request)),
      multipliers: hosts.map(multiplierOf),
      minval,
      maxval,
    }),
  };
}

function resolve<Part, Extra, Adapted>(
  kind: string,
  enabled: readonly string[],
  builtIn: ReadonlyMap<string, Part>,
  adapt: (extra: Extra, name: string) => Adapted,
  extras: ReadonlyMap<string, Extra> = new Map(),
  classes: ReadonlyMap<string, boolean> = new Map(),
): ((Part | Adapted | ByClass) & { readonly name: string })[] {
  const own = [...extras.keys(), ...[...classes].flatMap(([name, isAppended]) => (isAppended ? name : []))];
  return [...enabled, ...own.filter((name) => !enabled.includes(name))].map((name) => {
    if (classes.has(name)) return { name, isClass: true as const };
    const extra = extras.get(name);
    const part = extra === undefined ? builtIn.get(name) : adapt(extra, name);
    if (part) return { name, ...part };
    const known = [...builtIn.keys(), ...extras.keys(), ...classes.keys()].sort().join(', ');
    throw new Error(`Unknown ${kind} "${name}". The known ${kind}s are ${known}.`);
  });
}

const isPlain = <Part extends object>(part: Part): part is Exclude<Part, ByClass> => !('isClass' in part);

/** Throws if the settings name a filter or weigher that is neither built in nor among the extras. */
export function createRanker(settings: FilterSchedulerSettings, options: RankerOptions = {}): Ranker {
  const { release = 'zed', classes } = options;
  const { has, defaults, quirks } = releaseOf(release);
  const weighHosts = weighingOf(has);
  const ownFilters = new Map([...FILTERS].filter(([name]) => !lacksClass(release, name)));
  const filters = resolve('filter', settings.enabled_filters, ownFilters, asFilter, options.filters, classes?.filters);
  const builtIn = builtInWeighers(settings, options.imagePropertiesOf);
  const adapt = (extra: ExtraWeigher, name: string): OwnWeigher => asWeigher(extra, name, has);
  const weighers = resolve('weigher', settings.weight_classes, builtIn, adapt, options.weighers, classes?.weighers);
  const defaultZone = options.defaultZone ?? defaults.DEFAULT.default_availability_zone;
  const rules = options.fitRules ?? fitRules({ release, settings: defaults, quirks });
  const context = { has, settings, defaultZone, fitRules: rules };

  const plainFilters = filters.filter(isPlain);
  const plainWeighers = weighers.filter(isPlain);

  function screen(request: RequestView, round = 0): Screen {
    return screenFor(plainFilters, context, request, round);
  }

  function weigh(survivors: readonly HostView[], request: RequestView, bounds = NO_BOUNDS): Ranking {
    return bestFirst(survivors, weighHosts(plainWeighers, settings, survivors, request, bounds));
  }

  /** The weighers go with the filtering, since a class gets the objects that the classes before it had. */
  function begin(
    hosts: readonly HostView[],
    request: RequestView,
    round: number,
  ): Sifted & { weighers: typeof plainWeighers } {
    if (!classes) {
      const rejection = screen(request, round);
      return { rejection, survivors: hosts.filter((host) => rejection(host) === undefined), weighers: plainWeighers };
    }
    const decision = classes.begin(request, has.filtersRunOnce ? round : 0);
    const asked = (name: string): OwnWeigher => ({ assess: (left, _, totals) => decision.assess(name, left, totals) });
    return {
      ...siftInTurn(filters, context, decision, { hosts, request, round }),
      weighers: weighers.map((each) => (isPlain(each) ? each : { name: each.name, ...asked(each.name) })),
    };
  }

  function order(hosts: readonly HostView[], request: RequestView, round = 0, bounds = NO_BOUNDS): Ranking {
    const { survivors, weighers } = begin(hosts, request, round);
    return bestFirst(survivors, weighHosts(weighers, settings, survivors, request, bounds));
  }

  function explain(hosts: readonly HostView[], request: RequestView, round = 0, bounds = NO_BOUNDS): HostVerdict[] {
    const { survivors, rejection, weighers } = begin(hosts, request, round);
    const shares = survivors.map(() => new Map<string, number>());
    const { totals } = weighHosts(weighers, settings, survivors, request, bounds, (weigher, terms) => {
      for (const [index, share] of shares.entries()) {
        const term = terms[index];
        if (term) share.set(weigher, (share.get(weigher) ?? 0) + term);
      }
    });
    const places = new Map(survivors.map((host, place) => [host, place]));
    return hosts.map((host) => {
      const place = places.get(host);
      if (place === undefined) return { host: host.name, rejectedBy: rejection(host) as string };
      return { host: host.name, weight: totals[place] as number, contributions: shares[place] as Map<string, number> };
    });
  }

  function limitsSetOn(host: HostView, request: RequestView, round = 0, rejection = screen(request, round)): Limit[] {
    if (request.force_hosts.length > 0) return [];
    const rejectedBy = rejection(host);
    // An ignored host reaches no filter, and gets -1.
    const stop = rejectedBy === undefined ? filters.length : filters.findIndex(({ name }) => name === rejectedBy);
    const limits: Limit[] = [];
    for (const [filter, { limit, evenOnFailure }] of FILTER_LIMITS) {
      const place = filters.findIndex(({ name }) => name === filter);
      if (place >= 0 && (place < stop || (place === stop && evenOnFailure))) limits.push(limit);
    }
    return limits;
  }

  return {
    order,
    explain,
    limitsSetOn,
    sift: (hosts, request, round = 0) => begin(hosts, request, round),
    screen,
    weigh,
  };
}

interface PickWindows {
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
