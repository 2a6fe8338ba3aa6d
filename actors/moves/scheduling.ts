// How the conductor asks the scheduler for a move's destination.

import { ask, type Call, callHandler, type Timeout } from '../../src/kernel/effects.ts';
import type { Requested } from '../../src/nova/topology.ts';
import { isPolicySupported } from '../conductor/rules.ts';
import { type Result, TIMED_OUT } from '../copies.ts';
import { type GroupReply, readGroup } from '../database/groups.ts';
import { requestedIn } from '../database/specs.ts';
import { bootOf } from '../deployment.ts';
import type { GroupSnapshot, SelectReply } from '../messages.ts';
import { SELECT } from '../roles.ts';
import { type Handling, kept, locally, raise } from './handling.ts';

export interface Scheduling extends Handling, Requested {
  readonly requestedHost?: string;
  readonly group: GroupSnapshot | null;
  /** The host that the scheduler has claimed. */
  readonly dest: string | null;
}

export const UNSCHEDULED = { group: null, dest: null } as const;

export type SchedulingAnswer = GroupReply | SelectReply | Timeout;

export const NO_VALID_HOST = 'NoValidHost';
export const UNSUPPORTED_POLICY = 'UnsupportedPolicyException';

export function readGroupOf({ env, copy }: Handling): Call<GroupReply | Result> {
  const spec = bootOf(env, copy.server);
  if (!isPolicySupported(env, spec)) return raise(UNSUPPORTED_POLICY);
  return spec.group ? ask(readGroup, copy.server) : locally();
}

/** A move keeps the zone and the hints of the boot, but is never forced. */
export function selectHost(
  context: Scheduling,
  ignored: readonly (string | null)[],
  wantsAlternates = false,
): Call<SelectReply | Timeout> {
  const { env, copy, group, requestedHost } = context;
  const { name, initial_host: _initial, forced_host: _forced, ...booted } = bootOf(env, copy.server);
  const spec = {
    ...booted,
    ...requestedIn(context),
    requested_host: requestedHost,
    move: { type: context.migration?.type ?? ('unshelve' as const), source: copy.host },
    ignore_hosts: ignored.filter((host) => host !== null),
  };
  const order = { servers: [name], spec, group, ...(!wantsAlternates && { withoutAlternates: true as const }) };
  return callHandler({ role: SELECT, name, on: env.workers, order });
}

/** What a handler keeps of the answer to either call. */
export function scheduled(event: SchedulingAnswer | { readonly type: string }): Partial<Scheduling> {
  const answer = event as SchedulingAnswer;
  if (answer.type === 'group') return { group: answer.group };
  if (answer.type === 'selected') return { dest: answer.hosts[0] ?? null };
  if (answer.type === 'noValidHost') return { error: NO_VALID_HOST };
  return answer.type === 'timeout' ? { error: TIMED_OUT } : kept(event);
}
