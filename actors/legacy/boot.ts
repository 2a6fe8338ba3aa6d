import { emit } from 'xstate';
import { ask, cast, Procedure, send } from '../../src/kernel/effects.ts';
import { defineActor } from '../../src/kernel/statechart.ts';
import { answerTickets } from '../api/boot.ts';
import { joinGroup } from '../database/groups.ts';
import { countMembers, countServers, type QuotaReply } from '../database/quota.ts';
import { type CloudStore, DATABASE, dispatchers, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { BootOrder } from '../messages.ts';
import { BOOT, instanceAt, SCHEDULE } from '../roles.ts';

type MembersReply = { readonly type: 'members'; readonly verdict: QuotaReply };

const countGroup = new Procedure(
  'countMembers',
  DATABASE,
  (store: CloudStore, order: BootOrder): MembersReply => ({
    type: 'members',
    verdict: countMembers(store, order, order.servers.length),
  }),
);

/** Quota is reserved with its rows locked, so no two requests can pass on the same room. A group has no such lock. */
const reserve = new Procedure(
  'reserve',
  DATABASE,
  (store: CloudStore, order: BootOrder & { members: QuotaReply | null }): QuotaReply => {
    const servers = countServers(store, order, false);
    const verdict =
      servers.type === 'overQuota' ? servers : (order.members ?? countMembers(store, order, order.servers.length));
    if (verdict.type === 'overQuota') return verdict;
    for (const server of order.servers) store.emit(send(instanceAt(server), { type: 'create', sawRequest: false }));
    joinGroup(store, order);
    return verdict;
  },
);

/** The API before cells: it creates the rows itself, then casts the request to whoever dispatches builds. */
export const legacyBootMachine = defineActor({
  role: BOOT,
  types: {} as Types<BootOrder & { readonly name: string }, MembersReply | QuotaReply>,
  guards: {
    countsMembersFirst: ({ context: { env, spec } }) =>
      spec.group !== undefined && env.quirks.member_count_takes_no_lock,
  },
  calls: {
    countMembers: ({ context: { servers, spec } }) => ask(countGroup, { servers, spec }),
    reserve: ({ context: { servers, spec }, event }) =>
      ask(reserve, { servers, spec, members: event.type === 'members' ? event.verdict : null }),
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
  entry: 'noteRequest',
  initial: 'received',
  states: {
    received: { always: [{ guard: 'countsMembersFirst', target: 'countingMembers' }, { target: 'reserving' }] },
    countingMembers: { entry: 'countMembers', on: { members: 'reserving' } },
    reserving: { entry: 'reserve', on: { withinQuota: 'accepted', overQuota: 'refused' } },
    accepted: { type: 'final', entry: ['handOn', 'answer'] },
    refused: { type: 'final', entry: 'answer' },
  },
});
