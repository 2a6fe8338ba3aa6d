// What each era lacks. A scenario keeps such settings, so that another release can use them; a topology does not.

import { WEIGHER_NAMES } from '../ranking/weighers/built-in.ts';
import type { GroupEntry } from '../scenario/types.ts';
import type { Settings } from './options.ts';
import type { Quirks } from './quirks.ts';
import { type Era, RELEASES, type ReleaseName } from './releases.ts';

type Option = { [Section in keyof Settings]: keyof Settings[Section] }[keyof Settings];

const ZED: readonly Era[] = ['zed'];
const FROM_MITAKA: readonly Era[] = ['mitaka', 'zed'];
const BEFORE_PLACEMENT: readonly Era[] = ['grizzly', 'mitaka'];

/** The eras in which an option or quirk does something. One that is not listed acts in all. */
const ACTS_IN: Readonly<Record<string, readonly Era[]>> = {
  reserved_host_cpus: ZED,
  max_placement_results: ZED,
  shuffle_best_same_weighed_hosts: ZED,
  cpu_weight_multiplier: ZED,
  build_failure_weight_multiplier: ZED,
  image_properties_default_architecture: ZED,
  consecutive_build_service_disable_threshold: ZED,
  disable_group_policy_check_upcall: ZED,
  recheck_quota: ZED,
  max_server_per_host: ZED,
  max_concurrent_builds: FROM_MITAKA,
  track_instance_changes: FROM_MITAKA,
  disk_weight_multiplier: FROM_MITAKA,
  io_ops_weight_multiplier: FROM_MITAKA,
  soft_affinity_weight_multiplier: FROM_MITAKA,
  soft_anti_affinity_weight_multiplier: FROM_MITAKA,
  server_group_members: FROM_MITAKA,

  late_check_counts_as_failed_build: ZED,
  delete_counts_as_failed_build: ZED,
  policy_failure_keeps_allocation: ZED,
  quota_failure_keeps_allocation: ZED,
  deleted_reschedule_keeps_allocation: ZED,
  member_recount_uses_old_list: ZED,
  late_affinity_accepts_any_member: FROM_MITAKA,
  forced_host_limits: BEFORE_PLACEMENT,
  tracker_keeps_old_timestamp: BEFORE_PLACEMENT,
} satisfies Partial<Record<Option | keyof Quirks | keyof GroupEntry, readonly Era[]>>;

/** The options that came after Zed, which act in a release that has their weigher. */
const NEWER_OPTIONS: ReadonlyMap<string, string> = new Map<Option, string>([
  ['hypervisor_version_weight_multiplier', 'HypervisorVersionWeigher'],
  ['num_instances_weight_multiplier', 'NumInstancesWeigher'],
  ['image_props_weight_multiplier', 'ImagePropertiesWeigher'],
  ['image_props_weight_setting', 'ImagePropertiesWeigher'],
]);

/** Whether an option, a quirk or a key of a host or group does something in a release. */
export function actsIn(release: ReleaseName, name: string): boolean {
  const weigher = NEWER_OPTIONS.get(name);
  if (weigher !== undefined) return !lacksClass(release, weigher);
  return !Object.hasOwn(ACTS_IN, name) || ACTS_IN[name]?.includes(RELEASES[release].era) === true;
}

/** The values without those that do nothing in the release. */
export function acting<Values extends object>(release: ReleaseName, values?: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([name]) => actsIn(release, name))) as Partial<Values>;
}

export function hasPlacement(release: ReleaseName): boolean {
  return RELEASES[release].era === 'zed';
}

/** Whether a built-in filter or weigher came after the release, or was gone by then. */
export function lacksClass(release: ReleaseName, name: string): boolean {
  const { era, defaults } = RELEASES[release];
  if (WEIGHER_NAMES.includes(name)) return !defaults.filter_scheduler.weight_classes.includes(name);
  if (name === 'AvailabilityZoneFilter') return release === '2026.1';
  return era === 'grizzly' && name === 'ServerGroupAffinityFilter';
}

/** Grizzly knows one policy, and only its filter enforces it. */
export function groupActsIn(release: ReleaseName, { policy }: GroupEntry, filters: readonly string[]): boolean {
  if (RELEASES[release].era !== 'grizzly') return true;
  return policy === 'anti-affinity' && filters.includes('ServerGroupAntiAffinityFilter');
}
