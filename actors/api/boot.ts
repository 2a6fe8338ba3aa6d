import { assign, emit } from 'xstate';
import { all, ask, cast, type Effect, send } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { admit, withdraw } from '../database/groups.ts';
import { type CutReply, checkQuota, type QuotaReply, recheckMembers } from '../database/quota.ts';
import { CONDUCTOR, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { BootOrder, Done } from '../messages.ts';
import { BOOT, SCHEDULE, ticketAt } from '../roles.ts';
import { NOT_CREATED } from './ticket.ts';
import { objectionToFlavor } from './validation.ts';

interface Context extends BootOrder {
  readonly name: string;
  readonly refusal: string | null;
  /** How many of the servers join their group, if not all. */
  readonly fitting?: number;
  /** Those that quota has cut from the request. */
  readonly dropped?: readonly string[];
}

export function answerTickets(servers: readonly string[], refusal: string | null): Effect {
  const answers = servers.map((server) => send(ticketAt(server), { type: 'answer', refusal }));
  return all(refusal !== null && note({ type: 'bootRefused', servers, refusal }), answers);
}

/** The API's handling of one create request. It answers before any host is chosen. */
export const bootMachine = defineActor({
  role: BOOT,
  types: {} as Types<Context, QuotaReply | CutReply | Done>,
  guards: {
    // Nova adds the members one by one, so those that fit count against the group until the request is refused.
    fitsInPart: ({ event }) => Boolean(narrow(event, 'overQuota').fitting),
    isRefused: ({ context }) => context.refusal !== null,
    // A recount of the old list cannot fail, so it is left out.
    rechecksMembers: ({ context: { env, spec } }) =>
      env.settings.quota.recheck_quota && !env.quirks.member_recount_uses_old_list && spec.group !== undefined,
  },
  calls: {
    checkQuota: ({ context: { servers, spec } }) => ask(checkQuota, { servers, spec }),
    admit: ({ context: { servers, spec, fitting } }) => ask(admit, { servers: servers.slice(0, fitting), spec }),
    recheckMembers: ({ context: { servers, spec } }) => ask(recheckMembers, { servers, spec }),
    withdraw: ({ context: { servers, spec, fitting } }) => ask(withdraw, { servers: servers.slice(0, fitting), spec }),
  },
  actions: {
    noteRequest: emit(({ context: { servers } }) => note({ type: 'bootRequested', servers })),
    keepRefusal: assign(({ event }) => ({ refusal: narrow(event, 'overQuota').refusal })),
    keepFitting: assign(({ event }) => ({ fitting: narrow(event, 'overQuota').fitting })),
    handOn: emit(({ context: { name, servers, spec } }) =>
      cast({ role: SCHEDULE, name, on: CONDUCTOR, order: { servers, spec } }),
    ),
    cutDown: assign(({ context: { servers, dropped = [] }, event }) => {
      const { count } = narrow(event, 'cutDown');
      return { servers: servers.slice(0, count), dropped: [...servers.slice(count), ...dropped] };
    }),
    noteCut: emit(({ context: { servers, dropped = [] } }) => note({ type: 'bootCutDown', servers, dropped })),
    answer: emit(({ context: { servers, dropped = [], refusal } }) => {
      if (refusal !== null) return answerTickets([...servers, ...dropped], refusal);
      const untold = dropped.map((server) => send(ticketAt(server), { type: 'answer', refusal: NOT_CREATED }));
      return all(answerTickets(servers, null), untold);
    }),
  },
}).createMachine({
  id: 'boot',
  context: ({ input: { env, name, order } }) => {
    const refusal = objectionToFlavor(env, { server: order.servers[0] as string, flavor: order.spec.flavor }) ?? null;
    return { env, name, ...order, refusal };
  },
  entry: 'noteRequest',
  initial: 'validating',
  states: {
    validating: { always: [{ guard: 'isRefused', target: 'refused' }, { target: 'countingQuota' }] },
    cutDown: { entry: 'noteCut', always: 'countingQuota' },
    countingQuota: {
      entry: 'checkQuota',
      on: {
        withinQuota: 'recordingRequest',
        cutDown: { target: 'cutDown', actions: 'cutDown' },
        overQuota: [
          { guard: 'fitsInPart', target: 'recordingRequest', actions: ['keepRefusal', 'keepFitting'] },
          { target: 'refused', actions: 'keepRefusal' },
        ],
      },
    },
    recordingRequest: {
      entry: 'admit',
      on: {
        done: [
          { guard: 'isRefused', target: 'withdrawing' },
          { guard: 'rechecksMembers', target: 'recountingMembers' },
          { target: 'accepted' },
        ],
      },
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
