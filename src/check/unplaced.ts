import type { Deployment } from '../../actors/deployment.ts';
import { type CloudFact, factsOf } from '../../actors/facts.ts';
import type { Need } from '../../properties/invariants/needs.ts';
import { printable } from '../base/printable.ts';
import { counted, listed } from '../base/words.ts';
import type { Model } from '../cloud/compile.ts';
import { serverOutcome } from '../cloud/read-outcome.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { playing } from '../search/record.ts';
import type { Work } from '../search/work.ts';
import { bootAim } from './exercise.ts';

const QUOTA_FAULTS = ['TooManyInstances', 'OverQuota', 'QuotaError'];

/** Why the scheduler was left with no host, if this fact shows that it was. */
function deadEnd(fact: CloudFact, { ranker }: Deployment): string | undefined {
  if (fact.type === 'candidatesListed' && fact.hosts.length === 0) return 'Placement offered no host with room';
  if (fact.type === 'queryFailed') return fact.cause;
  if (fact.type !== 'ranked' || fact.order.length > 0 || fact.seen.length === 0) return undefined;
  const filters = fact.seen.map(ranker.sift(fact.seen, fact.request, fact.round).rejection);
  const removed = (filter: string | undefined): string =>
    `${filter} removed ${counted(filters.filter((each) => each === filter).length, 'host')}`;
  return [...new Set(filters)].map(removed).join(' and ');
}

/** Tells what became of the boots or the moves in one run without faults, for a search in which none of them reached a host. */
export function* whyUnplaced({ kernel, env }: Model, missed: readonly Need[]): Work<string> {
  const deadEnds = new Map<string, string>();
  const requestOf = new Map<string, readonly string[]>();
  /** By the thread of each request that moves a server. */
  const moves = new Map<string, string>();
  const follower = new Follower(kernel, []);
  const pilot: Pilot = {
    next: (world) => follower.next(world),
    saw(move, step) {
      follower.saw(move);
      for (const fact of factsOf(step)) {
        if (fact.type === 'bootRequested') for (const server of fact.servers) requestOf.set(server, fact.servers);
        const cause = deadEnd(fact, env);
        const { thread } = move.pending;
        if (fact.type === 'moveRequested') moves.set(thread, 'ended before a host was tried');
        if (fact.type === 'requestRefused' && moves.has(thread)) moves.set(thread, `refused with ${fact.error}`);
        if (cause !== undefined && moves.has(thread)) moves.set(thread, `NoValidHost, as ${cause}`);
        if (cause === undefined || !('server' in fact)) continue;
        // The servers of one request fail together.
        for (const server of requestOf.get(fact.server) ?? []) deadEnds.set(server, cause);
      }
    },
  };
  const view = kernel.view((yield* playing(kernel, pilot)).world);
  const fateOf = (server: string): string => {
    const { status, fault } = serverOutcome(view, server) ?? {};
    if (!fault) return status === 'DELETED' ? 'deleted first' : `left in ${status}`;
    if (QUOTA_FAULTS.includes(fault)) return `refused by the quota (${fault})`;
    return deadEnds.has(server) ? `${fault}, as ${deadEnds.get(server)}` : fault;
  };
  const byFate = new Map<string, string[]>();
  const boots = [...requestOf.keys()].map((server) => [server, fateOf(server)] as const);
  const told = missed.flatMap((aim) => (aim === bootAim(env) ? boots : [...moves]));
  for (const [name, fate] of told) if (!byFate.get(fate)?.push(name)) byFate.set(fate, [name]);
  const fates = [...byFate].slice(0, 4).map(([fate, servers]) => `${listed(servers, 3)}: ${fate}`);
  return printable(fates.join('; ') || 'There was no server to move');
}
