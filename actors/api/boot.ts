import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { all, ask, cast, type Effect, send } from '../../src/kernel/effects.ts';
import { admit, withdraw } from '../database/groups.ts';
import { checkQuota, type QuotaReply, recheckMembers } from '../database/quota.ts';
import { CONDUCTOR, specOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { Done } from '../messages.ts';
import { SCHEDULE, ticketAt } from '../roles.ts';

interface Context {
  readonly name: string;
  readonly servers: readonly string[];
  readonly refusal: string | null;
}

export function answerTickets(servers: readonly string[], refusal: string | null): Effect {
  const answers = servers.map((server) => send(ticketAt(server), { type: 'answer', refusal }));
  return all(refusal !== null && report({ type: 'bootRefused', servers, refusal }), ...answers);
}

/** The API's handling of one create request. It answers before any host is chosen. */
export const bootMachine: AnyStateMachine = setup({
  types: {} as Types<Context, QuotaReply | Done, { servers: readonly string[] }>,
  guards: {
    // A recount of the old list cannot fail, so it is left out.
    rechecksMembers: ({ context: { env, servers } }) =>
      env.settings.quota.recheck_quota &&
      !env.quirks.member_recount_uses_old_list &&
      specOf(env, servers).group !== undefined,
  },
  actions: {
    reportRequest: emit(({ context: { servers } }) => report({ type: 'bootRequested', servers })),
    checkQuota: emit(({ context: { servers } }) => ask(checkQuota, { servers })),
    admit: emit(({ context: { servers } }) => ask(admit, { servers })),
    recheckMembers: emit(({ context: { servers } }) => ask(recheckMembers, { servers })),
    withdraw: emit(({ context: { servers } }) => ask(withdraw, { servers })),
    keepRefusal: assign(({ event }) => ({ refusal: 'refusal' in event ? event.refusal : null })),
    handOn: emit(({ context: { name, servers } }) => cast({ role: SCHEDULE, name, on: CONDUCTOR, order: { servers } })),
    answer: emit(({ context }) => answerTickets(context.servers, context.refusal)),
  },
}).createMachine({
  id: 'boot',
  context: ({ input: { env, name, order } }) => ({ env, name, servers: order.servers, refusal: null }),
  entry: 'reportRequest',
  initial: 'countingQuota',
  states: {
    countingQuota: {
      entry: 'checkQuota',
      on: { withinQuota: 'recordingRequest', overQuota: { target: 'refused', actions: 'keepRefusal' } },
    },
    recordingRequest: {
      entry: 'admit',
      on: { done: [{ guard: 'rechecksMembers', target: 'recountingMembers' }, { target: 'accepted' }] },
    },
    recountingMembers: {
      entry: 'recheckMembers',
      on: { withinQuota: 'accepted', overQuota: { target: 'withdrawing', actions: 'keepRefusal' } },
    },
    withdrawing: { entry: 'withdraw', on: { done: 'refused' } },
    accepted: { type: 'final', entry: ['handOn', 'answer'] },
    refused: { type: 'final', entry: 'answer' },
  },
});
