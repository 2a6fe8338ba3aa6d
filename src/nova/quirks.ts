// One row for each quirk: a switch for one questionable thing that Nova does. The rest of a quirk is in its actor.

import { BEFORE_PLACEMENT, type Era, FROM_MITAKA, type ReleaseName, WITH_PLACEMENT } from './eras.ts';

type QuirkValue = string | boolean;

/** How generated scenarios must catch one value of a quirk, while every other quirk is fixed. */
interface Catch<Value> {
  readonly value: Value;
  readonly shownOn: ReleaseName;
  /** The property that must catch it. */
  readonly breaks: string;
  /** Replaces the fix of another quirk that would cure this one too. */
  readonly beside?: Readonly<Record<string, QuirkValue>>;
  /** The fewer schedules show it, the deeper its search goes, and the smaller its scenarios. */
  readonly search?: 'deep' | 'deepest';
}

export interface QuirkRow<Value extends QuirkValue = QuirkValue> {
  readonly values: readonly Value[];
  readonly fix: NoInfer<Value>;
  /** Who has it, with which value. Any other release has the fix. */
  readonly presentIn: Readonly<Partial<Record<ReleaseName, NoInfer<Value>>>>;
  /** The eras in which it does something; all, if omitted. */
  readonly eras?: readonly Era[];
  /** What Nova does without the fix, as a clause for explanations. */
  readonly cause: string;
  /** What happens with the fix, as a sentence. */
  readonly withFix: string;
  /** Whether Nova 26.2.2 was seen to do it, or it was only read from source, as its presence in other releases was. */
  readonly evidence: 'run' | 'source';
  readonly note?: string;
  /** One for each value but the fix. */
  readonly caught: readonly Catch<NoInfer<Value>>[];
}

/** Holds a row to its own values. */
const quirk = <const Value extends QuirkValue>(row: QuirkRow<Value>): QuirkRow<Value> => row;

export const QUIRKS = {
  scheduler_fault_hides_driver_error: quirk({
    values: [true, false],
    fix: false,
    presentIn: { grizzly: true, mitaka: true, zed: true, '2026.1': true },
    cause: 'the fault that ends the retries does not carry the error of an earlier attempt',
    withFix: 'The fault that ends the retries carries the driver error of an earlier attempt.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'patched', breaks: 'fault-names-cause' }],
  }),
  error_servers: quirk({
    values: ['count', 'ignore', 'release_when_clean'],
    fix: 'release_when_clean',
    presentIn: { grizzly: 'count', mitaka: 'count', zed: 'count', '2026.1': 'count', patched: 'count' },
    cause: 'whether a server in ERROR is counted does not depend on what it still holds',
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
    presentIn: { grizzly: 'leftover', mitaka: 'leftover' },
    eras: BEFORE_PLACEMENT,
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
    presentIn: { grizzly: true },
    cause: 'the handler for a request that is out of retries updates no instance',
    withFix: 'A server that is out of retries goes to ERROR.',
    evidence: 'source',
    note: 'Set on `zed`, it brings back a similar defect of Queens to Stein.',
    caught: [{ value: true, shownOn: 'grizzly', breaks: 'no-stuck-build' }],
  }),
  late_check_counts_as_failed_build: quirk({
    values: [true, false],
    fix: false,
    presentIn: {},
    eras: WITH_PLACEMENT,
    cause: 'a failed late check is handled like any other failed build',
    withFix: 'The host is not blamed for a failed late check.',
    evidence: 'source',
    note: 'Nova had it from 18.0.0 until the fix in 26.2.1. The fixed behaviour was run.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'host-blame' }],
  }),
  delete_counts_as_failed_build: quirk({
    values: [true, false],
    fix: false,
    presentIn: { zed: true, '2026.1': true },
    eras: WITH_PLACEMENT,
    cause: 'a build that ends because its server was deleted is handled like any other failed build',
    withFix: 'The host is not blamed for a build that a delete ends.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'host-blame' }],
  }),
  policy_failure_keeps_allocation: quirk({
    values: [true, false],
    fix: false,
    presentIn: { zed: true, '2026.1': true },
    eras: WITH_PLACEMENT,
    cause: 'a failed late check that cannot be rescheduled does not delete the allocation',
    withFix: 'The compute host deletes the allocation of a server that fails the late check for good.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-leaked-allocation' }],
  }),
  quota_failure_keeps_allocation: quirk({
    values: [true, false],
    fix: false,
    presentIn: { zed: true, '2026.1': true },
    eras: WITH_PLACEMENT,
    cause: 'a failed quota recount does not delete the allocations just made',
    withFix: 'The conductor deletes the allocations of the servers that fail the recount.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-leaked-allocation' }],
  }),
  member_recount_uses_old_list: quirk({
    values: [true, false],
    fix: false,
    presentIn: { zed: true, '2026.1': true },
    eras: WITH_PLACEMENT,
    cause: "the recount of a group's members uses the list that was read before the first count",
    withFix: "The recount reads the group's members again.",
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'quota' }],
  }),
  late_affinity_accepts_any_member: quirk({
    values: [true, false],
    fix: false,
    presentIn: { mitaka: true, zed: true, '2026.1': true },
    eras: FROM_MITAKA,
    cause: 'the late affinity check passes if any other member has this host, even one whose own claim is not settled',
    withFix: 'The late check passes only if every placed member is on this host.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'affinity', search: 'deep' }],
  }),
  deleted_reschedule_keeps_allocation: quirk({
    values: [true, false],
    fix: false,
    presentIn: { zed: true, '2026.1': true },
    eras: WITH_PLACEMENT,
    cause: 'a reschedule that finds its server deleted leaves the new allocation to the audit',
    withFix: 'The conductor deletes the allocation that it has just made for the deleted server.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-leaked-allocation', search: 'deep' }],
  }),
  reschedule_overwrites_delete: quirk({
    values: [true, false],
    fix: false,
    presentIn: { grizzly: true, mitaka: true, zed: true, '2026.1': true },
    cause: 'the save before a reschedule is not guarded, so it overwrites a delete under way',
    withFix: 'The save is refused if a delete is under way, and the build ends.',
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', search: 'deep' }],
  }),
  deleted_build_keeps_guest: quirk({
    values: [true, false],
    fix: false,
    presentIn: { grizzly: true, mitaka: true, zed: true, '2026.1': true },
    cause: 'a build that finds its server deleted after the spawn frees its room, but not its guest',
    withFix: 'The build destroys the guest and aborts its claim.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'patched', breaks: 'capacity', search: 'deepest' }],
  }),
  delete_trusts_first_read: quirk({
    values: [true, false],
    fix: false,
    presentIn: { zed: true, '2026.1': true },
    cause: 'a delete that first saw no host destroys the row, even if a claim has given it one since',
    withFix: 'The row is destroyed only on condition that it still has no host.',
    evidence: 'run',
    note: 'The guest left behind was run, but its cause was read from source.',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', search: 'deep' }],
  }),
  failed_cleanup_forgets_guest: quirk({
    values: [true, false],
    fix: false,
    presentIn: { grizzly: true, mitaka: true, zed: true, '2026.1': true },
    cause: 'a build whose cleanup failed gives up its host and its resources all the same',
    withFix: 'The server goes to ERROR, and keeps its host and its resources.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'patched', breaks: 'guests-accounted', beside: { error_servers: 'count' } }],
  }),
  forced_host_may_be_down: quirk({
    values: [true, false],
    fix: false,
    presentIn: { grizzly: true, mitaka: true, zed: true, '2026.1': true },
    cause: 'a forced boot skips the filters, so it is cast to a host that is known to be down',
    withFix: 'The scheduler refuses a forced host that is down.',
    evidence: 'source',
    caught: [{ value: true, shownOn: 'patched', breaks: 'no-stuck-build' }],
  }),
  tracker_keeps_old_timestamp: quirk({
    values: [true, false],
    fix: false,
    presentIn: { grizzly: true },
    eras: BEFORE_PLACEMENT,
    cause: "claims and aborts do not advance the node's updated_at, so the scheduler keeps its own figures",
    withFix: "Every write advances the node's `updated_at`.",
    evidence: 'source',
    caught: [{ value: true, shownOn: 'grizzly', breaks: 'no-needless-failure' }],
  }),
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
