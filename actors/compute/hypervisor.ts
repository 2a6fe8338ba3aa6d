import { assign, emit } from 'xstate';
import { all, reply } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import { holds, initialClaims, withClaim, withoutClaim } from '../claims.ts';
import { DRIVER_ERROR, RETURNED, raised } from '../copies.ts';
import { hostOf, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import { type Guests, HYPERVISOR } from '../roles.ts';

const failCleanly = { type: 'fail', params: { guestRemains: false } } as const;
const failDirtily = ['addGuest', { type: 'fail', params: { guestRemains: true } }] as const;

const start = ['addGuest', 'noteStarted', 'answer'] as const;

/** What a host really runs, apart from all accounting. */
export const hypervisorMachine = defineActor({
  role: HYPERVISOR,
  types: {} as Types<Guests>,
  guards: {
    startsBroken: ({ context: { env, host } }) => hostOf(env, host).spawn !== 'ok',
    leavesGuestBehind: ({ context: { env, host } }) => hostOf(env, host).spawn === 'fail_dirty',
    isToldToFail: ({ event }) => 'fails' in event && event.fails !== undefined && event.fails !== 'never',
    cannotFail: ({ event }) => narrow(event, 'startGuest').fails === 'never',
    isToldToLeaveGuest: ({ event }) => narrow(event, 'spawn').fails === 'leavingGuest',
    lacksGuest: ({ context, event }) => !holds(context.guests, narrow(event, 'migrateGuest').server),
    hasGuest: ({ context, event }) => 'server' in event && holds(context.guests, event.server),
  },
  calls: {},
  actions: {
    addGuest: assign(({ context, event }) => ({
      guests: withClaim(context.guests, narrow(event, 'spawn', 'startGuest', 'takeOver').guest),
    })),
    removeGuest: assign(({ context, event }) => ({
      guests: withoutClaim(context.guests, narrow(event, 'destroy', 'removeGuest', 'handOver').server),
    })),
    stopGuest: assign(({ context: { guests }, event }) => ({
      guests: guests.map((guest) =>
        guest.server === narrow(event, 'stopGuest').server ? { ...guest, isStopped: true as const } : guest,
      ),
    })),
    noteStarted: emit(({ context: { host }, event }) =>
      note({ type: 'guestStarted', server: narrow(event, 'startGuest').guest.server, host }),
    ),
    noteStopped: emit(({ context: { host }, event }) =>
      note({ type: 'guestStopped', server: narrow(event, 'stopGuest').server, host }),
    ),
    failToStart: emit(({ context: { host }, event }) =>
      all(
        note({ type: 'guestFailed', server: narrow(event, 'startGuest').guest.server, host }),
        reply(raised(DRIVER_ERROR)),
      ),
    ),
    failToCleanUp: emit(({ context: { host }, event }) =>
      all(note({ type: 'cleanupFailed', server: narrow(event, 'cleanUp').server, host }), reply(raised(DRIVER_ERROR))),
    ),
    raiseDriverError: emit(reply(raised(DRIVER_ERROR))),
    missGuest: emit(({ context: { host }, event }) =>
      all(
        note({ type: 'guestMissed', server: narrow(event, 'stopGuest', 'migrateGuest').server, host }),
        reply(raised('InstanceNotFound')),
      ),
    ),
    objectToGuest: emit(({ context: { host }, event }) =>
      all(
        note({ type: 'guestInTheWay', server: narrow(event, 'checkAbsent').server, host }),
        reply(raised('InstanceExists')),
      ),
    ),
    answer: emit(reply(RETURNED)),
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
      note({ type: 'guestDestroyed', server: narrow(event, 'destroy', 'removeGuest').server, host }),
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
        startGuest: [{ guard: 'isToldToFail', actions: 'failToStart' }, { actions: start }],
        repair: ignore,
        break: { target: 'broken', actions: 'noteChange' },
      },
    },
    broken: {
      on: {
        spawn: [{ guard: 'leavesGuestBehind', actions: failDirtily }, { actions: failCleanly }],
        startGuest: [{ guard: 'cannotFail', actions: start }, { actions: 'failToStart' }],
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
    removeGuest: [
      { guard: 'isToldToFail', actions: 'raiseDriverError' },
      { guard: 'hasGuest', actions: ['removeGuest', 'noteDestroyed', 'answer'] },
      { actions: 'answer' },
    ],
    stopGuest: [
      { guard: 'isToldToFail', actions: 'raiseDriverError' },
      { guard: 'hasGuest', actions: ['stopGuest', 'noteStopped', 'answer'] },
      { actions: 'missGuest' },
    ],
    migrateGuest: [
      { guard: 'lacksGuest', actions: 'missGuest' },
      { guard: 'isToldToFail', actions: 'raiseDriverError' },
      { actions: 'answer' },
    ],
    checkAbsent: [{ guard: 'hasGuest', actions: 'objectToGuest' }, { actions: 'answer' }],
    handOver: { actions: 'removeGuest' },
    takeOver: { actions: 'addGuest' },
    cleanUp: [{ guard: 'isToldToFail', actions: 'failToCleanUp' }, { actions: 'answer' }],
  },
});
