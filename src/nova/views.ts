export type Policy = 'affinity' | 'anti-affinity' | 'soft-affinity' | 'soft-anti-affinity';

export interface Flavor {
  readonly name: string;
  readonly vcpus: number;
  readonly memory_mb: number;
  readonly root_gb: number;
  readonly ephemeral_gb: number;
  /** In MiB. */
  readonly swap: number;
  readonly extra_specs: Readonly<Record<string, string>>;
}

export interface Aggregate {
  readonly name: string;
  readonly metadata: Readonly<Record<string, string>>;
}

export interface CpuInfo {
  readonly [key: string]: string | number | readonly string[] | CpuInfo;
}

/** One NUMA cell of a host. A host's CPUs are numbered from 0 in the order of its cells, the dedicated ones first. */
export interface HostCell {
  readonly dedicated: number;
  readonly shared: number;
  /** Huge pages included. */
  readonly memory_mb: number;
  readonly pages_2m?: number;
  readonly pages_1g?: number;
}

/** What guests take of one host cell. */
export interface CellUsage {
  /** The dedicated CPUs that are taken, in order. */
  readonly pins: readonly number[];
  /** The guests' CPUs that float over the shared ones. */
  readonly shared: number;
  /** Huge pages included. */
  readonly memory_mb: number;
  readonly pages_2m: number;
  readonly pages_1g: number;
}

/** One NUMA cell of a guest. Its CPUs are all dedicated or all shared. */
export interface GuestCell {
  readonly dedicated: number;
  readonly shared: number;
  readonly memory_mb: number;
  /** A fit replaces a word by the size that it finds. */
  readonly page_kb: number | 'small' | 'large' | 'any' | null;
  /** The host cell that it was fitted to. Before that it is its own index, and -1 once a claim has been aborted. */
  readonly cell: number;
  readonly pins: readonly number[];
}

/** Amounts by name, such as that of a resource class or a PCI alias. */
export type Amounts = Readonly<Record<string, number>>;

/** What a host is, whatever runs on it. */
export interface HostSpec {
  readonly name: string;
  readonly vcpus: number;
  readonly memory_mb: number;
  readonly disk_gb: number;
  readonly cpu_allocation_ratio: number;
  readonly ram_allocation_ratio: number;
  readonly disk_allocation_ratio: number;
  readonly up: boolean;
  readonly aggregates: readonly Aggregate[];
  readonly supported_instances: readonly (readonly string[])[];
  readonly hypervisor_type: string;
  readonly hypervisor_version: number;
  readonly cpu_info: CpuInfo;
  /** These four are there only for a host that declares them. */
  readonly numa?: readonly HostCell[];
  /** Its inventory beyond CPUs, memory and disk. */
  readonly resources?: Amounts;
  readonly traits?: readonly string[];
  /** By alias. */
  readonly pci_devices?: Amounts;
}

/** What a compute node reports as used. The reserved amounts are included. */
export interface HostUsage {
  readonly vcpus_used: number;
  readonly memory_mb_used: number;
  readonly disk_gb_used: number;
  readonly num_instances: number;
  readonly num_io_ops: number;
  readonly failed_builds: number;
  /** One for each cell of `numa`. */
  readonly numa_used?: readonly CellUsage[];
  /** Only for a host with `pci_devices`. */
  readonly pci_used?: Amounts;
  /** Only for Python's classes: the tracker's counts as they are in Nova's `stats`, such as `num_proj_alpha`. */
  readonly tallies?: Amounts;
}

/** A host as one scheduling decision sees it, which may be out of date. */
export interface HostView extends HostSpec, HostUsage {
  readonly disabled: boolean;
  /** The names of the servers that the scheduler believes are on the host. */
  readonly instances: readonly string[];
}

export interface GroupView {
  readonly name?: string;
  readonly policy: Policy;
  readonly max_server_per_host: number;
  readonly members: readonly string[];
  readonly hosts: readonly string[];
}

export interface SchedulerHints {
  readonly same_host?: readonly string[];
  readonly different_host?: readonly string[];
  readonly [hint: string]: string | readonly string[] | undefined;
}

/** Why a server that exists is being placed again. */
export interface MoveView {
  /** That of its migration. An unshelve has none. */
  readonly type: 'resize' | 'migration' | 'live-migration' | 'evacuation' | 'unshelve';
  /** The host that it leaves, and `null` for an unshelve. */
  readonly source: string | null;
  /** The destination that the request names. It is then the only candidate. */
  readonly requested_host: string | null;
}

/** A request as filters and weighers see it. */
export interface RequestView {
  /** The server being placed. */
  readonly server?: string;
  readonly flavor: Flavor;
  readonly project_id: string;
  readonly availability_zone?: string;
  readonly image_properties: Readonly<Record<string, string>>;
  readonly scheduler_hints: SchedulerHints;
  readonly force_hosts: readonly string[];
  readonly ignore_hosts: readonly string[];
  readonly group?: GroupView;
  /** The hosts of earlier attempts, in releases that reschedule through the scheduler. */
  readonly retry_hosts?: readonly string[];
  /** Absent for a boot. */
  readonly move?: MoveView;
  /** The cells that the guest needs, if its flavor or image asks for a topology. */
  readonly numa?: readonly GuestCell[];
  /** By alias, if the flavor asks for any. */
  readonly pci_devices?: Amounts;
  /** Set if the root disk is a volume. */
  readonly volume?: true;
}

/** The resource classes that every host and flavor has. */
export type StandardResources = { readonly VCPU: number; readonly MEMORY_MB: number; readonly DISK_GB: number };

/** Amounts by Placement's resource class. One that is left out is 0. */
export type Resources = StandardResources & Amounts;

export const SERVER_STATUSES = [
  'ACTIVE',
  'ERROR',
  'BUILD',
  'DELETED',
  'REJECTED',
  'RESIZE',
  'VERIFY_RESIZE',
  'REVERT_RESIZE',
  'MIGRATING',
  'REBUILD',
  'SHELVED',
  'SHELVED_OFFLOADED',
  'NOT_CREATED',
] as const;
export type ServerStatus = (typeof SERVER_STATUSES)[number];

/** Returns a function that counts how many of the servers a host is believed to hold. */
export function serverCounter(servers: readonly string[]): (host: HostView) => number {
  const wanted = new Set(servers);
  return ({ instances }) => {
    let count = 0;
    for (let index = 0; index < instances.length; index++) {
      const name = instances[index] as string;
      // A server that is listed twice counts once.
      if (wanted.has(name) && instances.indexOf(name) === index) count++;
    }
    return count;
  };
}
