// Works out why Placement left hosts out of its answers, which the answers themselves do not say.

import type { CloudView, Deployment } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { asksTwice, limitOf, listCandidates, listFallback } from '../../actors/placement/candidates.ts';
import { conditionsOf } from '../../actors/placement/scope.ts';
import { providerAt } from '../../actors/roles.ts';
import type { Move } from '../kernel/pending.ts';
import type { Host, RequestSpec } from '../nova/topology.ts';
import type { Resources } from '../nova/views.ts';
import { capacityOf, fitsInventory, inventoriesOf } from '../resources/capacity.ts';
import { demandOf } from '../resources/demand.ts';
import type { Decision } from '../trace/trace.ts';

/** Whether anything but a zone, a disabled service or a lack of CPUs, memory or disk can keep a host out. */
export function usesResources(env: Deployment): boolean {
  const isSpecial = (spec: RequestSpec): boolean =>
    Object.keys(demandOf(env.release, spec).resources).length > 3 ||
    conditionsOf(env, { ...spec, availability_zone: undefined }).length > 0;
  return (
    env.settings.placement.randomize_allocation_candidates ||
    [...env.hosts.values()].some(
      ({ numa, resources, traits, pci_devices }) => numa ?? resources ?? traits ?? pci_devices,
    ) ||
    [...env.servers.values()].some((spec) => spec.volume || isSpecial(spec))
  );
}

function shortageOf(host: Host, used: Resources, wanted: Resources): string | undefined {
  for (const [name, amount] of Object.entries(wanted)) {
    const inventory = inventoriesOf(host)[name];
    if (amount === 0 || (inventory && fitsInventory(inventory, used[name] ?? 0, amount))) continue;
    if (!inventory) return `has no ${name}`;
    const left = Math.max((capacityOf(host)[name] ?? 0) - (used[name] ?? 0), 0);
    const has = amount > left ? `${left} ${name} left` : `${inventory.total} ${name} before its ratio`;
    return `has ${has}, and ${amount} ${amount === 1 ? 'is' : 'are'} needed`;
  }
  return undefined;
}

/** By host, why it does not suit the query. A host that does has `undefined`. */
function objections(view: CloudView, spec: RequestSpec, wanted: Resources): Map<string, string | undefined> {
  const only = spec.forced_host ?? spec.requested_host;
  const conditions = conditionsOf(view.env, spec);
  const objectionTo = (host: Host): string | undefined => {
    const { value, context } = view.actor(providerAt(host.name));
    const unmet = conditions.find(({ holds }) => !holds(host))?.unmet;
    return unmet ?? (value === 'enabled' ? shortageOf(host, context.used, wanted) : 'is disabled');
  };
  const asked = [...view.env.hosts.values()].filter(({ name }) => only === undefined || name === only);
  return new Map(asked.map((host) => [host.name, objectionTo(host)]));
}

/** By host, why one answer lacks it. A host that is in the answer has `undefined`. */
type Answer = Map<string, string | undefined>;

/** Follows the queries of a run, given its steps in order. */
export class Queries {
  readonly #mostHosts: number;
  /** By thread, the answers of its latest selection. A pinned server gets two. */
  readonly #answers = new Map<string, Answer[]>();

  constructor(mostHosts: number) {
    this.#mostHosts = mostHosts;
  }

  /** Gives the decision of a selection that ends in this step because Placement has no host for it. */
  saw(view: CloudView, move: Move, facts: readonly CloudFact[]): Decision[] {
    const { thread } = move.pending;
    const { message } = move.option;
    const earlier = this.#answers.get(thread) ?? [];
    for (const fact of facts) if (fact.type === 'candidatesDrawn') keepDrawn(earlier.at(-1), fact.hosts);
    if (message?.type !== 'run' || (message.procedure !== listCandidates && message.procedure !== listFallback))
      return [];
    const { server, spec } = message.args as { server: string; spec: RequestSpec };
    const isFirst = message.procedure === listCandidates;
    if (facts.some(({ type }) => type === 'queryFailed')) this.#answers.delete(thread);
    else if (isFirst || earlier.length > 0)
      this.#answers.set(thread, [...(isFirst ? [] : earlier), answerTo(view, spec, isFirst)]);
    const answers = this.#answers.get(thread);
    const isEmpty = answers?.every((answer) => [...answer.values()].every((cause) => cause !== undefined));
    if (!isEmpty || (isFirst && asksTwice(view.env, spec))) return [];
    return [{ server, worker: move.pending.origin, considered: 0, passed: [], rejected: [], ...this.leftOutFor(move) }];
  }

  leftOutFor({ pending: { thread } }: Move): Pick<Decision, 'leftOut'> {
    const [first, second] = this.#answers.get(thread) ?? [];
    const hosts = [...(first ?? [])].flatMap(([host, cause]) => {
      const again = second ? second.get(host) : cause;
      if (cause === undefined || again === undefined) return [];
      return { host, cause: again === cause ? cause : `${cause}; for the second query it ${again}` };
    });
    return hosts.length > 0 ? { leftOut: { count: hosts.length, hosts: hosts.slice(0, this.#mostHosts) } } : {};
  }
}

function answerTo(view: CloudView, spec: RequestSpec, isFirst: boolean): Answer {
  const { env } = view;
  const { resources, unpinned = resources } = demandOf(env.release, spec);
  const answer = objections(view, spec, isFirst ? resources : unpinned);
  if (env.settings.placement.randomize_allocation_candidates) return answer;
  const limit = limitOf(env, spec);
  const suitable = [...answer].filter(([, cause]) => cause === undefined);
  for (const [host] of suitable.slice(limit))
    answer.set(host, `comes after the first ${limit} (max_placement_results)`);
  return answer;
}

function keepDrawn(answer: Answer | undefined, drawn: readonly string[]): void {
  const kept = new Set(drawn);
  for (const [host, cause] of answer ?? []) {
    if (cause === undefined && !kept.has(host)) answer?.set(host, 'is not in the random draw');
  }
}
