import { assign, emit } from 'xstate';
import { acquire, ask, type Granted, Procedure, reply, type Timeout } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { viaConductor } from '../../compute/services.ts';
import { RETURNED, type Result, raised, TIMED_OUT } from '../../copies.ts';
import { checkPolicy, type PolicyReply, violationIn } from '../../database/groups.ts';
import { isMovingAt, MOVERS_AT } from '../../database/migrations.ts';
import { SERVERS_ON } from '../../database/tables.ts';
import { type CloudStore, DATABASE, type Deployment, groupOf, hostIn, type Types } from '../../deployment.ts';
import { note } from '../../facts.ts';
import type { OnHost } from '../../messages.ts';
import { LATE_CHECK } from '../../move-roles.ts';
import { including } from '../../names.ts';

interface Context extends OnHost {
  readonly env: Deployment;
  /** The other members that have been found on this host, or moving from or to it. */
  readonly others: readonly string[];
}

type MembersReply = { readonly type: 'members'; readonly others: readonly string[] };

function found(store: CloudStore, { server, host }: OnHost, among: 'rows' | 'migrations'): MembersReply {
  const others = store
    .get(among === 'rows' ? SERVERS_ON : MOVERS_AT, host)
    .filter((other) => other !== server && groupOf(store.env, other)?.name === groupOf(store.env, server)?.name)
    .filter((other) => among === 'rows' || isMovingAt(store, host, other));
  store.emit(note({ type: 'membersRead', server, host, among, others }));
  return { type: 'members', others };
}

const readMembersOn = new Procedure('readMembersOn', DATABASE, (store: CloudStore, query: OnHost) =>
  found(store, query, 'rows'),
);
const readMembersMoving = new Procedure('readMembersMoving', DATABASE, (store: CloudStore, query: OnHost) =>
  found(store, query, 'migrations'),
);

const hasRoom = ({ env, server, others }: Context): boolean =>
  others.length < (groupOf(env, server)?.max_server_per_host ?? 1);

/** The late check where servers move. For anti-affinity it counts the members' rows and their open migrations. */
export const lateCheckMachine = defineActor({
  role: LATE_CHECK,
  types: {} as Types<Context, Granted | Timeout | PolicyReply | MembersReply>,
  guards: {
    readsOnlyRows: ({ context: { env, server } }) =>
      env.quirks.late_check_ignores_moves || groupOf(env, server)?.policy === 'affinity',
    readsRowsFirst: ({ context }) => context.env.quirks.late_check_reads_rows_first,
    hasRoom: ({ context }) => hasRoom(context),
  },
  calls: {
    checkPolicy: ({ context: { server, host } }) => viaConductor(ask(checkPolicy, { server, host })),
    lockGroup: ({ context: { env, server } }) => acquire({ name: `group ${groupOf(env, server)?.name}`, slots: 1 }),
    readRows: ({ context: { server, host } }) => viaConductor(ask(readMembersOn, { server, host })),
    readMigrations: ({ context: { server, host } }) => viaConductor(ask(readMembersMoving, { server, host })),
  },
  actions: {
    keepMembers: assign(({ context, event }) => ({
      others: including(context.others, narrow(event, 'members').others),
    })),
    noteVerdict: emit(({ context }) => {
      const { server, host } = context;
      const others = context.others.map((other) => ({ server: other, host }));
      return note({ type: 'policyChecked', server, host, others, passed: hasRoom(context) });
    }),
    pass: emit(reply<Result>(RETURNED)),
    object: emit(({ context }) => reply(raised(violationIn(context.env)))),
    giveUp: emit(reply(raised(TIMED_OUT))),
  },
}).createMachine({
  id: 'lateCheck',
  context: ({ input: { env, process, order } }) => ({ env, ...order, host: hostIn(process), others: [] }),
  initial: 'received',
  states: {
    received: { always: [{ guard: 'readsOnlyRows', target: 'checkingRows' }, { target: 'waitingForGroup' }] },
    checkingRows: {
      entry: 'checkPolicy',
      on: { policyHolds: 'holds', policyViolated: 'violated', timeout: 'timedOut' },
    },
    waitingForGroup: {
      entry: 'lockGroup',
      on: { granted: [{ guard: 'readsRowsFirst', target: 'readingRows' }, { target: 'readingMigrations' }] },
    },
    readingRows: {
      entry: 'readRows',
      on: {
        members: [
          { guard: 'readsRowsFirst', target: 'readingMigrations', actions: 'keepMembers' },
          { target: 'counting', actions: 'keepMembers' },
        ],
        timeout: 'timedOut',
      },
    },
    readingMigrations: {
      entry: 'readMigrations',
      on: {
        members: [
          { guard: 'readsRowsFirst', target: 'counting', actions: 'keepMembers' },
          { target: 'readingRows', actions: 'keepMembers' },
        ],
        timeout: 'timedOut',
      },
    },
    counting: { entry: 'noteVerdict', always: [{ guard: 'hasRoom', target: 'holds' }, { target: 'violated' }] },
    holds: { type: 'final', entry: 'pass' },
    violated: { type: 'final', entry: 'object' },
    timedOut: { type: 'final', entry: 'giveUp' },
  },
});
