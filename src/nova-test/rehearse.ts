// Plays on the model what a test does on Nova. The test takes turns: it starts a request or releases a hold, and then
// lets everything run that is not held.

import { migrationsOf } from '../../actors/database/migrations.ts';
import { CONDUCTOR, computeProcess, hostIn, isComputeProcess } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { rowOf, ticketAt } from '../../actors/roles.ts';
import type { Model } from '../cloud/compile.ts';
import { choiceOf } from '../kernel/choice.ts';
import { addressLabel, type Move, type Option, type Pending } from '../kernel/pending.ts';
import { Handler } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import type { Violation } from '../kernel/system.ts';
import type { Draft } from '../kernel/world.ts';
import { CLIENT_START, namesOf, parseEntry, possibleRequests, serversNamedBy } from '../scenario/requests.ts';
import type { RequestEntry } from '../scenario/types.ts';
import { SERVICES } from '../scenario/verbs.ts';
import type { Entry } from '../search/record.ts';
import { counts, type Gate, type NovaFunction } from './functions.ts';
import { type Item, Items, nameOf } from './gates.ts';
import { serverIn } from './move-gates.ts';
import { readerOf } from './readers.ts';
import type { Symptom } from './symptoms.ts';

/** A request or an item that waits for the test, by its key. An injected fault goes by its label. */
export interface Cue {
  readonly key: string;
  readonly thread: string;
}

export interface Plan {
  readonly cues: readonly Cue[];
  /** By the name of an item, the options to take instead of its first, best first. */
  readonly preferences: ReadonlyMap<string, readonly string[]>;
}

export interface Hold extends Gate {
  readonly cue: Cue;
  /** Only calls about this server count. */
  readonly server: string | undefined;
  /** Which of the calls that count is held, from 1 and from the start of its turn. */
  readonly occurrence: number;
}

export interface Turn {
  readonly cue: Cue;
  /** The request is `null` if it asks nothing of Nova, like the audit of a host that is down, or the start of a drain. */
  readonly action: { readonly request: RequestEntry | null } | { readonly release: Hold };
  /** Those to set first, since this turn enters their functions. */
  readonly holds: Hold[];
  readonly steps: Pick<Entry, 'choice' | 'step'>[];
  readonly failures: Failure[];
}

/** A call of a driver that the search made fail. */
interface Failure {
  readonly of: 'spawn' | 'cleanUp';
  readonly host: string;
  readonly server: string;
}

export interface Performance {
  readonly turns: readonly Turn[];
  /** The plan without the cues that never came up. */
  readonly plan: Plan;
  readonly symptom: Symptom;
}

/** Picks among this many items that are free to run. */
export type Order = (count: number) => number;

interface Call {
  readonly function: NovaFunction;
  readonly thread: string;
  readonly server: string | undefined;
  readonly turn: Turn;
}

const isSlot = ({ what }: Pending): boolean => what === 'build slot' || what === 'live migration slot';

/** The handlers that have begun and not ended. */
export class Running {
  readonly #labels = new Set<string>();

  saw({ writes, values }: Step): void {
    for (const [index, { family, label }] of writes.entries()) {
      if (family instanceof Handler) this.#labels[values[index] === null ? 'delete' : 'add'](label);
    }
  }

  isOn(process: string): boolean {
    return [...this.#labels].some((label) => label.startsWith(`${process}/`));
  }
}

class Rehearsal {
  readonly #model: Model;
  readonly #plan: Plan;
  readonly #goal: Violation;
  readonly #world: Draft;
  readonly #items: Items;
  readonly #turns: Turn[] = [];
  readonly #calls: Call[] = [];
  readonly #awaited: Set<string>;
  readonly #holds = new Map<string, Hold>();
  /** By process, the handlers that it has started. */
  readonly #started = new Map<string, string[]>();
  readonly #killed = new Set<string>();
  readonly #running = new Running();
  /** The handlers that wait for a slot. A test cannot tell such a build from one that runs, and has no slots for moves. */
  readonly #slotless = new Set<string>();
  #symptom: Symptom | undefined;
  #isPossible = true;

  constructor(model: Model, plan: Plan, goal: Violation) {
    this.#model = model;
    this.#plan = plan;
    this.#goal = goal;
    this.#world = model.kernel.begin();
    this.#items = new Items(model);
    this.#awaited = new Set(plan.cues.map(({ key }) => key));
  }

  perform(order: Order): Performance | undefined {
    this.#settle(order);
    for (const cue of this.#plan.cues) {
      this.#awaited.delete(cue.key);
      this.#begin(cue);
      this.#settle(order);
      if (!this.#isPossible || this.#slotless.size > 0 || this.#holdsQueuedCast()) return undefined;
      if (!this.#symptom?.shows(this.#model.kernel.view(this.#world))) continue;
      const taken = this.#turns.map((turn) => turn.cue);
      const held = this.#turns.flatMap(({ holds }) => holds.map((hold) => hold.cue));
      const unreleased = held.filter(({ key }) => !taken.some((other) => other.key === key));
      const plan = { ...this.#plan, cues: [...taken, ...unreleased] };
      return { turns: this.#turns, plan, symptom: this.#symptom };
    }
    return undefined;
  }

  /** A test holds a cast once its host has taken it, which a host that is down has not. */
  #holdsQueuedCast(): boolean {
    const { env, kernel } = this.#model;
    return (
      env.hasMoves &&
      this.#world.pending.some(({ options }) => {
        const message = options[0]?.message;
        if (message?.type !== 'start' || message.caller || !isComputeProcess(message.to.process)) return false;
        return lifeOf(kernel.view(this.#world), hostIn(message.to.process)) !== 'up';
      })
    );
  }

  #settle(order: Order): void {
    for (;;) {
      const free = this.#model.kernel
        .due(this.#world)
        .filter((item) => item.kind !== 'request' && !this.#holds.has(this.#items.of(item).key));
      const pending = free[order(free.length)];
      if (!pending) return;
      this.#take(this.#preferred(pending));
    }
  }

  #preferred(pending: Pending): Move {
    const open = this.#model.kernel.optionsOf(this.#world, pending);
    const wanted = this.#plan.preferences.get(nameOf(pending)) ?? [];
    const [option = open[0] as Option] = wanted.flatMap((label) => open.filter((each) => each.label === label));
    return { pending, option };
  }

  #begin(cue: Cue): void {
    const { kernel } = this.#model;
    const pending = this.#world.pending.find((item) => this.#items.of(item).key === cue.key);
    const [fault] = this.#world.background.flatMap((item) =>
      kernel
        .optionsOf(this.#world, item)
        .flatMap((option) => (option.label === cue.key ? { pending: item, option } : [])),
    );
    const move = pending ? this.#preferred(pending) : fault;
    if (!move) return;
    const release = this.#holds.get(cue.key);
    this.#holds.delete(cue.key);
    const action = release ? { release } : { request: this.#request(pending?.what ?? cue.key) };
    if ([...this.#holds.values()].some(({ isInCell0 }) => isInCell0) && !this.#staysInCell0(cue))
      this.#isPossible = false;
    this.#turns.push({ cue, action, holds: [], steps: [], failures: [] });
    this.#take(move);
  }

  /** Only the delete of a server that is in no other cell does. */
  #staysInCell0({ thread }: Cue): boolean {
    const server = [...this.#model.env.servers.keys()].find((name) => namesOf({ delete: name }).thread === thread);
    if (server === undefined) return false;
    const { buried, state } = rowOf(this.#model.kernel.view(this.#world), server);
    return buried || state === 'requested';
  }

  #request(label: string): RequestEntry | null {
    if (label === CLIENT_START.label) return null;
    const { scenario, env, kernel } = this.#model;
    const view = kernel.view(this.#world);
    const hosts = [...env.hosts.keys()];
    const request = [
      ...possibleRequests(scenario, env.servers.keys()),
      ...hosts.map((audit) => ({ audit })),
      ...[...SERVICES, ...hosts].map((restart) => ({ restart })),
    ].find((each) => namesOf(each).label === label) as RequestEntry;
    const { verb, target } = parseEntry(request);
    if (verb === 'drain') return null;
    // Until the API has answered a boot, a test has no id to name.
    if (
      verb !== 'boot' &&
      serversNamedBy(request).some((server) => view.actor(ticketAt(server)).value === 'unanswered')
    )
      this.#isPossible = false;
    if (verb === 'restart' && SERVICES.includes(target)) {
      this.#kill(target === 'conductor' ? [CONDUCTOR] : env.workers);
    } else if (env.hasMoves && ['audit', 'down', 'up', 'restart'].includes(verb)) {
      const life = lifeOf(view, target);
      if (verb === 'audit' ? life !== 'up' : verb !== 'restart' && life === verb) return null;
      // A service stops only when its handlers have ended, and a test cannot interrupt a start.
      if (verb !== 'audit' && (verb === 'down' ? life !== 'up' : this.#isBusy(computeProcess(target))))
        this.#isPossible = false;
    }
    return request;
  }

  #isBusy(process: string): boolean {
    const parties = this.#world.pending.flatMap(({ from, to }) => [from, to]);
    return this.#running.isOn(process) || parties.some((party) => party === process || party.startsWith(`${process}/`));
  }

  #failureIn({ pending, option: { message, budget } }: Move): Failure | undefined {
    if (pending.kind !== 'driver' || budget === undefined || message?.type !== 'event') return undefined;
    const server = serverIn(message) as string;
    // A live migration fails in a test as it does on a broken destination.
    const dest =
      pending.what === 'migrateGuest' && migrationsOf(this.#model.kernel.view(this.#world), server).at(-1)?.dest;
    return { of: pending.what === 'cleanUp' ? 'cleanUp' : 'spawn', host: dest || hostIn(message.to.process), server };
  }

  /** A test kills a handler by never releasing it, so each must come to a hold with no call of its own under way. */
  #kill(processes: readonly string[]): void {
    for (const handler of processes.flatMap((process) => this.#started.get(process) ?? [])) this.#killed.add(handler);
    for (const pending of this.#world.pending) {
      const { key } = this.#items.of(pending);
      if (!this.#killed.has(pending.to)) continue;
      if (!this.#holds.delete(key)) this.#isPossible = false;
      this.#awaited.delete(key);
    }
  }

  #take(move: Move): void {
    const { kernel } = this.#model;
    const { message } = move.option;
    if (message && message.type !== 'request' && message.caller && this.#killed.has(addressLabel(message.caller)))
      this.#isPossible = false;
    if (message?.type === 'start') {
      const { process } = message.to;
      this.#started.set(process, [...(this.#started.get(process) ?? []), addressLabel(message.to)]);
    }
    const choice = choiceOf(move, this.#world.pending);
    const failure = this.#failureIn(move);
    if (failure) this.#turns.at(-1)?.failures.push(failure);
    const step = kernel.apply(this.#world, move.pending, move.option);
    this.#turns.at(-1)?.steps.push({ choice, step });
    for (const [index, item] of this.#items.sentBy(step).entries()) this.#arrive(step.sent[index] as Pending, item);
    for (const grant of step.queued) if (isSlot(grant)) this.#slotless.add(grant.to);
    if (isSlot(move.pending)) this.#slotless.delete(move.pending.to);
    this.#running.saw(step);

    const { property, message: words } = this.#goal;
    if (step.violations.some((violation) => violation.property === property && violation.message === words))
      this.#symptom ??= readerOf(
        property,
        this.#model.env,
      )?.({ view: kernel.view(this.#world), message: words, facts: factsOf(step) });
  }

  #arrive({ thread, to }: Pending, { key, gate, server }: Item): void {
    const turn = this.#turns.at(-1);
    const isKilled = this.#killed.has(to);
    if (isKilled && gate?.side !== 'after') this.#isPossible = false;
    if (!gate || !turn) return;
    if (gate.side !== 'after') this.#calls.push({ function: gate.function, thread, server, turn });
    if (gate.side === 'unheld' || !(isKilled || this.#awaited.has(key))) return;

    const calls = this.#calls.filter((call) => counts(gate.function, call.function));
    const own = calls.findLast((call) => call.thread === thread);
    if (!own) return;
    const inTurn = calls.filter((call) => call.turn === own.turn);
    // A call for a whole multi-create names each of its servers.
    const about = gate.function.isAnonymous || inTurn.some((call) => !call.server) ? undefined : own.server;
    const counted = inTurn.filter((call) => about === undefined || call.server === about);
    const hold = { ...gate, cue: { key, thread }, server: about, occurrence: counted.indexOf(own) + 1 };
    own.turn.holds.push(hold);
    if (!isKilled) this.#holds.set(key, hold);
  }
}

/** Stops after the first turn that leaves the violation to be seen. `undefined` if none does, or no test can do this. */
export function rehearse(model: Model, plan: Plan, goal: Violation, order: Order): Performance | undefined {
  return new Rehearsal(model, plan, goal).perform(order);
}
