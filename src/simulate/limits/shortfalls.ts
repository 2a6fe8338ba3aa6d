// Matches the servers of a plan to hosts as well as can be done, and tells who is left over.

import { objectionToFlavor } from '../../../actors/api/validation.ts';
import { isPolicySupported } from '../../../actors/conductor/rules.ts';
import { hostOf } from '../../../actors/deployment.ts';
import { groupBy } from '../../base/lists.ts';
import type { Model } from '../../cloud/compile.ts';
import type { Host } from '../../nova/topology.ts';
import { addServers, NO_QUOTA_USAGE } from '../../resources/quota.ts';
import { keepsMemberQuota, keepsPolicy, keepsQuota } from './enforced.ts';
import { connect, type Edge, fill, type Junction, junction, reachable } from './flow.ts';
import { Hosts, least, type Room, roomFor } from './hosts.ts';
import type { Arrival, Plan } from './plan.ts';

interface Obstacle {
  /** What is said of the host, or else a clause of its own. */
  readonly why: string;
  readonly host?: string;
}

/** Servers that compete for the same places, of which there are too few. */
export interface Shortfall {
  readonly arrivals: readonly Arrival[];
  readonly failures: number;
  readonly obstacles: readonly Obstacle[];
}

/** Servers that ask for the same. */
interface Kind {
  readonly arrivals: readonly Arrival[];
  readonly first: Arrival;
  readonly open: Map<Host, Room>;
  readonly shut: Obstacle[];
}

const kindOf = ({ spec: { name: _, initial_cells: _cells, flavor, group, ...spec }, verb, step }: Arrival): string =>
  JSON.stringify([verb, step, flavor.name, group?.name, spec]);

class Matching {
  readonly #model: Model;
  readonly #plan: Plan;
  readonly #hosts: Hosts;
  readonly #rulesHold: boolean;

  constructor(model: Model, plan: Plan, rulesHold: boolean) {
    this.#model = model;
    this.#plan = plan;
    this.#hosts = new Hosts(model, plan);
    this.#rulesHold = rulesHold;
  }

  shortfalls(): Shortfall[] {
    const kinds = [...groupBy(this.#plan.arrivals, kindOf).values()].flatMap((arrivals) => this.#kind(arrivals) ?? []);
    const doomed = kinds.filter(({ open }) => open.size === 0);
    const alike = groupBy(doomed, ({ shut, first }) => JSON.stringify([first.verb === 'boot', shut]));
    return [
      ...[...alike.values()].map((some) => {
        const arrivals = some.flatMap((kind) => kind.arrivals);
        return { arrivals, failures: arrivals.length, obstacles: some[0]?.shut ?? [] };
      }),
      ...this.#match(kinds.filter(({ open }) => open.size > 0)),
    ];
  }

  #quotaRoom(boots: readonly Arrival[]): Room {
    const { quota } = this.#model.env.settings;
    const project = boots[0]?.spec.project_id;
    const used = this.#plan.stayers
      .filter(({ project_id }) => project_id === project)
      .reduce((usage, { flavor }) => addServers(usage, flavor, 1), NO_QUOTA_USAGE);
    const limitOf = (name: string): number => quota[name as keyof typeof used];
    return roomFor(
      boots.map(({ spec }) => ({ count: 1, each: { ...addServers(NO_QUOTA_USAGE, spec.flavor, 1) } })),
      (name) => (limitOf(name) < 0 ? Infinity : limitOf(name) - used[name as keyof typeof used]),
      (name) => `quota.${name} is ${limitOf(name)} for the project ${project}`,
    );
  }

  #memberRoom({ spec: { group } }: Arrival): Room {
    const limit = this.#model.env.settings.quota.server_group_members;
    if (!group || limit < 0) return least([]);
    const used = this.#plan.stayers.filter((each) => each.group?.name === group.name).length;
    return {
      count: Math.max(limit - used, 0),
      why: `quota.server_group_members is ${limit} for the group ${group.name}`,
    };
  }

  /** Why the request fails before any host is looked at. `needed` is the fewest servers with which it is content. */
  #refusal(first: Arrival, needed: number): string | undefined {
    const { env, scenario } = this.#model;
    const { spec, verb, step } = first;
    if (!isPolicySupported(env, spec)) return `no enabled filter or weigher serves the policy ${spec.group?.policy}`;
    if (verb === 'boot') {
      const objection = objectionToFlavor(env, { server: spec.name, flavor: spec.flavor });
      if (objection) return `the API refuses the flavor ${spec.flavor.name} with ${objection}`;
      const room = least([this.#quotaRoom(Array(needed).fill(first)), this.#memberRoom(first)]);
      return room.count < needed ? room.why : undefined;
    }
    const source = hostOf(env, spec.initial_host as string);
    if (verb === 'live_migrate' && this.#plan.is(source, 'down', step)) return `${source.name} is down`;
    const staysUp = !env.hostsCanCrash && !scenario.faults.restarts && this.#plan.is(source, 'up', step);
    return verb === 'evacuate' && staysUp ? `${source.name} is up, so Nova refuses to evacuate it` : undefined;
  }

  /** `undefined` for servers that may find a place which they need not keep. */
  #kind(arrivals: readonly Arrival[]): Kind | undefined {
    const [{ env }, hosts] = [this.#model, this.#hosts];
    const first = arrivals[0] as Arrival;
    const { spec, verb, step } = first;
    if (verb === 'resize' && env.settings.DEFAULT.allow_resize_to_same_host) return undefined;
    const needed = verb === 'boot' ? (spec.min_count ?? spec.siblings ?? 1) : 1;
    const kind: Kind = { arrivals, first, open: new Map(), shut: [] };
    const refusal = this.#refusal(first, needed);
    if (refusal) return { ...kind, shut: [{ why: refusal }] };

    const barrier = hosts.barrierFor(first);
    const drained = new Set(this.#plan.drainedFrom(step));
    const bars: Obstacle[] = [];
    let scheduled = 0;
    for (const host of new Set([...drained, ...env.hosts.values()])) {
      if (host.name === spec.initial_host) continue;
      const barred = barrier(host);
      if (barred) {
        for (const list of [kind.shut, bars]) list.push({ host: host.name, why: barred });
        continue;
      }
      const roomBy = (byClaim: boolean): Room =>
        hosts.roomOn(host, [{ count: arrivals.length + needed, each: hosts.takenBy(first, host, byClaim) }]);
      const inGroup = hosts.groupRoomOn(host, first);
      const seen = least([roomBy(false), ...(hosts.runsGroupFilter(first) ? [inGroup] : [])]);
      scheduled += seen.count;
      bars.push({ host: host.name, why: seen.why });
      const failure = hosts.isShutByStayers(host, first) ? inGroup.why : hosts.failureOn(host, first);
      const room = failure
        ? { count: 0, why: failure }
        : least([roomBy(true), hosts.cellRoomOn(host, first, arrivals.length)]);
      if (room.count === 0) kind.shut.push({ host: host.name, why: room.why });
      else if (drained.has(host)) return undefined;
      else kind.open.set(host, room);
      // With a host for every server of the plan, further hosts change nothing.
      if (kind.open.size >= this.#plan.arrivals.length + needed && spec.group?.policy !== 'affinity') break;
    }
    if (needed > 1 && scheduled < needed && !env.flow.settlesForSome) {
      const why = `one request needs ${needed} places or fails as a whole, and finds ${scheduled} at most`;
      return { ...kind, open: new Map(), shut: [{ why }, ...bars] };
    }
    return kind.open.size + kind.shut.length > 0 ? kind : { ...kind, shut: [{ why: 'there is no other host' }] };
  }

  #keepsPolicy(members: readonly Arrival[]): boolean {
    const { env, scenario } = this.#model;
    const listsAreTrue = !env.hasMoves && !scenario.faults.lost_messages && !scenario.faults.restarts;
    return this.#rulesHold || keepsPolicy(env, members, (each) => listsAreTrue && this.#hosts.runsGroupFilter(each));
  }

  /** Servers flow through their project's quota, their group's quota and their group's share of a host, into that host. */
  #match(kinds: readonly Kind[]): Shortfall[] {
    const [{ env }, hosts] = [this.#model, this.#hosts];
    const [source, sink] = [junction<Obstacle>(), junction<Obstacle>()];
    const arrivalsOf = (some: readonly Kind[]): Arrival[] => some.flatMap(({ arrivals }) => arrivals);
    const groupOf = ({ first }: Kind): string => first.spec.group?.name ?? '';
    const roomAmong = (host: Host, some: readonly Kind[]): Room =>
      hosts.roomOn(
        host,
        some.map(({ first, arrivals }) => ({ count: arrivals.length, each: hosts.takenBy(first, host) })),
      );
    const takers = (some: readonly Kind[]): [Host, Kind[]][] =>
      [
        ...groupBy(
          some.flatMap((kind) => [...kind.open.keys()].map((host) => ({ host, kind }))),
          ({ host }) => host.name,
        ),
      ].map(([name, pairs]) => [hostOf(env, name), pairs.map(({ kind }) => kind)]);
    const before = (next: Junction<Obstacle>, { count, why }: Room, host: Host): Junction<Obstacle> => {
      const made = junction<Obstacle>();
      connect(made, next, count, { why, host: host.name });
      return made;
    };
    const atHost = new Map(takers(kinds).map(([host, some]) => [host, before(sink, roomAmong(host, some), host)]));
    const atKind = new Map(kinds.map((kind) => [kind, junction<Obstacle>()]));
    const togetherRooms = new Map<string, Room>();
    for (const [group, members] of groupBy(kinds, groupOf)) {
      const { first } = members[0] as Kind;
      const isKept = first.spec.group !== undefined && this.#keepsPolicy(arrivalsOf(members));
      const places = takers(members);
      for (const [host, some] of places) {
        const inHost = atHost.get(host) as Junction<Obstacle>;
        const entry = isKept ? before(inHost, hosts.groupRoomOn(host, first), host) : inHost;
        for (const kind of some) {
          const { count, why } = kind.open.get(host) as Room;
          connect(atKind.get(kind) as Junction<Obstacle>, entry, count, { why, host: host.name });
        }
      }
      if (!isKept || first.spec.group?.policy !== 'affinity' || env.hasMoves) continue;
      const count = Math.max(
        ...places.map(([host, some]) => Math.min(roomAmong(host, some).count, arrivalsOf(some).length)),
      );
      togetherRooms.set(group, {
        count,
        why: `the affinity group ${group} keeps to one host, and none has room for more`,
      });
    }

    const supplies = new Map<Kind, Edge<Obstacle>[]>();
    const upstream = new Set([source]);
    const after = (from: Junction<Obstacle>, { count, why }: Room): Edge<Obstacle> => {
      const edge = connect(from, junction<Obstacle>(), count, { why });
      upstream.add(edge.to);
      return edge;
    };
    for (const ofProject of groupBy(kinds, ({ first }) =>
      first.verb === 'boot' ? ` ${first.spec.project_id}` : '',
    ).values()) {
      const boots = arrivalsOf(ofProject).filter(({ verb }) => verb === 'boot');
      const isCounted = boots.length > 0 && (this.#rulesHold || keepsQuota(env, boots));
      const quota = after(source, isCounted ? this.#quotaRoom(boots) : least([]));
      for (const [group, members] of groupBy(ofProject, groupOf)) {
        const { first } = members[0] as Kind;
        const joins = first.verb === 'boot' && (this.#rulesHold || keepsMemberQuota(env, arrivalsOf(members)));
        const share = after(
          quota.to,
          least([togetherRooms.get(group) ?? least([]), ...(joins ? [this.#memberRoom(first)] : [])]),
        );
        for (const kind of members)
          supplies.set(kind, [
            connect(share.to, atKind.get(kind) as Junction<Obstacle>, kind.arrivals.length),
            share,
            quota,
          ]);
      }
    }
    fill(source, sink);

    const leftOf = (kind: Kind): number => supplies.get(kind)?.[0]?.spare ?? 0;
    let found: { kinds: Set<Kind>; full: Set<Obstacle> }[] = [];
    for (const kind of kinds.filter(leftOf)) {
      const reached = reachable(atKind.get(kind) as Junction<Obstacle>, (each) => each === sink || upstream.has(each));
      const quota = supplies.get(kind)?.find(({ spare, label }) => spare === 0 && label);
      const byQuota = reached.has(sink) && quota;
      const rivals = kinds.filter((other) =>
        byQuota ? supplies.get(other)?.includes(byQuota) : reached.has(atKind.get(other) as Junction<Obstacle>),
      );
      const edges = [...reached.keys()].flatMap((each) => (upstream.has(each) || each === sink ? [] : each.edges));
      const full = byQuota ? [byQuota] : edges.filter(({ to }) => !reached.has(to));
      const joined = found.filter((each) => rivals.some((rival) => each.kinds.has(rival)));
      const obstacles = [...full.flatMap(({ label }) => label ?? []), ...(byQuota ? [] : kind.shut)];
      found = [
        ...found.filter((each) => !joined.includes(each)),
        {
          kinds: new Set([...joined.flatMap((each) => [...each.kinds]), ...rivals]),
          full: new Set([...joined.flatMap((each) => [...each.full]), ...obstacles]),
        },
      ];
    }
    return found.map(({ kinds: some, full }) => ({
      arrivals: arrivalsOf([...some]),
      failures: [...some].reduce((sum, kind) => sum + leftOf(kind), 0),
      obstacles: [...full],
    }));
  }
}

/** With `rulesHold`, no race is taken to get past a policy or a quota. */
export const shortfallsOf = (model: Model, plan: Plan, rulesHold: boolean): Shortfall[] =>
  new Matching(model, plan, rulesHold).shortfalls();
