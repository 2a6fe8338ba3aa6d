// The two calls that the source of a live migration makes to its destination.

import { assign, emit } from 'xstate';
import { acquire, type Granted, release, reply } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { FINISH_LIVE, PREPARE_LIVE } from '../../move-roles.ts';
import {
  announce,
  answerOf,
  branch,
  checkPolicy,
  type Handling,
  handling,
  kept,
  type Steps,
  save,
  step,
  unwind,
} from '../handling.ts';
import { passingTracker } from '../tracking.ts';

/** The second late check. By now the migration names this host, so two arrivals can both see each other and both fail. */
export const prepareLiveMachine = defineActor({
  role: PREPARE_LIVE,
  types: {} as Steps<Handling>,
  guards: { skipsLateCheck: ({ context }) => context.env.quirks.late_check_ignores_moves },
  calls: {
    checkPolicy: ({ context }) => checkPolicy(context),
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
    received: branch('skipsLateCheck', 'done', 'checkingPolicy'),
    checkingPolicy: step('checkPolicy', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});

/** Takes the server's row over. The tracker counts the guest only from its next audit. */
export const finishLiveMachine = defineActor({
  role: FINISH_LIVE,
  types: {} as Steps<Handling, Granted>,
  guards: { tellsNobody: ({ context }) => context.env.quirks.live_migration_misinforms_schedulers },
  calls: {
    lockTracker: () => acquire(TRACKER_LOCK),
    saveNewHost: ({ context }) =>
      save(context, { host: context.host, task: null, isOff: false }, { expects: ['migrating'], context: null }),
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
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: passingTracker('changingHost'),
    changingHost: step('saveNewHost', 'hostChanged'),
    hostChanged: branch('tellsNobody', 'done', 'announcing'),
    announcing: step('tellSchedulers', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});
