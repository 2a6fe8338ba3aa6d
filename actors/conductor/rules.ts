import type { BootSpec } from '../../src/nova/topology.ts';
import type { Policy } from '../../src/nova/views.ts';
import type { Deployment } from '../deployment.ts';
import type { Failure, InstanceFault, Retry } from '../messages.ts';

const ENFORCERS: Record<Policy, string> = {
  affinity: 'ServerGroupAffinityFilter',
  'anti-affinity': 'ServerGroupAntiAffinityFilter',
  'soft-affinity': 'ServerGroupSoftAffinityWeigher',
  'soft-anti-affinity': 'ServerGroupSoftAntiAffinityWeigher',
};

/** The conductor refuses a group whose filter or weigher is not configured. */
export function isPolicySupported({ settings }: Deployment, { group }: BootSpec): boolean {
  const { enabled_filters, weight_classes } = settings.filter_scheduler;
  return !group || [...enabled_filters, ...weight_classes].includes(ENFORCERS[group.policy]);
}

export function canBeRescheduled({ settings }: Deployment, server: BootSpec): boolean {
  return settings.scheduler.max_attempts > 1 && server.forced_host === undefined;
}

/** The fault that ends the retries. `shown` is what Nova's own message for it would reveal. */
export function finalFault(
  { quirks }: Deployment,
  name: string,
  retry: Retry | null,
  shown: Failure | null,
): InstanceFault {
  const keepsDriverError = retry?.driverFailed && !quirks.scheduler_fault_hides_driver_error;
  return { name, shows: keepsDriverError ? 'driver' : shown };
}
