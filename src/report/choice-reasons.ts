// Why a scheduler chose one host and not another.

import { groupBy } from '../base/lists.ts';
import { listed } from '../base/words.ts';
import { resolveSettings } from '../scenario/resolve.ts';
import { decisionBehind } from '../trace/decisions.ts';
import type { Decision, Trace } from '../trace/trace.ts';

type Weighed = Decision['passed'][number];

const MOST_NAMES = 3;

const shareOf = ({ contributions }: Weighed, weigher: string): number =>
  contributions.find(([name]) => name === weigher)?.[1] ?? 0;

const rounded = (amount: number): number => Number(amount.toPrecision(2));

function weighingText({ scenario }: Trace, { passed }: Decision, host: string): string[] {
  const { host_subset_size: size, shuffle_best_same_weighed_hosts: shuffles } =
    resolveSettings(scenario).filter_scheduler;
  const own = passed.find((each) => each.host === host);
  const rival = passed.find((each) => each !== own);
  if (!own || !rival) return [];
  if (own.weight === rival.weight)
    return size > 1 || shuffles ? [`picked at random, as ${rival.host} weighs the same`] : [];
  if (own.weight < rival.weight) {
    return [
      `${rival.host} weighs more, but ${size > 1 ? `any of the best ${size} may be picked` : 'could not be claimed'}`,
    ];
  }
  const lead = (weigher: string): number => shareOf(own, weigher) - shareOf(rival, weigher);
  const [weigher = ''] = [...own.contributions, ...rival.contributions]
    .map(([name]) => name)
    .sort((a, b) => lead(b) - lead(a));
  const shares = [own, rival].map((each) => rounded(shareOf(each, weigher))).join(' against ');
  return [`${host} outweighs ${rival.host}, most of all by ${weigher} (${shares})`];
}

function filteringText({ rejected }: Decision): string[] {
  return [...groupBy(rejected, ({ rejectedBy }) => rejectedBy)].map(([filter, verdicts]) => {
    const hosts = verdicts.map(({ host }) => host);
    return `${filter} rules out ${listed(hosts, MOST_NAMES)}`;
  });
}

/** One line for each choice that the step tells, unless there was nothing to choose among. */
export function choiceReasons(trace: Trace, step: number): string[] {
  return (trace.events[step - 1]?.chosen ?? []).slice(0, MOST_NAMES).flatMap(({ server, host }) => {
    const decision = decisionBehind(trace, step, server);
    const reasons = decision ? [...weighingText(trace, decision, host), ...filteringText(decision)] : [];
    return reasons.length > 0 ? `(${reasons.join('; ')})` : [];
  });
}
