import { emit } from 'xstate';
import { all, ask, cast, Procedure, send } from '../../src/kernel/effects.ts';
import { defineActor } from '../../src/kernel/statechart.ts';
import { answerTickets } from '../api/boot.ts';
import { joinGroup } from '../database/groups.ts';
import { countRequest, type QuotaReply } from '../database/quota.ts';
import { type CloudStore, DATABASE, dispatchers, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { BootOrder } from '../messages.ts';
import { BOOT, instanceAt, SCHEDULE } from '../roles.ts';

/** Quota is reserved with its rows locked, so no two requests can pass on the same room. */
const reserve = new Procedure('reserve', DATABASE, (store: CloudStore, order: BootOrder): QuotaReply => {
  const verdict = countRequest(store, order);
  if (verdict.type === 'overQuota') return verdict;
  store.emit(all(...order.servers.map((server) => send(instanceAt(server), { type: 'create' }))));
  joinGroup(store, order);
  return verdict;
});

/** The API before cells: it creates the rows itself, then casts the request to whoever dispatches builds. */
export const legacyBootMachine = defineActor({
  role: BOOT,
  types: {} as Types<BootOrder & { readonly name: string }, QuotaReply>,
  calls: {
    reserve: ({ context: { servers, spec } }) => ask(reserve, { servers, spec }),
  },
  actions: {
    noteRequest: emit(({ context: { servers } }) => note({ type: 'bootRequested', servers })),
    handOn: emit(({ context: { env, name, servers, spec } }) =>
      cast({ role: SCHEDULE, name, on: dispatchers(env), order: { servers, spec } }),
    ),
    answer: emit(({ context, event }) =>
      answerTickets(context.servers, event.type === 'overQuota' ? event.refusal : null),
    ),
  },
}).createMachine({
  id: 'legacyBoot',
  context: ({ input: { env, name, order } }) => ({ env, name, ...order }),
  initial: 'reserving',
  states: {
    reserving: { entry: ['noteRequest', 'reserve'], on: { withinQuota: 'accepted', overQuota: 'refused' } },
    accepted: { type: 'final', entry: ['handOn', 'answer'] },
    refused: { type: 'final', entry: 'answer' },
  },
});
