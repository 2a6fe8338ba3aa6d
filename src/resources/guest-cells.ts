// Reads the NUMA topology that a flavor and an image ask for.

import { parseCpuSet } from '../nova/cpu-sets.ts';
import { parseInteger } from '../nova/numbers.ts';
import type { Flavor, GuestCell } from '../nova/views.ts';

type Properties = Readonly<Record<string, string>>;

/** The class of the exception with which the API refuses a request. */
interface Refusal {
  readonly error: string;
}

export const isRefusal = (value: unknown): value is Refusal =>
  typeof value === 'object' && value !== null && 'error' in value;

const refusal = (error: string): Refusal => ({ error });

const POLICIES = ['dedicated', 'shared', 'mixed'];

/** The policy that is named as such, and not implied by a `resources:` spec. */
export function namedCpuPolicy(specs: Properties, image: Properties): string | undefined | Refusal {
  const [own, ofImage] = [specs['hw:cpu_policy'] || undefined, image.hw_cpu_policy || undefined];
  if ([own, ofImage].some((policy) => policy && !POLICIES.includes(policy)))
    return refusal('InvalidCPUAllocationPolicy');
  const isOverruled = own !== undefined && own !== 'dedicated' && ![undefined, own, 'shared'].includes(ofImage);
  return isOverruled ? refusal('ImageCPUPinningForbidden') : (own ?? ofImage);
}

function requested(specs: Properties, resourceClass: 'VCPU' | 'PCPU'): number {
  const key = new RegExp(`^resources([1-9][0-9]*)?:${resourceClass}`);
  return Object.entries(specs).reduce((sum, [name, text]) => sum + ((key.test(name) && parseInteger(text)) || 0), 0);
}

function asksForPins({ vcpus, extra_specs: specs }: Flavor, image: Properties): boolean | Refusal {
  const policy = namedCpuPolicy(specs, image);
  if (isRefusal(policy)) return policy;
  const [shared, dedicated] = [requested(specs, 'VCPU'), requested(specs, 'PCPU')];
  const emulator = specs['hw:emulator_threads_policy'] === 'isolate' ? 1 : 0;
  const isAmbiguous = [policy, shared, dedicated].filter(Boolean).length > 1;
  if (isAmbiguous || (dedicated !== 0 && dedicated !== vcpus + emulator)) return refusal('InvalidRequest');
  return policy === 'dedicated' || dedicated !== 0;
}

function cellCount(specs: Properties, image: Properties): number | undefined | Refusal {
  const [own, ofImage] = [specs['hw:numa_nodes'], image.hw_numa_nodes];
  if (own && ofImage) return refusal('ImageNUMATopologyForbidden');
  const written = own || ofImage;
  if (!written) return undefined;
  return /^[1-9]\d*$/.test(written) ? Number(written) : refusal('InvalidNUMANodesNumber');
}

function parsePageSize(text: string): GuestCell['page_kb'] | Refusal {
  if (text === 'small' || text === 'large' || text === 'any') return text;
  if (/^\d+$/.test(text)) return Number(text) || null;
  const [, amount, prefix = '', unit] = /^\+?(\d*\.?\d+)(?:([KMGT])i?)?(b|bit|B)$/.exec(text) ?? [];
  if (amount === undefined) return refusal('MemoryPageSizeInvalid');
  const bytes = (Number(amount) * 1024 ** (prefix ? 'KMGT'.indexOf(prefix) + 1 : 0)) / (unit === 'B' ? 1 : 8);
  return Math.floor(bytes / 1024) || null;
}

/** An image may choose the size only where the flavor leaves a choice. */
function pageSize(specs: Properties, image: Properties): GuestCell['page_kb'] | Refusal {
  const [own, ofImage] = [specs['hw:mem_page_size'], image.hw_mem_page_size];
  const size = own ? parsePageSize(own) : null;
  if (!ofImage || isRefusal(size)) return size;
  return size === 'any' || size === 'large' ? parsePageSize(ofImage) : refusal('MemoryPageSizeForbidden');
}

/** The values of `KEY.0`, `KEY.1` and so on, up to the first that is missing. */
function numbered(specs: Properties, key: string): string[] {
  const values: string[] = [];
  while (specs[`${key}.${values.length}`] !== undefined) values.push(specs[`${key}.${values.length}`] as string);
  return values;
}

type Share = readonly [cpus: number, memoryMb: number];

function shares({ vcpus, memory_mb, extra_specs: specs }: Flavor, count: number): Share[] | Refusal {
  const sets = numbered(specs, 'hw:numa_cpus').map(parseCpuSet);
  const sizes = numbered(specs, 'hw:numa_mem').map(parseInteger);
  if (sets.length + sizes.length === 0) {
    if (vcpus % count > 0 || memory_mb % count > 0) return refusal('ImageNUMATopologyAsymmetric');
    return Array.from({ length: count }, () => [vcpus / count, memory_mb / count]);
  }
  if (sets.includes(undefined)) return refusal('Invalid');
  if (sets.length !== count || sizes.length !== count) return refusal('ImageNUMATopologyIncomplete');
  const cpus = sets.flatMap((set) => set ?? []);
  if (cpus.some((cpu) => cpu >= vcpus)) return refusal('ImageNUMATopologyCPUOutOfRange');
  if (new Set(cpus).size < cpus.length) return refusal('ImageNUMATopologyCPUDuplicates');
  if (cpus.length < vcpus) return refusal('ImageNUMATopologyCPUsUnassigned');
  if (sizes.reduce((sum, size) => sum + size) !== memory_mb) return refusal('ImageNUMATopologyMemoryOutOfRange');
  return sizes.map((size, index) => [sets[index]?.length ?? 0, size]);
}

/** `undefined` for a guest that needs no topology. */
export function guestCellsOf(flavor: Flavor, image: Properties): GuestCell[] | undefined | Refusal {
  const pinned = asksForPins(flavor, image);
  if (isRefusal(pinned)) return pinned;
  const count = cellCount(flavor.extra_specs, image);
  if (isRefusal(count)) return count;
  const page_kb = pageSize(flavor.extra_specs, image);
  if (isRefusal(page_kb)) return page_kb;
  if (!pinned && count === undefined && page_kb === null) return undefined;
  const parts = shares(flavor, count ?? 1);
  if (isRefusal(parts)) return parts;
  return parts.map(([cpus, memory_mb], cell) => ({
    dedicated: pinned ? cpus : 0,
    shared: pinned ? 0 : cpus,
    memory_mb,
    page_kb,
    cell,
    pins: [],
  }));
}
