import { assign, emit } from 'xstate';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { NO_ROOM } from '../../compute/fitting.ts';
import { violationIn } from '../../database/groups.ts';
import { requestedIn } from '../../database/specs.ts';
import { CONDUCTOR } from '../../deployment.ts';
import { note } from '../../facts.ts';
import { CLAIM_MOVE, COLD_MOVE, type ColdMove, LEAVE_SOURCE, PREPARE_RESIZE } from '../../move-roles.ts';
import {
  branch,
  callOn,
  castTo,
  checkOwnRules,
  checkPolicy,
  dropClaim,
  FINAL,
  type Handling,
  handling,
  kept,
  noteFault,
  raise,
  reallocate,
  type Steps,
  save,
  step,
  subroutine,
  unwind,
  updateUsage,
  writeMigration,
} from '../handling.ts';

type Context = Handling & ColdMove & { readonly refusal: string | null };

/** The server has come here since the API named the host to leave out. */
const TO_SELF = 'UnableToMigrateToSelf';

const isHarmless = ({ env, refusal }: Context): boolean =>
  refusal === NO_ROOM
    ? !env.quirks.refused_claim_sets_error
    : refusal === violationIn(env) && !env.quirks.refused_move_sets_error;

/** The destination's first part of a cold move. Its late check comes before its claim, so two arrivals can miss each other. */
export const prepareResizeMachine = defineActor({
  role: PREPARE_RESIZE,
  types: {} as Steps<Context>,
  guards: {
    checksFirst: ({ context: { env } }) =>
      !env.quirks.late_check_ignores_moves && env.quirks.cold_move_checks_before_claim,
    checksLast: ({ context: { env } }) =>
      !env.quirks.late_check_ignores_moves && !env.quirks.cold_move_checks_before_claim,
    mayRetry: ({ context }) => context.env.settings.scheduler.max_attempts > 1 && context.requestedHost === undefined,
    isHarmless: ({ context }) => isHarmless(context),
  },
  calls: {
    checkPolicy: ({ context }) => checkPolicy(context),
    checkOwn: ({ context }) => checkOwnRules(context, context.flavor),
    saveNewFlavor: ({ context }) => {
      const { copy, host, flavor } = context;
      if (copy.host === host && copy.flavorId === flavor.name) return raise(TO_SELF);
      return save(context, { newFlavor: flavor }, { touches: true });
    },
    claim: ({ context }) =>
      subroutine(context, CLAIM_MOVE, { copy: context.copy, migration: context.migration, flavor: context.flavor }),
    dropClaim: ({ context }) => dropClaim(context, context.flavor),
    castToSource: ({ context }) => castTo(context, LEAVE_SOURCE, context.copy.host),
    restoreAllocation: ({ context }) => reallocate(context, 'restore'),
    saveRetry: ({ context }) => save(context, { task: 'resize_prep' }),
    updateUsage: ({ context }) => updateUsage(context),
    callConductor: ({ context }) => {
      const { alternates, fallback, ignoredHosts } = context;
      return callOn(context, COLD_MOVE, CONDUCTOR, { ...requestedIn(context), alternates, fallback, ignoredHosts });
    },
    recordRefusal: ({ context }) => noteFault(context, context.refusal),
    recordFault: ({ context }) => noteFault(context, context.error),
    errorMigration: ({ context }) => writeMigration(context, { status: 'error' }),
    rollBack: ({ context }) => save(context, { task: null, newFlavor: null }, { context: null }),
    unwind: ({ context }) =>
      unwind(
        context,
        ['errorMigration', 'errorServer', 'recordFault', 'clearTask'],
        context.error === TO_SELF ? context.copy.state : undefined,
      ),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    keepRefusal: assign(({ context }) => ({ refusal: context.error })),
    raiseRefusal: assign(({ context }) => ({ error: context.refusal })),
    noteTry: emit(({ context: { copy, host } }) => note({ type: 'hostTried', server: copy.server, host })),
  },
}).createMachine({
  id: 'prepareResize',
  context: ({ input }) => ({ ...handling(PREPARE_RESIZE, input), refusal: null }),
  entry: 'noteTry',
  initial: 'received',
  states: {
    received: branch('checksFirst', 'checkingPolicy', 'savingNewFlavor'),
    checkingPolicy: step('checkPolicy', 'savingNewFlavor', 'refusing'),
    savingNewFlavor: step('saveNewFlavor', 'claiming', 'refusing'),
    claiming: step('claim', 'claimed', 'refusing'),
    claimed: branch('checksLast', 'checkingAfterClaim', 'checkingOwn'),
    checkingAfterClaim: step('checkPolicy', 'checkingOwn', 'droppingClaim'),
    checkingOwn: step('checkOwn', 'handingOn', 'droppingClaim'),
    handingOn: step('castToSource', 'done', 'droppingClaim'),
    droppingClaim: step('dropClaim', 'refusing', 'refusing'),
    refusing: { entry: 'keepRefusal', always: 'restoringAllocation' },
    restoringAllocation: step('restoreAllocation', 'restored'),
    restored: {
      always: [
        { guard: 'mayRetry', target: 'savingRetry' },
        { guard: 'isHarmless', target: 'closingMigration' },
        { target: 'failing' },
      ],
    },
    savingRetry: step('saveRetry', 'updatingUsage', 'retryFailed'),
    updatingUsage: step('updateUsage', 'callingConductor', 'retryFailed'),
    callingConductor: step('callConductor', 'recordingRefusal', 'retryFailed'),
    recordingRefusal: step('recordRefusal', 'done'),
    retryFailed: step('recordFault', 'givingUp'),
    // The conductor has rolled the move back by now.
    givingUp: { entry: 'raiseRefusal', ...branch('isHarmless', 'done', 'failing') },
    closingMigration: step('errorMigration', 'rollingBack'),
    rollingBack: step('rollBack', 'recordingRefusal'),
    failing: step('unwind', 'done', 'done'),
    done: FINAL,
  },
});
