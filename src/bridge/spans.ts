// Finds the stretch of Nova's log that a step of the model stands for.

import { TRACKER_LOCK } from '../../actors/compute/services.ts';
import { type Deployment, isComputeProcess } from '../../actors/deployment.ts';
import { readsNotices } from '../../actors/scheduler/instance-lists.ts';
import { QUEUE } from '../kernel/network.ts';
import type { Move } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import { namesOf, parseEntry } from '../scenario/requests.ts';
import {
  type Action,
  type Actor,
  actionOf,
  actorOf,
  type Call,
  callOf,
  continues,
  ends,
  failsSave,
  fits,
  isAbout,
  isSilent,
  lastCallOf,
  precedes,
  roundsIn,
  starts,
} from './actions.ts';
import { type Gate, labelOf, type Order } from './protocol.ts';
import { type Move as NovaMove, takesNoTime } from './run.ts';
import { gateText } from './steer.ts';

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

export interface Progress {
  readonly places: ReadonlyMap<string, Place>;
  /** The moments of the log at which a message or a request has been accounted for. */
  readonly used: ReadonlyMap<number, string>;
}

/** When a step can take effect, and when it is best tried. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly best?: number;
}

type Taken = (Progress & Span) | { readonly nova: string; readonly isFatal: boolean };

const ANY_TIME: Span = { from: -1, to: Infinity };

export class Log {
  readonly env: Deployment;
  readonly moves: readonly NovaMove[];
  readonly #byActor = new Map<string, Passed[]>();

  constructor(env: Deployment, moves: readonly NovaMove[]) {
    this.env = env;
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

const placed = (progress: Progress, { label }: Pick<Actor, 'label'>, place: Place): Progress => ({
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
  const isPassed = ({ gate }: Passed): boolean => precedes(gate, actor, call, place.hasFailedSave ?? false);
  const first = own.findIndex((passed, index) => index >= place.cursor && !isPassed(passed));
  const opening = own[first];
  if (!opening || !fits(opening.gate, call)) {
    if (call.rule.optional || call.rule.lazy) return { ...progress, from: -1, to: deadline(log, place, actor) };
    return { nova: gateText(opening?.gate), isFatal: true };
  }
  if (order.fails && !opening.order.fails) return { nova: 'no fault', isFatal: false };
  const after = own.findIndex(({ gate }, index) => index > first && !continues(gate, actor, call));
  const cursor = after < 0 ? own.length : after;
  const to = call.rule.lazy ? Infinity : (own[cursor - 1] as Passed).at;
  const effect = own.slice(first, cursor).find(({ gate }) => call.rule.effect?.test(labelOf(gate)));
  return { ...placed(progress, actor, { ...place, cursor }), from: opening.at, to, best: effect?.at };
}

/** Ties a handler that a request starts to such a request in the log: of several, the first to end that call. */
function begin(log: Log, progress: Progress, actor: Actor, call: Call, step: Step): Progress {
  const requests = log.moves.flatMap((move, at) => {
    if (move.kind !== 'request' || progress.used.has(at) || !starts(move.entry, actor, call, step)) return [];
    const place = { real: move.actors[0] ?? '', cursor: 0 };
    const begun = placed(using(progress, at), actor, place);
    const taken = takeCall(log, begun, actor, call, {});
    return { begun, ends: 'nova' in taken ? Infinity : taken.to };
  });
  return requests.sort((a, b) => a.ends - b.ends)[0]?.begun ?? progress;
}

function takeMessage(log: Log, progress: Progress, action: Action & { kind: 'message' | 'notice' }): Taken {
  const { method, sender, actor } = action;
  const taker = action.kind === 'message' ? action.to : action.actor.process;
  const senders = [...progress.places].flatMap(([label, { real }]) => (label.split('\n')[0] === sender ? real : []));
  const at = log.find(progress, (move) => {
    if (move.kind !== 'release' || move.gate.call !== `rpc ${method}`) return false;
    if (sender !== QUEUE && !senders.includes(move.gate.sender ?? '')) return false;
    const isForIt = action.kind === 'notice' || isAbout(move.gate, action);
    return isForIt && (move.order.worker ?? move.gate.takers?.[0]) === taker;
  });
  const move = log.moves[at];
  if (action.kind === 'message' && action.isHeld) return { ...progress, from: -1, to: move ? at : Infinity };
  // It may have been for another worker, or for a host that goes down later.
  const isFatal = method !== 'select_destinations' && !(log.env.hasMoves && isComputeProcess(taker));
  if (move?.kind !== 'release') return { nova: `not delivered ${method} there`, isFatal };
  if (log.env.hasMoves && Boolean(actor) === Boolean(move.order.fault)) return { nova: 'another host up', isFatal };
  const next = using(progress, at);
  const last = log.of(move.gate.actor).at(-1)?.at ?? at;
  // If no selection reads it, the model sends a notice only as its build ends, which may be after Nova has taken it.
  if (action.kind === 'notice' && !readsNotices(log.env)) return { ...next, from: -1, to: Infinity, best: last };
  if (action.kind === 'notice' || !actor) return { ...next, from: at, to: last, best: last };
  return { ...placed(next, actor, { real: move.gate.actor, cursor: 1 }), from: at, to: Infinity };
}

/** The model's audit asks for its lock as it arrives, so audits of one host arrive in the order of their locks. */
function takeAudit(log: Log, progress: Progress, label: string, step: Step): Taken {
  const audits = log.moves.flatMap((move, at) => {
    if (move.kind !== 'request' || namesOf(move.entry).label !== label || progress.used.has(at)) return [];
    const [real] = move.actors;
    if (real === undefined) return [];
    // Nova takes the lock twice, and counts under the second.
    return { at, real, locked: log.of(real).findLast(({ gate }) => gate.call === 'lock tracker')?.at ?? Infinity };
  });
  const [first] = audits.sort((a, b) => a.locked - b.locked);
  const grant = [...step.sent, ...step.queued].find(({ kind }) => kind === 'grant');
  if (!first || !grant) return { ...progress, ...ANY_TIME };
  const next = placed(using(progress, first.at), actorOf(log.env, grant.to) as Actor, { real: first.real, cursor: 0 });
  return { ...next, from: -1, to: first.locked, best: first.locked };
}

/** Whether a host runs an audit depends on the moment of its request. */
function takeRecount(log: Log, progress: Progress, label: string, step: Step): Taken {
  const isRun = step.writes.some(({ family }) => family.name === 'audit');
  const isIts = (move: NovaMove): boolean =>
    move.kind === 'request' && namesOf(move.entry).label === label && move.actors.length > 0 === isRun;
  const at = log.find(progress, isIts);
  if (at < 0) return { nova: 'no such audit', isFatal: false };
  return isRun ? takeAudit(log, progress, label, step) : { ...using(progress, at), from: at, to: at };
}

function takeRequest(log: Log, progress: Progress, label: string, step: Step): Taken {
  const at = log.find(progress, (move) => move.kind === 'request' && namesOf(move.entry).label === label);
  const move = log.moves[at];
  if (move?.kind !== 'request') return { nova: 'no such request', isFatal: false };
  const { verb } = parseEntry(move.entry);
  const own = log.of(move.actors[0] ?? '');
  if (verb === 'audit' && log.env.hasMoves) return takeRecount(log, progress, label, step);
  if (verb === 'audit') return takeAudit(log, progress, label, step);
  if (!takesNoTime(move.entry)) {
    return { ...progress, from: -1, to: own.at(-1)?.at ?? Infinity, best: at };
  }
  const started = step.sent.map(({ from, to }) => from || to).filter((each) => /\/(worker|audit|startUp)/.test(each));
  const places = started.map((each, index) => [each, { real: move.actors[index] ?? '', cursor: 0 }] as const);
  return { ...using(progress, at), places: new Map([...progress.places, ...places]), from: at, to: at };
}

/** When Nova took the lock that the model names so. */
function lockTime(own: readonly Passed[], cursor: number, lock: string): number | undefined {
  const kind = lock === TRACKER_LOCK.name ? 'tracker' : /^(instance|group) /.exec(lock)?.[1];
  return own.slice(cursor).find(({ gate }) => gate.call === `lock ${kind}`)?.at;
}

function takeAction(log: Log, progress: Progress, action: Action, step: Step): Taken {
  if (action.order.fault) return { nova: 'no fault', isFatal: false };
  if (action.kind === 'message' || action.kind === 'notice') return takeMessage(log, progress, action);
  if (action.kind === 'request') return takeRequest(log, progress, action.label, step);
  if (action.kind !== 'call') return { ...progress, ...ANY_TIME };
  const known = progress.places.has(action.actor.label)
    ? progress
    : begin(log, progress, action.actor, action.call, step);
  return takeCall(log, known, action.actor, action.call, action.order);
}

/** What comes between two calls has happened by the time of the second. */
function deadline(log: Log, { real, cursor, hasFailedSave = false }: Place, actor: Actor): number {
  const own = log.of(real);
  const next = own.slice(cursor).find(({ gate }) => !isSilent(gate, actor, hasFailedSave));
  return (next ?? own.at(-1))?.at ?? Infinity;
}

/** A step can also rank hosts, ask for a lock or end its handler. Those touch only memory, and so just say when. */
export function take(log: Log, progress: Progress, move: Move, step: Step): Taken {
  const action = actionOf(log.env, move, step);
  let taken = takeAction(log, progress, action, step);
  const actor = 'actor' in action ? action.actor : undefined;
  if ('nova' in taken || !actor || !taken.places.has(actor.label)) return taken;
  if (action.kind !== 'call') taken = { ...taken, to: deadline(log, taken.places.get(actor.label) as Place, actor) };
  const last = ends(step, actor) ? lastCallOf(actor) : undefined;
  for (const call of last ? [last] : Array.from({ length: roundsIn(step) }, () => callOf(actor, 'rank'))) {
    const next = takeCall(log, taken, actor, call, {});
    if ('nova' in next) return next;
    taken = { ...next, from: taken.from, to: taken.to, best: next.from };
  }
  const place = taken.places.get(actor.label) as Place;
  const own = log.of(place.real);
  const asked = [...step.sent, ...step.queued].find(
    ({ kind, to }) => kind === 'grant' && actorOf(log.env, to)?.label === actor.label,
  );
  const locked = asked && lockTime(own, place.cursor, asked.what);
  // The model joins a lock's queue within the step, so a failed spawn lasts until Nova asks for the lock.
  if (locked !== undefined) taken = { ...taken, to: Math.max(taken.to, locked), best: locked };
  if (failsSave(move)) return { ...taken, ...placed(taken, actor, { ...place, hasFailedSave: true }) };
  if (!ends(step, actor)) return taken;
  const left = own.slice(place.cursor).find(({ gate }) => !isSilent(gate, actor, place.hasFailedSave ?? false));
  if (left) return { nova: `more to do: ${gateText(left.gate)}`, isFatal: true };
  // A later handler may have the same name, while the messages of this one are still on their way.
  const places = new Map(taken.places).set(`${actor.label}\n${place.real}`, place);
  places.delete(actor.label);
  return { ...taken, places };
}
