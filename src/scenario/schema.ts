import { z } from 'zod';
import { parseDurationMs } from '../base/duration.ts';
import { unknownName } from '../base/suggest.ts';
import { METRICS } from '../nova/names.ts';
import { QUIRK_ROWS, type Quirks } from '../nova/quirks.ts';
import { releaseNamed, unknownRelease } from '../nova/versions.ts';
import type { Amounts, CpuInfo, SchedulerHints } from '../nova/views.ts';
import { LIMITS } from './limits.ts';
import type { Boot, RequestEntry, Scenario } from './types.ts';
import {
  choose,
  commaList,
  dictionary,
  duration,
  fields,
  flag,
  integer,
  isMapping,
  list,
  name,
  nonNegative,
  oneOf,
  oneOrMore,
  reject,
  scalar,
  text,
} from './values.ts';
import { DRAIN_WAYS, isVerb, type KeyKind, keysOf, VERB_NAMES, type Verb } from './verbs.ts';

// Nova and Placement keep sizes in signed 32-bit columns.
const size = integer(1, 2 ** 31 - 1);
const sizeOrZero = integer(0, 2 ** 31 - 1);
const textByKey = dictionary(text);

function cpuInfo(depth: number): z.ZodType<CpuInfo> {
  const words = list(text);
  const nested = depth > 1 ? cpuInfo(depth - 1) : text;
  const number = z.number();
  return dictionary(
    choose<CpuInfo[string]>((value) => {
      if (Array.isArray(value)) return words;
      if (isMapping(value)) return nested;
      return Number.isFinite(value) ? number : text;
    }),
  );
}

const cell = fields('cell key', {
  dedicated: integer(0, LIMITS.cpusPerCell),
  shared: integer(0, LIMITS.cpusPerCell),
  memory_mb: sizeOrZero,
  pages_2m: sizeOrZero.optional(),
  pages_1g: sizeOrZero.optional(),
});

export const HOST_KEYS = {
  name,
  count: integer(1, LIMITS.hosts).optional(),
  vcpus: sizeOrZero,
  memory_mb: size,
  disk_gb: size,
  cpu_allocation_ratio: nonNegative.optional(),
  ram_allocation_ratio: nonNegative.optional(),
  disk_allocation_ratio: nonNegative.optional(),
  reserved_host_memory_mb: sizeOrZero.optional(),
  reserved_host_disk_mb: sizeOrZero.optional(),
  reserved_host_cpus: sizeOrZero.optional(),
  availability_zone: name.optional(),
  disabled: flag.optional(),
  up: flag.optional(),
  spawn: oneOf('spawn behaviour', ['ok', 'fail', 'fail_dirty']).optional(),
  leaked: dictionary(sizeOrZero.nullable().transform((amount) => amount ?? 0)).optional(),
  supported_instances: list(list(text)).optional(),
  hypervisor_type: text.optional(),
  hypervisor_version: integer(0).optional(),
  cpu_info: cpuInfo(4).optional(),
  numa: list(cell).optional(),
  resources: dictionary(size).optional(),
  traits: commaList.optional(),
  pci_devices: dictionary(sizeOrZero).optional(),
  stats: textByKey.optional(),
  metrics: fields('metric', Object.fromEntries(METRICS.map((metric) => [metric, integer(0).optional()])))
    .transform((values) => values as Amounts)
    .optional(),
};
const host = fields('host key', HOST_KEYS);

const flavor = fields('flavor key', {
  vcpus: size,
  memory_mb: size,
  root_gb: sizeOrZero,
  ephemeral_gb: sizeOrZero.optional(),
  swap: sizeOrZero.optional(),
  extra_specs: textByKey.optional(),
});

const group = fields('group key', {
  policy: oneOf('policy', ['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity']),
  max_server_per_host: size.optional(),
}).refine((entry) => entry.policy === 'anti-affinity' || (entry.max_server_per_host ?? 1) === 1, {
  path: ['max_server_per_host'],
  error: ' applies only to the anti-affinity policy.',
});

export const SERVER_HINTS = ['same_host', 'different_host'] as const;

const texts = list(text);
const hints = dictionary(choose<string | string[]>((value) => (Array.isArray(value) ? texts : text))).transform(
  (given, context): SchedulerHints => {
    if (given.group !== undefined) reject(context, 'write "group" beside "boot", not among the hints.', ['group']);
    for (const hint of SERVER_HINTS) if (given[hint] !== undefined) given[hint] = [given[hint]].flat();
    return given;
  },
);

export type WrittenBoot = Boot & { readonly burst?: number; readonly parallelism?: number };
export type WrittenRequest = Exclude<RequestEntry, Boot> | WrittenBoot;
export type WrittenPhase =
  WrittenRequest | { readonly parallel: readonly WrittenPhase[]; readonly parallelism?: number };

const KEY_SCHEMAS: Readonly<Record<KeyKind, z.ZodType>> = {
  server: name,
  host: name,
  service: name,
  flavor: name,
  group: name,
  name,
  zone: name,
  count: integer(1, LIMITS.servers),
  flag,
  properties: textByKey,
  hints,
  way: oneOf('way to drain', DRAIN_WAYS),
};
const optionalCount = KEY_SCHEMAS.count.optional();

function shapeOf(verb: Verb): z.ZodRawShape {
  const keys = keysOf(verb).map(([key, { holds, required }]) => [
    key,
    required ? KEY_SCHEMAS[holds] : KEY_SCHEMAS[holds].optional(),
  ]);
  // A burst is only a way to write several boots, so no row has it.
  return {
    [verb]: name,
    ...Object.fromEntries(keys),
    ...(verb === 'boot' && { burst: optionalCount, parallelism: optionalCount }),
  };
}

const REQUESTS = new Map(
  VERB_NAMES.map((verb) => [
    verb,
    fields(`${verb} key`, shapeOf(verb))
      .refine((entry) => entry.count === undefined || entry.burst === undefined, {
        path: ['burst'],
        error: 'a boot takes either count or burst, not both.',
      })
      .refine((entry) => Number(entry.min_count ?? 1) <= Number(entry.count ?? 1), {
        path: ['min_count'],
        error: 'min_count must not be above count, which is 1 unless it is given.',
      })
      .refine((entry) => verb !== 'boot' || entry.parallelism === undefined || entry.burst !== undefined, {
        path: ['parallelism'],
        error: 'parallelism stands beside burst, parallel or drain, and this boot is one request.',
      }) as z.ZodType<WrittenRequest>,
  ]),
);
const REQUEST_KEYS = new Set(VERB_NAMES.flatMap((verb) => Object.keys(shapeOf(verb))));

const notARequest = z.transform((value: unknown, context): never => {
  const keys = isMapping(value) ? Object.keys(value) : [];
  const verbs = keys.filter(isVerb);
  if (verbs.length > 1) return reject(context, `a step does one thing, but this has ${verbs.join(' and ')}.`);
  if (keys.includes('parallel'))
    return reject(context, 'parallel steps cannot be nested, unless the inner one alone has a parallelism.');
  const stray = keys.find((key) => !REQUEST_KEYS.has(key));
  if (stray !== undefined) return reject(context, unknownName('step', stray, [...VERB_NAMES, 'parallel']), [stray]);
  return reject(context, `a step must be a mapping with one of these keys: ${VERB_NAMES.join(', ')}, parallel.`);
});

const misplacedLimit = z.transform((_: unknown, context): never =>
  reject(context, 'parallelism stands beside burst, parallel or drain, and this step is one request.', ['parallelism']),
);

const request = choose<WrittenRequest>((value) => {
  const [verb, second] = isMapping(value) ? Object.keys(value).filter(isVerb) : [];
  if (verb && !second && 'parallelism' in (value as object) && !('parallelism' in shapeOf(verb))) return misplacedLimit;
  return (verb && !second && REQUESTS.get(verb)) || notARequest;
});
const parallelOf = (member: z.ZodType<WrittenPhase>): z.ZodType<WrittenPhase> =>
  fields('parallel key', { parallel: list(member), parallelism: optionalCount }) as z.ZodType<WrittenPhase>;
const batch = parallelOf(request);
const parallel = parallelOf(
  choose<WrittenPhase>((value) =>
    isMapping(value) && 'parallel' in value && 'parallelism' in value ? batch : request,
  ),
);
export const stepSchema = choose<WrittenPhase>((value) =>
  isMapping(value) && 'parallel' in value ? parallel : request,
);

const latencyRange = fields('latency key', { min: duration, mean: duration }).refine(
  ({ min, mean }) => (parseDurationMs(min) ?? 0) <= (parseDurationMs(mean) ?? 0),
  { path: ['min'], error: ' must not be above the mean.' },
);
const latency = choose<Scenario['latency']['rpc']>((value) => (isMapping(value) ? latencyRange : duration)).optional();
const budget = integer(0).optional();

const quirks = fields(
  'quirk',
  Object.fromEntries(
    QUIRK_ROWS.map(({ name: quirk, values }) => [
      quirk,
      (values.every((value) => typeof value === 'boolean') ? flag : oneOf(`${quirk} value`, values)).optional(),
    ]),
  ),
) as z.ZodType<Partial<Quirks>>;

/** The shape of a scenario as written. Its config and the names it refers to are checked afterwards. */
export const scenarioSchema = fields('key', {
  name: name.optional(),
  release: text.transform((word, context) => releaseNamed(word) ?? reject(context, unknownRelease(word))).optional(),
  quirks: quirks.optional(),
  config: dictionary(z.unknown()).optional(),
  plugin_config: dictionary(dictionary(z.unknown())).optional(),
  ignored: commaList.optional(),
  moves: flag.optional(),
  scheduler_cache: oneOf('scheduler_cache value', ['warm', 'cold']).optional(),
  hosts: list(host).refine((hosts) => hosts.length > 0, { error: ' must list at least one host.' }),
  aggregates: dictionary(
    fields('aggregate key', { hosts: oneOrMore(name), metadata: textByKey.optional() }),
  ).optional(),
  flavors: dictionary(flavor).optional(),
  groups: dictionary(group).optional(),
  servers: list(
    fields('server key', {
      name,
      flavor: name,
      host: name,
      group: name.optional(),
      project_id: name.optional(),
      availability_zone: name.optional(),
      image_properties: textByKey.optional(),
      volume: flag.optional(),
    }),
  ).optional(),
  steps: list(stepSchema).optional(),
  faults: fields('fault budget', {
    spawn_failures: budget,
    restarts: budget,
    lost_messages: budget,
    timeouts: budget,
    audits: budget,
    cleanup_failures: budget,
  }).optional(),
  latency: fields('latency class', {
    rpc: latency,
    database: latency,
    placement: latency,
    spawn: latency,
    transfer: latency,
  }).optional(),
  plugins: oneOrMore(scalar('a path', (value) => (typeof value === 'string' && value ? value : undefined))).optional(),
  expect: commaList.optional(),
});

export type WrittenScenario = z.output<typeof scenarioSchema>;
