// Takes Nova through one run of the model, step by step, as far as the run applies.

import { STARTING } from '../../actors/compute/services.ts';
import { SOURCE_TIMEOUT } from '../../actors/moves/gates.ts';
import type { Random } from '../base/random.ts';
import { QUEUE } from '../kernel/network.ts';
import type { Step } from '../kernel/step.ts';
import { namesOf } from '../scenario/requests.ts';
import type { RequestEntry } from '../scenario/types.ts';
import type { Entry } from '../search/record.ts';
import {
  type Action,
  type Actor,
  actionOf,
  actorOf,
  type Call,
  callOf,
  continues,
  drawnIn,
  ends,
  failsSave,
  fits,
  isAbout,
  isSilent,
  isWatched,
  lastCallOf,
  precedes,
  refusesBoot,
  roundsIn,
  starts,
} from './actions.ts';
import { type Gate, labelOf, type Order } from './protocol.ts';
import { type NovaRun, processesOf, takesNoTime } from './run.ts';
import { finishPhase, wander } from './wander.ts';

/** A step for which Nova had something else. */
interface Departure {
  readonly step: number;
  readonly nova: string;
}

type Of<Kind extends Action['kind']> = Action & { readonly kind: Kind };

export function gateText(gate: Gate | undefined): string {
  if (!gate) return 'nothing more to do for it';
  return `${gate.blocked ? 'a wait for ' : ''}${labelOf(gate)}${gate.host ? ` on ${gate.host}` : ''}${gate.in ? ` in ${gate.in}` : ''}`;
}

export class Steering {
  readonly departures: Departure[] = [];
  /** By step, the function of Nova's that took it. */
  readonly functions = new Map<number, string>();
  readonly #run: NovaRun;
  readonly #entries: readonly Entry[];
  readonly #actions: readonly Action[];
  readonly #random: Random;
  /** Nova's actor for each of the model's. */
  readonly #real = new Map<string, string>();
  readonly #former = new Map<string, string[]>();
  /** Actors of the model whose work Nova has already done, or will never do. */
  readonly #dismissed = new Set<string>();
  readonly #killed = new Set<string>();
  readonly #failedSaves = new Set<string>();
  readonly #putOff = new Map<string, Of<'call'>>();
  readonly #undelivered = new Map<string, Of<'message'>>();
  /** By cache, the notices that wait for its reload. */
  readonly #heldBack = new Map<string, Of<'notice'>[]>();
  /** The casts that the model has put in the queue of a host. */
  readonly #queued = new Set<number>();
  /** The actors whose answer comes too late for their caller. */
  readonly #tooSlow = new Set<string>();
  #index = 0;

  constructor(run: NovaRun, entries: readonly Entry[], random: Random) {
    this.#run = run;
    this.#entries = entries;
    this.#actions = entries.map(({ move, step }) => actionOf(run.model.env, move, step));
    this.#random = random;
  }

  /** Takes the step of that index. They must come in order. */
  async take(index: number): Promise<void> {
    this.#index = index;
    this.#run.judge.dateWith(index + 1);
    const [action, { move, step }] = [this.#actions[index] as Action, this.#entries[index] as Entry];
    const actor = 'actor' in action ? action.actor : undefined;
    if (actor && failsSave(move)) this.#failedSaves.add(actor.label);
    if (!actor || !this.#dismissed.has(actor.label)) await this.#perform(action);
    if (!actor || actor.role === 'cache') return;
    if (!this.#dismissed.has(actor.label)) {
      for (let round = roundsIn(step); round > 0; round--) {
        await this.#call(actor, callOf(actor, 'rank'), { prefer: round > 1 ? [] : this.#picksAhead(actor) });
      }
      if (ends(step, actor)) await this.#end(actor);
    }
    if (!ends(step, actor)) return;
    // A later handler may have the same name, while the messages of this one are still on their way.
    this.#former.set(actor.label, [...(this.#former.get(actor.label) ?? []), this.#realOf(actor) ?? '']);
    this.#real.delete(actor.label);
    this.#dismissed.delete(actor.label);
    this.#failedSaves.delete(actor.label);
  }

  /** Runs what is left in a seeded order. */
  finish(): Promise<void> {
    return wander(this.#run, this.#random);
  }

  async #perform(action: Action): Promise<void> {
    switch (action.kind) {
      case 'rest':
        return this.#index === 0 ? undefined : this.#rest();
      case 'request':
        return this.#request(action.label);
      case 'message':
        return this.#message(action, this.#entries[this.#index]?.step);
      case 'notice':
        return this.#notice(action);
      case 'reload':
        return this.#notify(this.#heldBack.get(action.actor.label)?.shift());
      case 'call':
        return this.#startCall(action);
      case 'late':
        return this.#releaseOne((gate) => gate.call.startsWith('late ') && this.#isFrom(gate, action.actor.label));
      case 'timeout':
        await this.#releaseOne(
          (gate) => gate.actor === this.#realOf(action.actor) && ['timeout', 'answer'].includes(gate.call),
          { fault: 'lost' },
        );
        return this.#runOn(action.actor);
      case 'reply':
        return this.#reply(action.actor);
      case 'pick':
        if (action.option === SOURCE_TIMEOUT.callerFirst && action.actor.role === SOURCE_TIMEOUT.role) {
          this.#tooSlow.add(action.actor.label);
        }
        return;
      default:
    }
  }

  #realOf({ label }: Pick<Actor, 'label'>): string | undefined {
    return this.#real.get(label);
  }

  #isFrom({ sender }: Gate, label: string): boolean {
    return [this.#real.get(label), ...(this.#former.get(label) ?? [])].includes(sender ?? '');
  }

  #depart(nova: string): void {
    this.departures.push({ step: this.#index + 1, nova });
  }

  /** The steps that an actor has still to take. */
  *#ahead({ label }: Pick<Actor, 'label'>): Generator<readonly [Action, Entry]> {
    for (let index = this.#index + 1; index < this.#actions.length; index++) {
      const [action, entry] = [this.#actions[index] as Action, this.#entries[index] as Entry];
      if (!('actor' in action) || action.actor?.label !== label) continue;
      yield [action, entry];
      if (ends(entry.step, action.actor)) return;
    }
  }

  #nextCall(actor: Actor): Call | undefined {
    for (const [action] of this.#ahead(actor)) if (action.kind === 'call') return action.call;
    return undefined;
  }

  /** Nova makes all the draws of a round at once. */
  #picksAhead(actor: Actor): string[] {
    const picks: string[] = [];
    for (const [action, { step }] of this.#ahead(actor)) {
      if (action.kind === 'pick') picks.push(action.option);
      if (roundsIn(step) > 0) break;
    }
    return picks;
  }

  /** Placement draws its sample as it answers, and the model picks it before the actor's next call. */
  #sampleAhead(actor: Actor): Order {
    for (const [action, { step }] of this.#ahead(actor)) {
      if (action.kind === 'call') break;
      const prefer = drawnIn(step);
      if (prefer) return { prefer };
    }
    return {};
  }

  async #releaseOne(wanted: (gate: Gate) => boolean, order: Order = {}): Promise<void> {
    const gate = this.#run.gates.find(wanted);
    if (gate) await this.#run.release(gate, order);
    else this.#depart('no such call under way');
  }

  async #passWhile(actor: Actor, passes: (gate: Gate) => boolean): Promise<void> {
    const next = (): Gate | undefined => this.#run.gatesOf(this.#realOf(actor)).find((g) => !g.blocked && passes(g));
    for (let gate = next(); gate; gate = next()) await this.#run.release(gate);
  }

  /** Lets an actor run up to the next gate that opens a step. */
  #runOn(actor: Actor, call?: Call): Promise<void> {
    return this.#passWhile(actor, (gate) => continues(gate, actor, call));
  }

  async #call(actor: Actor, call: Call, order: Order): Promise<void> {
    const hasFailedSave = this.#failedSaves.has(actor.label);
    // Where Nova may have no gate for this call, the search for one must stop at the gate of the next.
    const next = call.rule.optional ? this.#nextCall(actor) : undefined;
    await this.#passWhile(actor, (gate) => precedes(gate, actor, call, hasFailedSave) && !(next && fits(gate, next)));
    const gates = this.#run.gatesOf(this.#realOf(actor));
    const gate = gates.find((each) => !each.blocked && fits(each, call));
    if (!gate) return call.rule.optional && !order.fault ? undefined : this.#depart(gateText(gates[0]));
    if (gate.in) this.functions.set(this.#index + 1, gate.in);
    await this.#run.release(gate, call.rule.waits ? { ...order, pause: true } : order);
    await this.#runOn(actor, call);
  }

  async #startCall(action: Of<'call'>): Promise<void> {
    const { actor, call, order } = action;
    if (!this.#real.has(actor.label)) await this.#begin(actor, call);
    for (const [label, reader] of this.#putOff) {
      const changesHost = call.name === 'setHost' && call.server === reader.actor.subject;
      if (label !== actor.label && !changesHost) continue;
      this.#putOff.delete(label);
      await this.#call(reader.actor, reader.call, {});
    }
    if (call.rule.lazy) this.#putOff.set(actor.label, action);
    else await this.#call(actor, call, call.rule.draws ? { ...order, ...this.#sampleAhead(actor) } : order);
    if (call.name === 'abandonBuilds') this.#dismissResumed(actor);
  }

  /** A host resumes its deletes within its start, where the model gives each a handler. */
  #dismissResumed(starting: Actor): void {
    const [, entry] = this.#ahead(starting).next().value ?? [];
    for (const { label, family } of entry?.step.writes ?? []) {
      if (family.name !== 'terminate') continue;
      this.#dismissed.add(label);
      this.#real.set(label, this.#realOf(starting) as string);
    }
  }

  /** A request is made of Nova only when its handler takes its first step, as it would run up to its first gate. */
  async #begin(actor: Actor, call: Call): Promise<void> {
    const { label, role, subject } = actor;
    const { step } = this.#entries[this.#index] as Entry;
    const listed = this.#run.waiting.find((each) => starts(each, actor, call, step));
    const entry = listed ?? (role === 'audit' ? { audit: subject } : undefined);
    const [real] = entry && this.#run.canRequest(entry) ? await this.#run.request(entry) : [];
    if (real) this.#real.set(label, real);
  }

  async #request(label: string): Promise<void> {
    const [verb, target = ''] = label.split(/ (.*)/);
    const { step } = this.#entries[this.#index] as Entry;
    const { writes } = step;
    const sent = isWatched(step) ? this.#run.clients.arrive(label) : undefined;
    const entry = sent ?? this.#run.waiting.find((each) => namesOf(each).label === label);
    if (verb === 'restart' || writes.some(({ family }) => family.name === 'startUp')) {
      await this.#restart(entry ?? { restart: target }, target);
    } else if (verb === 'audit' && this.#run.model.env.hasMoves) {
      // Whether the host runs it depends on this moment.
      const [real] = await this.#run.request(entry ?? { audit: target });
      const audit = writes.find(({ family }) => family.name === 'audit');
      if (real && audit) this.#real.set(audit.label, real);
    } else if (entry && takesNoTime(entry)) await this.#run.request(entry);
    else if (entry && refusesBoot(step)) await this.#refusedBoot(entry);
  }

  /** A boot that is refused for its flavor makes no call in the model. Nova only reads until it refuses. */
  async #refusedBoot(entry: RequestEntry): Promise<void> {
    const [real] = await this.#run.request(entry);
    for (let [gate] = this.#run.gatesOf(real); gate; [gate] = this.#run.gatesOf(real)) await this.#run.release(gate);
  }

  async #restart(entry: RequestEntry, service: string): Promise<void> {
    const processes = processesOf(service, this.#run.model);
    for (const label of [...this.#real.keys()].filter((each) =>
      processes.some((name) => each.startsWith(`${name}/`)),
    )) {
      this.#killed.add(this.#real.get(label) as string);
      // A call that was sent before the restart still takes effect.
      const [next] = this.#ahead({ label }).next().value ?? [];
      if (next?.kind === 'call' && next.actor.role !== 'worker' && !next.order.fault) {
        const known = this.departures.length;
        await this.#call(next.actor, { ...next.call, rule: { ...next.call.rule, waits: true } }, next.order);
        this.departures.length = known;
      }
      if (next && !label.endsWith('/worker')) this.#dismissed.add(label);
    }
    const actors = await this.#run.request(entry);
    const { writes } = (this.#entries[this.#index] as Entry).step;
    for (const [at, process] of processes.entries()) {
      const start = writes.find(({ family, scope }) => ['audit', 'startUp'].includes(family.name) && scope === process);
      const actor = actorOf(this.#run.model.env, start?.label ?? `${process}/worker`) as Actor;
      this.#real.set(actor.label, actors[at] as string);
      await this.#runOn(actor);
    }
  }

  /** Finds a message. Its sender may still have to pass gates for which the model has no step. */
  async #sent(method: string, sender: string, suits: (gate: Gate) => boolean): Promise<Gate | undefined> {
    const isSent = (gate: Gate): boolean =>
      gate.call === `rpc ${method}` &&
      (this.#queued.has(gate.id) ? sender === QUEUE : this.#isFrom(gate, sender)) &&
      suits(gate);
    const from = actorOf(this.#run.model.env, sender);
    if (from) await this.#passWhile(from, (gate) => !this.#run.gates.some(isSent) && isSilent(gate, from, false));
    return this.#run.gates.find(isSent);
  }

  async #deliver(
    method: string,
    sender: string,
    suits: (gate: Gate) => boolean,
    order: Order,
  ): Promise<Gate | undefined> {
    const gate = await this.#sent(method, sender, suits);
    if (!gate || (gate.blocked && !order.fault)) {
      this.#depart(gate ? `${method} still waiting, as its host has not started yet` : `not sent ${method}`);
      return undefined;
    }
    await this.#run.release(gate, order);
    return gate;
  }

  async #message(message: Of<'message'>, step?: Step): Promise<void> {
    const { method, sender, to, actor, order } = message;
    // In Nova it is the message that waits for a host to start, and in the model its handler.
    if (actor && step && [...step.sent, ...step.queued].some(({ what }) => what === STARTING.name)) {
      this.#undelivered.set(actor.label, message);
      return;
    }
    const suits = (gate: Gate): boolean => isAbout(gate, message) && (gate.takers?.includes(to) ?? false);
    if (message.isHeld) {
      const held = await this.#sent(method, sender, suits);
      if (held?.blocked) this.#queued.add(held.id);
      else this.#depart(held ? 'a host that takes messages' : `not sent ${method}`);
      return;
    }
    const gate = await this.#deliver(method, sender, suits, actor ? order : { fault: 'lost' });
    if (!actor) return;
    this.#real.set(actor.label, gate?.actor ?? '');
    await this.#runOn(actor);
  }

  /** A worker has one lock for all hosts, so a notice and the reload that it causes are made one step. */
  async #notice(notice: Of<'notice'>): Promise<void> {
    const { label } = notice.actor;
    const reloads = (this.#entries[this.#index] as Entry).step.sent.some(({ from }) => from === label);
    const held = notice.order.fault ? undefined : this.#heldBack.get(label);
    if (held) held.push(notice);
    else if (reloads) this.#heldBack.set(label, [notice]);
    else await this.#notify(notice);
  }

  async #notify(notice: Of<'notice'> | undefined): Promise<void> {
    if (!notice) return;
    const { method, sender, actor, order } = notice;
    const gate = await this.#deliver(method, sender, ({ takers }) => takers?.[0] === actor.process, order);
    this.#real.set(actor.label, gate?.actor ?? '');
    await this.#passWhile(actor, () => true);
    this.#real.delete(actor.label);
  }

  async #reply(actor: Actor): Promise<void> {
    const message = this.#undelivered.get(actor.label);
    this.#undelivered.delete(actor.label);
    if (message) await this.#message(message);
    else if (actor.role === 'cache') {
      const held = this.#heldBack.get(actor.label) ?? [];
      this.#heldBack.delete(actor.label);
      for (const notice of held) await this.#notify(notice);
    } else {
      const gate = this.#run.gatesOf(this.#realOf(actor)).find(({ call }) => call === 'return' || call === 'answer');
      if (!gate || gate.blocked) return;
      const isLate = this.#tooSlow.delete(this.#entries[this.#index]?.move.pending.from ?? '');
      await this.#run.release(gate, isLate ? { fault: 'lost' } : {});
      await this.#runOn(actor);
    }
  }

  async #end(actor: Actor): Promise<void> {
    const last = lastCallOf(actor);
    if (last) await this.#call(actor, last, {});
    await this.#passWhile(actor, (gate) => isSilent(gate, actor, this.#failedSaves.has(actor.label)));
    const [left] = this.#run.gatesOf(this.#realOf(actor));
    if (left) this.#depart(`more to do: ${gateText(left)}`);
  }

  async #rest(): Promise<void> {
    const run = this.#run;
    for (const gate of run.gates) {
      // In the model a handler casts when its last call is answered, which a restart can come before.
      if (this.#killed.has(gate.sender ?? '')) await run.release(gate, { fault: 'lost' });
      else if (!this.#queued.has(gate.id)) this.#depart(`more to do: ${gateText(gate)}`);
    }
    await finishPhase(run, this.#random);
    run.rest();
  }
}
