// Which of Nova's rules no race among some requests can get past.

import { hasLateCheck } from '../../../actors/database/groups.ts';
import type { Deployment } from '../../../actors/deployment.ts';
import { groupBy } from '../../base/lists.ts';
import type { Arrival } from './plan.ts';

const byStep = (arrivals: readonly Arrival[]): Arrival[][] => [...groupBy(arrivals, ({ step }) => `${step}`).values()];

const comeInTurn = (ofStep: readonly Arrival[]): boolean => ofStep.every(({ sender }) => sender === ofStep[0]?.sender);

export const keepsQuota = ({ hasPlacement, settings }: Deployment, boots: readonly Arrival[]): boolean =>
  !hasPlacement || settings.quota.recheck_quota || byStep(boots).every(comeInTurn);

export function keepsMemberQuota({ hasPlacement, settings, quirks }: Deployment, boots: readonly Arrival[]): boolean {
  const recounts = settings.quota.recheck_quota && !quirks.member_recount_uses_old_list;
  return (hasPlacement ? recounts : !quirks.member_count_takes_no_lock) || byStep(boots).every(comeInTurn);
}

export const isCheckedLate = (env: Deployment, { spec, verb }: Arrival): boolean =>
  hasLateCheck(env, spec.name) && (verb === 'boot' || verb === 'evacuate' || !env.quirks.late_check_ignores_moves);

/** `isFiltered` says whether the group's filter is run for a member, on lists that are true whenever the cloud is at rest. */
export function keepsPolicy(
  env: Deployment,
  members: readonly Arrival[],
  isFiltered: (member: Arrival) => boolean,
): boolean {
  const { quirks } = env;
  const survivesOverlap = ({ verb, spec }: Arrival): boolean => {
    if (spec.group?.policy === 'affinity') return verb === 'boot' && !quirks.late_affinity_accepts_any_member;
    if (verb === 'boot') return true;
    const checksFirst = (verb === 'migrate' || verb === 'resize') && quirks.cold_move_checks_before_claim;
    return !checksFirst && !quirks.late_check_ignores_moves && !quirks.late_check_reads_rows_first;
  };
  return byStep(members).every((ofStep) => {
    if (!ofStep.every((member) => isCheckedLate(env, member))) return ofStep.length === 1 && ofStep.every(isFiltered);
    // An evacuation can seem over before its row names the new host, and the servers of one boot are built side by side.
    const endsCleanly = ({ verb, spec }: Arrival): boolean =>
      !spec.siblings && (verb !== 'evacuate' || !quirks.evacuation_clears_task_early);
    return ofStep.length === 1 || ofStep.every(survivesOverlap) || (comeInTurn(ofStep) && ofStep.every(endsCleanly));
  });
}
