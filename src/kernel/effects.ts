import type { EventObject } from 'xstate';
import { type Address, type Handler, type Lock, Named, type Resident, type Table } from './roles.ts';

type Instruction =
  | { readonly type: 'send'; readonly to: Address; readonly event: EventObject; readonly awaited: boolean }
  | { readonly type: 'start'; readonly job: Job; readonly awaited: boolean }
  | { readonly type: 'run'; readonly procedure: AnyProcedure; readonly args: unknown; readonly awaited: boolean }
  | { readonly type: 'reply'; readonly event: EventObject }
  | { readonly type: 'acquire' | 'release'; readonly lock: Lock }
  | { readonly type: 'choose'; readonly what: string; readonly options: readonly string[] }
  | { readonly type: 'timer'; readonly name: string; readonly delayMs: number }
  | { readonly type: 'drive'; readonly call: DriverCall }
  | { readonly type: 'restart'; readonly process: string }
  | { readonly type: 'resend'; readonly held: HeldCast }
  | { readonly type: 'issue'; readonly request: Request }
  | { readonly type: 'note'; readonly fact: Fact }
  | { readonly type: 'all'; readonly effects: readonly AnyEffect[] };

/**
 * All that a machine may ask for. It asks by emitting one of these. For the compiler alone, an effect names the reply
 * that it gives and the events that can come back from it.
 */
export type Effect<Gives extends EventObject = never, Awaits extends EventObject = never> = Instruction & {
  readonly types?: { readonly gives: Gives; readonly awaits: Awaits };
  readonly ifUnanswered?: EventObject;
  readonly isImmediate?: true;
};

/** Work that arrives from outside the system. */
export interface Request {
  readonly label: string;
  readonly thread: string;
  readonly effect: AnyEffect;
}

/** A cast that waits in the queue of a process that is down. */
export interface HeldCast {
  readonly to: Address<Handler>;
  readonly order: unknown;
  readonly thread: string;
}

/** An effect that is answered by exactly one of these events. */
export type Call<Answer extends EventObject> = Effect<never, Answer>;
export type AnyEffect = Effect<EventObject, EventObject>;

export type Granted = { readonly type: 'granted' };
export type Picked = { readonly type: 'picked'; readonly option: string };
export type TimerRang = { readonly type: 'timer'; readonly name: string };
export type Timeout = { readonly type: 'timeout' };

/** Something that happened, in the words of the domain. */
export interface Fact {
  readonly type: string;
}

export interface ActorView<R extends Resident> {
  readonly value: R['types']['state'];
  readonly context: R['types']['context'];
}

/** Read access to a world. Every read becomes part of the step's footprint. */
export interface View<Env = unknown> {
  readonly env: Env;
  get<Value>(table: Table<Value, Env>, name: string): Value;
  actor<R extends Resident>(address: Address<R>): ActorView<R>;
  /** Whether the actor is in its role's `watchedState`. Unlike `actor`, this races only with a step into or out of that. */
  isInWatchedState(address: Address<Resident>): boolean;
}

export interface Store<Env = unknown> extends View<Env> {
  set<Value>(table: Table<Value, Env>, name: string, value: NoInfer<Value>): void;
  emit(effect: Effect): void;
  /** Takes a monitor's violations besides the one that it returns. It is there only if the system `reportsAll`. */
  readonly further?: string[];
}

/** An atomic query or transaction over the records and actors of one process. What it returns is the reply. */
export class Procedure<Name extends string, Env, Args, Reply extends EventObject | undefined> extends Named<Name> {
  /** `null` runs it in the process of its caller. */
  readonly process: string | null;
  readonly body: (store: Store<Env>, args: Args) => Reply;

  constructor(name: Name, process: string | null, body: (store: Store<Env>, args: Args) => Reply) {
    super(name);
    this.process = process;
    this.body = body;
  }
}

/** A procedure as the kernel sees it, once `ask` or `perform` has checked its arguments. */
export interface AnyProcedure extends Named {
  readonly process: string | null;
  body(store: Store, args: unknown): EventObject | undefined;
}

export interface Job<R extends Handler = Handler> {
  readonly role: R;
  readonly name: string;
  /** With several processes, any one of them takes the job. */
  readonly on: string | readonly string[];
  readonly order: NoInfer<R['types']['order']>;
  /** The line of work that a cast belongs to; by default that of its sender. A call always stays in its caller's. */
  readonly thread?: string;
  /** It is a message even if it is for its sender's own process. */
  readonly isMessage?: true;
}

/** Slow work inside a process. When it ends, `device` gets one of these events and replies to the caller. */
export interface DriverCall<R extends Resident = Resident, Event extends EventObject = EventObject> {
  readonly device: Address<R>;
  readonly channel: string;
  readonly done: Event;
  readonly failures?: readonly { readonly label: string; readonly budget: string; readonly event: NoInfer<Event> }[];
}

type Callable<R extends Resident> = keyof R['types']['replies'] & string;
type EventOf<R extends Resident, Type> = R['types']['event'] & { readonly type: Type };
type AnswerOf<R extends Resident, Type extends Callable<R>> = Extract<R['types']['replies'][Type], EventObject>;

export function send<R extends Resident>(to: Address<R>, event: NoInfer<R['types']['event']>): Effect {
  return { type: 'send', to, event, awaited: false };
}

/** Like `send`, within this step whatever the process. It is for one physical event that changes two actors. */
export function sendAtOnce<R extends Resident>(to: Address<R>, event: NoInfer<R['types']['event']>): Effect {
  return { type: 'send', to, event, awaited: false, isImmediate: true };
}

/** Like `send`, and the reply comes back as an event. */
export function call<R extends Resident, Type extends Callable<R>>(
  to: Address<R>,
  event: EventOf<NoInfer<R>, Type>,
): Call<AnswerOf<R, Type>> {
  return { type: 'send', to, event, awaited: true };
}

/** Starts a handler and never hears of it again. */
export function cast<R extends Handler>(job: Job<R>): Effect {
  return { type: 'start', job, awaited: false };
}

/** Starts a handler, and waits for its reply. */
export function callHandler<R extends Handler<string, { order: unknown; reply: EventObject }>>(
  job: Job<R>,
): Call<R['types']['reply'] | Timeout> {
  return { type: 'start', job, awaited: true };
}

/** Calls a handler in the caller's own process, which takes no step and cannot time out. */
export function callLocally<R extends Handler<string, { order: unknown; reply: EventObject }>>(
  job: Job<R> & { readonly on: string },
): Call<R['types']['reply']> {
  return { type: 'start', job, awaited: true };
}

/** The same call, with this event in place of a timeout. */
export function orElse<Answer extends EventObject, const Instead extends EventObject>(
  query: Call<Answer>,
  instead: Instead,
): Call<Exclude<Answer, Timeout> | Instead> {
  return { ...query, ifUnanswered: instead } as Call<Exclude<Answer, Timeout> | Instead>;
}

/** Puts a cast that was held on its way again. */
export function resend(held: HeldCast): Effect {
  return { type: 'resend', held };
}

/** Makes a request from outside, which arrives in a later step like those of a phase. */
export function issue(request: Request): Effect {
  return { type: 'issue', request };
}

/** Runs a procedure; what it returns comes back as an event. */
export function ask<Env, Args, Reply extends EventObject>(
  procedure: Procedure<string, Env, Args, Reply>,
  args: NoInfer<Args>,
): Call<NoInfer<Reply>> {
  return { type: 'run', procedure, args, awaited: true };
}

/** Runs a procedure for its writes alone. */
export function perform<Env, Args>(procedure: Procedure<string, Env, Args, undefined>, args: NoInfer<Args>): Effect {
  return { type: 'run', procedure, args, awaited: false };
}

/** A handler answers whoever started it; a resident answers the message in hand. */
export function reply<const Event extends EventObject>(event: Event): Effect<Event> {
  return { type: 'reply', event };
}

/** The grant comes in a later step. Only a handler may take a lock, and it releases what it still holds when it ends. */
export function acquire(lock: Lock): Call<Granted> {
  return { type: 'acquire', lock };
}

export function release(lock: Lock): Effect {
  return { type: 'release', lock };
}

/** The pick comes at once if there is one option, and otherwise as a step that the search decides. */
export function choose(what: string, options: readonly string[]): Call<Picked> {
  return { type: 'choose', what, options };
}

export function setTimer(name: string, delayMs: number): Call<TimerRang> {
  return { type: 'timer', name, delayMs };
}

export function drive<R extends Resident, Type extends Callable<R>>(
  call: DriverCall<R, EventOf<NoInfer<R>, Type>>,
): Call<AnswerOf<R, Type>> {
  return { type: 'drive', call };
}

/** The process loses its running handlers and every resident that is not durable. */
export function restart(process: string): Effect {
  return { type: 'restart', process };
}

export function note<F extends Fact>(fact: F): Effect {
  return { type: 'note', fact };
}

/** Several effects in order. `false` stands for one that a condition left out. */
export function all<Gives extends EventObject = never>(
  ...parts: readonly (Effect<Gives> | readonly Effect<Gives>[] | false)[]
): Effect<Gives> {
  const effects: Effect<Gives>[] = [];
  for (const part of parts) {
    if (part === false) continue;
    if ('type' in part) effects.push(part);
    // Spreading a long list overflows the stack.
    else for (const effect of part) effects.push(effect);
  }
  return { type: 'all', effects };
}
