/** A quirk switches one questionable thing that Nova does. Of its values, the last is the fix. */
export const QUIRK_VALUES = {
  scheduler_fault_hides_driver_error: [true, false],
  error_servers: ['count', 'ignore', 'release_when_clean'],
  forced_host_limits: ['leftover', 'none', 'always'],
  exhausted_retries_stay_in_build: [true, false],
  late_check_counts_as_failed_build: [true, false],
  delete_counts_as_failed_build: [true, false],
  policy_failure_keeps_allocation: [true, false],
  quota_failure_keeps_allocation: [true, false],
  member_recount_uses_old_list: [true, false],
  late_affinity_accepts_any_member: [true, false],
  deleted_reschedule_keeps_allocation: [true, false],
  reschedule_overwrites_delete: [true, false],
  deleted_build_keeps_guest: [true, false],
  delete_trusts_first_read: [true, false],
  failed_cleanup_forgets_guest: [true, false],
  forced_host_may_be_down: [true, false],
  tracker_keeps_old_timestamp: [true, false],
} as const;

export type Quirks = { readonly [Name in keyof typeof QUIRK_VALUES]: (typeof QUIRK_VALUES)[Name][number] };

/** Every defect fixed. Counting servers in ERROR is a policy rather than a defect, and the safe one, so it stays. */
export const NO_QUIRKS: Quirks = {
  scheduler_fault_hides_driver_error: false,
  error_servers: 'count',
  forced_host_limits: 'always',
  exhausted_retries_stay_in_build: false,
  late_check_counts_as_failed_build: false,
  delete_counts_as_failed_build: false,
  policy_failure_keeps_allocation: false,
  quota_failure_keeps_allocation: false,
  member_recount_uses_old_list: false,
  late_affinity_accepts_any_member: false,
  deleted_reschedule_keeps_allocation: false,
  reschedule_overwrites_delete: false,
  deleted_build_keeps_guest: false,
  delete_trusts_first_read: false,
  failed_cleanup_forgets_guest: false,
  forced_host_may_be_down: false,
  tracker_keeps_old_timestamp: false,
};
