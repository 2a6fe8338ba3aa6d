// A plugin's hooks as functions that a guard can call, and as the actors see them.

import { inspect } from 'node:util';
import type { Hooks } from '../../actors/hook-calls.ts';
import type { View } from '../kernel/effects.ts';
import type { Outcome } from '../trace/outcome.ts';
import { deepFreeze } from './freeze.ts';
import { type Guard, Unusable, type Work } from './guard.ts';
import type { Plugin, PluginTopology } from './plugin.ts';
import { takeTurn, withTools } from './tools.ts';

export const HOOK_NAMES = ['admit', 'withdraw', 'alternates'] as const;

function refuse(result: unknown, expected: string): never {
  throw new Unusable(`returned ${inspect(result, { depth: 0 })}, but it must return ${expected}`);
}

function checkAlternates(result: unknown, hosts: readonly string[]): unknown {
  const areOffered = Array.isArray(result) && result.every((host) => hosts.includes(host));
  if (areOffered && new Set(result).size === result.length) return result;
  return refuse(result, 'a list of the hosts that it was given, each at most once');
}

export function hooksOf({ admit, withdraw, alternates }: Plugin): (readonly [name: string, work: Work])[] {
  const works = {
    admit:
      admit && withTools(admit, (result) => (typeof result === 'boolean' ? result : refuse(result, 'true or false'))),
    withdraw: withdraw && withTools(withdraw, () => null),
    alternates: alternates && withTools(alternates, checkAlternates),
  };
  return Object.entries(works).flatMap(([name, work]) => (work ? [[name, work] as const] : []));
}

/** Reads each part of an outcome from a world. */
export type OutcomeParts = { readonly [Part in keyof Outcome]: (view: View) => Outcome[Part] };

/** A part is read only if the check looks at it, so that the step depends on no more than it must. */
function withLazyCloud<Result>(parts: OutcomeParts, view: View, call: (cloud: Outcome) => Result): Result {
  let open: View | undefined = view;
  const cloud = {};
  for (const [name, read] of Object.entries(parts)) {
    let value: unknown;
    const get = (): unknown => {
      value ??= open && deepFreeze(read(open));
      return value ?? {};
    };
    Object.defineProperty(cloud, name, { get, enumerable: true });
  }
  try {
    return call(Object.freeze(cloud) as Outcome);
  } finally {
    open = undefined;
  }
}

export function bindHooks(
  hooks: ReadonlyMap<string, Guard>,
  lateChecks: ReadonlyMap<string, Guard>,
  topology: () => PluginTopology,
  parts: OutcomeParts,
): Hooks {
  const bound = [...hooks].map(([name, guard]) => {
    const call: Hooks['admit'] = (subject, request, turn) => takeTurn(guard, subject, request, turn, topology());
    return [name, call];
  });
  return {
    ...Object.fromEntries(bound),
    lateChecks: new Map(
      [...lateChecks].map(([name, guard]) => [
        name,
        (host, request, view) =>
          withLazyCloud(parts, view, (cloud) => guard.call(host, request, cloud, topology()) as boolean),
      ]),
    ),
  } satisfies Hooks;
}
