import { InputError } from '../../base/errors.ts';
import { quoted } from '../../base/printable.ts';
import type { CpuInfo } from '../../nova/views.ts';
import type { Cells } from './cells.ts';
import type { Kind } from './kinds.ts';
import { UUID } from './names.ts';
import type { Notes } from './notes.ts';
import { errorAt, type Place } from './sheet.ts';

const POLICIES = ['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity'] as const;

/** A field is undefined where the output does not say, and null where it says there is none. */
interface Fields {
  inventory: {
    resource: string;
    total?: number;
    reserved?: number;
    ratio?: number;
    used?: number;
    maxUnit?: number;
    stepped?: boolean;
  };
  usage: Fields['inventory'];
  trait: { name: string };
  provider: { uuid: string; name: string; parent?: string | null };
  hypervisor: {
    name: string;
    uuid?: string;
    serviceHost?: string;
    state?: string;
    status?: string;
    type?: string;
    version?: number;
    cpuInfo?: CpuInfo;
    aggregates?: string[];
    servers?: number;
    vcpus?: number;
    memoryMb?: number;
    diskGb?: number;
    vcpusUsed?: number;
    memoryMbUsed?: number;
    diskGbUsed?: number;
  };
  service: { binary: string; host: string; zone?: string; status?: string; state?: string; inDownCell?: true };
  flavor: {
    id?: string;
    name: string;
    vcpus: number;
    ram: number;
    disk: number;
    ephemeral?: number;
    swap?: number;
    properties?: Record<string, string>;
  };
  aggregate: { name: string; zone: string | null; hosts?: string[]; properties?: Record<string, string> };
  group: {
    id: string;
    name: string;
    policy: (typeof POLICIES)[number];
    members?: string[];
    project?: string;
    maxPerHost?: number;
  };
  server: {
    id: string;
    name?: string;
    status?: string;
    host: string | null;
    flavorName?: string;
    flavorId?: string;
    volumeBacked?: boolean;
    project?: string;
    /** The zone that its boot asked for. It is undefined if the list does not say. */
    pinnedZone?: string | null;
    group?: string;
  };
}

export type Entry<Of extends Kind> = Fields[Of] & {
  readonly place: Place;
  /** Shared by the rows that were printed together. */
  readonly origin: Origin;
};

/** What stands around some output, and may say which provider it describes. */
export interface Origin extends Place {
  readonly command: string;
  readonly caption: string;
}

/** For a cell that the import can do without. */
function spare<Value>(
  heading: string,
  cells: Cells,
  notes: Notes,
  read: (heading: string) => Value,
): Value | undefined {
  try {
    return read(heading);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notes.add(`"${heading}" cannot be read in {}, and was left out.`, cells.row.path);
    return undefined;
  }
}

function cpuInfoOf(cells: Cells): CpuInfo | undefined {
  const info = cells.within('cpu_info');
  if (info.row.cells.size === 0) return undefined;
  const nested = info.within('topology');
  const topology = ['cells', 'sockets', 'cores', 'threads'].flatMap((key) => {
    const amount = nested.count(key);
    return amount === undefined ? [] : [[key, amount]];
  });
  const texts = ['arch', 'model', 'vendor'].flatMap((key) => (info.text(key) ? [[key, info.text(key)]] : []));
  return {
    ...Object.fromEntries(texts),
    features: info.list('features') ?? [],
    topology: Object.fromEntries(topology),
  };
}

/** An empty cell means none, and a missing column means unknown. */
const countOrZero = (cells: Cells, heading: string): number | undefined =>
  cells.has(heading) ? (cells.count(heading) ?? 0) : undefined;

function resourceClassOf(cells: Cells): string {
  const resource = cells.name('resource_class');
  if (!/^\w+$/.test(resource)) throw errorAt(cells.row, `${quoted(resource)} is not a resource class, such as VCPU.`);
  return resource.toUpperCase();
}

/** Old clients leave the image of such a server blank, but the name of a deleted image is blank too. */
function isOnVolume(cells: Cells): boolean | undefined {
  const heading = cells.heading('Image ID', 'Image', 'Image Name');
  if (!cells.has(heading)) return undefined;
  const image = cells.unwrapped(/^image/).text(heading);
  if (image === undefined) return heading === 'Image Name' ? undefined : true;
  return image.startsWith('N/A');
}

export const hostHeading = (cells: Cells): string => cells.heading('Host', 'OS-EXT-SRV-ATTR:hypervisor_hostname');

const PINNED_ZONE = 'Pinned Availability Zone';

/** The `nova` client can print the API's whole record of the flavor. */
function flavorOfServer(cells: Cells): Pick<Fields['server'], 'flavorName' | 'flavorId'> {
  const heading = cells.heading('Flavor Name', 'Flavor');
  const flavorName = cells.text(heading);
  if (!flavorName || !/^\{.*['"](original_name|id)['"]:.*\}$/.test(flavorName))
    return { flavorName, flavorId: cells.text('Flavor ID') };
  const record = cells.within(heading);
  return { flavorName: record.text('original_name'), flavorId: record.text('id') };
}

function serverOf(row: Cells): Fields['server'] {
  const cells = row.unwrapped(/^(flavorid|projectid|tenantid|schedulerhints)$/);
  const status = cells.text('Status')?.toUpperCase();
  const host = cells.text(hostHeading(cells)) ?? null;
  const id = cells.name('ID');
  // Of a server in a cell that is down, the API gives little but the ID.
  if (status === 'UNKNOWN' && host === null) return { id, status, host };
  return {
    id,
    name: cells.label('Name'),
    status,
    host,
    ...flavorOfServer(cells),
    volumeBacked: isOnVolume(cells),
    project: cells.text(cells.heading('Project ID', 'Tenant ID')),
    pinnedZone: cells.has(PINNED_ZONE) ? (cells.text(PINNED_ZONE) ?? null) : undefined,
    group: UUID.exec(JSON.stringify(cells.row.cells.get('schedulerhints') ?? '').split(/\bgroup\b/)[1] ?? '')?.[0],
  };
}

function groupOf(row: Cells, notes: Notes): Fields['group'] | undefined {
  const cells = row.unwrapped(/^projectid$/);
  const id = cells.name('ID');
  const name = cells.label('Name') ?? id;
  const given = (cells.list(cells.heading('Policy', 'Policies')) ?? []).map((word) => word.toLowerCase());
  const policy = POLICIES.find((known) => given.includes(known));
  if (given.length === 0) return void notes.add('groups without a policy do nothing and were left out: {}.', name);
  if (!policy)
    throw errorAt(cells.row, `the policy must be ${POLICIES.join(' or ')}, but it is ${quoted(given.join())}.`);
  const rules = cells.within('rules');
  const limit = rules.has('max_server_per_host') ? rules.size('max_server_per_host', 1) : 1;
  return {
    id,
    name,
    policy,
    members: cells.list('Members'),
    project: cells.text('Project Id'),
    maxPerHost: cells.has('rules') ? limit : undefined,
  };
}

const statusOf = (cells: Cells): Pick<Fields['service'], 'status' | 'state'> => ({
  status: cells.word('Status', ['enabled', 'disabled']),
  state: cells.word('State', ['up', 'down']),
});

function hypervisorOf(row: Cells, notes: Notes): Fields['hypervisor'] | undefined {
  // `nova hypervisor-show` wraps every value at 40 characters.
  const cells = row.unwrapped(row.has('service_host') ? /^(cpuinfo|hypervisorhostname$|servicehost$)/ : /^cpuinfo/);
  const name = cells.text('Hypervisor Hostname');
  if (name === undefined) return void notes.add('hypervisors without a name were left out of {}.', cells.row.path);
  return {
    name,
    uuid: UUID.exec(cells.text('ID') ?? '')?.[0].toLowerCase(),
    serviceHost: cells.text('service_host') ?? cells.within('service').text('host'),
    ...statusOf(cells),
    type: cells.text('Hypervisor Type'),
    version: spare('hypervisor_version', cells, notes, (heading) => cells.count(heading)),
    cpuInfo: spare('cpu_info', cells, notes, () => cpuInfoOf(cells)),
    aggregates: spare('aggregates', cells, notes, (heading) => cells.list(heading)),
    servers: spare('running_vms', cells, notes, (heading) => cells.count(heading)),
    vcpus: cells.count('vCPUs'),
    memoryMb: cells.count('Memory MB'),
    diskGb: cells.count('local_gb'),
    vcpusUsed: cells.count('vCPUs Used'),
    memoryMbUsed: cells.count('Memory MB Used'),
    diskGbUsed: cells.count('local_gb_used'),
  };
}

function serviceOf(cells: Cells, notes: Notes): Fields['service'] | undefined {
  const binary = cells.name('Binary').toLowerCase();
  if (binary === 'nova-scheduler') return { binary, host: cells.unwrapped(/^host$/).text('Host') ?? '' };
  if (binary !== 'nova-compute') return undefined;
  const host = cells.text('Host');
  if (host === undefined) return void notes.add('services without a host were left out of {}.', cells.row.path);
  if (cells.text('Status')?.toUpperCase() === 'UNKNOWN') return { binary, host, inDownCell: true };
  return { binary, host, zone: cells.text('Zone'), ...statusOf(cells) };
}

function aggregateOf(cells: Cells): Fields['aggregate'] {
  const metadata = cells.textMap(cells.heading('Properties', 'Metadata'));
  // The `nova` client repeats the zone in the metadata.
  const { availability_zone: zone, ...properties } = metadata ?? {};
  return {
    name: cells.label('Name') ?? cells.name(cells.has('ID') ? 'ID' : 'Name'),
    zone: cells.text('Availability Zone') ?? (zone || null),
    hosts: cells.list('Hosts'),
    properties: metadata && properties,
  };
}

/** A reader gives undefined for a row that is of no use. */
export const READERS: { readonly [Of in Kind]: (cells: Cells, notes: Notes) => Fields[Of] | undefined } = {
  inventory: (cells, notes) => {
    const unit = (heading: string): number | undefined => spare(heading, cells, notes, () => cells.count(heading));
    return {
      resource: resourceClassOf(cells),
      total: cells.size('total', 1),
      reserved: cells.has('reserved') ? cells.size('reserved', 0) : undefined,
      ratio: cells.ratio('allocation_ratio'),
      used: cells.count('used'),
      maxUnit: unit('max_unit'),
      stepped: (unit('min_unit') ?? 1) > 1 || (unit('step_size') ?? 1) > 1 || undefined,
    };
  },
  usage: (cells) => ({ resource: resourceClassOf(cells), used: cells.size('usage', 0) }),
  trait: (cells) => ({ name: cells.name('name').toUpperCase() }),
  provider: (cells) => ({
    uuid: cells.name('uuid').toLowerCase(),
    name: cells.name('name'),
    parent: cells.has('parent_provider_uuid') ? (cells.text('parent_provider_uuid')?.toLowerCase() ?? null) : undefined,
  }),
  hypervisor: hypervisorOf,
  service: serviceOf,
  flavor: (cells) => ({
    id: cells.text('ID'),
    name: cells.name('Name'),
    vcpus: cells.size('VCPUs', 1),
    ram: cells.size(cells.heading('RAM', 'Memory_MB'), 1),
    disk: cells.size('Disk', 0),
    ephemeral: countOrZero(cells, 'Ephemeral'),
    swap: countOrZero(cells, 'Swap'),
    properties: cells.textMap(cells.heading('Properties', 'extra_specs')),
  }),
  aggregate: aggregateOf,
  group: groupOf,
  server: serverOf,
};
