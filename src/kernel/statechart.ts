// XState's `setup`, with types that hold a chart to its role and each state to the call that it makes.

import {
  type ActionFunction,
  type AnyStateMachine,
  createMachine,
  type EventObject,
  emit,
  type ParameterizedObject,
  type ProvidedActor,
} from 'xstate';
import type { Call, Effect } from './effects.ts';
import type { ActorInput, Handler, Resident, Role } from './roles.ts';

/** An XState machine, and the role that it has been checked against. */
export interface Machine<R extends Role = Role, CallName extends string = string> {
  readonly role: R;
  readonly calls: readonly CallName[];
  /** Its actions cannot be overridden by name, which neither the compiler nor the drawing would follow. */
  readonly chart: Omit<AnyStateMachine, 'provide'>;
}

interface ActorTypes {
  readonly env: unknown;
  readonly context: object;
  /** Whatever its calls can be answered with. */
  readonly answers: EventObject;
}

type Values<Record> = Record[keyof Record];
type OrderOf<R> = R extends Handler ? R['types']['order'] : undefined;
type Accepted<R> = R extends Resident ? R['types']['event'] : never;
type Shown<R> = R extends Resident ? R['types']['context'] : object;
type Given<R> = Extract<
  R extends Resident ? Values<R['types']['replies']> : R extends { types: { reply: infer Reply } } ? Reply : never,
  EventObject
>;
type Events<R, Types extends ActorTypes> = Accepted<R> | Types['answers'];
type Args<R, Types extends ActorTypes> = { readonly context: Types['context']; readonly event: Events<R, Types> };

type Params = Record<string, ParameterizedObject['params']>;
type Action<R, Types extends ActorTypes, Own extends Params[string]> = ActionFunction<
  Types['context'],
  Events<R, Types>,
  Events<R, Types>,
  Own,
  ProvidedActor,
  never,
  never,
  never,
  Effect<Given<R>>
>;
type ActionNamed<Actions extends Params> = Values<{
  [Name in keyof Actions & string]: undefined extends Actions[Name]
    ? Name
    : { readonly type: Name; readonly params: Actions[Name] };
}>;

type OneOrMore<Item> = Item | readonly Item[];

interface Names {
  readonly action: unknown;
  readonly call: string;
  readonly guard: string;
}

interface Transition<N extends Names> {
  readonly guard?: N['guard'];
  readonly target?: string;
  readonly reenter?: boolean;
  readonly actions?: OneOrMore<N['action']>;
}

type Transitions<N extends Names> = OneOrMore<string | Transition<N>>;

/** The part of XState that the kernel steps. A call is made only on entry, so that its state can be held to it. */
interface State<N extends Names> {
  readonly type?: 'final';
  readonly entry?: OneOrMore<N['action'] | N['call']>;
  readonly exit?: OneOrMore<N['action']>;
  readonly always?: Transitions<N>;
  readonly on?: Readonly<Record<string, Transitions<N>>>;
  readonly initial?: string;
  readonly states?: Readonly<Record<string, State<N>>>;
}

type Items<List> = List extends readonly (infer Item)[] ? Item : List;
type Part<S, Key extends string> = S extends { readonly [K in Key]: infer Value } ? Value : never;
type Keys<Union> = Union extends object ? keyof Union & string : never;
type AnswerTo<Made> = Made extends (args: never) => Call<infer Answer> ? Answer['type'] : never;
type Awaited<S, Calls> = AnswerTo<Calls[Items<Part<S, 'entry'>> & keyof Calls]>;
type AwaitedWithin<S, Calls> = S extends object
  ? Awaited<S, Calls> | (S extends { states: infer Inner } ? AwaitedWithin<Values<Inner>, Calls> : never)
  : never;
type Handled<S> = Keys<Part<S, 'on'>>;
type TransitionsOf<S> = Items<Part<S, 'always'> | (S extends { on: infer On } ? Values<On> : never)>;
type StrayKeys<S> = Exclude<Keys<S>, keyof State<Names>> | Exclude<Keys<TransitionsOf<S>>, keyof Transition<Names>>;

type TargetOf<T> = T extends string ? T : Part<T, 'target'> & string;

/** What is wrong with some states, as sentences for the compiler to show. */
type Problems<States, Calls, Sent extends string, Inherited> = Values<{
  [Name in keyof States & string]:
    | `${Name} does not handle ${Exclude<Awaited<States[Name], Calls>, Handled<States[Name]> | Inherited>}`
    | `${Name} waits for ${Exclude<Handled<States[Name]>, AwaitedWithin<States[Name], Calls> | Sent>}, which cannot come`
    | `${Name} leads to the unknown state ${Exclude<TargetOf<TransitionsOf<States[Name]>>, keyof States>}`
    | `${Name} has the unknown key ${StrayKeys<States[Name]>}`
    | (States[Name] extends { states: infer Inner }
        ? Problems<Inner, Calls, Sent, Inherited | Handled<States[Name]>>
        : never);
}>;

type Unmet<S, Events> = S extends { on: { '*': unknown } }
  ? never
  : S extends { always: unknown; on?: undefined }
    ? never
    : Exclude<Events, Handled<S>>;

/**
 * Others read a resident's state by name, so its states are exactly those of its role, and are not nested. Each state
 * that it stays in says what becomes of every event, if only that it is ignored.
 */
type StateProblems<R, States, Everywhere> = R extends Resident
  ?
      | `no state handles ${Exclude<R['types']['event']['type'], Handled<Values<States>> | Everywhere>}`
      | Values<{
          [Name in keyof States &
            string]: `${Name} neither handles nor ignores ${Unmet<States[Name], Exclude<R['types']['event']['type'], Everywhere>>}`;
        }>
      | `the role has no state ${Exclude<keyof States & string, R['types']['state']>}`
      | `the chart lacks the state ${Exclude<R['types']['state'], keyof States>}`
      | `a resident cannot have the nested state ${Keys<Part<Values<States>, 'states'>>}`
  : never;

type Sent<R> = R extends Resident ? R['types']['event']['type'] | '*' : never;
type Unless<Found> = [Found] extends [never] ? unknown : Record<Found & string, never>;

interface Actor<R extends Role, Types extends ActorTypes, N extends Names, Calls> {
  createMachine<const States extends Readonly<Record<string, State<N>>>, Everywhere extends Sent<R> = never>(config: {
    readonly id: string;
    readonly context: (args: { readonly input: ActorInput<Types['env'], OrderOf<R>> }) => Types['context'] & Shown<R>;
    readonly entry?: OneOrMore<N['action']>;
    readonly on?: Record<
      Everywhere,
      OneOrMore<Transition<N> & { readonly target?: NoInfer<`.${keyof States & string}`> }>
    >;
    readonly initial: NoInfer<keyof States>;
    readonly states: States &
      NoInfer<Unless<Problems<States, Calls, Sent<R>, never> | StateProblems<R, States, Everywhere>>>;
  }): Machine<R, N['call']>;
}

/** Names the guards, calls and actions of a machine for one role. An action may reply, but only a call may wait. */
export function defineActor<
  R extends Role,
  Types extends ActorTypes,
  Calls extends Record<string, (args: Args<R, Types>) => Call<Types['answers']>>,
  Guard extends string = never,
  Actions extends Params = Record<never, never>,
>(parts: {
  readonly role: R;
  readonly types: Types;
  readonly guards?: Record<Guard, (args: Args<R, Types>) => boolean>;
  readonly calls: Calls;
  readonly actions?: { [Name in keyof Actions]: Action<R, Types, Actions[Name]> };
}): Actor<R, Types, { action: ActionNamed<Actions>; call: keyof Calls & string; guard: Guard }, Calls> {
  const { role, guards, calls, actions } = parts;
  // The signature has checked all that XState's own types would.
  const emitting = Object.entries(calls).map(([name, make]) => [name, emit(make as never)]);
  const implementations = { guards, actions: { ...actions, ...Object.fromEntries(emitting) } } as never;
  return {
    createMachine: (config) => ({
      role,
      calls: Object.keys(calls),
      chart: createMachine(config as never, implementations),
    }),
  };
}

/** The event in hand, for a guard, call or action that the chart uses with these types of event alone. */
export function narrow<Event extends EventObject, Type extends Event['type']>(
  event: Event,
  ...types: readonly Type[]
): Event & { readonly type: Type } {
  if (!types.includes(event.type as Type))
    throw new Error(`expected "${types.join('" or "')}", but got "${event.type}"`);
  return event as Event & { readonly type: Type };
}

/** A transition that does nothing, for a resident's state to say so. */
export const ignore = {} as const;
