// What each host could take at best, beside the servers that stay on it.

import { allocationFor, demandFor } from '../../../actors/claims.ts';
import { type Deployment, hostOf } from '../../../actors/deployment.ts';
import { suitsLiveMigration } from '../../../actors/moves/live/conduct.ts';
import { conditionsOf } from '../../../actors/placement/scope.ts';
import { usageWith } from '../../../actors/usage.ts';
import { hostView, requestView } from '../../../actors/views.ts';
import { groupBy } from '../../base/lists.ts';
import type { Model } from '../../cloud/compile.ts';
import type { BootSpec, Host } from '../../nova/topology.ts';
import type { Amounts, GuestCell } from '../../nova/views.ts';
import { createRanker, type Ranker } from '../../ranking/ranker.ts';
import { fitsHost } from '../../resources/capacity.ts';
import { PAGE_KB, usageOfGuests, withGuest } from '../../resources/cells.ts';
import { sumOfAmounts } from '../../resources/devices.ts';
import { fitCells } from '../../resources/fit.ts';
import { capacityIn, claimedOf, limitsOf } from '../../resources/limits.ts';
import { isCheckedLate } from './enforced.ts';
import type { Arrival, Plan } from './plan.ts';

/** Those whose answer no other request can change. */
const STEADY_FILTERS = [
  'AvailabilityZoneFilter',
  'AggregateMultiTenancyIsolation',
  'AggregateTypeAffinityFilter',
  'AggregateInstanceExtraSpecsFilter',
  'AggregateImagePropertiesIsolation',
  'ImagePropertiesFilter',
  'ComputeCapabilitiesFilter',
];

/** A capability such as `free_ram_mb` changes as servers come and go. */
const ABOUT_USAGE = /^(capabilities:)?(\w+_used|free_\w+|num_\w+|failed_builds)\b/;

/** How many more a host or a quota takes, and the words for why it takes no more. */
export interface Room {
  readonly count: number;
  readonly why: string;
}

export const least = (rooms: readonly Room[]): Room =>
  rooms.reduce((best, room) => (room.count < best.count ? room : best), { count: Infinity, why: '' });

interface Lot {
  readonly count: number;
  readonly each: Amounts;
}

/** An upper bound on how many of the lots' servers fit together: in each resource, the smallest go first. */
export function roomFor(lots: readonly Lot[], free: (name: string) => number, why: (name: string) => string): Room {
  const fitting = (name: string): number => {
    let [left, total] = [Math.max(free(name), 0), 0];
    const sizes = lots.map(({ count, each }) => [each[name] ?? 0, count] as const).sort((a, b) => a[0] - b[0]);
    for (const [size, count] of sizes) {
      const taken = size === 0 ? count : Math.min(count, Math.floor(left / size));
      [left, total] = [left - taken * size, total + taken];
    }
    return total;
  };
  const names = new Set(lots.flatMap(({ each }) => Object.keys(each)));
  return least([...names].map((name) => ({ count: fitting(name), why: why(name) })));
}

const PINS = 'dedicated CPUs';
const pinsIn = (cells: readonly Pick<GuestCell, 'dedicated'>[] = []): number =>
  cells.reduce((sum, { dedicated }) => sum + dedicated, 0);
const asDevices = (pools: Amounts = {}): Amounts =>
  Object.fromEntries(Object.entries(pools).map(([alias, count]) => [`${alias} devices`, count]));

export class Hosts {
  readonly #env: Deployment;
  readonly #plan: Plan;
  /** Those that are enabled, and that no plugin replaces. */
  readonly #filters: readonly string[];
  readonly #stayers: Map<string, BootSpec[]>;
  readonly #members: Map<string, BootSpec[]>;
  readonly #free = new Map<Host, Amounts>();
  readonly #rankers: readonly [steady: Ranker, withoutCapabilities: Ranker];

  constructor({ env, options }: Model, plan: Plan) {
    const { filter_scheduler, DEFAULT } = env.settings;
    this.#env = env;
    this.#plan = plan;
    this.#filters = filter_scheduler.enabled_filters.filter((name) => !options.plugins?.used.filters.includes(name));
    this.#stayers = groupBy(plan.stayers, ({ initial_host }) => initial_host as string);
    this.#members = groupBy(env.servers.values(), ({ group }) => group?.name ?? '');
    const rankerOf = (names: readonly string[]): Ranker =>
      createRanker(
        {
          ...filter_scheduler,
          enabled_filters: names.filter((name) => this.#filters.includes(name)),
          weight_classes: [],
        },
        { release: env.release, defaultZone: DEFAULT.default_availability_zone },
      );
    this.#rankers = [rankerOf(STEADY_FILTERS), rankerOf(STEADY_FILTERS.slice(0, -1))];
  }

  runs(filter: string, { verb, spec }: Arrival): boolean {
    return this.#filters.includes(filter) && (verb !== 'boot' || spec.forced_host === undefined);
  }

  runsGroupFilter(arrival: Arrival): boolean {
    const isAffinity = arrival.spec.group?.policy === 'affinity';
    return this.runs(isAffinity ? 'ServerGroupAffinityFilter' : 'ServerGroupAntiAffinityFilter', arrival);
  }

  /** Gives the reason why the scheduler never sends this server to a host, if there is one. */
  barrierFor(arrival: Arrival): (host: Host) => string | undefined {
    const [env, plan] = [this.#env, this.#plan];
    const { verb, step } = arrival;
    const spec = verb === 'boot' ? arrival.spec : { ...arrival.spec, forced_host: undefined };
    const only = spec.forced_host ?? spec.requested_host;
    const conditions = env.hasPlacement ? conditionsOf(env, spec) : [];
    const ranker = this.#rankers[Object.keys(spec.flavor.extra_specs).some((key) => ABOUT_USAGE.test(key)) ? 1 : 0];
    const screen = ranker.screen(requestView(env.release, spec.name, spec, null));
    const homes = this.#homesOf(arrival);
    const { resources, unpinned, cells } = demandFor(env, { server: spec.name, flavor: spec.flavor });
    return (host) => {
      if (only !== undefined && only !== host.name) return 'is not the host that the request names';
      for (const state of ['disabled', 'down'] as const)
        if (this.runs('ComputeFilter', arrival) && plan.is(host, state, step)) return `is ${state}`;
      const unmet = conditions.find(({ holds }) => !holds(host))?.unmet;
      if (unmet) return unmet;
      const filter = screen(
        hostView(host, { usage: usageWith(env, host.name, []), disabled: false, expired: false }, []),
      );
      if (filter) return `fails ${filter}`;
      if (homes && !homes.has(host.name)) return `has no member of the affinity group ${spec.group?.name}`;
      if (cells && !host.numa && this.runs('NUMATopologyFilter', arrival)) return 'has no NUMA cells';
      const isTooSmall = [resources, unpinned].every((wanted) => !wanted || !fitsHost(host, host.leaked, wanted));
      return env.hasPlacement && isTooSmall ? `cannot hold the flavor ${spec.flavor.name}` : undefined;
    };
  }

  /** Why the server fails on a host that the scheduler may pick, if it must. */
  failureOn(host: Host, { verb, step, spec }: Arrival): string | undefined {
    const env = this.#env;
    if (this.#plan.is(host, 'broken', step)) return 'fails every spawn';
    const claim = { server: spec.name, flavor: spec.flavor };
    if (verb === 'live_migrate' && !suitsLiveMigration(env, claim, hostOf(env, spec.initial_host as string), host))
      return demandFor(env, claim).devices
        ? 'takes no live migration with PCI devices'
        : 'has an older or other hypervisor';
    return undefined;
  }

  /** What a server takes of the resources that no order can overcommit. `byClaim` adds those that only the host keeps. */
  takenBy({ spec, verb }: Arrival, host: Host, byClaim = true): Amounts {
    const env = this.#env;
    if (!env.hasPlacement) {
      const claimed = claimedOf(spec.flavor);
      const limits = spec.forced_host === undefined && verb === 'boot' ? limitsOf(env.settings.filter_scheduler) : [];
      return Object.fromEntries(limits.map((limit) => [limit, claimed[limit]]));
    }
    const { resources, hasFallback, cells, devices } = demandFor(env, { server: spec.name, flavor: spec.flavor });
    // It may hold either class of CPU.
    const held = hasFallback ? { ...resources, VCPU: 0, PCPU: 0 } : resources;
    if (!byClaim || env.hasMoves) return held;
    return { ...held, ...asDevices(devices), ...(host.numa && { [PINS]: pinsIn(cells) }) };
  }

  roomOn(host: Host, lots: readonly Lot[]): Room {
    const free = this.#free.get(host) ?? this.#freeOn(host);
    this.#free.set(host, free);
    return roomFor(
      lots,
      (name) => free[name] ?? 0,
      (name) => `runs out of ${name}`,
    );
  }

  /** How many of `count` like guests its cells take. The races of moves can overcommit cells, so with moves there is no limit. */
  cellRoomOn(host: Host, { spec }: Arrival, count: number): Room {
    const env = this.#env;
    const { cells } = demandFor(env, { server: spec.name, flavor: spec.flavor });
    const why = 'runs out of room in its NUMA cells';
    if (!cells || !host.numa || env.hasMoves) return { count: Infinity, why };
    if (cells.length > host.numa.length) return { count: 0, why };
    const rules = { ...env.fitRules, settlesEarly: false, confusesCells: false };
    const [first] = cells as [GuestCell];
    const isEven = cells.every(
      ({ dedicated, memory_mb }) => dedicated === first.dedicated && memory_mb === first.memory_mb,
    );
    // Guests of several cells can be packed in many ways, so their cells are counted one by one.
    if (!isEven || (first.dedicated === 0 && (first.page_kb ?? PAGE_KB.small) === PAGE_KB.small))
      return { count: Infinity, why };
    const stayers = this.#stayers.get(host.name) ?? [];
    let used = usageOfGuests(
      host.numa,
      stayers.map(({ initial_cells }) => ({ cells: initial_cells })),
    );
    for (let fitted = 0; fitted < count * cells.length; fitted++) {
      const found = fitCells(host.numa, used, [first], null, rules);
      if (!found) return { count: Math.floor(fitted / cells.length), why };
      used = withGuest(used, found, 1);
    }
    return { count: Infinity, why };
  }

  /** How many more members of an anti-affinity group the policy allows on the host. */
  groupRoomOn(host: Host, { spec: { group } }: Arrival): Room {
    if (group?.policy !== 'anti-affinity') return { count: Infinity, why: '' };
    const here = this.#stayers.get(host.name)?.filter((each) => each.group?.name === group.name).length ?? 0;
    const most = group.max_server_per_host;
    const why = `${here >= most ? 'already has' : 'may hold only'} ${Math.max(here, most)} of the anti-affinity group ${group.name}`;
    return { count: Math.max(most - here, 0), why };
  }

  /** Members that never move are seen by every filter and every late check. */
  isShutByStayers(host: Host, arrival: Arrival): boolean {
    const isLookedAt = this.runsGroupFilter(arrival) || isCheckedLate(this.#env, arrival);
    return isLookedAt && this.groupRoomOn(host, arrival).count === 0;
  }

  /** The hosts to which the filter keeps an affinity group that always has a member somewhere. */
  #homesOf(arrival: Arrival): Set<string | undefined> | undefined {
    const { group } = arrival.spec;
    if (group?.policy !== 'affinity' || !this.runsGroupFilter(arrival)) return undefined;
    const members = this.#members.get(group.name) ?? [];
    const lasting = [...this.#plan.stayers, ...this.#plan.arrivals.map(({ spec }) => spec)];
    if (!lasting.some((each) => each.group?.name === group.name && each.initial_host)) return undefined;
    return new Set(members.map(({ initial_host, forced_host }) => initial_host ?? forced_host));
  }

  #freeOn(host: Host): Amounts {
    const env = this.#env;
    const held = (this.#stayers.get(host.name) ?? []).map(({ name: server, flavor, initial_cells: cells }) => {
      if (!env.hasPlacement) return claimedOf(flavor);
      const { resources } = allocationFor(env, host.name, { server, flavor, cells });
      return { ...resources, ...asDevices(demandFor(env, { server, flavor }).devices), [PINS]: pinsIn(cells) };
    });
    const used = sumOfAmounts([...held, env.hasPlacement ? host.leaked : {}]);
    const total = { ...capacityIn(env.release, host), ...asDevices(host.pci_devices), [PINS]: pinsIn(host.numa) };
    return Object.fromEntries(Object.entries(total).map(([name, amount]) => [name, amount - (used[name] ?? 0)]));
  }
}
