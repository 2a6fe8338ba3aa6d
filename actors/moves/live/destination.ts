// The calls that the source of a live migration makes to its destination.

import { assign, emit } from 'xstate';
import { acquire, type Granted, release, reply } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { applying } from '../../copies.ts';
import { DROP_LIVE_CLAIM, FINISH_LIVE, PREPARE_LIVE } from '../../move-roles.ts';
import {
  announce,
  answerOf,
  branch,
  checkOwnRules,
  checkPolicy,
  dropClaim,
  type Handling,
  handling,
  kept,
  type Steps,
  save,
  step,
  unwind,
  updateUsage,
} from '../handling.ts';
import { passingTracker } from '../tracking.ts';

/** The second late check. By now the migration names this host, so two arrivals can both see each other and both fail. */
export const prepareLiveMachine = defineActor({
  role: PREPARE_LIVE,
  types: {} as Steps<Handling>,
  guards: { skipsLateCheck: ({ context }) => context.env.quirks.late_check_ignores_moves },
  calls: {
    checkPolicy: ({ context }) => checkPolicy(context),
    checkOwn: ({ context }) => checkOwnRules(context),
    unwind: ({ context }) => unwind(context, ['recordFault']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    answer: emit(({ context }) => reply(answerOf(context))),
  },
}).createMachine({
  id: 'prepareLive',
  context: ({ input }) => handling(PREPARE_LIVE, input),
  initial: 'received',
  states: {
    received: branch('skipsLateCheck', 'checkingOwn', 'checkingPolicy'),
    checkingPolicy: step('checkPolicy', 'checkingOwn'),
    checkingOwn: step('checkOwn', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});

/** Takes the server's row over. Unless it has cells, the tracker counts the guest only from its next audit. */
export const finishLiveMachine = defineActor({
  role: FINISH_LIVE,
  types: {} as Steps<Handling & { readonly keepsTask?: true }, Granted>,
  guards: {
    tellsNobody: ({ context }) => context.env.quirks.live_migration_misinforms_schedulers,
    hasCells: ({ context }) => context.copy.cells !== undefined,
    holdsLock: ({ context: { env, copy } }) => copy.cells !== undefined && !env.quirks.live_migration_ends_outside_lock,
  },
  calls: {
    lockTracker: () => acquire(TRACKER_LOCK),
    dropContext: ({ context }) => save({ ...context, copy: { ...context.copy, changed: [] } }, {}, { context: null }),
    saveNewHost: ({ context }) =>
      save(
        context,
        {
          host: context.host,
          ...(!context.keepsTask && { task: null }),
          isOff: false,
          ...applying(context.copy, 'to'),
        },
        { expects: ['migrating'], context: null },
      ),
    countArrival: ({ context }) => updateUsage(context, true),
    tellSchedulers: ({ context }) => announce(context, 'arrived'),
    unwind: ({ context }) => unwind(context, ['recordFault']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    answer: emit(({ context }) => reply(answerOf(context))),
  },
}).createMachine({
  id: 'finishLive',
  context: ({ input }) => handling(FINISH_LIVE, input),
  initial: 'received',
  states: {
    received: branch('holdsLock', 'endingUnderLock', 'waitingForTracker'),
    waitingForTracker: passingTracker('trackerPassed'),
    trackerPassed: branch('hasCells', 'droppingContext', 'changingHost'),
    droppingContext: {
      entry: 'dropContext',
      on: { returned: 'changingHost', raised: { target: 'failing', actions: 'keep' } },
    },
    endingUnderLock: {
      exit: ['keep', 'unlockTracker'],
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { entry: 'lockTracker', on: { granted: 'changingHost' } },
        changingHost: { entry: 'saveNewHost' },
      },
      on: { returned: 'countingArrival', raised: 'failing' },
    },
    countingArrival: step('countArrival', 'hostChanged'),
    changingHost: step('saveNewHost', 'hostChanged'),
    hostChanged: branch('tellsNobody', 'done', 'announcing'),
    announcing: step('tellSchedulers', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});

/** Frees the cells of a live migration that is being rolled back. */
export const dropLiveClaimMachine = defineActor({
  role: DROP_LIVE_CLAIM,
  types: {} as Steps<Handling>,
  calls: {
    dropClaim: ({ context }) => dropClaim(context, context.copy.flavor),
    unwind: ({ context }) => unwind(context, ['recordFault']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    answer: emit(({ context }) => reply(answerOf(context))),
  },
}).createMachine({
  id: 'dropLiveClaim',
  context: ({ input }) => handling(DROP_LIVE_CLAIM, input),
  initial: 'droppingClaim',
  states: {
    droppingClaim: step('dropClaim', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});
