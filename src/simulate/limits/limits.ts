import { groupBy } from '../../base/lists.ts';
import { printable } from '../../base/printable.ts';
import { counted, listed } from '../../base/words.ts';
import type { Model } from '../../cloud/compile.ts';
import { isMove, removes, requestsOf, verbOf } from '../../scenario/requests.ts';
import { planOf } from './plan.ts';
import { type Shortfall, shortfallsOf } from './shortfalls.ts';

/** What a cloud cannot do, whatever the order of the requests. */
export interface Limits {
  /** The fewest servers that can fail in one run. It is a lower bound. */
  readonly least_failures: number;
  /** A sentence or two for each set of servers that do not all fit. */
  readonly reasons: readonly string[];
}

const MOST_BEGINNINGS = 8;
const MOST_OBSTACLES = 5;

const failuresIn = (shortfalls: readonly Shortfall[]): number =>
  shortfalls.reduce((sum, { failures }) => sum + failures, 0);

function reasonOf({ arrivals, failures, obstacles }: Shortfall, isCertain: boolean): string {
  const names = listed(
    arrivals.map(({ spec }) => spec.name),
    failures === arrivals.length ? 10 : 3,
  );
  const sources = new Set(arrivals.map(({ spec }) => spec.initial_host));
  const leave = sources.size === 1 ? `leave ${[...sources][0]}` : 'leave their hosts';
  const aim = arrivals.some(({ verb }) => verb === 'boot' || verb === 'resize') ? 'fit' : leave;
  const fitting = arrivals.length - failures;
  const some = `Only ${fitting} of ${counted(arrivals.length, 'server')} (${names}) can ${isCertain ? 'ever ' : ''}${aim}`;
  const claim = fitting > 0 ? some : `${names} ${isCertain ? 'can never' : 'cannot'} ${aim}`;
  const clauses = [...groupBy(obstacles, ({ why }) => why)].map(([why, alike]) => {
    const hosts = [...new Set(alike.flatMap(({ host }) => host ?? []))];
    return hosts.length === 0 ? why : `${hosts.length > 1 ? 'each of ' : ''}${listed(hosts, 4)} ${why}`;
  });
  const because = [...clauses.slice(0, MOST_OBSTACLES), ...(clauses.length > MOST_OBSTACLES ? ['and more'] : [])].join(
    '; ',
  );
  if (isCertain) return printable(`${claim}: ${because}.`);
  return printable(
    `${claim} within the rules: ${because}. A race might break a rule here, so not all of that counts as unavoidable.`,
  );
}

/** `undefined` if no limit is found. */
export function limitsOf(model: Model): Limits | undefined {
  const { steps } = model.scenario;
  const requests = steps.map(requestsOf);
  // Room that a later step frees does not help an earlier one, unless a build waits for a host that starts again.
  const lastStart = requests.findLastIndex((some) => some.some((each) => ['up', 'restart'].includes(verbOf(each))));
  const beginnings = [...requests.keys()].filter(
    (step) => step > Math.max(lastStart, 0) && requests[step]?.some((each) => removes(each) || isMove(each)),
  );
  const plans = [steps.length, ...beginnings.slice(0, MOST_BEGINNINGS)].map((length) =>
    planOf(model.env, steps, length),
  );
  const worst = (rulesHold: boolean): Shortfall[] =>
    plans
      .map((plan) => shortfallsOf(model, plan, rulesHold))
      .reduce((most, each) => (failuresIn(each) > failuresIn(most) ? each : most));
  const withinRules = worst(true);
  if (withinRules.length === 0) return undefined;
  const certain = worst(false);
  const isTold = ({ arrivals, failures }: Shortfall): boolean =>
    failuresIn(certain.filter((each) => each.arrivals.some((arrival) => arrivals.includes(arrival)))) >= failures;
  return {
    least_failures: failuresIn(certain),
    reasons: [
      ...certain.map((each) => reasonOf(each, true)),
      ...withinRules.filter((each) => !isTold(each)).map((each) => reasonOf(each, false)),
    ],
  };
}
