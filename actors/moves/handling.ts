// What the handlers of all moves share: their context, the shape of their steps, and their calls.

import {
  all,
  ask,
  type Call,
  callHandler,
  callLocally,
  cast,
  drive,
  type Effect,
  type Job,
  orElse,
  Procedure,
  type Timeout,
} from '../../src/kernel/effects.ts';
import type { ActorInput, Handler } from '../../src/kernel/roles.ts';
import type { Flavor } from '../../src/nova/views.ts';
import type { Claim } from '../claims.ts';
import { tellSchedulers } from '../compute/services.ts';
import {
  type Brought,
  type Changes,
  DRIVER_ERROR,
  type Migration,
  RETURNED,
  type Result,
  raised,
  TIMED_OUT,
  withChanges,
} from '../copies.ts';
import { hasLateCheck } from '../database/groups.ts';
import { type MigrationChanges, saveMigration } from '../database/migrations.ts';
import { recordFault, type SaveOptions, saveServer } from '../database/updates.ts';
import {
  type CloudStore,
  computeProcess,
  type Deployment,
  hostIn,
  isComputeProcess,
  type Types,
} from '../deployment.ts';
import { note } from '../facts.ts';
import { checkOwn, hasOwnChecks } from '../hooks/own-checks.ts';
import type { Notice } from '../messages.ts';
import {
  type Cleanup,
  LATE_CHECK,
  type Move,
  REALLOCATE,
  RELEASE_MOVE,
  type Reallocation,
  type Release,
  SUBROUTINES,
  UNWIND,
  UPDATE_USAGE,
} from '../move-roles.ts';
import { hypervisorAt } from '../roles.ts';
import type { VmState } from '../vm-states.ts';

/** Where a handler runs, and what its subroutines are named after. */
export interface Place {
  readonly env: Deployment;
  readonly process: string;
  /** Empty outside a compute host. */
  readonly host: string;
  readonly self: string;
}

export interface Handling extends Place, Move {
  readonly requestedHost?: string;
  /** The exception that is being handled. */
  readonly error: string | null;
  /** The answer to the last call, if that was a question. */
  readonly yes: boolean;
}

export type Steps<Context, More extends { readonly type: string } = never> = Types<Context, Result | More>;

export function placeOf(role: Handler, { env, process, name }: ActorInput<Deployment, unknown>): Place {
  const self = SUBROUTINES.includes(role) ? name : `${role.name}(${name})`;
  return { env, process, host: isComputeProcess(process) ? hostIn(process) : '', self };
}

export function handling<Order>(
  role: Handler,
  input: ActorInput<Deployment, Order>,
): Place & Order & Pick<Handling, 'error' | 'yes'> {
  return { ...placeOf(role, input), ...input.order, error: null, yes: false };
}

/** What a handler keeps of the answer to a call. An exception replaces whichever was being handled. */
export function kept(event: { readonly type: string }): Partial<Handling> {
  const { copy, migration, yes = false, error } = event as Brought & { readonly error?: string };
  return { yes, ...(copy && { copy }), ...(migration !== undefined && { migration }), ...(error && { error }) };
}

interface Step<Made, Next, Failure> {
  readonly entry: Made;
  readonly exit: 'keep';
  readonly on: { readonly returned: Next; readonly raised: Failure };
}

/** A state that makes one call, keeps what it brings, and goes on by whether it returned or raised. */
export function step<const Made extends string, const Next extends string, const Failure extends string = 'failing'>(
  made: Made,
  next: Next,
  failure: Failure = 'failing' as Failure,
): Step<Made, Next, NoInfer<Failure>> {
  return { entry: made, exit: 'keep', on: { returned: next, raised: failure } };
}

interface Branch<Guard, Then, Otherwise> {
  readonly always: readonly [{ readonly guard: Guard; readonly target: Then }, { readonly target: Otherwise }];
}

export function branch<const Guard extends string, const Then extends string, const Otherwise extends string>(
  guard: Guard,
  target: Then,
  otherwise: Otherwise,
): Branch<Guard, Then, Otherwise> {
  return { always: [{ guard, target }, { target: otherwise }] };
}

export const FINAL = { type: 'final' } as const;

/** A call whose timeout is an exception like any other. */
export const raising = (query: Call<Result | Timeout>): Call<Result> => orElse(query, raised(TIMED_OUT));

const answer = new Procedure('answer', null, (_: CloudStore, result: Result) => result);

/** Something that takes no step of its own. What it sends comes from the handler. */
export const locally = (effect: Effect = all(), result: Result = RETURNED): Call<Result> =>
  all(effect, ask(answer, result) as Effect);

export const raise = (error: string): Call<Result> => locally(note({ type: 'objected', error }), raised(error));

export function save({ copy: before }: Move, changes: Changes, options: SaveOptions = {}): Call<Result> {
  const copy = withChanges(before, changes);
  return orElse(ask(saveServer, { copy, knownTask: before.task, ...options }), { ...raised(TIMED_OUT), copy });
}

export const NO_FLAVORS = { oldFlavor: null, newFlavor: null } as const;

export const clearFlavors = (move: Move): Call<Result> =>
  save(move, NO_FLAVORS, move.copy.isStashed ? { touches: true } : {});

export function migrationIn({ copy, migration }: Move): Migration {
  if (!migration) throw new Error(`the move of "${copy.server}" has no migration`);
  return migration;
}

export function writeMigration(move: Move, changes: MigrationChanges): Call<Result> {
  return move.migration ? raising(ask(saveMigration, { name: move.migration.name, ...changes })) : locally();
}

export function noteFault({ copy }: Move, error: string | null): Call<Result> {
  return raising(
    ask(recordFault, { server: copy.server, error: error ?? '', shows: error === DRIVER_ERROR ? 'driver' : null }),
  );
}

type Called = Handler<string, { order: unknown; reply: Result }>;

export function subroutine<R extends Called>(
  { process, self }: Place,
  role: R,
  order: R['types']['order'],
): Call<R['types']['reply']> {
  return callLocally<R>({ role, name: self, on: process, order });
}

export function reallocate(context: Handling, how: Reallocation['how'], host: string | null = null): Call<Result> {
  const { copy, migration } = context;
  return subroutine(context, REALLOCATE, { how, server: copy.server, migration: migration?.name ?? '', host });
}

export function dropClaim(
  context: Handling,
  flavor: Flavor | null,
  closesAs: Release['closesAs'] = null,
): Call<Result> {
  const { copy, migration } = context;
  return subroutine(context, RELEASE_MOVE, { copy, migration, flavor, closesAs });
}

export function unwind(context: Handling, cleanups: readonly Cleanup[], rollBackTo?: VmState): Call<Result> {
  const { copy, migration, error } = context;
  return subroutine(context, UNWIND, { copy, migration, error: error ?? '', cleanups, rollBackTo });
}

export function checkPolicy(context: Handling): Call<Result> {
  const { server } = context.copy;
  return hasLateCheck(context.env, server) ? subroutine(context, LATE_CHECK, { server }) : locally();
}

/** A plugin's late checks. The server is to have this flavor here. */
export function checkOwnRules(
  { env, copy, migration, host, requestedHost }: Handling,
  flavor = copy.flavor,
): Call<Result> {
  const { server } = copy;
  if (!hasOwnChecks(env, server)) return locally();
  const move = {
    type: migration?.type ?? 'unshelve',
    source: migration?.source ?? null,
    requested_host: requestedHost ?? null,
  } as const;
  return raising(checkOwn({ server, host, flavor, move }));
}

/** Tells the tracker how a server now stands, if the copy has it on this host. */
export function updateUsage(context: Handling, adds = false): Call<Result> {
  const { copy, host } = context;
  return copy.host === host ? subroutine(context, UPDATE_USAGE, { copy, adds }) : locally();
}

/** Nova cannot address a message to the host of a server that has none. */
const NO_HOST = 'NovaException';

type Passed<R extends Handler> = Omit<R['types']['order'], keyof Move>;

function jobFor<R extends Handler>({ copy, migration }: Move, role: R, on: string, more?: Passed<R>): Job<R> {
  return { role, name: copy.server, on, order: { copy, migration, ...more }, isMessage: true };
}

export function castOn<R extends Handler>(move: Move, role: R, process: string, more?: Passed<R>): Call<Result> {
  return locally(cast(jobFor(move, role, process, more)));
}

export function castTo<R extends Handler>(move: Move, role: R, host: string | null, more?: Passed<R>): Call<Result> {
  return host === null ? raise(NO_HOST) : castOn(move, role, computeProcess(host), more);
}

export function callOn<R extends Called>(move: Move, role: R, process: string, more?: Passed<R>): Call<Result> {
  return raising(callHandler<Called>(jobFor(move, role, process, more)));
}

export function callTo<R extends Called>(move: Move, role: R, host: string | null, more?: Passed<R>): Call<Result> {
  return host === null ? raise(NO_HOST) : callOn(move, role, computeProcess(host), more);
}

/** The callee of a remote call has copies of its own, so only an exception comes back. */
export const answerOf = ({ error }: Pick<Handling, 'error'>): Result => (error === null ? RETURNED : raised(error));

export function announce(
  { env, host, copy }: Handling,
  type: Extract<Notice, { server: string }>['type'],
): Call<Result> {
  return locally(tellSchedulers(env, host, { type, server: copy.server }));
}

export const claimIn = ({ server, flavor, cells }: Claim): Claim => ({ server, flavor, ...(cells && { cells }) });

export function startGuest({ host }: Place, guest: Claim): Call<Result> {
  const done = { type: 'startGuest', guest: claimIn(guest) } as const;
  const failed = { ...done, fails: 'cleanly' } as const;
  return drive({
    device: hypervisorAt(host),
    channel: 'spawn',
    done,
    failures: [
      { label: 'fail', budget: 'spawn_failures', event: failed },
      { label: 'error', budget: 'driver_errors', event: failed },
    ],
  });
}

/** A failure that only the real driver of a live cloud brings about. */
function driverError<Done extends object>(done: Done): { label: string; budget: string; event: Done }[] {
  return [{ label: 'error', budget: 'driver_errors', event: { ...done, fails: 'cleanly' } }];
}

/** A guest that was only stopped starts again even on a broken host. */
export function restartGuest({ host }: Place, guest: Claim): Call<Result> {
  const done = { type: 'startGuest', guest: claimIn(guest), fails: 'never' } as const;
  return drive({ device: hypervisorAt(host), channel: 'spawn', done, failures: driverError(done) });
}

/** By default this includes the copy of its disk, to the destination or into an image. */
export function stopGuest({ host }: Place, server: string, channel: 'transfer' | 'rpc' = 'transfer'): Call<Result> {
  const done = { type: 'stopGuest', server } as const;
  return drive({ device: hypervisorAt(host), channel, done, failures: driverError(done) });
}

export function removeGuest({ host }: Place, server: string): Call<Result> {
  const done = { type: 'removeGuest', server } as const;
  return drive({ device: hypervisorAt(host), channel: 'rpc', done, failures: driverError(done) });
}
