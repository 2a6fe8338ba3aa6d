import { overriddenOption } from './aggregates.ts';
import { serverCounter } from './members.ts';
import { parseDecimal } from './numbers.ts';
import { type Scaling, scaleFromSmallest, scaleFromZero } from './scaling.ts';
import type { FilterSchedulerSettings } from './settings.ts';
import type { Aggregate, HostView, Policy, RequestView } from './views.ts';

type RawValue = (host: HostView) => number;
type MultiplierOption = Extract<keyof FilterSchedulerSettings, `${string}_weight_multiplier`>;

export interface Weigher {
  /** Does the work that depends on the request alone. Returns nothing if every host would get 0. */
  prepare(request: RequestView): RawValue | undefined;
  readonly scale: Scaling;
  /** The multiplier for a host in these aggregates. */
  multiplier(settings: FilterSchedulerSettings, aggregates: readonly Aggregate[]): number;
}

function multiplierFrom(option: MultiplierOption, sign = 1): Weigher['multiplier'] {
  return (settings, aggregates) => sign * overriddenOption(aggregates, option, settings[option], parseDecimal);
}

function usageWeigher(option: MultiplierOption, rawValue: RawValue): Weigher {
  return { prepare: () => rawValue, scale: scaleFromZero, multiplier: multiplierFrom(option) };
}

function softPolicyWeigher(option: MultiplierOption, policy: Policy, perMember: number): Weigher {
  return {
    prepare({ group }) {
      if (group?.policy !== policy) return undefined;
      const countMembers = serverCounter(group.members);
      return (host) => perMember * countMembers(host);
    },
    scale: scaleFromSmallest,
    multiplier: multiplierFrom(option),
  };
}

/** The built-in weighers, by their class name in Nova. */
export const WEIGHERS: ReadonlyMap<string, Weigher> = new Map(
  Object.entries<Weigher>({
    BuildFailureWeigher: {
      prepare: () => (host) => host.failed_builds,
      scale: scaleFromSmallest,
      multiplier: multiplierFrom('build_failure_weight_multiplier', -1),
    },
    CPUWeigher: usageWeigher(
      'cpu_weight_multiplier',
      (host) => host.vcpus * host.cpu_allocation_ratio - host.vcpus_used,
    ),
    DiskWeigher: usageWeigher('disk_weight_multiplier', (host) => (host.disk_gb - host.disk_gb_used) * 1024),
    IoOpsWeigher: usageWeigher('io_ops_weight_multiplier', (host) => host.num_io_ops),
    RAMWeigher: usageWeigher('ram_weight_multiplier', (host) => host.memory_mb - host.memory_mb_used),
    ServerGroupSoftAffinityWeigher: softPolicyWeigher('soft_affinity_weight_multiplier', 'soft-affinity', 1),
    ServerGroupSoftAntiAffinityWeigher: softPolicyWeigher(
      'soft_anti_affinity_weight_multiplier',
      'soft-anti-affinity',
      -1,
    ),
  }),
);

export const WEIGHER_NAMES: readonly string[] = [...WEIGHERS.keys()];
