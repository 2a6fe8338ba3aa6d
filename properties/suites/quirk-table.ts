import type { Quirks } from '../../src/nova/quirks.ts';
import type { ReleaseName } from '../../src/nova/releases.ts';
import type { OperationKind } from '../arbitraries/options.ts';

type RowFor<Name extends keyof Quirks> = {
  readonly quirk: Name;
  readonly value: Quirks[Name];
  readonly shownOn: ReleaseName;
  /** The property that must catch it. */
  readonly breaks: string;
  /** What else follows from it, and so is not asked of a release that has it. */
  readonly alsoBreaks?: readonly string[];
  /** A release that has the quirk is spared this operation, rather than excused from the property. */
  readonly onlyWith?: OperationKind;
  /** Replaces a fix of another quirk that would cure this one too. */
  readonly beside?: Partial<Quirks>;
  /** The fewer schedules show it, the deeper its search goes, and the smaller its scenarios. */
  readonly search?: 'deep' | 'deepest';
};

type Row = { [Name in keyof Quirks]: RowFor<Name> }[keyof Quirks];

export const QUIRK_TABLE: readonly Row[] = [
  { quirk: 'scheduler_fault_hides_driver_error', value: true, shownOn: 'patched', breaks: 'fault-names-cause' },
  { quirk: 'error_servers', value: 'count', shownOn: 'grizzly', breaks: 'no-stranded-capacity' },
  { quirk: 'error_servers', value: 'ignore', shownOn: 'grizzly', breaks: 'guests-accounted' },
  {
    quirk: 'forced_host_limits',
    value: 'leftover',
    shownOn: 'mitaka',
    breaks: 'forced-host-consistent',
    alsoBreaks: ['capacity'],
  },
  { quirk: 'forced_host_limits', value: 'none', shownOn: 'mitaka', breaks: 'capacity' },
  { quirk: 'exhausted_retries_stay_in_build', value: true, shownOn: 'grizzly', breaks: 'no-stuck-build' },
  { quirk: 'tracker_keeps_old_timestamp', value: true, shownOn: 'grizzly', breaks: 'no-needless-failure' },
  { quirk: 'late_check_counts_as_failed_build', value: true, shownOn: 'patched', breaks: 'host-blame' },
  { quirk: 'delete_counts_as_failed_build', value: true, shownOn: 'patched', breaks: 'host-blame' },
  { quirk: 'policy_failure_keeps_allocation', value: true, shownOn: 'patched', breaks: 'no-leaked-allocation' },
  { quirk: 'quota_failure_keeps_allocation', value: true, shownOn: 'patched', breaks: 'no-leaked-allocation' },
  { quirk: 'late_affinity_accepts_any_member', value: true, shownOn: 'patched', breaks: 'affinity', search: 'deep' },
  {
    quirk: 'deleted_reschedule_keeps_allocation',
    value: true,
    shownOn: 'patched',
    breaks: 'no-leaked-allocation',
    search: 'deep',
  },
  {
    quirk: 'reschedule_overwrites_delete',
    value: true,
    shownOn: 'patched',
    breaks: 'guests-accounted',
    search: 'deep',
  },
  { quirk: 'deleted_build_keeps_guest', value: true, shownOn: 'patched', breaks: 'capacity', search: 'deepest' },
  {
    quirk: 'failed_cleanup_forgets_guest',
    value: true,
    shownOn: 'patched',
    breaks: 'guests-accounted',
    beside: { error_servers: 'count' },
  },
  { quirk: 'delete_trusts_first_read', value: true, shownOn: 'patched', breaks: 'guests-accounted', search: 'deep' },
  { quirk: 'member_recount_uses_old_list', value: true, shownOn: 'patched', breaks: 'quota' },
  { quirk: 'forced_host_may_be_down', value: true, shownOn: 'patched', breaks: 'no-stuck-build', onlyWith: 'down' },
];
