// What nova.conf tells the reader of the listings.

import type { RATIOS, Settings } from '../nova/options.ts';
import type { ReleaseName } from '../nova/releases.ts';

/** The sizes of a host's CPU sets. */
export interface CpuSets {
  readonly shared: number;
  readonly dedicated: number;
  /** They come from `vcpu_pin_set`, whose CPUs serve pinned and unpinned guests alike. */
  readonly isLegacy: boolean;
}

export interface PciAlias {
  readonly name: string;
  /** The class under which Placement would count its devices. */
  readonly resourceClass: string | undefined;
  readonly required: readonly string[];
  readonly forbidden: readonly string[];
}

type HostOption = (typeof RATIOS)[number] | `reserved_host_${'cpus' | 'memory_mb' | 'disk_mb'}`;

/** What the file of a single host changes. */
export interface HostConf {
  readonly options: Partial<Pick<Settings['DEFAULT'], HostOption>>;
  /** Null if the file unsets them. */
  readonly cpuSets?: CpuSets | null;
}

export interface Setup {
  readonly release: ReleaseName;
  readonly settings: Settings;
  readonly cpuSets?: CpuSets;
  readonly aliases?: readonly PciAlias[];
  readonly ofHosts?: ReadonlyMap<string, HostConf>;
}
