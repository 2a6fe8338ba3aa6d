// Works out why Placement left hosts out of its answers, which the answers themselves do not say.

import { isRegistered } from '../../actors/database/tables.ts';
import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { asksTwice, limitOf } from '../../actors/placement/candidates.ts';
import { conditionsOf } from '../../actors/placement/scope.ts';
import { providerAt } from '../../actors/roles.ts';
import type { Host, RequestSpec } from '../nova/topology.ts';
import type { Resources } from '../nova/views.ts';
import { fitsInventory, inventoriesOf, usable } from '../resources/capacity.ts';
import { demandOf } from '../resources/demand.ts';

/** Why a host is left out, in words such as "is disabled". */
export interface Objection {
  readonly cause: string;
  /** The same without the host's own amounts, so that many hosts can share it. */
  readonly kind: string;
}

const plain = (cause: string): Objection => ({ cause, kind: cause });

const NOT_DRAWN = plain('is not in the random draw');

function both(first: Objection | undefined, second: Objection): Objection {
  const joined = (a: string, b: string): string => (a === b ? a : `${a}; for the second query it ${b}`);
  return first ? { cause: joined(first.cause, second.cause), kind: joined(first.kind, second.kind) } : second;
}

function shortageOf(host: Host, used: Resources, wanted: Resources): Objection | undefined {
  for (const [name, amount] of Object.entries(wanted)) {
    const inventory = inventoriesOf(host)[name];
    if (amount === 0 || (inventory && fitsInventory(inventory, used[name] ?? 0, amount))) continue;
    if (!inventory) return plain(`has no ${name}`);
    const left = Math.max(usable(inventory) - (used[name] ?? 0), 0);
    const has = amount > left ? `${left} ${name} left` : `${inventory.total} ${name} before its ratio`;
    const needed = `${amount} ${amount === 1 ? 'is' : 'are'} needed`;
    return { cause: `has ${has}, and ${needed}`, kind: `has too little ${name}, and ${needed}` };
  }
  return undefined;
}

/** Gives the objection to a host that an answer lacks. */
function objector(view: CloudView, spec: RequestSpec, wanted: Resources): (host: Host) => Objection {
  const conditions = conditionsOf(view.env, spec);
  const tooLate = plain(`comes after the first ${limitOf(view.env, spec)} (max_placement_results)`);
  return (host) => {
    if (!isRegistered(view, host.name)) return plain('has not joined the cloud yet');
    const unmet = conditions.find(({ holds }) => !holds(host))?.unmet;
    if (unmet !== undefined) return plain(unmet);
    const { value, context } = view.actor(providerAt(host.name));
    return value === 'enabled' ? (shortageOf(host, context.used, wanted) ?? tooLate) : plain('is disabled');
  };
}

/** What Placement answered to one selection. A pinned server gets two answers. */
export class Query {
  /** By host. Where a request names its host, Placement is asked of no other. */
  readonly leftOut = new Map<string, Objection>();
  readonly namedHost: string | undefined;
  /** Whether the scheduler has all its answers, and none has a host. */
  isFruitless: boolean;
  readonly #spec: RequestSpec;
  readonly #foundAny: boolean;
  /** The hosts that the latest answer added, each with what the first had against it. */
  #added: (readonly [host: string, earlier?: Objection])[];

  constructor(view: CloudView, spec: RequestSpec, offered: readonly string[]) {
    const { env } = view;
    this.#spec = spec;
    this.namedHost = spec.forced_host ?? spec.requested_host;
    this.#foundAny = offered.length > 0;
    this.isFruitless = !this.#foundAny && !asksTwice(env, spec);
    this.#added = env.settings.placement.randomize_allocation_candidates ? offered.map((host) => [host]) : [];
    const objectionTo = objector(view, spec, demandOf(env.release, spec).resources);
    const found = new Set(offered);
    for (const host of this.namedHost === undefined ? env.hosts.values() : [hostOf(env, this.namedHost)])
      if (!found.has(host.name)) this.leftOut.set(host.name, objectionTo(host));
  }

  answeredAgain(view: CloudView, added: readonly string[]): void {
    const { resources, unpinned = resources } = demandOf(view.env.release, this.#spec);
    const objectionTo = objector(view, this.#spec, unpinned);
    this.isFruitless = !this.#foundAny && added.length === 0;
    this.#added = added.map((host) => [host, this.leftOut.get(host)]);
    for (const host of added) this.leftOut.delete(host);
    for (const [host, first] of this.leftOut) this.leftOut.set(host, both(first, objectionTo(hostOf(view.env, host))));
  }

  drew(drawn: readonly string[]): void {
    const kept = new Set(drawn);
    for (const [host, earlier] of this.#added) if (!kept.has(host)) this.leftOut.set(host, both(earlier, NOT_DRAWN));
  }
}
