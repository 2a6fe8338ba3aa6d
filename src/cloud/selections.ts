// Follows each request through a scheduler, from its query to its answer, and tells its decisions.

import { isRegistered } from '../../actors/database/tables.ts';
import type { CloudView, Deployment } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { listCandidates } from '../../actors/placement/candidates.ts';
import { type Move, processOf } from '../kernel/pending.ts';
import type { RequestSpec } from '../nova/topology.ts';
import type { Decision, Verdict } from '../trace/trace.ts';
import { type HostLists, hostListsOf } from './host-lists.ts';
import { Query } from './queries.ts';

type Ranked = Extract<CloudFact, { type: 'ranked' }>;

/** What came of a decision is known only some steps after the event that holds it. */
type OpenDecision = { -readonly [Key in keyof Decision]: Decision[Key] };

interface Ranking {
  readonly fact: Ranked;
  readonly decision: OpenDecision;
}

/** A worker's handling of one request, which may be for several servers. */
class Selection {
  /** The first of them. */
  readonly server: string;
  readonly query: Query | undefined;
  /** By server. */
  readonly rankings = new Map<string, Ranking>();
  /** By host, the filter that took it out of all later rounds. */
  readonly #dropped = new Map<string, string>();

  constructor(server: string, query?: Query) {
    this.server = server;
    this.query = query;
  }

  listsOf(view: CloudView, fact?: Ranked, chosen?: string): HostLists {
    const { ranker, hosts } = view.env;
    const verdicts = fact ? ranker.explain(fact.seen, fact.request, fact.round, fact.bounds) : [];
    const named = this.query?.namedHost ?? fact?.request.force_hosts[0];
    const absent = (host: string): Verdict => {
      const rejectedBy = this.#dropped.get(host);
      if (rejectedBy !== undefined) return { rejectedBy, earlier: true };
      if (!isRegistered(view, host)) return { unasked: 'has not joined the cloud yet' };
      return { unasked: named === undefined || named === host ? 'is down' : 'is not the host that the request names' };
    };
    const leftOut = this.query?.leftOut ?? new Map();
    const lists = hostListsOf({ hosts: hosts.keys(), verdicts, leftOut, chosen, absent });
    for (const each of verdicts) if ('rejectedBy' in each) this.#dropped.set(each.host, each.rejectedBy);
    return lists;
  }

  rank(view: CloudView, fact: Ranked): Decision {
    const { server, worker, order } = fact;
    const decision = { server, worker, ...this.listsOf(view, fact) };
    if (this.rankings.has(server)) return { ...decision, forAlternates: true };
    const ranking = { fact, decision: { ...decision, ...(order.length === 0 && { chosen: null }) } };
    this.rankings.set(server, ranking);
    return ranking.decision;
  }

  choose(view: CloudView, server: string, host: string, alternates: readonly string[] = []): void {
    const ranking = this.rankings.get(server);
    if (!ranking) return;
    const { fact, decision } = ranking;
    decision.chosen = host;
    if (alternates.length > 0) decision.alternates = alternates;
    if (decision.passed.some((each) => each.host === host)) return;
    // Ranking again now and then is cheaper than keeping every host's weights for each request under way.
    const { passed, more } = this.listsOf(view, fact, host);
    decision.passed = passed;
    if (more) decision.more = more;
    else delete decision.more;
  }

  /** Says whether a host is left to try. */
  skip(server: string, host: string, cause: string): boolean {
    const ranking = this.rankings.get(server);
    if (!ranking) return true;
    const { fact, decision } = ranking;
    decision.skipped = [...(decision.skipped ?? []), { host, cause }];
    if (decision.skipped.length < fact.order.length) return true;
    decision.chosen = null;
    return false;
  }
}

function failedQuery({ hosts }: Deployment, server: string, worker: string, queryFailed: string): Decision {
  const absent = (): Verdict => ({ unasked: 'was not looked at, since the query failed' });
  const lists = hostListsOf({ hosts: hosts.keys(), verdicts: [], leftOut: new Map(), absent });
  return { server, worker, ...lists, chosen: null, queryFailed };
}

/** It is given the steps of a run in order. */
export class Selections {
  /** Those under way, by thread. The builds of one request share a thread, and may ask again side by side. */
  readonly #open = new Map<string, Selection[]>();

  /** The view is of the world after the step. */
  decisionsIn(view: CloudView, move: Move, facts: readonly CloudFact[]): Decision[] {
    return facts.flatMap((fact) => this.#follow(view, move, fact) ?? []);
  }

  /** A selection that a restart or a lost message cut off never ends. */
  forget(server: string): void {
    for (const thread of this.#open.keys()) this.#end(thread, this.#find(thread, server));
  }

  #follow(view: CloudView, { pending, option: { message } }: Move, fact: CloudFact): Decision | undefined {
    const { thread, origin } = pending;
    const query = message?.type === 'run' && message.procedure === listCandidates ? message : undefined;
    switch (fact.type) {
      case 'queryFailed':
        return failedQuery(view.env, fact.server, query || !message ? origin : processOf(message), fact.cause);
      case 'candidatesListed': {
        if (!query) return undefined;
        const { spec } = query.args as { spec: RequestSpec };
        const selection = this.#begin(thread, fact.server, new Query(view, spec, fact.hosts));
        return this.#endIfFruitless(view, thread, origin, selection);
      }
      case 'fallbackListed': {
        const selection = this.#find(thread, fact.server);
        selection?.query?.answeredAgain(view, fact.hosts);
        return selection && this.#endIfFruitless(view, thread, origin, selection);
      }
      case 'candidatesDrawn':
        this.#find(thread, fact.server)?.query?.drew(fact.hosts);
        return undefined;
      case 'ranked':
        return this.#rank(view, thread, fact);
      case 'allocated':
        this.#find(thread, fact.server)?.choose(view, fact.server, fact.host);
        return undefined;
      case 'allocationRefused':
        this.#skip(thread, fact, 'Placement refused the claim, as it was full by then');
        return undefined;
      case 'admitAnswered':
        if (!fact.isAdmitted) this.#skip(thread, fact, 'the plugin turned the server away');
        return undefined;
      case 'selected': {
        const selection = this.#find(thread, fact.servers[0] ?? '');
        for (const [index, server] of fact.servers.entries())
          selection?.choose(view, server, fact.hosts[index] ?? '', fact.alternates);
        this.#end(thread, selection);
        return undefined;
      }
      default:
        return undefined;
    }
  }

  #rank(view: CloudView, thread: string, fact: Ranked): Decision {
    const { server, round } = fact;
    const known = round > 0 ? this.#open.get(thread)?.at(-1) : this.#find(thread, server);
    const selection = known && (round > 0 || known.rankings.size === 0) ? known : this.#begin(thread, server);
    const decision = selection.rank(view, fact);
    // A release that settles for some of the servers still answers.
    if (decision.chosen === null && (round === 0 || !view.env.flow.settlesForSome)) this.#end(thread, selection);
    return decision;
  }

  #skip(thread: string, { server, host }: { server: string; host: string }, cause: string): void {
    const selection = this.#find(thread, server);
    if (selection?.skip(server, host, cause) === false) this.#end(thread, selection);
  }

  #endIfFruitless(view: CloudView, thread: string, worker: string, selection: Selection): Decision | undefined {
    if (!selection.query?.isFruitless) return undefined;
    this.#end(thread, selection);
    return { server: selection.server, worker, ...selection.listsOf(view), chosen: null };
  }

  #find(thread: string, server: string): Selection | undefined {
    return this.#open.get(thread)?.findLast((each) => each.server === server || each.rankings.has(server));
  }

  #begin(thread: string, server: string, query?: Query): Selection {
    this.#end(thread, this.#find(thread, server));
    const selection = new Selection(server, query);
    this.#open.set(thread, [...(this.#open.get(thread) ?? []), selection]);
    return selection;
  }

  #end(thread: string, selection: Selection | undefined): void {
    const left = this.#open.get(thread)?.filter((each) => each !== selection) ?? [];
    if (left.length > 0) this.#open.set(thread, left);
    else this.#open.delete(thread);
  }
}
