// Searches the model for a run that explains what Nova did. A step of the model covers a stretch of Nova's log and
// may take effect anywhere in it, so this is a check of linearizability (Herlihy and Wing, 1990).

import { isDeepStrictEqual } from 'node:util';
import { STARTING } from '../../actors/compute/services.ts';
import { factsOf } from '../../actors/facts.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Key } from '../kernel/keys.ts';
import type { Move } from '../kernel/pending.ts';
import { Handler } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import { namesOf, parseEntry } from '../scenario/requests.ts';
import type { Outcome } from '../trace/outcome.ts';
import {
  type Action,
  type Actor,
  actionOf,
  type Call,
  callOf,
  continues,
  ends,
  failsSave,
  fits,
  isSilent,
  roundsIn,
} from './actions.ts';
import { type Difference, stepText } from './follow.ts';
import { type Gate, labelOf, type Order } from './protocol.ts';
import type { Move as NovaMove } from './run.ts';
import { gateText } from './steer.ts';

export interface Retraced {
  /** The whole run, or as far as the search came. */
  readonly choices: readonly Choice[];
  /** `null` if the run was found, or if the search ran out of budget. */
  readonly difference: Difference | null;
  readonly isUndecided?: boolean;
}

/** A gate that was released, and when. */
interface Passed {
  readonly gate: Gate;
  readonly order: Order;
  readonly at: number;
}

/** How far an actor of the model has come in the log of its counterpart. */
interface Place {
  readonly real: string;
  readonly cursor: number;
  readonly hasFailedSave?: boolean;
}

interface Progress {
  readonly places: ReadonlyMap<string, Place>;
  /** The moments of the log at which a message or a request has been accounted for. */
  readonly used: ReadonlyMap<number, string>;
}

/** When a step can take effect, and when it is best tried. */
interface Span {
  readonly from: number;
  readonly to: number;
  readonly best?: number;
}

type Taken = (Progress & Span) | { readonly nova: string; readonly isFatal: boolean };

const ANY_TIME: Span = { from: -1, to: Infinity };
const MOST_STATES = 100_000;

class Log {
  readonly moves: readonly NovaMove[];
  readonly #byActor = new Map<string, Passed[]>();

  constructor(moves: readonly NovaMove[]) {
    this.moves = moves;
    for (const [at, move] of moves.entries()) {
      if (move.kind === 'release') this.#byActor.set(move.gate.actor, [...this.of(move.gate.actor), { ...move, at }]);
    }
  }

  of(actor: string): readonly Passed[] {
    return this.#byActor.get(actor) ?? [];
  }

  /** The first moment that is not accounted for and that passes the test, or -1. */
  find({ used }: Progress, test: (move: NovaMove) => boolean): number {
    return this.moves.findIndex((move, at) => !used.has(at) && test(move));
  }
}

const placed = (progress: Progress, { label }: Actor, place: Place): Progress => ({
  ...progress,
  places: new Map(progress.places).set(label, place),
});

const using = (progress: Progress, at: number, label = ''): Progress => ({
  ...progress,
  used: new Map(progress.used).set(at, label),
});

function takeCall(log: Log, progress: Progress, actor: Actor, call: Call, order: Order): Taken {
  const place = progress.places.get(actor.label) ?? { real: '', cursor: 0 };
  const own = log.of(place.real);
  const isPassed = ({ gate }: Passed): boolean =>
    !fits(gate, call) && isSilent(gate, actor.role, place.hasFailedSave ?? false);
  const first = own.findIndex((passed, index) => index >= place.cursor && !isPassed(passed));
  const opening = own[first];
  if (!opening || !fits(opening.gate, call)) {
    if (call.rule.optional || call.rule.lazy) return { ...progress, ...ANY_TIME };
    return { nova: gateText(opening?.gate), isFatal: true };
  }
  if (order.fails && !opening.order.fails) return { nova: 'no fault', isFatal: false };
  const after = own.findIndex(({ gate }, index) => index > first && !continues(gate, actor.role, call));
  const cursor = after < 0 ? own.length : after;
  const to = (own[cursor - 1] as Passed).at;
  const effect = own.slice(first, cursor).find(({ gate }) => call.rule.effect?.test(labelOf(gate)));
  return { ...placed(progress, actor, { ...place, cursor }), from: opening.at, to, best: effect?.at };
}

/** Ties a handler that a request starts to the first such request in the log. */
function begin(log: Log, progress: Progress, actor: Actor, step: Step): Progress {
  const status = factsOf(step).find((fact) => fact.type === 'statusSet');
  const verb = status ? (status.disabled ? 'disable' : 'enable') : actor.role;
  const at = log.find(
    progress,
    (move) =>
      move.kind === 'request' &&
      parseEntry(move.entry).verb === verb &&
      parseEntry(move.entry).target === actor.subject,
  );
  const move = log.moves[at];
  return move?.kind === 'request'
    ? placed(using(progress, at), actor, { real: move.actors[0] ?? '', cursor: 0 })
    : progress;
}

function takeMessage(log: Log, progress: Progress, action: Action & { kind: 'message' | 'notice' }): Taken {
  const { method, sender, actor } = action;
  const taker = action.kind === 'message' ? action.to : action.actor.process;
  const senders = [...progress.places].flatMap(([label, { real }]) => (label.split('\n')[0] === sender ? real : []));
  const at = log.find(progress, (move) => {
    if (move.kind !== 'release' || move.gate.call !== `rpc ${method}` || !senders.includes(move.gate.sender ?? ''))
      return false;
    const isForIt =
      action.kind === 'notice' || method !== 'build_and_run_instance' || move.gate.server === action.server;
    return isForIt && (move.order.worker ?? move.gate.takers?.[0]) === taker;
  });
  const move = log.moves[at];
  if (move?.kind !== 'release')
    return { nova: `not delivered ${method} there`, isFatal: method !== 'select_destinations' };
  const next = using(progress, at);
  const last = log.of(move.gate.actor).at(-1)?.at ?? at;
  if (action.kind === 'notice' || !actor) return { ...next, from: at, to: last, best: last };
  return { ...placed(next, actor, { real: move.gate.actor, cursor: 1 }), from: at, to: Infinity };
}

function takeRequest(log: Log, progress: Progress, label: string, step: Step): Taken {
  const at = log.find(progress, (move) => move.kind === 'request' && namesOf(move.entry).label === label);
  const move = log.moves[at];
  if (move?.kind !== 'request') return { nova: 'no such request', isFatal: false };
  const { verb } = parseEntry(move.entry);
  // An audit asks for its lock as it arrives.
  if (verb === 'audit') return { ...progress, ...ANY_TIME, best: lockTime(log.of(move.actors[0] ?? ''), 0) };
  if (!['break', 'repair', 'restart'].includes(verb)) return { ...progress, ...ANY_TIME, best: at };
  const started = step.sent.map(({ from, to }) => from || to).filter((each) => /\/(worker|audit)/.test(each));
  const places = started.map((each, index) => [each, { real: move.actors[index] ?? '', cursor: 0 }] as const);
  return { ...using(progress, at), places: new Map([...progress.places, ...places]), from: at, to: at };
}

const lockTime = (own: readonly Passed[], cursor: number): number | undefined =>
  own.slice(cursor).find(({ gate }) => gate.call.startsWith('lock '))?.at;

function takeAction(log: Log, progress: Progress, action: Action, step: Step): Taken {
  if (action.order.fault) return { nova: 'no fault', isFatal: false };
  if (action.kind === 'message' || action.kind === 'notice') return takeMessage(log, progress, action);
  if (action.kind === 'request') return takeRequest(log, progress, action.label, step);
  if (action.kind !== 'call') return { ...progress, ...ANY_TIME };
  const known = progress.places.has(action.actor.label) ? progress : begin(log, progress, action.actor, step);
  return takeCall(log, known, action.actor, action.call, action.order);
}

/** A step can also rank hosts, ask for a lock or end its handler. Those touch only memory, and so just say when. */
function take(log: Log, progress: Progress, move: Move, step: Step): Taken {
  const action = actionOf(move, step);
  let taken = takeAction(log, progress, action, step);
  const actor = 'actor' in action ? action.actor : undefined;
  if ('nova' in taken || !actor || !taken.places.has(actor.label)) return taken;
  const inMemory = Array<string>(roundsIn(step)).fill('rank');
  for (const name of actor.role === 'build' && ends(step, actor) ? ['end'] : inMemory) {
    const next = takeCall(log, taken, actor, callOf(actor, name), {});
    if ('nova' in next) return next;
    taken = { ...next, from: taken.from, to: taken.to, best: next.from };
  }
  const place = taken.places.get(actor.label) as Place;
  const own = log.of(place.real);
  const asksForLock = [...step.sent, ...step.queued].some(
    ({ kind, to, what }) => kind === 'grant' && to === actor.label && !['build slot', STARTING.name].includes(what),
  );
  if (asksForLock) taken = { ...taken, best: lockTime(own, place.cursor) };
  if (failsSave(move)) return { ...taken, ...placed(taken, actor, { ...place, hasFailedSave: true }) };
  if (!ends(step, actor)) return taken;
  const left = own.slice(place.cursor).find(({ gate }) => !isSilent(gate, actor.role, place.hasFailedSave ?? false));
  if (left) return { nova: `more to do: ${gateText(left.gate)}`, isFatal: true };
  // A later handler may have the same name, while the messages of this one are still on their way.
  const places = new Map(taken.places).set(`${actor.label}\n${place.real}`, place);
  places.delete(actor.label);
  return { ...taken, places };
}

function isPrivate({ pending }: Move, step: Step): boolean {
  const isOwn = ({ family, label }: Key): boolean => family instanceof Handler && label === pending.to;
  const touched = step.reads.slice(0, step.modelReads);
  return pending.options.length === 1 && pending.kind === 'delivery' && touched.every(isOwn);
}

export function retrace(given: Model, moves: readonly NovaMove[], outcome: Outcome): Retraced {
  const model = compile(given.scenario, { ...given.options, stepping: 'table' });
  const { kernel } = model;
  const log = new Log(moves);
  const visited = new Set<string>();
  const path: Choice[] = [];
  let furthest: Retraced = { choices: [], difference: null };
  const stuck = (modelSays: string, nova: string): false => {
    if (path.length >= furthest.choices.length) {
      furthest = { choices: [...path], difference: { step: path.length + 1, model: modelSays, nova } };
    }
    return false;
  };

  function search(world: World, progress: Progress, clock: number): boolean {
    if (world.finished) {
      const ending = outcomeOf(kernel.view(world));
      return (
        isDeepStrictEqual(ending, outcome) ||
        stuck(`it ends as ${JSON.stringify(ending)}`, `Nova ends as ${JSON.stringify(outcome)}`)
      );
    }
    const cursors = [...progress.places.values()].map(({ real, cursor }) => `${real} ${cursor}`).sort();
    const key = `${world.fingerprintHigh} ${world.fingerprintLow} ${clock} ${cursors}`;
    if (visited.has(key) || visited.size >= MOST_STATES) return false;
    visited.add(key);
    const ways = [];
    for (const move of kernel.moves(world)) {
      const { world: after, step } = kernel.step(world, move);
      const choice = choiceOf(move, move.pending.background ? world.background : world.pending);
      const taken = take(log, progress, move, step);
      // Nothing that others do gets this actor past a call that Nova did not make, or made too long ago.
      const isCertain = move.pending.options.length === 1 && actionOf(move, step).kind !== 'reply';
      if ('nova' in taken) {
        if (taken.isFatal) stuck(stepText(model, { choice, step }), `Nova has ${taken.nova}`);
        if (taken.isFatal && isCertain) return false;
      } else if (taken.to >= clock) ways.push({ after, choice, taken, isPrivate: isPrivate(move, step) });
      else if (isCertain) return stuck(stepText(model, { choice, step }), 'Nova did that earlier');
    }
    // A step that touches only its own handler commutes with all others, so its place needs no search.
    const own = ways.find(({ isPrivate }) => isPrivate);
    const timeOf = ({ best, from }: Span): number => best ?? from;
    return (own ? [own] : ways)
      .sort((a, b) => timeOf(a.taken) - timeOf(b.taken))
      .some(({ after, choice, taken }) => {
        path.push(choice);
        if (search(after, taken, own ? clock : Math.max(clock, taken.from))) return true;
        path.pop();
        return false;
      });
  }

  if (search(kernel.begin(), { places: new Map(), used: new Map() }, 0)) return { choices: path, difference: null };
  if (visited.size >= MOST_STATES) return { ...furthest, difference: null, isUndecided: true };
  const difference = { step: furthest.choices.length + 1, model: 'no step fits', nova: 'Nova went on' };
  return { ...furthest, difference: furthest.difference ?? difference };
}
