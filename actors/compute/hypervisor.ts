import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { all, reply } from '../../src/kernel/effects.ts';
import { hostOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { DriverReply, HypervisorEvent } from '../messages.ts';
import { excluding, including } from '../names.ts';
import type { Guests } from '../roles.ts';

const guestIn = (event: object): string => (event as { server: string }).server;
const failCleanly = { type: 'fail', params: { guestRemains: false } } as const;
const failDirtily = ['addGuest', { type: 'fail', params: { guestRemains: true } }] as const;

/** What a host really runs, apart from all accounting. */
export const hypervisorMachine: AnyStateMachine = setup({
  types: {} as Types<Guests, HypervisorEvent>,
  guards: {
    startsBroken: ({ context: { env, host } }) => hostOf(env, host).spawn !== 'ok',
    leavesGuestBehind: ({ context: { env, host } }) => hostOf(env, host).spawn === 'fail_dirty',
    isToldToFail: ({ event }) => 'fails' in event,
    isToldToLeaveGuest: ({ event }) => 'fails' in event && event.fails === 'leavingGuest',
    hasGuest: ({ context, event }) => context.guests.includes(guestIn(event)),
  },
  actions: {
    addGuest: assign(({ context, event }) => ({ guests: including(context.guests, guestIn(event)) })),
    removeGuest: assign(({ context, event }) => ({ guests: excluding(context.guests, guestIn(event)) })),
    succeed: emit(({ context: { host }, event }) =>
      all(report({ type: 'spawned', server: guestIn(event), host }), reply<DriverReply>({ type: 'spawned' })),
    ),
    fail: emit(({ context: { host }, event }, { guestRemains }: { guestRemains: boolean }) =>
      all(
        report({ type: 'spawnFailed', server: guestIn(event), host, guestRemains }),
        reply<DriverReply>({ type: 'spawnFailed', guestRemains }),
      ),
    ),
    reportDestroyed: emit(({ context: { host }, event }) =>
      report({ type: 'guestDestroyed', server: guestIn(event), host }),
    ),
    confirmDestroyed: emit(reply<DriverReply>({ type: 'destroyed' })),
    refuseToDestroy: emit(reply<DriverReply>({ type: 'destroyFailed' })),
    reportChange: emit(({ context: { host }, event }) =>
      report({ type: 'driverSet', host, broken: event.type === 'break' }),
    ),
  },
}).createMachine({
  id: 'hypervisor',
  context: ({ input: { env, name } }) => ({ env, host: name, guests: env.initialServers.get(name) ?? [] }),
  initial: 'starting',
  states: {
    starting: { always: [{ guard: 'startsBroken', target: 'broken' }, { target: 'healthy' }] },
    healthy: {
      on: {
        spawn: [
          { guard: 'isToldToLeaveGuest', actions: failDirtily },
          { guard: 'isToldToFail', actions: failCleanly },
          { actions: ['addGuest', 'succeed'] },
        ],
        break: { target: 'broken', actions: 'reportChange' },
      },
    },
    broken: {
      on: {
        spawn: [{ guard: 'leavesGuestBehind', actions: failDirtily }, { actions: failCleanly }],
        repair: { target: 'healthy', actions: 'reportChange' },
      },
    },
  },
  on: {
    destroy: [
      { guard: 'isToldToFail', actions: 'refuseToDestroy' },
      { guard: 'hasGuest', actions: ['removeGuest', 'reportDestroyed', 'confirmDestroyed'] },
      { actions: 'confirmDestroyed' },
    ],
  },
});
