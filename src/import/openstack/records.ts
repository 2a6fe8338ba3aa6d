import { quoted } from '../../base/printable.ts';
import type { CpuInfo } from '../../nova/views.ts';
import { Cells } from './cells.ts';
import { commandFor, type Kind } from './kinds.ts';
import { errorAt, type Place } from './sheet.ts';

export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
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
  provider: { uuid: string; name: string; parent?: string };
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
  service: { binary: string; host: string; zone?: string; status?: string; state?: string };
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
    name: string;
    status: string;
    host: string | null;
    flavorName?: string;
    flavorId?: string;
    volumeBacked?: boolean;
    project?: string;
    group?: string;
  };
}

export type Entry<Of extends Kind> = Fields[Of] & {
  readonly place: Place;
  /** The prompt line above the output, if it was pasted too. */
  readonly command: string;
};

function cpuInfoOf(cells: Cells): CpuInfo | undefined {
  const info = cells.within('cpu_info');
  if (info.row.cells.size === 0) return undefined;
  // A table flattens the topology into `topology.cores`.
  const nested = info.within('topology');
  const topology = ['cells', 'sockets', 'cores', 'threads'].flatMap((key) => {
    const amount = nested.count(key) ?? info.count(`topology.${key}`);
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

function bootOf(cells: Cells): Fields['server'] {
  const flavor = cells.heading('Flavor Name', 'Flavor');
  if (!cells.has('Host')) {
    throw errorAt(cells.row, `this server list has no "Host" column. Print it with ${commandFor('server')}.`);
  }
  const image = cells.heading('Image ID', 'Image');
  return {
    id: cells.name('ID'),
    name: cells.name('Name'),
    status: cells.name('Status').toUpperCase(),
    host: cells.text('Host') ?? null,
    flavorName: cells.text(flavor),
    flavorId: cells.text('Flavor ID'),
    // Old clients leave the image blank instead.
    volumeBacked: cells.has(image) ? (cells.text(image)?.startsWith('N/A') ?? true) : undefined,
    project: cells.text('Project ID'),
    group: UUID.exec(JSON.stringify(cells.row.cells.get('schedulerhints') ?? '').split(/\bgroup\b/)[1] ?? '')?.[0],
  };
}

function groupOf(cells: Cells): Fields['group'] {
  const [given] = cells.list(cells.heading('Policy', 'Policies')) ?? [];
  const policy = new Cells({ ...cells.row, cells: new Map([['policy', given]]) }).word('Policy', POLICIES);
  if (!policy) throw errorAt(cells.row, 'this server group has no policy.');
  const rules = cells.within('rules');
  const limit = rules.has('max_server_per_host') ? rules.size('max_server_per_host', 1) : 1;
  return {
    id: cells.name('ID'),
    name: cells.name('Name'),
    policy,
    members: cells.list('Members'),
    project: cells.text('Project Id'),
    maxPerHost: cells.has('rules') ? limit : undefined,
  };
}

export const READERS: { readonly [Of in Kind]: (cells: Cells) => Fields[Of] } = {
  inventory: (cells) => ({
    resource: resourceClassOf(cells),
    total: cells.size('total', 1),
    reserved: cells.has('reserved') ? cells.size('reserved', 0) : undefined,
    ratio: cells.ratio('allocation_ratio'),
    used: cells.count('used'),
    maxUnit: cells.count('max_unit'),
    stepped: (cells.count('min_unit') ?? 1) > 1 || (cells.count('step_size') ?? 1) > 1 || undefined,
  }),
  usage: (cells) => ({ resource: resourceClassOf(cells), used: cells.size('usage', 0) }),
  provider: (cells) => ({
    uuid: cells.name('uuid').toLowerCase(),
    name: cells.name('name'),
    parent: cells.text('parent_provider_uuid'),
  }),
  hypervisor: (cells) => ({
    name: cells.name('Hypervisor Hostname'),
    uuid: UUID.exec(cells.text('ID') ?? '')?.[0].toLowerCase(),
    serviceHost: cells.text('service_host') ?? cells.within('service').text('host'),
    state: cells.word('State', ['up', 'down']),
    status: cells.word('Status', ['enabled', 'disabled']),
    type: cells.text('Hypervisor Type'),
    version: cells.count('hypervisor_version'),
    cpuInfo: cpuInfoOf(cells),
    aggregates: cells.list('aggregates'),
    servers: cells.count('running_vms'),
    vcpus: cells.count('vCPUs'),
    memoryMb: cells.count('Memory MB'),
    diskGb: cells.count('local_gb'),
    vcpusUsed: cells.count('vCPUs Used'),
    memoryMbUsed: cells.count('Memory MB Used'),
    diskGbUsed: cells.count('local_gb_used'),
  }),
  service: (cells) => ({
    binary: cells.name('Binary').toLowerCase(),
    host: cells.name('Host'),
    zone: cells.text('Zone'),
    status: cells.word('Status', ['enabled', 'disabled']),
    state: cells.word('State', ['up', 'down']),
  }),
  flavor: (cells) => ({
    id: cells.text('ID'),
    name: cells.name('Name'),
    vcpus: cells.size('VCPUs', 1),
    ram: cells.size('RAM', 1),
    disk: cells.size('Disk', 0),
    ephemeral: countOrZero(cells, cells.heading('Ephemeral', 'OS-FLV-EXT-DATA:ephemeral')),
    swap: countOrZero(cells, 'Swap'),
    properties: cells.textMap('Properties'),
  }),
  aggregate: (cells) => ({
    name: cells.name('Name'),
    zone: cells.text('Availability Zone') ?? null,
    hosts: cells.list('Hosts'),
    properties: cells.textMap('Properties'),
  }),
  group: groupOf,
  server: bootOf,
};
