// One run of a scenario on Nova: its requests, its gates and its drivers. What moves when is up to the caller.

import { API, CONDUCTOR, computeProcess, hostIn, hostOf, isComputeProcess } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { RPC_METHODS } from '../../actors/gates.ts';
import { type Life, lifeOf } from '../../actors/move-roles.ts';
import type { Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { type ParsedRequest, parseEntry, serverNames, verbOf } from '../scenario/requests.ts';
import type { RequestEntry } from '../scenario/types.ts';
import { type Details, type Verb, verbRow } from '../scenario/verbs.ts';
import type { Outcome } from '../trace/outcome.ts';
import { Clients } from './clients.ts';
import { factsOf, spawnsOn } from './gate-facts.ts';
import { Judge, type Mover } from './judge.ts';
import { serverLayout } from './layout.ts';
import type { Command, Gate, NovaState, Order, Settled } from './protocol.ts';

/** One thing that the controller did. */
export type Move =
  | { readonly kind: 'request'; readonly entry: RequestEntry; readonly actors: readonly string[] }
  | { readonly kind: 'release'; readonly gate: Gate; readonly order: Order }
  | { readonly kind: 'rest' };

/** A method of the puppet's cloud, and the process that runs it. */
type Work = readonly [process: string, verb: string, ...args: unknown[]];

/** Those that a restart of the service starts anew. */
export function processesOf(service: string, { env }: Model): readonly string[] {
  if (service === 'scheduler') return env.workers;
  return [service === CONDUCTOR ? CONDUCTOR : computeProcess(service)];
}

const WORK: { readonly [V in Verb]: (target: string, run: NovaRun, details: Details<V>) => Work[] } = {
  boot: (boot, { model }, { count }) => [[API, 'boot', serverLayout(model.env, serverNames({ boot, count }))]],
  delete: (server) => [[API, 'delete', server]],
  audit: (host, run) => (run.lifeOf(host) === 'up' ? [[computeProcess(host), 'audit', host]] : []),
  disable: (host) => [[API, 'set_service', host, { status: 'disabled' }]],
  enable: (host) => [[API, 'set_service', host, { status: 'enabled' }]],
  break(host, { broken }) {
    broken.add(host);
    return [];
  },
  repair(host, { broken }) {
    broken.delete(host);
    return [];
  },
  restart: (service, { model }) =>
    model.env.hasMoves && model.env.hosts.has(service)
      ? [[API, 'restart', service]]
      : processesOf(service, model).map((process) => [process, 'start', process]),
  resize: (server, _, { flavor }) => [[API, 'resize', server, flavor]],
  migrate: (server, _, { host = null }) => [[API, 'migrate', server, host]],
  confirm: (server) => [[API, 'confirm', server]],
  revert: (server) => [[API, 'revert', server]],
  live_migrate: (server, _, { host = null }) => [[API, 'live_migrate', server, host]],
  evacuate: (server, _, { host = null }) => [[API, 'evacuate', server, host]],
  shelve: (server) => [[API, 'shelve', server]],
  unshelve: (server) => [[API, 'unshelve', server]],
  down: (host) => [[API, 'down', host]],
  up: (host) => [[API, 'up', host]],
  // Its client makes the requests.
  drain: () => [],
};

/** Whether a request takes effect as it is made, and not at a gate. */
export const takesNoTime = (entry: RequestEntry): boolean =>
  ['break', 'repair', 'restart', 'down', 'up', 'drain'].includes(verbOf(entry));

const workOf = <V extends Verb>({ verb, target, details }: ParsedRequest<V>, run: NovaRun): Work[] =>
  WORK[verb](target, run, details);

export class NovaRun {
  readonly model: Model;
  readonly judge: Judge;
  readonly clients: Clients;
  readonly log: Move[] = [];
  /** The hosts whose drivers fail every spawn. */
  readonly broken: Set<string>;
  /** The exceptions that escaped from Nova's handlers. */
  readonly raised: string[] = [];
  /** Oldest first. */
  gates: readonly Gate[] = [];
  readonly #ask: (command: Command) => Promise<Settled>;
  readonly #serverOf = new Map<string, string>();
  readonly #bootOf = new Map<string, string>();
  /** The servers of each of the conductor's first attempts. */
  readonly #scheduled = new Map<string, string[]>();
  /** The actors whose driver has left a guest behind, which it will fail to destroy. */
  readonly #stuck = new Set<string>();
  /** By actor, the request that it works for, the method of its message, and the actor of its last call. */
  readonly #requestOf = new Map<string, RequestEntry>();
  readonly #methodOf = new Map<string, string>();
  readonly #callee = new Map<string, string>();
  /** The actors that the API has not finished with, and whether it has accepted their requests. */
  readonly #unfinished = new Map<string, boolean>();
  #refusals = 0;
  #phase = -1;
  #requests = 0;

  constructor(model: Model, state: NovaState, ask: (command: Command) => Promise<Settled>) {
    this.model = model;
    this.#ask = ask;
    this.broken = new Set([...model.env.hosts.values()].filter(({ spawn }) => spawn !== 'ok').map(({ name }) => name));
    this.judge = new Judge(model, state, this.broken);
    this.clients = new Clients(this.judge.mirror);
    this.#nextPhase();
  }

  /** The requests that are to be made. */
  get waiting(): readonly RequestEntry[] {
    return this.clients.waiting;
  }

  get finished(): boolean {
    return this.#phase >= this.model.scenario.steps.length;
  }

  outcome(): Outcome {
    return outcomeOf(this.judge.mirror);
  }

  gatesOf(actor: string | undefined): Gate[] {
    return this.gates.filter((gate) => gate.actor === actor);
  }

  lifeOf(host: string): Life {
    return this.model.env.hasMoves ? lifeOf(this.judge.mirror, host) : 'up';
  }

  /** A cast in the queue of a host that is down does not keep the cloud from resting. */
  isQueued({ takers: [taker = ''] = [], awaited }: Gate): boolean {
    return !awaited && isComputeProcess(taker) && this.lifeOf(hostIn(taker)) !== 'up';
  }

  /** Whether an actor waits for an answer that will never come, since its call or the thread that took it is lost. */
  waitsInVain({ call, actor, blocked }: Gate): boolean {
    const isUnderWay = (gate: Gate): boolean => gate.actor === this.#callee.get(actor);
    return call === 'answer' && blocked && !this.gates.some(isUnderWay);
  }

  /** A delete or a move needs the id that its server's boot answers with. */
  canRequest(entry: RequestEntry): boolean {
    const { verb, target } = parseEntry(entry);
    if (verb === 'audit') return !this.gates.some(({ actor }) => actor.startsWith(`start ${computeProcess(target)} `));
    if (verbRow(verb).target !== 'server' || this.model.env.servers.get(target)?.initial_host !== undefined)
      return true;
    return this.#bootOf.has(target) && this.gatesOf(this.#bootOf.get(target)).length === 0;
  }

  /** Makes one of the waiting requests. It runs up to its first gate. Returns its actors. */
  request(entry: RequestEntry): Promise<string[]> {
    this.clients.make(entry);
    return this.inject(entry);
  }

  /** Makes a request that the scenario does not list. */
  async inject(entry: RequestEntry): Promise<string[]> {
    const parsed = parseEntry(entry);
    const actors: string[] = [];
    this.log.push({ kind: 'request', entry, actors });
    for (const [process, verb, ...args] of workOf(parsed, this)) {
      const actor = `${verb} ${verb === 'start' ? process : parsed.target} #${++this.#requests}`;
      actors.push(actor);
      this.#requestOf.set(actor, entry);
      if (process === API) this.#unfinished.set(actor, false);
      if (parsed.verb === 'boot') {
        for (const server of serverNames({ boot: parsed.target, ...parsed.details })) this.#bootOf.set(server, actor);
      }
      this.#saw(await this.#ask({ do: 'request', actor, process, verb, arguments: args }), []);
    }
    return actors;
  }

  async release(gate: Gate, given: Order = {}): Promise<void> {
    const order = { ...this.#driverOrder(gate, given), ...given };
    this.log.push({ kind: 'release', gate, order });
    if (gate.call.startsWith('rpc ') && gate.server) this.#serverOf.set(gate.actor, gate.server);
    if (gate.call.startsWith('rpc ')) this.#methodOf.set(gate.actor, gate.call.slice('rpc '.length));
    if (gate.call === 'rpc schedule_and_build_instances') {
      const booted = [...this.#bootOf].flatMap(([server, boot]) => (boot === gate.sender ? server : []));
      this.#scheduled.set(gate.actor, booted);
    }
    const mover = { server: this.#serverOf.get(gate.actor) ?? '', host: hostIn(gate.takers?.[0] ?? gate.process) };
    const facts = factsOf(gate, order, {
      ...mover,
      isBuild: this.#isBuild(gate),
      request: this.#requestOf.get(gate.actor),
    });
    if (facts.some(({ type }) => type === 'moveAccepted')) this.#answer(gate.actor, 'accepted');
    this.#saw(await this.#ask({ do: 'release', id: gate.id, order }), facts, mover);
  }

  /** Ends a phase, once nothing is in flight. */
  rest(): void {
    this.log.push({ kind: 'rest' });
    this.judge.rest(this.gates);
    this.#nextPhase();
  }

  #nextPhase(): void {
    const phase = this.model.scenario.steps[++this.#phase];
    if (phase) this.clients.begin(phase);
  }

  #isBuild({ actor }: Gate): boolean {
    return this.#methodOf.get(actor) === RPC_METHODS.build;
  }

  #driverOrder(gate: Gate, given: Order): Order {
    const { call, actor } = gate;
    if (call === 'driver destroy') return { fails: this.#stuck.delete(actor) };
    const host = spawnsOn(gate);
    if (host === undefined) return {};
    const fails = given.fails ?? this.broken.has(host);
    const isDirty = this.#isBuild(gate) && this.broken.has(host) && hostOf(this.model.env, host).spawn === 'fail_dirty';
    const guest = given.guest ?? (!fails || isDirty);
    if (fails && guest) this.#stuck.add(actor);
    return { fails, guest };
  }

  #saw({ gates, state, raised, pinning }: Settled, facts: readonly CloudFact[], mover?: Mover): void {
    this.gates = gates;
    this.raised.push(...raised);
    for (const { awaited, sender = '', actor } of gates) if (awaited) this.#callee.set(sender, actor);
    const scheduling = gates.filter(({ process }) => process === CONDUCTOR).map(({ actor }) => actor);
    const unsettled = scheduling.flatMap((actor) => this.#scheduled.get(actor) ?? []);
    const failures = pinning.map((failure) => ({ type: 'pinningFailed' as const, ...failure }));
    this.judge.saw(state, new Set(unsettled), [...facts, ...failures], mover);
    for (const error of raised) this.judge.sawRaised(error);
    this.#tellClients(state);
  }

  #answer(actor: string, answer: 'accepted' | 'refused'): void {
    this.#unfinished.set(actor, true);
    this.clients.answer(this.#requestOf.get(actor) as RequestEntry, answer);
  }

  /** One thread moves at a time, so a new refusal is that of the request that has just ended. */
  #tellClients(state: NovaState | null): void {
    const refusals = state?.refused.length ?? this.#refusals;
    for (const [actor, isAccepted] of this.#unfinished) {
      if (this.gatesOf(actor).length > 0) continue;
      if (refusals > this.#refusals) this.#answer(actor, 'refused');
      else if (!isAccepted) this.#answer(actor, 'accepted');
      this.#unfinished.delete(actor);
    }
    this.#refusals = refusals;
    this.clients.poll();
  }
}
