// The quirks that show only with NUMA cells, traits or swap.

import { CHANGES } from './changes.ts';
import { type Catch, type QuirkRow, quirk } from './quirk-row.ts';
import type { Versions } from './versions.ts';

const WITH_RESOURCES: Versions = { from: CHANGES.resources.from };
const WITH_MOVES: Versions = { from: CHANGES.moves.from };
const SWAP_IS_TRACKED: Versions = { from: '18.0.0' };

type Switch = Pick<QuirkRow<boolean>, 'cause' | 'withFix'> &
  Partial<Pick<QuirkRow<boolean>, 'presentIn' | 'actsIn' | 'evidence' | 'note'>> &
  Pick<Catch<boolean>, 'breaks' | 'beside' | 'search'>;

/** A switch that, unless it says otherwise, every release has in which it acts. */
function resourceQuirk({ breaks, beside, search, actsIn = WITH_RESOURCES, ...row }: Switch): QuirkRow<boolean> {
  return {
    values: [true, false],
    fix: false,
    presentIn: [{ value: true, ...actsIn }],
    actsIn,
    evidence: 'run',
    caught: [{ value: true, shownOn: 'patched', breaks, beside, search, resources: true }],
    ...row,
  };
}

export const RESOURCE_QUIRKS = {
  fallback_query_claims_vcpu: resourceQuirk({
    cause:
      'for a pinned server the scheduler also asks Placement for hosts with plain VCPU. On a host from that second answer the server holds VCPU, so Placement does not see the dedicated CPUs that it needs',
    withFix: 'The scheduler makes no second query.',
    note: 'The option `disable_fallback_pcpu_query` has the same effect as the fix.',
    breaks: 'guests-accounted',
  }),
  failed_claim_counts_as_failed_build: resourceQuirk({
    cause: 'a claim that finds its cells or devices taken is handled like any other failed build',
    withFix: 'The host is not blamed for a claim that does not fit.',
    breaks: 'host-blame',
  }),
  cell_claim_needs_filter: resourceQuirk({
    cause:
      'the host leaves it to NUMATopologyFilter to refuse a server. If that is off, or skipped by a forced boot, the host applies no allocation ratio to its cells, and runs the guest unpinned if it has no cells',
    withFix: "The claim uses its host's own ratios, and refuses a guest that needs cells if the host has none.",
    breaks: 'capacity',
  }),
  page_size_settles_early: resourceQuirk({
    cause:
      'Nova replaces the page size `large` or `any` by the first size that a cell offers, and keeps that size even if the cell then lacks CPUs or the host fails, so a cell with pages of another size no longer fits',
    withFix: 'Each cell and each host is tried with the size that was asked for.',
    breaks: 'no-needless-failure',
  }),
  fit_confuses_guest_cells: resourceQuirk({
    presentIn: [{ value: true, from: '26.0.0' }],
    cause:
      "the search for cells remembers which pairs of a guest's cell and a host's cell have failed, but mixes up the guest's cells as it goes, so for a guest with unequal cells it skips a pair that would fit",
    withFix: "The attempts are remembered by the cell's place in the guest.",
    breaks: 'no-needless-failure',
  }),
  unknown_forbidden_trait_fails: resourceQuirk({
    cause: 'Placement refuses a query that forbids a custom trait which no host has',
    withFix: 'The scheduler leaves out a forbidden trait that Placement does not know.',
    note: 'The model takes a custom trait to exist only if a host has it. `openstack trait create` also makes one.',
    breaks: 'no-needless-failure',
  }),
  saves_rewrite_cells: resourceQuirk({
    cause:
      'each save writes back the pins that its request read at first. A delete that read them before a move restores, and later frees, the pins of the old host on the new one',
    withFix: 'A save writes the cells only if it has changed them, and a delete frees those that the host has counted.',
    breaks: 'no-stranded-capacity',
    search: 'lone boot',
  }),
  swap_rounds_up_on_removal: resourceQuirk({
    actsIn: SWAP_IS_TRACKED,
    cause: "the tracker rounds a server's swap down to whole GB when it adds it, and up when it subtracts it",
    withFix: 'The tracker subtracts what it added.',
    breaks: 'usage-tracked',
    search: 'moves',
  }),
};

/** Those that need moves too. */
export const CELL_MOVE_QUIRKS = {
  live_claim_gets_no_limits: resourceQuirk({
    actsIn: WITH_MOVES,
    cause:
      "a live migration does not pass NUMATopologyFilter's allocation ratios on to the host, whose claim then takes a cell without testing whether it is full",
    withFix: 'The conductor passes them on, as it does for any other move.',
    breaks: 'capacity',
    search: 'tight cells',
  }),
  refused_claim_sets_error: resourceQuirk({
    actsIn: WITH_MOVES,
    cause: 'a cold move whose claim does not fit, and that has no alternate left, is handled like any other failure',
    withFix: 'The move is rolled back, and the server keeps its state.',
    breaks: 'refusal-harmless',
    search: 'moves',
  }),
  live_migration_ends_outside_lock: resourceQuirk({
    actsIn: WITH_MOVES,
    cause:
      'a live migration deletes its migration context, which lists the pins that it has claimed, before the row names the destination, and holds no lock, so an audit there in between counts no pins for it',
    withFix: "The destination writes both in one save, under the tracker's lock, even after a failure of the source.",
    breaks: 'pins-exclusive',
    search: 'tight cells',
  }),
  live_rollback_needs_destination: resourceQuirk({
    actsIn: WITH_MOVES,
    cause:
      'the rollback of a guest with cells stops, before it has cleared the task, if the destination does not answer',
    withFix: 'The rollback goes on, and leaves the claim to the audit with which that host starts.',
    breaks: 'no-stuck-build',
    search: 'outages',
  }),
  dropped_claim_keeps_cells: resourceQuirk({
    actsIn: WITH_MOVES,
    cause:
      "a destination that gives up a move puts the source's pins back into a row that still names the destination, or leaves its own there, and its audit counts them",
    withFix: "The destination clears them while it still holds the tracker's lock.",
    breaks: 'pins-exclusive',
    beside: { revert_closes_migration_early: true },
    search: 'neighbours',
  }),
  audit_counts_foreign_cells: quirk({
    values: ['of_source', 'of_any_claim', 'never'],
    fix: 'never',
    presentIn: [
      { value: 'of_source', ...WITH_MOVES, until: ['22.4.0', '23.2.0', '24.1.0'] },
      { value: 'of_any_claim', ...WITH_MOVES },
    ],
    actsIn: WITH_MOVES,
    cause:
      'while a server moves, an audit counts the wrong one of its two sets of pins: those of the source on the destination, or the new ones twice in a resize within one host',
    withFix:
      'With `never`, the context names the host of its claim, and an audit counts those cells once and only there.',
    evidence: 'run',
    note: "With `of_source`, a destination counts the source's cells until it has saved the new ones. Nova's own fix gives `of_any_claim`: it counts the cells of the last claim for any server that was ever due here in an open or failed migration, even in a resize within the host.",
    caught: [
      { value: 'of_source', shownOn: 'patched', breaks: 'pins-exclusive', search: 'tight cells', resources: true },
      { value: 'of_any_claim', shownOn: 'patched', breaks: 'usage-tracked', search: 'tight cells', resources: true },
    ],
  }),
};
