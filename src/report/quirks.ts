import type { Quirks } from '../nova/quirks.ts';

/** What Nova does while each quirk is on, as a clause. */
const QUIRK_BEHAVIOURS: Readonly<Record<keyof Quirks, string>> = {
  scheduler_fault_hides_driver_error: 'the fault that ends the retries does not carry the error of an earlier attempt',
  error_servers: 'whether a server in ERROR is counted does not depend on what it still holds',
  forced_host_limits:
    'a forced boot skips the filters, and gets only the limits that earlier requests left in that worker',
  exhausted_retries_stay_in_build: 'the handler for a request that is out of retries updates no instance',
  tracker_keeps_old_timestamp:
    "claims and aborts do not advance the node's updated_at, so the scheduler keeps its own figures",
  late_check_counts_as_failed_build: 'a failed late check is handled like any other failed build',
  delete_counts_as_failed_build:
    'a build that ends because its server was deleted is handled like any other failed build',
  policy_failure_keeps_allocation: 'a failed late check that cannot be rescheduled does not delete the allocation',
  quota_failure_keeps_allocation: 'a failed quota recount does not delete the allocations just made',
  member_recount_uses_old_list: "the recount of a group's members uses the list that was read before the first count",
  late_affinity_accepts_any_member:
    'the late affinity check passes if any other member has this host, even one whose own claim is not settled',
  deleted_reschedule_keeps_allocation:
    'a reschedule that finds its server deleted leaves the new allocation to the audit',
  reschedule_overwrites_delete: 'the save before a reschedule is not guarded, so it overwrites a delete under way',
  deleted_build_keeps_guest: 'a build that finds its server deleted after the spawn frees its room, but not its guest',
  delete_trusts_first_read: 'a delete that first saw no host destroys the row, even if a claim has given it one since',
  forced_host_may_be_down: 'a forced boot skips the filters, so it is cast to a host that is known to be down',
  failed_cleanup_forgets_guest: 'a build whose cleanup failed gives up its host and its resources all the same',
};

const CAUSES = new Map([
  ...Object.entries(QUIRK_BEHAVIOURS),
  ['workarounds.disable_group_policy_check_upcall', 'the late check is off, and nothing else looks at the group again'],
  ['quota.recheck_quota', 'the recount is off, and the first count reserves nothing'],
]);

/** What goes wrong unless this quirk or option is changed. */
export function causeOf(setting: string): string {
  return CAUSES.get(setting) ?? setting;
}
