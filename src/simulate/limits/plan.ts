// What a scenario's steps ask of the hosts, whatever their order. Where the order could matter, the best case is taken.

import { bootOf, type Deployment, hostOf } from '../../../actors/deployment.ts';
import type { BootSpec, Host } from '../../nova/topology.ts';
import type { Flavor } from '../../nova/views.ts';
import {
  isBatch,
  isDrain,
  membersOf,
  parseEntry,
  requestsOf,
  serversMadeBy,
  serversNamedBy,
  wayOf,
} from '../../scenario/requests.ts';
import type { Phase, RequestEntry } from '../../scenario/types.ts';
import type { Verb } from '../../scenario/verbs.ts';

const PLACING = ['boot', 'live_migrate', 'migrate', 'resize', 'evacuate'] as const;

/** A server that fails unless a host takes it, and that then stays there. */
export interface Arrival {
  readonly spec: BootSpec;
  readonly verb: (typeof PLACING)[number];
  readonly step: number;
  /** The request, or the client that keeps one request in flight. Requests of one sender and step do not overlap. */
  readonly sender: object;
}

export interface Plan {
  readonly arrivals: readonly Arrival[];
  /** The servers that are on one host throughout. */
  readonly stayers: readonly BootSpec[];
  /** Whether the host is certain to be so during a step. */
  is(host: Host, state: HostState, step: number): boolean;
  /** The hosts that this step or a later one drains. */
  drainedFrom(step: number): Host[];
}

type HostState = keyof typeof STATES;

const STATES = {
  disabled: { atFirst: (host: Host) => host.disabled, begins: 'disable', ends: ['enable'] },
  down: { atFirst: (host: Host) => !host.up, begins: 'down', ends: ['up', 'restart'] },
  up: { atFirst: (host: Host) => host.up, begins: 'up', ends: ['down', 'restart'] },
  broken: { atFirst: (host: Host) => host.spawn !== 'ok', begins: 'break', ends: ['repair'] },
};

function sent(step: Phase): { request: RequestEntry; sender: object; isSerial: boolean }[] {
  return membersOf(step).flatMap((member) => {
    const isSerial = 'parallelism' in member && member.parallelism === 1;
    return requestsOf(member).map((request) => ({ request, sender: isSerial ? member : request, isSerial }));
  });
}

/** The plan of the first `length` steps. */
export function planOf(env: Deployment, steps: readonly Phase[], length: number): Plan {
  const events = new Map<string, number[]>();
  const stepsWith = (verb: string, target: string): number[] => events.get(`${verb} ${target}`) ?? [];
  const deleted = new Set<string>();
  const drains: { host: string; step: number }[] = [];
  for (const [step, phase] of steps.entries()) {
    for (const request of requestsOf(phase)) {
      const { verb, target } = parseEntry(request);
      events.set(`${verb} ${target}`, [...stepsWith(verb, target), step]);
      if (verb === 'delete') deleted.add(target);
      if (verb === 'drain' && step < length) drains.push({ host: target, step });
    }
  }

  const arrivals: Arrival[] = [];
  const requestsFor = new Map<string, number>();
  const note = (name: string, verb: Verb, step: number, sender: object, changes: Partial<BootSpec> = {}): void => {
    if (verb !== 'confirm') requestsFor.set(name, (requestsFor.get(name) ?? 0) + 1);
    const placing = PLACING.find((each) => each === verb);
    if (placing) arrivals.push({ spec: { ...bootOf(env, name), ...changes }, verb: placing, step, sender });
  };
  for (const [step, phase] of steps.slice(0, length).entries()) {
    for (const { request, sender, isSerial } of sent(phase)) {
      const { verb, details } = parseEntry(request);
      const { host, flavor } = details as { host?: string; flavor?: string };
      const changes = { requested_host: host, ...(flavor && { flavor: env.flavors.get(flavor) as Flavor }) };
      for (const name of serversMadeBy(request)) note(name, verb, step, sender);
      for (const name of serversNamedBy(request)) note(name, verb, step, sender, changes);
      if (!isDrain(request)) continue;
      for (const name of env.initialServers.get(request.drain) ?? [])
        note(name, wayOf(request), step, isSerial ? sender : {});
    }
  }

  const is = (host: Host, state: HostState, step: number): boolean => {
    const { atFirst, begins, ends } = STATES[state];
    // A client may never get to a request, if others are stuck.
    const isSent = (at: number): boolean => !membersOf(steps[at] as Phase).some(isBatch);
    const begun = stepsWith(begins, host.name).findLast((at) => at < step && isSent(at));
    const since = begun ?? (atFirst(host) ? 0 : undefined);
    // A build can wait for a later step on a host that is down.
    const until = state === 'broken' ? Infinity : step;
    return (
      since !== undefined && !ends.some((verb) => stepsWith(verb, host.name).some((at) => at >= since && at <= until))
    );
  };
  return {
    arrivals: arrivals.filter(({ spec: { name } }) => requestsFor.get(name) === 1 && !deleted.has(name)),
    stayers: [...env.servers.values()].filter(({ name, initial_host }) => initial_host && !requestsFor.has(name)),
    is,
    drainedFrom: (step) => drains.filter((drain) => drain.step >= step).map(({ host }) => hostOf(env, host)),
  };
}
