import type { CloudStore, Deployment } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { HYPERVISOR, INSTANCE, PROVIDER, TRACKER } from '../../actors/roles.ts';
import type { Key } from '../../src/kernel/keys.ts';
import type { Monitor } from '../../src/kernel/system.ts';
import type { Need } from './needs.ts';

export interface Property extends Monitor<Deployment, CloudFact> {
  /** An advisory is a matter of policy, and is checked only when it is named. */
  readonly kind: 'invariant' | 'advisory';
  /** Unless a search meets all of these, the property had nothing to act on. */
  readonly needs: readonly Need[];
  /** It has nothing to say of a scenario without these, and is checked there only when it is named. */
  readonly isAbout?: 'moves' | 'cells';
  /** What takes the place of these parts in a scenario with moves. */
  readonly withMoves?: Partial<Omit<Property, 'name' | 'kind' | 'withMoves'>>;
}

type Check<Name = string> = (store: CloudStore, name: Name) => string | undefined;
type AtRest = (store: CloudStore, touched: readonly Key[] | null) => string | undefined;

/** Checks every name, since a check may keep history, and returns the first violation. */
export function firstViolation<Name>(store: CloudStore, names: Iterable<Name>, check: Check<Name>): string | undefined {
  let first: string | undefined;
  for (const name of names) {
    const violation = check(store, name);
    if (first === undefined) first = violation;
    else if (violation !== undefined) store.further?.push(violation);
  }
  return first;
}

function namesIn(touched: readonly Key[], families: readonly unknown[]): Set<string> {
  return new Set(touched.filter(({ family }) => families.includes(family)).map(({ name }) => name));
}

/** Checks, at rest, each server that can have changed since the last rest. */
export function eachServer(check: Check): AtRest {
  return (store, touched) =>
    firstViolation(store, touched ? namesIn(touched, [INSTANCE, ALLOCATED_ON]) : store.env.servers.keys(), check);
}

/** Checks, at rest, each host that can have changed since the last rest. */
export function eachHost(check: Check): AtRest {
  return (store, touched) =>
    firstViolation(store, touched ? namesIn(touched, [PROVIDER, HYPERVISOR, TRACKER]) : store.env.hosts.keys(), check);
}
