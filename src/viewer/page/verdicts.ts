// What became of each host in a decision, as the rows of a table.

import { hostsIn } from '../../trace/host-ranges.ts';
import type { Verdict } from '../../trace/trace.ts';
import type { DecisionView } from './data.ts';
import { figure } from './dom.ts';
import { run } from './run.ts';

export interface VerdictRow {
  readonly hosts: string[];
  readonly kind: 'weighed' | 'summarised' | 'refused' | 'unknown';
  readonly text: string;
  /** What each weigher added. */
  readonly parts: string;
  readonly rank: number;
  readonly weight: number;
}

/** In a larger cloud, hosts with the same verdict share a row. */
const MOST_SINGLE_ROWS = 24;
const HOSTS = run.capacities.map(([name]) => name);

function worded(verdict: Verdict | undefined, isAlone: boolean): Omit<VerdictRow, 'hosts'> {
  const refused = (rank: number, text: string) => ({ kind: 'refused', text, parts: '', rank, weight: 0 }) as const;
  if (!verdict) return { ...refused(5, 'this trace does not record why it was passed over'), kind: 'unknown' };
  if ('unasked' in verdict) return refused(4, verdict.unasked);
  if ('cause' in verdict) return refused(3, `left out by Placement: ${verdict.cause}`);
  if ('rejectedBy' in verdict) {
    const text = `rejected by ${verdict.rejectedBy}`;
    return verdict.earlier ? refused(2, `${text}, for an earlier server of the request`) : refused(1, text);
  }
  const { weight } = verdict;
  if ('downTo' in verdict) {
    const text = `weights from ${amount(weight)} down to ${amount(verdict.downTo)}`;
    return { kind: 'summarised', text, parts: 'summarised: the trace keeps only this range', rank: 0, weight };
  }
  const parts = verdict.contributions.map(
    ([weigher, share]) => `${weigher.replace(/Weigher$/, '')}\u00a0${amount(share)}`,
  );
  const text = isAlone ? 'the only host left, so not weighed' : `weight ${amount(weight)}`;
  return { kind: 'weighed', text, parts: parts.join(', '), rank: 0, weight };
}

/** A thousandth can decide between two hosts. */
const amount = (value: number): string => figure(value, 3);

/** Best first. The hosts in `apart` have a row each. */
export function verdictRows(decision: DecisionView, apart: ReadonlySet<string>): VerdictRow[] {
  const { passed, rejected, leftOut, more = [], chosen } = decision;
  const verdicts = new Map<string, Verdict | undefined>();
  for (const each of [...passed, ...rejected, ...(leftOut?.hosts ?? [])]) verdicts.set(each.host, each);
  for (const group of more) for (const host of hostsIn(group.hosts, HOSTS)) verdicts.set(host, group);
  for (const host of HOSTS) if (!verdicts.has(host)) verdicts.set(host, undefined);
  const isAlone = passed.length === 1 && passed[0]?.contributions.length === 0;
  const words = new Map([...new Set(verdicts.values())].map((verdict) => [verdict, worded(verdict, isAlone)]));
  const rows = new Map<string, VerdictRow>();
  for (const [host, verdict] of verdicts) {
    const own = words.get(verdict) as Omit<VerdictRow, 'hosts'>;
    const isSingle = HOSTS.length <= MOST_SINGLE_ROWS || apart.has(host);
    const key = isSingle ? `host ${host}` : `verdict ${own.text} ${own.parts}`;
    const row = rows.get(key) ?? { ...own, hosts: [] };
    rows.set(key, row);
    row.hosts.push(host);
  }
  const isChosen = ({ hosts }: VerdictRow): number => Number(hosts[0] === chosen);
  return [...rows.values()].sort((a, b) => a.rank - b.rank || b.weight - a.weight || isChosen(b) - isChosen(a));
}
