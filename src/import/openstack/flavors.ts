import { type ReleaseName, releaseOf } from '../../nova/releases.ts';
import type { Flavor } from '../../nova/views.ts';
import { type Demand, demandOf } from '../../resources/demand.ts';
import type { FlavorEntry, ServerEntry } from '../../scenario/types.ts';
import type { Amounts } from './capacity.ts';
import type { Collected } from './collect.ts';
import { compact } from './hosts.ts';
import { commandFor } from './kinds.ts';
import { merge } from './merge.ts';
import { Names } from './names.ts';
import type { Notes } from './notes.ts';
import type { Entry } from './records.ts';

type Sized = Pick<ServerEntry, 'flavor' | 'volume'>;

/** What one server takes, with its dedicated CPUs counted among `VCPU`. */
export interface Needs {
  /** In Placement. */
  readonly allocated: Amounts;
  /** As the hypervisor counts it, which is by the flavor's own sizes. */
  readonly tracked: Amounts;
  readonly pinned: number;
}

export interface StandIn extends Amounts {
  readonly isPinned?: boolean;
}

const NO_PROPERTIES = {};
const CELL_SPECS =
  /^hw:(cpu_policy|cpu_thread_policy|emulator_threads_policy|numa_.*|mem_page_size)$|^resources.*:PCPU$/;

/** The cloud's flavors, and those made up for servers that none of them describes. */
export class Flavors {
  readonly entries = new Map<string, FlavorEntry>();
  private readonly names = new Names();
  private readonly byId = new Map<string, string>();
  private readonly byName = new Map<string, string | undefined>();
  private readonly madeUp = new Map<string, string>();
  /** `demandOf` remembers its answer for each of these. */
  private readonly resolved = new Map<string, Flavor>();
  private readonly release: ReleaseName;
  private readonly notes: Notes;
  readonly hasResources: boolean;
  readonly askForCpuInfo: boolean;
  readonly askForCells: boolean;
  /** Some flavor is pinned, and may be sent to a host that has only `VCPU`. */
  readonly fallBack: boolean;

  constructor(collected: Collected, release: ReleaseName, notes: Notes) {
    this.release = release;
    this.hasResources = releaseOf(release).has.resources;
    this.notes = notes;
    for (const flavor of merge('flavor', collected.flavor, ({ id, name }) => id ?? name).values()) {
      const { id, properties = {} } = flavor;
      const name = this.names.take(flavor.name, id);
      if (name !== flavor.name) notes.add('flavors with a repeated or unprintable name were renamed: {}.', name);
      if (flavor.swap === undefined || !flavor.properties) {
        const lacking = [flavor.swap === undefined ? 'swap' : [], flavor.properties ? [] : 'extra specs'].flat();
        notes.add(
          `the list does not show the ${lacking.join(' and ')} of {}, so none was taken. ${commandFor('flavor')} does, and so does "nova flavor-list --all --extra-specs".`,
          name,
        );
      }
      if (id !== undefined) this.byId.set(id, name);
      // A name that two flavors share identifies neither.
      this.byName.set(flavor.name, this.byName.has(flavor.name) ? undefined : name);
      this.entries.set(
        name,
        compact({
          vcpus: flavor.vcpus,
          memory_mb: flavor.ram,
          root_gb: flavor.disk,
          ephemeral_gb: flavor.ephemeral || undefined,
          swap: flavor.swap || undefined,
          extra_specs: Object.keys(properties).length > 0 ? properties : undefined,
        }),
      );
    }
    const specs = [...this.entries.values()].flatMap(({ extra_specs = {} }) => Object.keys(extra_specs));
    const demands = [...this.entries.keys()].map((flavor) => this.demandOf({ flavor }));
    this.askForCpuInfo = specs.some((key) => key.includes('cpu_info'));
    this.askForCells = demands.some(({ cells }) => cells);
    this.fallBack = demands.some(({ hasFallback }) => hasFallback);
  }

  private named(name: string): Flavor {
    const flavor = this.resolved.get(name) ?? {
      name,
      ephemeral_gb: 0,
      swap: 0,
      extra_specs: {},
      ...(this.entries.get(name) as FlavorEntry),
    };
    this.resolved.set(name, flavor);
    return flavor;
  }

  demandOf({ flavor, volume }: Sized): Demand {
    return demandOf(this.release, {
      flavor: this.named(flavor),
      image_properties: NO_PROPERTIES,
      ...(volume && { volume }),
    });
  }

  addSpec(name: string, key: string, value: string): void {
    const flavor = this.entries.get(name) as FlavorEntry;
    this.entries.set(name, { ...flavor, extra_specs: { ...flavor.extra_specs, [key]: value } });
    this.resolved.delete(name);
  }

  needsOf(server: Sized): Needs {
    const { vcpus, memory_mb, root_gb, ephemeral_gb, swap } = this.named(server.flavor);
    const { VCPU, PCPU = 0, MEMORY_MB, DISK_GB } = this.demandOf(server).resources;
    // Placement rounds swap up to whole GiB, and the hypervisor rounds it down.
    const disk = (server.volume ? 0 : root_gb) + ephemeral_gb + Math.floor(swap / 1024);
    return {
      allocated: { VCPU: VCPU + PCPU, MEMORY_MB, DISK_GB },
      tracked: { VCPU: vcpus, MEMORY_MB: memory_mb, DISK_GB: disk },
      pinned: PCPU,
    };
  }

  private makeUp(wanted: string, flavor: FlavorEntry): string {
    const name = this.madeUp.get(wanted) ?? this.names.take(wanted);
    this.madeUp.set(wanted, name);
    this.entries.set(name, flavor);
    return name;
  }

  /** Undefined for a flavor that is deleted or not listed. The ID decides, since a new flavor may reuse a name. */
  of({ flavorId, flavorName = '', volumeBacked }: Entry<'server'>): string | undefined {
    // The `nova` client prints the ID where the other prints the name.
    const named = this.byName.has(flavorName) ? this.byName.get(flavorName) : this.byId.get(flavorName);
    const name = flavorId !== undefined && this.byId.size > 0 ? this.byId.get(flavorId) : named;
    const flavor = name === undefined ? undefined : this.entries.get(name);
    if (this.hasResources || !volumeBacked || !flavor?.root_gb) return name;
    const diskless = this.makeUp(`${name}-volume`, { ...flavor, root_gb: 0 });
    this.notes.add(
      `volumes are modelled only from Train on, so for ${this.release} the servers booted from one got copies of their flavors with no root disk: {}.`,
      diskless,
    );
    return diskless;
  }

  sized({ VCPU, MEMORY_MB, DISK_GB, isPinned }: StandIn): string {
    return this.makeUp(`unknown-${isPinned ? 'pinned-' : ''}${VCPU}c-${MEMORY_MB}m-${DISK_GB}g`, {
      vcpus: VCPU,
      memory_mb: MEMORY_MB,
      root_gb: DISK_GB,
      ...(isPinned && { extra_specs: { 'hw:cpu_policy': 'dedicated' } }),
    });
  }

  /** A copy that asks for no topology. On a host with no shared CPUs it must ask for none of those either. */
  withoutCells(name: string, hasSharedCpus: boolean): string {
    const { extra_specs = {}, ...sizes } = this.entries.get(name) as FlavorEntry;
    const kept = Object.fromEntries(Object.entries(extra_specs).filter(([key]) => !CELL_SPECS.test(key)));
    return hasSharedCpus
      ? this.makeUp(`${name}-no-cells`, { ...sizes, extra_specs: kept })
      : this.makeUp(`${name}-no-cpus`, { ...sizes, extra_specs: { ...kept, 'resources:VCPU': '0' } });
  }
}
