import { overriddenOption } from '../../nova/aggregates.ts';
import { parseDecimal } from '../../nova/numbers.ts';
import type { FilterSchedulerSettings } from '../../nova/options.ts';
import { type HostView, type Policy, serverCounter } from '../../nova/views.ts';
import { freeDevices } from '../../resources/devices.ts';
import { type ImagePropertiesOf, imagePropertiesWeigher } from './image-properties.ts';
import { scaleFromSmallest, scaleFromZero, type Weigher } from './weigher.ts';

type MultiplierOption = Extract<keyof FilterSchedulerSettings, `${string}_weight_multiplier`>;

const MOST_DEVICES_WEIGHED = 99;

function multiplierFrom(option: MultiplierOption, sign = 1): Weigher['multiplier'] {
  return (settings, aggregates) => sign * overriddenOption(aggregates, option, settings[option], parseDecimal);
}

function softPolicyWeigher(option: MultiplierOption, policy: Policy, perMember: number): Weigher {
  return {
    appliesTo: ({ group }) => group?.policy === policy,
    measure(hosts, values, { group }) {
      const countMembers = serverCounter(group?.members ?? []);
      for (let index = 0; index < hosts.length; index++)
        values[index] = perMember * countMembers(hosts[index] as HostView);
    },
    scale: scaleFromSmallest,
    multiplier: multiplierFrom(option),
  };
}

/** The weighers that need only a host and a request. Each has its own loop: a shared one cannot inline the formula. */
const WEIGHERS: ReadonlyMap<string, Weigher> = new Map(
  Object.entries<Weigher>({
    BuildFailureWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.failed_builds;
        }
      },
      scale: scaleFromSmallest,
      multiplier: multiplierFrom('build_failure_weight_multiplier', -1),
    },
    CPUWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.vcpus * host.cpu_allocation_ratio - host.vcpus_used;
        }
      },
      scale: scaleFromZero,
      multiplier: multiplierFrom('cpu_weight_multiplier'),
    },
    DiskWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = (host.disk_gb - host.disk_gb_used) * 1024;
        }
      },
      scale: scaleFromZero,
      multiplier: multiplierFrom('disk_weight_multiplier'),
    },
    HypervisorVersionWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.hypervisor_version;
        }
      },
      scale: scaleFromSmallest,
      multiplier: multiplierFrom('hypervisor_version_weight_multiplier'),
    },
    IoOpsWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.num_io_ops;
        }
      },
      scale: scaleFromZero,
      multiplier: multiplierFrom('io_ops_weight_multiplier'),
    },
    NumInstancesWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.num_instances;
        }
      },
      scale: scaleFromSmallest,
      multiplier: multiplierFrom('num_instances_weight_multiplier'),
    },
    PCIWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.pci_devices ? -Math.min(freeDevices(host), MOST_DEVICES_WEIGHED) : 0;
        }
      },
      scale: scaleFromSmallest,
      multiplier: multiplierFrom('pci_weight_multiplier'),
    },
    RAMWeigher: {
      measure(hosts, values) {
        for (let index = 0; index < hosts.length; index++) {
          const host = hosts[index] as HostView;
          values[index] = host.memory_mb - host.memory_mb_used;
        }
      },
      scale: scaleFromZero,
      multiplier: multiplierFrom('ram_weight_multiplier'),
    },
    ServerGroupSoftAffinityWeigher: softPolicyWeigher('soft_affinity_weight_multiplier', 'soft-affinity', 1),
    ServerGroupSoftAntiAffinityWeigher: softPolicyWeigher(
      'soft_anti_affinity_weight_multiplier',
      'soft-anti-affinity',
      -1,
    ),
  }),
);

/** By their class name in Nova. */
export function builtInWeighers(
  settings: FilterSchedulerSettings,
  propertiesOf?: ImagePropertiesOf,
): Map<string, Weigher> {
  return new Map(WEIGHERS).set('ImagePropertiesWeigher', imagePropertiesWeigher(settings, propertiesOf));
}

export const WEIGHER_NAMES: readonly string[] = [...WEIGHERS.keys(), 'ImagePropertiesWeigher'];
