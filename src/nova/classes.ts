// The versions that have each modelled filter and weigher, by its class name.

import { CHANGES } from './changes.ts';
import type { Versions } from './versions.ts';

/** Every version has the modelled filters that are not listed. */
export const FILTER_VERSIONS = {
  AggregateImagePropertiesIsolation: { from: '2014.1' },
  AggregateIoOpsFilter: { from: '2014.2' },
  AggregateNumInstancesFilter: { from: '2014.2' },
  AvailabilityZoneFilter: { until: '28.0.0' },
  CoreFilter: { until: '20.0.0' },
  DiskFilter: { until: '20.0.0' },
  NUMATopologyFilter: { from: '2014.2' },
  PciPassthroughFilter: { from: '2013.2' },
  RamFilter: { until: '20.0.0' },
  RetryFilter: { until: '22.0.0' },
  ServerGroupAffinityFilter: { from: '2014.1' },
} satisfies Record<string, Versions>;

/** In the order in which their weights are summed by default. */
export const WEIGHER_VERSIONS = {
  BuildFailureWeigher: CHANGES.failedBuilds,
  CPUWeigher: { from: '18.0.0' },
  DiskWeigher: { from: '13.0.0' },
  HypervisorVersionWeigher: { from: '28.0.0' },
  ImagePropertiesWeigher: { from: '31.0.0' },
  IoOpsWeigher: { from: '2015.1' },
  NumInstancesWeigher: { from: '28.0.0' },
  PCIWeigher: { from: '16.0.0' },
  RAMWeigher: {},
  ServerGroupSoftAffinityWeigher: { from: '13.0.0' },
  ServerGroupSoftAntiAffinityWeigher: { from: '13.0.0' },
} satisfies Record<string, Versions>;

/** ImagePropertiesWeigher could not load the properties of a host's servers at first. The model does not follow that. */
export const BROKEN_IMAGE_WEIGHER: Versions = { from: '31.0.0', until: ['31.3.0', '32.2.0'] };

/** The versions in which ServerGroupAntiAffinityFilter goes by the name GroupAntiAffinityFilter, or by both. */
export const SHORT_FILTER_NAME: Versions = { until: '2015.1' };

/** The weighers whose module is not their name in snake case. */
const WEIGHER_MODULES: Readonly<Record<string, string>> = {
  ServerGroupSoftAffinityWeigher: 'affinity',
  ServerGroupSoftAntiAffinityWeigher: 'affinity',
  BuildFailureWeigher: 'compute',
  ImagePropertiesWeigher: 'image_props',
};

/** As `weight_classes` names it in nova.conf. */
export function weigherPath(name: string): string {
  const snake = name.replace(/Weigher$/, '').replace(/(?<=[a-z])(?=[A-Z])/g, '_');
  return `nova.scheduler.weights.${WEIGHER_MODULES[name] ?? snake.toLowerCase()}.${name}`;
}
