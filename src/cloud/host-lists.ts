// Accounts for every host in a decision, at a size that does not grow with the cloud.

import type { HostVerdict } from '../ranking/ranker.ts';
import { rangesOf } from '../trace/host-ranges.ts';
import type { Decision, HostGroup, Verdict, Weighing } from '../trace/trace.ts';
import type { Objection } from './queries.ts';

/** How many hosts of each kind are named, and how many groups of the others keep their own figures. */
const MOST = 12;

export type HostLists = Pick<Decision, 'considered' | 'passed' | 'rejected' | 'leftOut' | 'more'>;

interface Round {
  /** Every host of the cloud, in order. */
  readonly hosts: Iterable<string>;
  readonly verdicts: readonly HostVerdict[];
  readonly leftOut: ReadonlyMap<string, Objection>;
  /** It is named wherever it ranks. */
  readonly chosen?: string;
  /** What became of a host that neither Placement nor the filters passed judgement on. */
  absent(host: string): Verdict;
}

type Weighed = Extract<HostVerdict, { weight: number }>;

const weighing = ({ weight, contributions }: Weighed): Weighing => ({ weight, contributions: [...contributions] });

function isAlike(a: Weighed, b: Weighed): boolean {
  if (a.weight !== b.weight || a.contributions.size !== b.contributions.size) return false;
  for (const [weigher, amount] of a.contributions) if (b.contributions.get(weigher) !== amount) return false;
  return true;
}

/** Given them best first. Hosts that share a verdict share one object. */
function weighedVerdicts(hosts: readonly Weighed[]): [string, Verdict][] {
  const kinds: (readonly [Weighed, Verdict])[] = [];
  let tail: Verdict | undefined;
  const verdictOn = (host: Weighed): Verdict => {
    const known = tail ?? kinds.findLast(([sample]) => isAlike(sample, host))?.[1];
    if (known) return known;
    if (kinds.length === MOST) {
      tail = { weight: host.weight, downTo: (hosts.at(-1) ?? host).weight };
      return tail;
    }
    const verdict = weighing(host);
    kinds.push([host, verdict]);
    return verdict;
  };
  return hosts.map((each) => [each.host, verdictOn(each)]);
}

function groupsOf({ hosts, absent }: Round, named: ReadonlySet<string>, verdicts: Map<string, Verdict>): HostGroup[] {
  const groups = new Map<unknown, { verdict: Verdict; places: number[] }>();
  let place = 0;
  for (const host of hosts) {
    place++;
    if (named.has(host)) continue;
    const verdict = verdicts.get(host) ?? absent(host);
    const key = 'weight' in verdict ? verdict : Object.entries(verdict).join();
    const group = groups.get(key) ?? { verdict, places: [] };
    groups.set(key, group);
    group.places.push(place);
  }
  return [...groups.values()].map(({ verdict, places }) => ({ hosts: rangesOf(places), ...verdict }));
}

export function hostListsOf(round: Round): HostLists {
  const weighed = round.verdicts.filter((each) => 'weight' in each).sort((a, b) => b.weight - a.weight);
  const refused = round.verdicts.filter((each) => 'rejectedBy' in each);
  const passed = weighed.filter(({ host }, rank) => rank < MOST || host === round.chosen);
  const rejected = refused.slice(0, MOST);
  const unoffered = [...round.leftOut];
  const leftOut = unoffered.slice(0, MOST).map(([host, { cause }]) => ({ host, cause }));
  const named = new Set([...passed, ...rejected, ...leftOut].map(({ host }) => host));
  const isVaried = new Set(unoffered.slice(MOST).map(([, { cause }]) => cause)).size > MOST;
  const verdicts = new Map<string, Verdict>([
    ...weighedVerdicts(weighed.filter(({ host }) => !named.has(host))),
    ...refused.map(({ host, rejectedBy }) => [host, { rejectedBy }] as const),
    ...unoffered.map(([host, { cause, kind }]) => [host, { cause: isVaried ? kind : cause }] as const),
  ]);
  const more = groupsOf(round, named, verdicts);
  return {
    considered: round.verdicts.length,
    passed: passed.map((each) => ({ host: each.host, ...weighing(each) })),
    rejected,
    ...(leftOut.length > 0 && { leftOut: { count: unoffered.length, hosts: leftOut } }),
    ...(more.length > 0 && { more }),
  };
}
