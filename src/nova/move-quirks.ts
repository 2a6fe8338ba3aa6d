// The quirks that show only where servers move.

import { CHANGES } from './changes.ts';
import { type Catch, POLICY_EXCEPTION, type QuirkRow, quirk } from './quirk-row.ts';
import type { Versions } from './versions.ts';

const WITH_MOVES: Versions = { from: CHANGES.moves.from };

type Switch = Pick<QuirkRow<boolean>, 'cause' | 'withFix'> &
  Partial<Pick<QuirkRow<boolean>, 'presentIn' | 'evidence' | 'note'>> &
  Pick<Catch<boolean>, 'breaks' | 'beside' | 'search'>;

/** A switch that, unless it says otherwise, every release with moves has. */
function moveQuirk({ breaks, beside, search = 'moves', ...row }: Switch): QuirkRow<boolean> {
  return {
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...WITH_MOVES }],
    actsIn: WITH_MOVES,
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks, beside, search }],
    ...row,
  };
}

export const MOVE_QUIRKS = {
  late_check_ignores_moves: moveQuirk({
    presentIn: [{ value: true, ...WITH_MOVES, until: ['22.2.2', '23.0.2'] }],
    cause:
      'a late check does not count members that are on their way to its host, and cold and live migrations make none at all',
    withFix: 'Cold and live migrations make the late check, which counts open migrations too.',
    breaks: 'anti-affinity',
  }),
  cold_move_checks_before_claim: moveQuirk({
    cause: 'the late check of a cold move comes before the claim that shows the move to others',
    withFix: 'The destination claims first and checks afterwards, as a build does.',
    breaks: 'anti-affinity',
  }),
  unshelve_skips_late_check: moveQuirk({
    cause: 'an unshelve makes no late check',
    withFix: 'The destination makes the late check after its claim, and the server stays shelved if it fails.',
    breaks: 'anti-affinity',
  }),
  late_check_reads_rows_first: moveQuirk({
    cause: "the late check reads the host's servers before its migrations, and misses a move that ends in between",
    withFix: 'The late check reads the migrations first.',
    breaks: 'anti-affinity',
  }),
  refused_move_sets_error: moveQuirk({
    presentIn: [{ value: true, from: POLICY_EXCEPTION }],
    cause: 'a cold or live migration treats a failed late check as an unexpected error, and sets the server to ERROR',
    withFix: 'A failed late check rolls the move back, and a live migration tries another host.',
    breaks: 'refusal-harmless',
    note: 'It came with the fix of `late_check_counts_as_failed_build`.',
  }),
  silent_source_sets_error: moveQuirk({
    presentIn: [{ value: true, ...WITH_MOVES, until: ['30.2.1', '31.2.0', '32.1.0'] }],
    cause: "a timeout within the destination's check of a live migration reaches the conductor as an unknown exception",
    withFix: 'The destination reports the timeout as a failed check, and the server keeps its state.',
    search: 'outages',
    breaks: 'refusal-harmless',
    note: "Nova's own fix is wider: it reports any error of that call as a failed check.",
  }),
  delete_interrupts_move: moveQuirk({
    cause:
      'a delete is accepted in the midst of a move. It cleans up only on the host that it saw, while the move carries on and cleans up nothing for a server that is gone',
    withFix: 'The API only records a delete that finds a move under way, and the save that ends the move starts it.',
    breaks: 'no-leaked-allocation',
  }),
  confirm_sets_no_task: moveQuirk({
    cause:
      'a confirm sets no task, so the API accepts a revert or another confirm beside it, and each frees the guest or the allocation that the other one needs',
    withFix: 'A confirm saves the task `resize_confirming`, on condition that there is none.',
    breaks: 'guest-survives',
  }),
  confirm_clears_delete: moveQuirk({
    cause:
      'the delete of a server that awaits a confirm first confirms its move. That clears the task `deleting`, so other requests get in, and it is done even if the move is confirmed already',
    withFix: 'That confirm leaves the task `deleting`, and does nothing if the server is no longer resized.',
    breaks: 'no-leaked-allocation',
  }),
  admission_trusts_first_read: moveQuirk({
    cause:
      'before it starts a request the API checks only that the task is still as it read it, and before an evacuation not even that. It thus misses another request that has changed the server meanwhile',
    withFix: 'The save is refused if the row has changed since the read.',
    breaks: 'no-stuck-build',
  }),
  revert_closes_migration_early: moveQuirk({
    cause:
      'a revert closes its migration before the row names the source again, so for a while nothing ties the returning guest to the source, or to the migration that held its room there',
    withFix: 'The source closes the migration, after it has saved its name and counted the server.',
    breaks: 'usage-tracked',
    note: "Nova's developers saw the early close and kept it when they moved it under the tracker's lock.",
  }),
  flavors_cleared_late: moveQuirk({
    cause:
      'a confirm or a revert saves its old copy of the flavors after it has cleared the task. That undoes the flavors of the next resize, without which an audit cannot count the stopped guest on its source',
    withFix: 'The old and the new flavor are cleared in the save that clears the task.',
    breaks: 'usage-tracked',
    search: 'deep moves',
  }),
  failed_finish_strands_guest: moveQuirk({
    cause: "a cold move whose guest does not start frees the source's allocation, and leaves the only guest there",
    withFix: 'The destination reverts the move.',
    breaks: 'guests-accounted',
    note: "Nova frees the source's allocation on purpose, because the row names the destination by then.",
  }),
  failed_resize_keeps_new_flavor: moveQuirk({
    cause: 'a resize that fails on a host leaves its flavor in the request spec, by which later moves are scheduled',
    withFix: "A later move is scheduled by the server's own flavor, with its cells and devices.",
    note: "The spec's cells and devices go stale too: a cold migration renews neither, and a revert only the cells.",
    breaks: 'guests-accounted',
  }),
  resize_reserves_no_quota: moveQuirk({
    cause: 'a resize or a revert is checked against quota once, and counts only when a host has saved its flavor',
    withFix:
      'A server counts at its largest flavor from the request to the end of the resize, and the API counts again after its save.',
    breaks: 'quota',
    note: "Comments in Nova's API acknowledge that a resize and a revert are not counted again.",
  }),
  offload_clears_host_late: moveQuirk({
    cause: "a shelve clears the task first and the row's host later, without checking what has happened in between",
    withFix: 'The host is cleared in the save that clears the task.',
    breaks: 'guest-survives',
    note: "Nova's own fix is a lock on the host, which holds back only an unshelve to that same host.",
  }),
  evacuation_clears_task_early: moveQuirk({
    cause:
      'an evacuation clears its task while the row still names the dead host. Another request can then get in, and if that save fails, the row never names the host that runs the guest',
    withFix: 'The task is cleared last.',
    breaks: 'guests-accounted',
  }),
  evacuation_ends_outside_lock: moveQuirk({
    presentIn: [{ value: true, ...WITH_MOVES, until: '22.1.0' }],
    cause:
      "an evacuation saves its host and closes its migration outside the tracker's lock, so an audit can miss both",
    withFix: "Both are saved under the tracker's lock.",
    breaks: 'usage-tracked',
    beside: { audit_miscounts_arrival: true },
  }),
  evacuation_keeps_source_allocation: moveQuirk({
    cause:
      "an evacuated server keeps its allocation on the dead host. Only the start of that host frees it, and only if the evacuation's record and the allocation are then still as it expects",
    withFix: 'The destination takes the source out of the allocation.',
    breaks: 'no-leaked-allocation',
  }),
  evacuation_overwrites_task: moveQuirk({
    presentIn: [{ value: true, from: ['23.2.2', '24.2.0', '25.1.0'] }],
    cause:
      "an evacuation is accepted whatever the task, even during another move or a delete. The two then overwrite each other's task and can pick up the same migration record, and an evacuation that fails leaves behind any guest that it has started",
    withFix: 'The API refuses an evacuation during a move or a delete, and guards its save.',
    breaks: 'single-guest',
    note: 'It came with a change that lets a server be evacuated although its dead host has left it with a task.',
  }),
  start_races_evacuation: moveQuirk({
    cause:
      'a host that is starting still counts as down, so an evacuation from it can begin or go on after it has read its evacuations. The host then keeps a guest that has left, or cleans up after an evacuation that has not ended and so leaves its record open for a later start',
    withFix:
      'The host shows that it is up first, and the API looks again after it has recorded the evacuation. The host cancels one that its destination has not committed to.',
    breaks: 'single-guest',
  }),
  start_trusts_old_evacuation: moveQuirk({
    cause:
      'a host that starts destroys the guest of any server with an evacuation from it that is not marked `completed`, and `done` can overwrite that mark, even if the server has come back',
    withFix: 'A host that starts keeps the guest of a server whose row names that host.',
    search: 'lone mover',
    breaks: 'guest-survives',
    note: "Nova's own fix is narrower: from 24.0.0 the API refuses to force a host up while it has such an evacuation.",
  }),
  evacuation_takes_any_migration: moveQuirk({
    cause:
      "the conductor uses a server's first accepted migration record for its evacuation, even if that belongs to a live migration. The evacuation's own record is then never marked done, and the source, if it ever starts, finds nothing to clean up after",
    withFix: 'The conductor looks for the newest accepted evacuation.',
    breaks: 'no-stuck-build',
  }),
  start_clears_tasks_of_others: moveQuirk({
    cause:
      'a host that starts assumes that every task of its servers is left over from its own crash, and clears it, even while the API or the conductor is at work on it',
    withFix: 'A host that starts repairs only the tasks that it works on itself.',
    breaks: 'no-stuck-build',
  }),
  old_flavor_saved_late: moveQuirk({
    presentIn: [{ value: true, ...WITH_MOVES, until: ['22.4.0', '23.2.0', '24.1.0'] }],
    cause:
      'the source of a resize hands the row to the destination before the old flavor is saved, and without that flavor its audit cannot count the stopped guest',
    withFix: 'The old flavor is saved with the new host.',
    breaks: 'usage-tracked',
  }),
  audit_skips_unshelving_server: moveQuirk({
    presentIn: [{ value: true, ...WITH_MOVES, until: ['26.2.2', '27.3.0', '28.1.0'] }],
    cause: 'an audit takes a server that is being unshelved for one that holds nothing',
    withFix: 'An audit counts an offloaded server whose task is `spawning`.',
    breaks: 'usage-tracked',
  }),
  audit_miscounts_arrival: moveQuirk({
    cause:
      "an audit replaces a destination's claim by what the row shows just then, and nothing counts the server when it has arrived",
    withFix: 'The destination of a cold move or an evacuation counts the server anew when it arrives.',
    breaks: 'usage-tracked',
    note: "Nova's own fix for this window (22.4.0, 23.2.0 and 24.1.0) corrects the NUMA topology that the audit counts, and not the flavor.",
  }),
  move_drop_subtracts_blindly: moveQuirk({
    cause:
      'the end of a move subtracts the server from the tracker even if it was never added there, as after a live migration, which makes no claim',
    withFix: 'The tracker subtracts what it added for that server.',
    breaks: 'usage-tracked',
  }),
  dead_host_takes_moves: moveQuirk({
    cause: 'a shelve or a revert is accepted although a host that it needs is known to be down',
    withFix: 'The API refuses such a shelve or revert, as it does a resize.',
    breaks: 'no-stuck-build',
  }),
  disabled_dead_host_takes_resize: moveQuirk({
    presentIn: [{ value: true, ...WITH_MOVES, until: '24.0.0' }],
    cause: "the API skips its check that the server's host is up if that host is also disabled",
    withFix: 'The API refuses a cold move from any host that is down.',
    search: 'lone mover',
    breaks: 'no-stuck-build',
  }),
  failed_delete_keeps_task: moveQuirk({
    cause:
      'the delete of a server that awaits a confirm first asks the source to confirm. If that call fails, the task stays `deleting`, and any later delete is ignored as a repeat',
    withFix: 'The API clears the task when it refuses the delete.',
    breaks: 'no-stuck-build',
  }),
  local_delete_leaves_guest: moveQuirk({
    cause: 'a delete on a host that is down frees the room, and leaves the host no word of the guest',
    withFix:
      'The API gives the delete a migration record, as it would an evacuation, so the host destroys the guest as it starts.',
    breaks: 'guests-accounted',
    note: 'Nova leaves the guest to the periodic task that reaps deleted servers, which by default first runs within a minute of the start. The model does not run that task.',
  }),
  live_migration_misinforms_schedulers: moveQuirk({
    cause:
      'after a live migration the source tells the schedulers that it has the server, and the destination tells them nothing',
    withFix: 'The source reports that the server has left, and the destination that it has arrived.',
    breaks: 'no-needless-failure',
  }),
  failed_live_finish_keeps_allocation: moveQuirk({
    cause: 'a live migration that fails once the guest runs on its destination does not put the allocations right',
    withFix: 'The source deletes that allocation all the same.',
    breaks: 'no-leaked-allocation',
  }),
  failed_live_finish_keeps_source: quirk({
    values: ['always', 'if_destination_fails', 'never'],
    fix: 'never',
    presentIn: [
      { value: 'always', ...WITH_MOVES, until: ['24.2.0', '25.1.0', '26.1.0'] },
      { value: 'if_destination_fails', ...WITH_MOVES, until: '30.2.1' },
    ],
    actsIn: WITH_MOVES,
    cause:
      'the source asks the destination to write its name into the row and clear the task. If the source fails before it asks, or gets no answer, nobody does that, although the guest has left',
    withFix: "With `never`, the source saves the destination as the server's host, whatever has failed.",
    evidence: 'run',
    note: "Nova's own fix for a failed destination (30.2.1) treats it as any other failure, so `failed_live_finish_keeps_allocation` then applies to it too.",
    caught: [
      { value: 'always', shownOn: 'patched', breaks: 'guest-survives', search: 'moves' },
      { value: 'if_destination_fails', shownOn: 'patched', breaks: 'guest-survives', search: 'outages' },
    ],
  }),
};
