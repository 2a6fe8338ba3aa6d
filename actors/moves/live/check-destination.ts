import { assign, emit } from 'xstate';
import { choose, type Picked, reply } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { NO_ROOM } from '../../compute/fitting.ts';
import { RETURNED, TIMED_OUT } from '../../copies.ts';
import { violationIn } from '../../database/groups.ts';
import type { Types } from '../../deployment.ts';
import { note } from '../../facts.ts';
import { CHECK_DESTINATION, CHECK_SOURCE, CLAIM_MOVE } from '../../move-roles.ts';
import {
  answerOf,
  branch,
  callTo,
  checkOwnRules,
  checkPolicy,
  type Handling,
  handling,
  kept,
  type Steps,
  step,
  subroutine,
  unwind,
} from '../handling.ts';

/** The conductor tries another host after this exception. */
export const PRE_CHECK_ERROR = 'MigrationPreCheckError';

/** A destination's check before a live migration. Nobody else sees the move yet, unless the guest has cells to claim. */
export const checkDestinationMachine = defineActor({
  role: CHECK_DESTINATION,
  types: {} as Steps<Handling, Picked>,
  guards: {
    skipsLateCheck: ({ context }) => context.env.quirks.late_check_ignores_moves,
    isPlainRefusal: ({ context: { env, error } }) => error === violationIn(env) && !env.quirks.refused_move_sets_error,
    hasCells: ({ context }) => context.copy.cells !== undefined,
    hasNoRoom: ({ context }) => context.error === NO_ROOM,
    timesOutRemotely: ({ context: { env, error } }) => error === TIMED_OUT && env.quirks.silent_source_sets_error,
  },
  calls: {
    checkPolicy: ({ context }) => checkPolicy(context),
    checkOwn: ({ context }) => checkOwnRules(context),
    callSource: ({ context }) => callTo(context, CHECK_SOURCE, context.copy.host),
    claim: ({ context }) =>
      subroutine(context, CLAIM_MOVE, {
        copy: context.copy,
        migration: context.migration,
        flavor: context.copy.flavor,
      }),
    unwind: ({ context }) => unwind(context, ['recordFault']),
    // The conductor knows its own timeout, but gets this host's as an exception of no class that it knows.
    pickTimeout: () => choose('first to time out', ['destination', 'conductor']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    refusePlainly: assign({ error: PRE_CHECK_ERROR }),
    keepTimeout: assign(({ event }) => ({
      error: narrow(event, 'picked').option === 'conductor' ? TIMED_OUT : 'RemoteError',
    })),
    noteTry: emit(({ context: { copy, host } }) => note({ type: 'hostTried', server: copy.server, host })),
    // What was claimed goes on to the source with the driver's data, and is not marked as loaded.
    answer: emit(({ context: { error, copy } }) =>
      reply({ ...answerOf({ error }), ...(copy.cells && error === null && { claimed: copy.context }) }),
    ),
  },
}).createMachine({
  id: 'checkDestination',
  context: ({ input }) => handling(CHECK_DESTINATION, input),
  entry: 'noteTry',
  initial: 'received',
  states: {
    received: branch('skipsLateCheck', 'checkingOwn', 'checkingPolicy'),
    checkingPolicy: step('checkPolicy', 'checkingOwn', 'objecting'),
    checkingOwn: step('checkOwn', 'callingSource', 'objecting'),
    objecting: {
      always: [{ guard: 'isPlainRefusal', target: 'failing', actions: 'refusePlainly' }, { target: 'failing' }],
    },
    callingSource: step('callSource', 'sourceChecked'),
    sourceChecked: branch('hasCells', 'claiming', 'done'),
    claiming: step('claim', 'done', 'notClaimed'),
    notClaimed: {
      always: [{ guard: 'hasNoRoom', target: 'failing', actions: 'refusePlainly' }, { target: 'failing' }],
    },
    failing: step('unwind', 'failed', 'failed'),
    failed: branch('timesOutRemotely', 'timingOut', 'done'),
    timingOut: { entry: 'pickTimeout', on: { picked: { target: 'done', actions: 'keepTimeout' } } },
    done: { type: 'final', entry: 'answer' },
  },
});

/** The source's check, which finds nothing wrong. All that matters is whether it answers. */
export const checkSourceMachine = defineActor({
  role: CHECK_SOURCE,
  types: {} as Types<object>,
  calls: {},
  actions: { answer: emit(reply(RETURNED)) },
}).createMachine({
  id: 'checkSource',
  context: ({ input: { env } }) => ({ env }),
  initial: 'received',
  states: { received: { always: 'done' }, done: { type: 'final', entry: 'answer' } },
});
