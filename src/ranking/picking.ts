import type { FilterSchedulerSettings } from '../nova/options.ts';

export interface PickWindows {
  /** How many leading hosts may be picked first. */
  readonly first: number;
  /** How many leading hosts are shuffled, which also reorders the alternates. */
  readonly tied: number;
}

/** Where chance enters the final pick, given the weights best first. The caller makes the choices. */
export function pickWindows(
  weights: readonly number[],
  settings: Pick<FilterSchedulerSettings, 'host_subset_size' | 'shuffle_best_same_weighed_hosts'>,
): PickWindows {
  let tied = 0;
  if (settings.shuffle_best_same_weighed_hosts) {
    while (tied < weights.length && weights[tied] === weights[0]) tied++;
  }
  return { first: Math.min(weights.length, Math.max(settings.host_subset_size, tied)), tied };
}
