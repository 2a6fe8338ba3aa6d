import type { FlavorEntry } from '../../scenario/types.ts';
import { type Collected, merge } from './collect.ts';
import { compact } from './hosts.ts';
import { commandFor } from './kinds.ts';
import { Names } from './names.ts';
import type { Notes } from './notes.ts';
import type { Entry } from './records.ts';
import type { Amounts } from './usage.ts';

/** The cloud's flavors, and those made up for servers that none of them describes. */
export class Flavors {
  readonly entries = new Map<string, FlavorEntry>();
  private readonly names = new Names();
  private readonly byId = new Map<string, string>();
  private readonly byName = new Map<string, string | undefined>();
  private readonly madeUp = new Map<string, string>();
  private readonly notes: Notes;

  constructor(collected: Collected, notes: Notes) {
    this.notes = notes;
    for (const flavor of merge('flavor', collected.flavor, ({ id, name }) => id ?? name).values()) {
      const { id, properties = {} } = flavor;
      const name = this.names.take(flavor.name, id);
      if (name !== flavor.name) notes.add('flavors with a repeated or unprintable name were renamed: {}.', name);
      if (flavor.swap === undefined || !flavor.properties) {
        notes.add(
          `swap and extra specs are not listed for {}, and were taken as none. ${commandFor('flavor')} gives them.`,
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
  }

  private makeUp(wanted: string, flavor: FlavorEntry): string {
    const name = this.madeUp.get(wanted) ?? this.names.take(wanted);
    this.madeUp.set(wanted, name);
    this.entries.set(name, flavor);
    return name;
  }

  /** Undefined for a flavor that is deleted or not listed. The ID decides, since a new flavor may reuse a name. */
  of({ flavorId, flavorName = '', volumeBacked }: Entry<'server'>): string | undefined {
    const name = flavorId !== undefined && this.byId.size > 0 ? this.byId.get(flavorId) : this.byName.get(flavorName);
    const flavor = name === undefined ? undefined : this.entries.get(name);
    if (!volumeBacked || !flavor?.root_gb) return name;
    const diskless = this.makeUp(`${name}-volume`, { ...flavor, root_gb: 0 });
    this.notes.add(
      'servers booted from a volume use no root disk, so they got copies of their flavors without one: {}.',
      diskless,
    );
    return diskless;
  }

  sized({ VCPU, MEMORY_MB, DISK_GB }: Amounts): string {
    return this.makeUp(`unknown-${VCPU}c-${MEMORY_MB}m-${DISK_GB}g`, {
      vcpus: VCPU,
      memory_mb: MEMORY_MB,
      root_gb: DISK_GB,
    });
  }

  get askForCpuInfo(): boolean {
    return [...this.entries.values()].some(({ extra_specs = {} }) =>
      Object.keys(extra_specs).some((key) => key.includes('cpu_info')),
    );
  }
}
