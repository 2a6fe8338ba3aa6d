import { z } from 'zod';
import { type FilterSchedulerSettings, mapOptions, type OptionType } from '../nova/options.ts';
import { releaseOf } from '../nova/releases.ts';
import type { CellUsage, Flavor, GroupView, HostView, MoveView, RequestView } from '../nova/views.ts';
import { idleCells } from '../resources/cells.ts';
import { demandOf } from '../resources/demand.ts';
import { createRanker, type RankerOptions } from './ranker.ts';

/** A host to rank. Unless it says otherwise it is idle and in service, with 16 vCPUs, 32,768 MB and 500 GB. */
export interface RankHost extends Partial<Omit<HostView, 'numa_used' | 'tallies'>> {
  readonly name: string;
  readonly numa_used?: readonly Partial<CellUsage>[];
  /** Only plugins read these two. */
  readonly stats?: Readonly<Record<string, string>>;
  readonly metrics?: Readonly<Record<string, number>>;
}

/** A request to place. Unless it says otherwise it is project `alpha`'s, for 1 vCPU, 2,048 MB and 20 GB. */
export interface RankRequest
  extends Partial<Omit<RequestView, 'flavor' | 'group' | 'numa' | 'pci_devices' | 'volume'>> {
  readonly flavor?: Partial<Flavor>;
  readonly group?: Partial<GroupView> & Pick<GroupView, 'policy'>;
}

export interface RankInput {
  /** `[filter_scheduler]` options. Those left out have Zed's defaults. */
  readonly config?: Partial<FilterSchedulerSettings>;
  readonly hosts: readonly RankHost[];
  readonly request?: RankRequest;
}

export interface RankResult {
  /** The hosts that pass every filter, in input order. */
  readonly passed: string[];
  /** For each other host, the first filter that removed it, or `ignore_hosts` or `force_hosts`. */
  readonly rejectedBy: Record<string, string>;
  /** The total of each host that passed. The keys are in rank order, best first. */
  readonly weights: Record<string, number>;
}

/** Reports a fault anywhere in a list or a map as a fault of the whole. */
function whole(description: string, schema: z.ZodType): z.ZodType {
  return z.custom((value) => z.validate(compiled(schema), value), `must be ${description}`);
}

/** An object with no other keys, in which all but one may be left out or null. */
function record<Shape>(fields: Record<keyof Shape, z.ZodType>, required?: keyof Shape): z.ZodType {
  const shape = Object.entries<z.ZodType>(fields).map(([key, field]) => [
    key,
    key === required ? field : field.nullish(),
  ]);
  return z.strictObject(Object.fromEntries(shape), {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has the unknown key ${JSON.stringify(issue.keys[0])}. The keys are ${Object.keys(fields).join(', ')}`
        : 'must be an object',
  });
}

/** Unlike `z.record`, this takes an instance of a class too. */
const mapOf = (value: z.ZodType): z.ZodType => z.object({}).catchall(value);

const number = z.number('must be a finite number');
const flag = z.boolean('must be true or false');
const text = z.string('must be a string');
const texts = whole('a list of strings', z.array(text));
const textsByName = whole('an object of strings', mapOf(text));
const POLICIES = ['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity'] as const;

const amounts = whole('an object of numbers', mapOf(number));
const pages = { pages_2m: number.optional(), pages_1g: number.optional() };

const HOST_FIELDS: Record<keyof RankHost, z.ZodType> = {
  name: text,
  vcpus: number,
  memory_mb: number,
  disk_gb: number,
  vcpus_used: number,
  memory_mb_used: number,
  disk_gb_used: number,
  cpu_allocation_ratio: number,
  ram_allocation_ratio: number,
  disk_allocation_ratio: number,
  num_instances: number,
  num_io_ops: number,
  failed_builds: number,
  disabled: flag,
  up: flag,
  instances: texts,
  aggregates: whole(
    'a list of { name, metadata }, with strings as metadata',
    z.array(z.object({ metadata: mapOf(text) })),
  ),
  supported_instances: whole('a list of lists of strings', z.array(z.array(text))),
  hypervisor_type: text,
  hypervisor_version: number,
  cpu_info: z.object({}, 'must be an object'),
  numa: whole(
    'a list of { dedicated, shared, memory_mb }, with pages_2m and pages_1g if there are any',
    z.array(z.strictObject({ dedicated: number, shared: number, memory_mb: number, ...pages })),
  ),
  numa_used: whole(
    'a list with any of pins, shared, memory_mb, pages_2m and pages_1g for each cell',
    z.array(z.strictObject({ pins: z.array(number), shared: number, memory_mb: number, ...pages }).partial()),
  ),
  resources: amounts,
  traits: texts,
  pci_devices: amounts,
  pci_used: amounts,
  stats: textsByName,
  metrics: amounts,
};
const HOST = record<RankHost>(HOST_FIELDS, 'name');

const REQUEST = record<RankRequest>({
  server: text,
  flavor: record<Flavor>({
    name: text,
    vcpus: number,
    memory_mb: number,
    root_gb: number,
    ephemeral_gb: number,
    swap: number,
    extra_specs: textsByName,
  }),
  project_id: text,
  availability_zone: text,
  image_properties: textsByName,
  scheduler_hints: whole('an object of strings or lists of strings', mapOf(z.union([text, z.array(text)]).optional())),
  force_hosts: texts,
  ignore_hosts: texts,
  retry_hosts: texts,
  move: record<MoveView>({ type: text, source: text, requested_host: text }, 'type'),
  group: record<GroupView>(
    {
      name: text,
      policy: z.enum(POLICIES, `must be one of ${POLICIES.join(', ')}`),
      max_server_per_host: number,
      members: texts,
      hosts: texts,
    },
    'policy',
  ),
});

const OPTION_BY_TYPE: Record<OptionType, z.ZodType> = {
  integer: number,
  real: number,
  flag,
  name: text,
  text,
  'text or none': text,
  list: texts,
  'property weights': texts,
  aliases: texts,
};
const CONFIG = record<FilterSchedulerSettings>(mapOptions(({ type }) => OPTION_BY_TYPE[type]).filter_scheduler);
const INPUT = record<RankInput>(
  { config: CONFIG, hosts: z.custom(Array.isArray, 'must be a list'), request: REQUEST },
  'hosts',
);

const compiledSchemas = new Map<z.ZodType, z.ZodType>();

/** Compiling waits for the first use, since every command loads this file and few call rank(). */
function compiled(schema: z.ZodType): z.ZodType {
  if (!compiledSchemas.has(schema)) compiledSchemas.set(schema, z.compile(schema));
  return compiledSchemas.get(schema) as z.ZodType;
}

function check(schema: z.ZodType, value: unknown, ...place: PropertyKey[]): void {
  const issue = z.validate(compiled(schema), value) ? undefined : schema.safeParse(value).error?.issues[0];
  if (issue) throw new TypeError(`rank(): ${z.core.toDotPath(['input', ...place, ...issue.path])} ${issue.message}.`);
}

/**
 * Looks only at the keys that a host has, which tend to be those of the last one. Checking each against all of `HOST`,
 * even compiled, made rank() take 1.4 to 1.9 times the CPU time on 1,000 hosts with only names, or with aggregates.
 */
function checkHosts(hosts: readonly RankHost[]): void {
  const keys: string[] = [];
  const fields: (z.ZodType | undefined)[] = [];
  for (let index = 0; index < hosts.length; index++) {
    const host = hosts[index];
    let isSound = typeof host?.name === 'string';
    let at = 0;
    for (const name in host) {
      const key = name as keyof RankHost;
      if (keys[at] !== key) {
        keys[at] = key;
        fields[at] = Object.hasOwn(HOST_FIELDS, key) ? HOST_FIELDS[key] : undefined;
      }
      const field = fields[at++];
      const value = host[key];
      if (field === number) isSound &&= Number.isFinite(value);
      else if (field === text) isSound &&= typeof value === 'string';
      else isSound &&= field !== undefined && z.validate(compiled(field), value);
    }
    if (!isSound) check(HOST, host, 'hosts', index);
  }
}

const NONE: readonly never[] = [];
const KVM_ON_X86 = [['x86_64', 'kvm', 'hvm']];
const NO_CPU_INFO = {};

// Field by field, because that gives every view one shape and is many times faster than spreading defaults.
function plainView(host: RankHost): HostView {
  return {
    name: host.name,
    vcpus: host.vcpus ?? 16,
    memory_mb: host.memory_mb ?? 32768,
    disk_gb: host.disk_gb ?? 500,
    vcpus_used: host.vcpus_used ?? 0,
    memory_mb_used: host.memory_mb_used ?? 0,
    disk_gb_used: host.disk_gb_used ?? 0,
    cpu_allocation_ratio: host.cpu_allocation_ratio ?? 1,
    ram_allocation_ratio: host.ram_allocation_ratio ?? 1,
    disk_allocation_ratio: host.disk_allocation_ratio ?? 1,
    num_instances: host.num_instances ?? host.instances?.length ?? 0,
    num_io_ops: host.num_io_ops ?? 0,
    failed_builds: host.failed_builds ?? 0,
    disabled: host.disabled ?? false,
    up: host.up ?? true,
    instances: host.instances ?? NONE,
    // Copied, since metadata is cached by array and the caller may edit theirs between calls.
    aggregates: host.aggregates?.length ? host.aggregates.slice() : NONE,
    supported_instances: host.supported_instances ?? KVM_ON_X86,
    hypervisor_type: host.hypervisor_type ?? 'QEMU',
    hypervisor_version: host.hypervisor_version ?? 7_002_000,
    cpu_info: host.cpu_info ?? NO_CPU_INFO,
  };
}

function hostView(host: RankHost): HostView {
  const { numa, pci_devices } = host;
  if (!numa && !pci_devices) return plainView(host);
  const numa_used = numa ? idleCells(numa).map((idle, index) => ({ ...idle, ...host.numa_used?.[index] })) : undefined;
  return {
    ...plainView(host),
    ...(numa && { numa, numa_used }),
    ...(pci_devices && { pci_devices }),
    pci_used: host.pci_used ?? {},
  };
}

function requestView({ flavor, group, ...request }: RankRequest): RequestView {
  const view = {
    server: request.server,
    flavor: {
      name: flavor?.name ?? 'small',
      vcpus: flavor?.vcpus ?? 1,
      memory_mb: flavor?.memory_mb ?? 2048,
      root_gb: flavor?.root_gb ?? 20,
      ephemeral_gb: flavor?.ephemeral_gb ?? 0,
      swap: flavor?.swap ?? 0,
      extra_specs: flavor?.extra_specs ?? {},
    },
    project_id: request.project_id ?? 'alpha',
    availability_zone: request.availability_zone,
    image_properties: request.image_properties ?? {},
    scheduler_hints: request.scheduler_hints ?? {},
    force_hosts: request.force_hosts ?? NONE,
    ignore_hosts: request.ignore_hosts ?? NONE,
    group: group && {
      policy: group.policy,
      max_server_per_host: group.max_server_per_host ?? 1,
      members: group.members ?? NONE,
      hosts: group.hosts ?? NONE,
    },
  };
  const { cells, devices } = demandOf('zed', view);
  return { ...view, numa: cells, pci_devices: devices };
}

function settingsFrom(config: Partial<FilterSchedulerSettings>): FilterSchedulerSettings {
  const given = Object.entries(config).filter(([, value]) => value != null);
  return { ...releaseOf('zed').defaults.filter_scheduler, ...Object.fromEntries(given) };
}

function isWholeNumber(name: string): boolean {
  return name.charAt(0) <= '9' && /^\d+$/.test(name);
}

function refuseDuplicate(name: string): never {
  throw new TypeError(`rank(): two hosts are named ${JSON.stringify(name)}.`);
}

/** An object that lists its keys in the order given, whatever they are. */
function orderedRecord<Value>(names: readonly string[], values: readonly Value[]): Record<string, Value> {
  // While there is no prototype, `__proto__` is a key like any other.
  const record: Record<string, Value> = Object.create(null);
  for (let index = 0; index < names.length; index++) {
    const name = names[index] as string;
    if (record[name] !== undefined) refuseDuplicate(name);
    record[name] = values[index] as Value;
  }
  Object.setPrototypeOf(record, Object.prototype);
  if (!names.some(isWholeNumber)) return record;
  // A plain object would list keys such as "7" first, in numeric order.
  return new Proxy(record, { ownKeys: (target) => [...new Set([...names, ...Reflect.ownKeys(target)])] });
}

/**
 * Filters and weighs hosts for one request, as Nova's scheduler does. Capacity is not checked: that is Placement's job.
 * @throws Error if the input is malformed, or names an unknown filter or weigher.
 */
export function rank(input: RankInput): RankResult {
  // A misspelt key or a number in quotes would otherwise give a plausible ranking of something else.
  check(INPUT, input);
  checkHosts(input.hosts);
  const ranker = createRanker(settingsFrom(input.config ?? {}));
  const request = requestView(input.request ?? {});
  const rejection = ranker.screen(request);
  const survivors: HostView[] = [];
  const rejected: string[] = [];
  const reasons: string[] = [];
  for (const given of input.hosts) {
    const host = hostView(given);
    const reason = rejection(host);
    if (reason === undefined) {
      survivors.push(host);
    } else {
      rejected.push(host.name);
      reasons.push(reason);
    }
  }
  const { hosts, weights } = ranker.weigh(survivors, request);
  const ranked = hosts.map((host) => host.name);
  const totals = orderedRecord(ranked, weights);
  for (const name of rejected) if (Object.hasOwn(totals, name)) refuseDuplicate(name);
  return { passed: survivors.map((host) => host.name), rejectedBy: orderedRecord(rejected, reasons), weights: totals };
}

/** As `rank`, with the extras that `prepare` makes for these settings and hosts. They may freeze what they are given. */
export function rankWith(
  given: RankInput,
  prepare: (
    settings: FilterSchedulerSettings,
    hosts: HostView[],
  ) => RankerOptions & { settings: FilterSchedulerSettings },
): RankResult {
  check(INPUT, given);
  checkHosts(given.hosts);
  const input = structuredClone(given);
  const names = input.hosts.map(({ name }) => name);
  orderedRecord(names, names);
  const views = input.hosts.map((host) => ({ ...hostView(host), traits: host.traits, resources: host.resources }));
  const { settings, ...extras } = prepare(settingsFrom(input.config ?? {}), views);
  const ranker = createRanker(settings, extras);
  const { retry_hosts, move } = input.request ?? {};
  const request = { ...requestView(input.request ?? {}), ...(retry_hosts && { retry_hosts }), ...(move && { move }) };
  const verdicts = ranker.explain(views, request);
  const rejected = verdicts.filter((verdict) => 'rejectedBy' in verdict);
  const { hosts, weights } = ranker.order(views, request);
  return {
    passed: verdicts.flatMap((verdict) => ('weight' in verdict ? verdict.host : [])),
    rejectedBy: orderedRecord(
      rejected.map(({ host }) => host),
      rejected.map(({ rejectedBy }) => rejectedBy),
    ),
    weights: orderedRecord(
      hosts.map(({ name }) => name),
      weights,
    ),
  };
}
