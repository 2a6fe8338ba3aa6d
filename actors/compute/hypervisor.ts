import { assign, emit } from 'xstate';
import { all, reply } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import { holds, withClaim, withoutClaim } from '../claims.ts';
import { hostOf, initialClaims, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import { type Guests, HYPERVISOR } from '../roles.ts';

const failCleanly = { type: 'fail', params: { guestRemains: false } } as const;
const failDirtily = ['addGuest', { type: 'fail', params: { guestRemains: true } }] as const;

/** What a host really runs, apart from all accounting. */
export const hypervisorMachine = defineActor({
  role: HYPERVISOR,
  types: {} as Types<Guests>,
  guards: {
    startsBroken: ({ context: { env, host } }) => hostOf(env, host).spawn !== 'ok',
    leavesGuestBehind: ({ context: { env, host } }) => hostOf(env, host).spawn === 'fail_dirty',
    isToldToFail: ({ event }) => narrow(event, 'spawn', 'destroy').fails !== undefined,
    isToldToLeaveGuest: ({ event }) => narrow(event, 'spawn').fails === 'leavingGuest',
    hasGuest: ({ context, event }) => holds(context.guests, narrow(event, 'destroy').server),
  },
  calls: {},
  actions: {
    addGuest: assign(({ context, event }) => ({ guests: withClaim(context.guests, narrow(event, 'spawn').guest) })),
    removeGuest: assign(({ context, event }) => ({
      guests: withoutClaim(context.guests, narrow(event, 'destroy').server),
    })),
    succeed: emit(({ context: { host }, event }) =>
      all(note({ type: 'spawned', server: narrow(event, 'spawn').guest.server, host }), reply({ type: 'spawned' })),
    ),
    fail: emit(({ context: { host }, event }, { guestRemains }: { guestRemains: boolean }) =>
      all(
        note({ type: 'spawnFailed', server: narrow(event, 'spawn').guest.server, host, guestRemains }),
        reply({ type: 'spawnFailed', guestRemains }),
      ),
    ),
    noteDestroyed: emit(({ context: { host }, event }) =>
      note({ type: 'guestDestroyed', server: narrow(event, 'destroy').server, host }),
    ),
    confirmDestroyed: emit(reply({ type: 'destroyed' })),
    refuseToDestroy: emit(reply({ type: 'destroyFailed' })),
    noteChange: emit(({ context: { host }, event }) =>
      note({ type: 'driverSet', host, broken: event.type === 'break' }),
    ),
  },
}).createMachine({
  id: 'hypervisor',
  context: ({ input: { env, name } }) => ({ env, host: name, guests: initialClaims(env, name) }),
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
        repair: ignore,
        break: { target: 'broken', actions: 'noteChange' },
      },
    },
    broken: {
      on: {
        spawn: [{ guard: 'leavesGuestBehind', actions: failDirtily }, { actions: failCleanly }],
        break: ignore,
        repair: { target: 'healthy', actions: 'noteChange' },
      },
    },
  },
  on: {
    destroy: [
      { guard: 'isToldToFail', actions: 'refuseToDestroy' },
      { guard: 'hasGuest', actions: ['removeGuest', 'noteDestroyed', 'confirmDestroyed'] },
      { actions: 'confirmDestroyed' },
    ],
  },
});
