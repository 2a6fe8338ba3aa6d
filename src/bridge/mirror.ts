// Nova's own state, in the shape that the model's monitors read. So a property has one meaning on both.

import { isDeepStrictEqual } from 'node:util';
import type { Allocation, Claim } from '../../actors/claims.ts';
import { totalOf } from '../../actors/compute/books.ts';
import { migrationName } from '../../actors/copies.ts';
import { LAUNCHED } from '../../actors/database/instance.ts';
import { MIGRATIONS_OF } from '../../actors/database/migrations.ts';
import { DISABLED, HOST_OF, MEMBERS, SERVERS_ON } from '../../actors/database/tables.ts';
import { REFUSED } from '../../actors/database/updates.ts';
import { bootOf, type CloudStore, computeProcess, type Deployment } from '../../actors/deployment.ts';
import { LIFE, lifeOf, MIGRATION } from '../../actors/move-roles.ts';
import { including } from '../../actors/names.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { HYPERVISOR, INSTANCE, instanceAt, PROVIDER, TICKET, TRACKER, type TrackerMemory } from '../../actors/roles.ts';
import type { VmState } from '../../actors/vm-states.ts';
import type { ActorView } from '../kernel/effects.ts';
import { Key } from '../kernel/keys.ts';
import type { Address, AnyTable, Resident, Table } from '../kernel/roles.ts';
import type { Flavor } from '../nova/views.ts';
import { addResources, NO_RESOURCES } from '../resources/capacity.ts';
import type { Gate, HostRecords, NovaState, ServerRecords } from './protocol.ts';
import { NovaError } from './puppet.ts';

const STATES: Readonly<Record<string, VmState>> = {
  building: 'building',
  active: 'active',
  resized: 'resized',
  shelved: 'shelved',
  shelved_offloaded: 'shelved_offloaded',
  error: 'error',
  deleted: 'terminated',
};

/** The API looks for a server in the cell that it is mapped to, and until then among the build requests. */
function stateOf(records: ServerRecords | undefined): VmState {
  if (!records) return 'unborn';
  const { mapped, requested, row } = records;
  if (row?.deleted) return 'destroyed';
  if (!row) return requested ? 'requested' : 'withdrawn';
  if (!mapped) return requested ? 'created' : 'orphaned';
  const state = STATES[row.vm_state];
  if (!state)
    throw new NovaError(`On Nova, ${records.name} is in the state "${row.vm_state}", which no property can judge.`);
  return state;
}

function allocationsOn({ allocations }: NovaState, host: string): Allocation[] {
  const held = new Map<string, Allocation['resources']>();
  for (const [provider, consumer, resource, used] of allocations) {
    if (provider === host && consumer)
      held.set(consumer, { ...(held.get(consumer) ?? NO_RESOURCES), [resource]: used });
  }
  return [...held.keys()].sort().map((consumer) => ({ consumer, resources: held.get(consumer) ?? NO_RESOURCES }));
}

type Entry = readonly [family: AnyTable | Resident, name: string, value: unknown];

const hostsHeldBy = ({ allocations }: NovaState, consumer: string): string[] =>
  [...new Set(allocations.flatMap(([on, by]) => (by === consumer ? on : [])))].sort();

const flavorOf = (env: Deployment, server: string, name = ''): Flavor =>
  env.flavors.get(name) ?? bootOf(env, server).flavor;

/** Nova's lists do not say what each entry added to the sums, so all that they do not explain is `extra`. */
function booksOf(env: Deployment, records: HostRecords): Pick<TrackerMemory, 'tracked' | 'moves'> {
  const claimOf = (server: string): Claim => ({ server, flavor: bootOf(env, server).flavor });
  const tracked = records.tracked_instances.map((server) => ({ ...claimOf(server), building: false }));
  const extra = addResources(records.tracked, totalOf(env, tracked), -1);
  return { tracked, moves: { moving: records.tracked_migrations.map(claimOf), extra, inStatistics: [] } };
}

function* entriesOfMoves(env: Deployment, state: NovaState): Generator<Entry> {
  for (const server of env.servers.keys()) {
    const own = state.migrations.filter((each) => each.server === server);
    const refused = state.refused.flatMap((each) => (each.split(/ (.*)/)[1] === server ? each.split(' ', 1) : []));
    yield [MIGRATIONS_OF, server, { made: own.length, deleted: own.filter(({ deleted }) => deleted).length }];
    yield [REFUSED, server, refused];
  }
  for (const { number, status, deleted: _, ...fields } of state.migrations) {
    const name = migrationName(fields.server, number);
    yield [MIGRATION, name, { value: status, context: { fields } }];
    yield [ALLOCATED_ON, name, hostsHeldBy(state, name)];
  }
  for (const [host, { life }] of Object.entries(state.hosts))
    yield [LIFE, host, { value: life, context: { queuedFor: [] } }];
}

function* entriesOf(env: Deployment, state: NovaState, broken: ReadonlySet<string>): Generator<Entry> {
  const serversOn = new Map<string | null, string[]>();
  const byName = new Map(state.servers.map((records) => [records.name, records]));
  for (const name of [...env.servers.keys()].sort()) {
    const records = byName.get(name);
    const live = records?.row?.deleted ? null : records?.row;
    const { host = null, task = null } = live ?? {};
    const fault = live?.fault.name ? live.fault : null;
    const context = {
      name,
      flavor: flavorOf(env, name, records?.row?.flavor),
      host,
      task,
      fault,
      buried: records?.row?.buried ?? false,
      queuedForDelete: records?.queued ?? false,
      ...(env.hasMoves && records?.row?.launched && { launched: LAUNCHED }),
      ...(live?.cells && { cells: live.cells }),
    };
    const refusal = state.refusals[name] ?? null;
    yield [INSTANCE, name, { value: stateOf(records), context }];
    yield [TICKET, name, { value: refusal === null ? 'accepted' : 'refused', context: { refusal } }];
    yield [HOST_OF, name, host];
    yield [ALLOCATED_ON, name, hostsHeldBy(state, name)];
    serversOn.set(host, [...(serversOn.get(host) ?? []), name]);
  }
  for (const [host, records] of Object.entries(state.hosts)) {
    const { guests, domains, failed_builds: failedBuilds, cells } = records;
    const claims = guests.map((server) => ({
      server,
      flavor: flavorOf(env, server, domains[server]?.flavor),
      ...(domains[server]?.running === false && { isStopped: true }),
      ...(domains[server]?.cells && { cells: domains[server].cells }),
    }));
    const books = { ...(env.hasMoves ? booksOf(env, records) : { tracked: [] }), ...(cells && { cells }) };
    yield [PROVIDER, host, { value: 'enabled', context: { host, allocations: allocationsOn(state, host) } }];
    yield [HYPERVISOR, host, { value: broken.has(host) ? 'broken' : 'healthy', context: { host, guests: claims } }];
    yield [TRACKER, host, { value: 'inGoodStanding', context: { host, ...books, failedBuilds } }];
    yield [SERVERS_ON, host, serversOn.get(host) ?? []];
    yield [DISABLED, host, state.disabled.includes(host)];
  }
  for (const group of env.groups.keys()) {
    const members = state.members.flatMap(([of, server]) => (of === group && env.servers.has(server) ? server : []));
    yield [MEMBERS, group, members.sort()];
  }
  if (env.hasMoves) yield* entriesOfMoves(env, state);
}

export class Mirror implements CloudStore {
  readonly env: Deployment;
  readonly #entries = new Map<AnyTable | Resident, Map<string, unknown>>();

  constructor(env: Deployment) {
    this.env = env;
  }

  /**
   * Returns what changed. The conductor maps a row to its cell before it finds that the server was deleted, and then
   * destroys it. For those few calls the server shows again, which counts only if it outlasts the conductor's work.
   */
  update(state: NovaState, broken: ReadonlySet<string>, unsettled: ReadonlySet<string>): Key[] {
    const isHidden = ({ name }: ServerRecords): boolean =>
      unsettled.has(name) && ['withdrawn', 'orphaned'].includes(this.actor(instanceAt(name)).value);
    const servers = state.servers.map((records) => (isHidden(records) ? { ...records, mapped: false } : records));
    const changed = [...entriesOf(this.env, { ...state, servers }, broken)].filter(
      ([family, name, value]) => !isDeepStrictEqual(this.#entriesOf(family).get(name), value),
    );
    for (const [family, name, value] of changed) this.#entriesOf(family).set(name, value);
    return changed.map(([family, name]) => new Key(0, family, name, '', undefined));
  }

  /** Puts these casts in their hosts' queues, which are read only at rest. The next update empties them. */
  queue(casts: readonly Gate[]): void {
    for (const host of this.env.hasMoves ? this.env.hosts.keys() : []) {
      const servers = casts.flatMap(({ takers, server }) => (takers?.includes(computeProcess(host)) && server) || []);
      this.#entriesOf(LIFE).set(host, { value: lifeOf(this, host), context: { queuedFor: including([], servers) } });
    }
  }

  get<Value>(table: Table<Value, Deployment>, name: string): Value {
    const entries = this.#entriesOf(table);
    return entries.has(name) ? (entries.get(name) as Value) : table.initial(name, this.env);
  }

  set<Value>(table: Table<Value, Deployment>, name: string, value: Value): void {
    this.#entriesOf(table).set(name, value);
  }

  isInWatchedState(address: Address<Resident>): boolean {
    return this.actor(address).value === address.role.watchedState;
  }

  actor<R extends Resident>({ role, name }: Address<R>): ActorView<R> {
    const actor = this.#entriesOf(role).get(name);
    if (!actor) throw new Error(`Nova's state has nothing for ${role.name}(${name})`);
    return actor as ActorView<R>;
  }

  emit(): void {
    throw new Error('a monitor has no effects');
  }

  #entriesOf(family: AnyTable | Resident): Map<string, unknown> {
    const entries = this.#entries.get(family) ?? new Map<string, unknown>();
    this.#entries.set(family, entries);
    return entries;
  }
}
