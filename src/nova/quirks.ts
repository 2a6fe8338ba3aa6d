// One row for each quirk: a switch for one questionable thing that Nova does. The rest of a quirk is in its actor.

import { CHANGES } from './changes.ts';
import { MOVE_QUIRKS } from './move-quirks.ts';
import { POLICY_EXCEPTION, type QuirkRow, type QuirkValue, quirk } from './quirk-row.ts';
import { CELL_MOVE_QUIRKS, RESOURCE_QUIRKS } from './resource-quirks.ts';
import type { Versions } from './versions.ts';

const BEFORE_PLACEMENT: Versions = { until: CHANGES.placement.from };
const WITH_PLACEMENT: Versions = { from: CHANGES.placement.from };
const WITH_FAILED_BUILDS: Versions = { from: CHANGES.failedBuilds.from };

const QUIRKS = {
  scheduler_fault_hides_driver_error: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true }],
    cause: 'the fault that ends the retries does not carry the error of an earlier attempt',
    withFix: 'The fault that ends the retries carries the driver error of an earlier attempt.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'fault-names-cause' }],
  }),
  error_servers: quirk({
    values: ['count', 'ignore', 'release_when_clean'],
    fix: 'release_when_clean',
    presentIn: [{ value: 'count' }],
    isPolicy: true,
    cause: 'a server in ERROR is counted, or not, without regard to whether it still has a guest',
    withFix: 'With `release_when_clean`, an audit counts a server in ERROR until its guest is gone.',
    evidence: 'source',
    note: 'With `count`, an audit counts every server in ERROR that names the host, which can strand capacity. That is a policy rather than a defect, and a safe one, so `patched` keeps it. With `ignore`, it counts none, which overcommits the host if a guest remains.',
    caught: [
      { value: 'count', shownOn: 'grizzly', breaks: 'no-stranded-capacity' },
      { value: 'ignore', shownOn: 'grizzly', breaks: 'guests-accounted' },
    ],
  }),
  forced_host_limits: quirk({
    values: ['leftover', 'none', 'always'],
    fix: 'always',
    presentIn: [
      { value: 'none', from: '2014.1', until: '2014.2' },
      { value: 'leftover', ...BEFORE_PLACEMENT },
    ],
    actsIn: BEFORE_PLACEMENT,
    cause: 'a forced boot skips the filters, and gets only the limits that earlier requests left in that worker',
    withFix: 'With `always`, a forced boot is sent the limits of the enabled filters.',
    evidence: 'source',
    note: 'With `leftover`, a forced boot gets whatever limits earlier requests left in that worker. With `none`, it gets no limits, and so overcommits the host.',
    caught: [
      { value: 'leftover', shownOn: 'mitaka', breaks: 'forced-host-consistent' },
      { value: 'none', shownOn: 'mitaka', breaks: 'capacity' },
    ],
  }),
  exhausted_retries_stay_in_build: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, until: '2013.1.3' }],
    cause: 'the code that handles running out of retries never sets the server to ERROR',
    withFix: 'A server that is out of retries goes to ERROR.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'grizzly', breaks: 'no-stuck-build' }],
  }),
  full_alternates_stay_in_build: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, from: CHANGES.alternates.from, until: ['17.0.12', '18.2.2', '19.0.2'] }],
    actsIn: CHANGES.alternates,
    cause: 'a reschedule whose remaining alternates are all full ends without updating the instance',
    withFix: 'A server whose alternates are full goes to ERROR.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-stuck-build', search: 'quota' }],
  }),
  late_check_counts_as_failed_build: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_FAILED_BUILDS, until: POLICY_EXCEPTION }],
    actsIn: WITH_FAILED_BUILDS,
    cause: 'a failed late check is handled like any other failed build',
    withFix: 'The host is not blamed for a failed late check.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'host-blame' }],
  }),
  delete_counts_as_failed_build: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_FAILED_BUILDS }],
    actsIn: WITH_FAILED_BUILDS,
    cause: 'a build that ends because its server was deleted is handled like any other failed build',
    withFix: 'The host is not blamed for a build that a delete ends.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'host-blame' }],
  }),
  policy_failure_keeps_allocation: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, from: POLICY_EXCEPTION }],
    actsIn: WITH_PLACEMENT,
    cause: 'a failed late check that cannot be rescheduled does not delete the allocation',
    withFix: 'The compute host deletes the allocation of a server that fails the late check for good.',
    evidence: 'run',
    note: 'It came with the fix of `late_check_counts_as_failed_build`.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-leaked-allocation' }],
  }),
  quota_failure_keeps_allocation: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_PLACEMENT }],
    actsIn: WITH_PLACEMENT,
    cause: 'a failed quota recount does not delete the allocations just made',
    withFix: 'The conductor deletes the allocations of the servers that fail the recount.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-leaked-allocation' }],
  }),
  member_recount_uses_old_list: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_PLACEMENT }],
    actsIn: WITH_PLACEMENT,
    cause: "Nova counts a group's members again after it has added one, but from the list that it read the first time",
    withFix: "The recount reads the group's members again.",
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'quota' }],
  }),
  member_count_takes_no_lock: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, from: '2014.2', ...BEFORE_PLACEMENT }],
    actsIn: { from: '2014.2', ...BEFORE_PLACEMENT },
    cause: "a group's members are counted and then added with no lock, and nothing counts them again",
    withFix: 'The members are counted and added under the lock of the quota reservation.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'mitaka', breaks: 'quota' }],
  }),
  failed_recount_revives_deleted: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, from: '16.0.1' }],
    actsIn: WITH_PLACEMENT,
    cause: 'the clean-up after a failed quota recount publishes a row whose build request was deleted meanwhile',
    withFix: 'The conductor destroys the row if its build request is gone, as it does when no host is found.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'stays-deleted', search: 'deep' }],
  }),
  failed_recount_stops_at_deleted: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_PLACEMENT }],
    actsIn: WITH_PLACEMENT,
    cause:
      'the clean-up after a failed quota recount stops at a server that has been deleted, and leaves the rest of its request',
    withFix: 'The clean-up passes over a deleted server, and sends the rest of the multi-create to ERROR.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-stuck-build', search: 'deep' }],
  }),
  burial_stops_at_deleted: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_PLACEMENT }],
    actsIn: WITH_PLACEMENT,
    cause:
      'the clean-up of a request that got no host stops at a server that is deleted between its row and its fault, and leaves the rest of its request',
    withFix: 'The clean-up passes over a deleted server, and sends the rest of the multi-create to ERROR.',
    evidence: 'run',
    note: 'An earlier server of the request that was deleted before it got its row then shows again, in ERROR. So does a later one, if a delete that read a server before its fault destroys it after that.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-stuck-build', search: 'deep' }],
  }),
  late_affinity_accepts_any_member: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, from: CHANGES.lateAffinityCheck.from }],
    actsIn: CHANGES.lateAffinityCheck,
    cause: 'the late affinity check passes if any other member has this host, even one whose own claim is not settled',
    withFix: 'The late check passes only if every placed member is on this host.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'affinity', search: 'deep' }],
  }),
  deleted_reschedule_keeps_allocation: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_PLACEMENT }],
    actsIn: WITH_PLACEMENT,
    cause: 'a reschedule that finds its server deleted leaves the new allocation to the audit',
    withFix: 'The conductor deletes the allocation that it has just made for the deleted server.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-leaked-allocation', search: 'deep' }],
  }),
  reschedule_overwrites_delete: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true }],
    cause:
      'the save before a reschedule does not check the task first, so it erases the mark of a delete under way, and the build goes on beside that delete',
    withFix: 'The save is refused if a delete is under way, and the build ends.',
    evidence: 'run',
    note: 'It was read in four releases from Grizzly to 2026.1, and is taken to be in those between.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', search: 'deep' }],
  }),
  device_mapping_overwrites_delete: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true }],
    cause:
      "the save before a build's disks are set up does not check the task first, so it erases the mark of a delete under way, and the build goes on beside that delete. If that delete then fails, it clears the task",
    withFix: 'The save is refused if a delete is under way, and the build ends.',
    evidence: 'run',
    note: 'It was read in four releases from Grizzly to 2026.1, and is taken to be in those between. If the build then fails, it defeats the fix of `reschedule_overwrites_delete`.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', search: 'deep' }],
  }),
  deleted_build_keeps_guest: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true }],
    cause: 'a build that finds its server deleted after the spawn frees its room, but not its guest',
    withFix: 'The build destroys the guest and aborts its claim.',
    evidence: 'run',
    note: 'It was read in four releases from Grizzly to 2026.1, and is taken to be in those between.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'capacity', search: 'deepest' }],
  }),
  delete_trusts_first_read: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, from: '15.0.0' }],
    cause: 'a delete that first saw no host destroys the row, even if its second read finds one',
    withFix: 'The row is destroyed only on condition that it still has no host.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', search: 'deep' }],
  }),
  failed_cleanup_forgets_guest: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true }],
    cause: 'a build whose cleanup failed gives up its host and its resources all the same',
    withFix: 'The server goes to ERROR, and keeps its host and its resources.',
    evidence: 'run',
    note: 'It was read in four releases from Grizzly to 2026.1, and is taken to be in those between.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', beside: { error_servers: 'count' } }],
  }),
  forced_host_may_be_down: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true }],
    cause: 'a forced boot skips the filters, so it is cast to a host that is known to be down',
    withFix: 'The scheduler refuses a forced host that is down.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-stuck-build' }],
  }),
  tracker_keeps_old_timestamp: quirk({
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, until: '2013.2' }],
    actsIn: BEFORE_PLACEMENT,
    cause: "claims and aborts do not advance the node's updated_at, so the scheduler keeps its own figures",
    withFix: "Every write advances the node's `updated_at`.",
    evidence: 'source',
    caught: [{ value: true, shownOn: 'grizzly', breaks: 'no-needless-failure' }],
  }),
  ...MOVE_QUIRKS,
  ...RESOURCE_QUIRKS,
  ...CELL_MOVE_QUIRKS,
};

export type Quirks = { readonly [Name in keyof typeof QUIRKS]: (typeof QUIRKS)[Name]['values'][number] };

export const QUIRK_ROWS: readonly (QuirkRow & { readonly name: keyof Quirks })[] = Object.entries<QuirkRow>(QUIRKS).map(
  ([name, row]) => ({ ...row, name: name as keyof Quirks }),
);

/** Every quirk, at the value that is picked from its row. */
export function quirksAt(pick: (row: QuirkRow) => QuirkValue): Quirks {
  return Object.fromEntries(QUIRK_ROWS.map((row) => [row.name, pick(row)])) as Quirks;
}

export const EVERY_FIX: Quirks = quirksAt(({ fix }) => fix);

/** It does nothing in a scenario whose flavors and images ask only for CPUs, memory and whole GB of disk. */
export const isResourceQuirk = (name: string): boolean =>
  Object.hasOwn(RESOURCE_QUIRKS, name) || Object.hasOwn(CELL_MOVE_QUIRKS, name);

/** It does nothing in a scenario without moves. */
export const isMoveQuirk = (name: string): boolean =>
  Object.hasOwn(MOVE_QUIRKS, name) || Object.hasOwn(CELL_MOVE_QUIRKS, name);
