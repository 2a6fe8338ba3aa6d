import { CLIENT, clientAt } from '../../actors/client/errands.ts';
import { type MoveVerb, NOT_FOUND } from '../../actors/copies.ts';
import type { CloudView, Deployment } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { TICKET } from '../../actors/roles.ts';
import { InputError } from '../base/errors.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { type LoggedMove, MoveLog } from '../cloud/move-log.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { outcomeOf, serverOutcome } from '../cloud/read-outcome.ts';
import { requestFor } from '../cloud/requests.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Choice } from '../kernel/choice.ts';
import { Handler } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import { type Environment, LiveRuntime } from '../live/runtime.ts';
import type { BootSpec } from '../nova/topology.ts';
import { parseRequest } from '../scenario/load.ts';
import { drainRequests, isBoot, namesOf, requestsOf, serverNames, withRequests } from '../scenario/requests.ts';
import { bootsOf } from '../scenario/resolve.ts';
import type { Batch, Boot, Drain, RequestEntry, Scenario } from '../scenario/types.ts';
import { keysOf, type Verb } from '../scenario/verbs.ts';
import { Follower } from '../search/follow.ts';
import { type Finding, noteFindings } from '../search/play.ts';
import { record } from '../search/record.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { environmentFor, type LiveOptions } from './environment.ts';

export type BootRequest = Boot & { readonly burst?: number; readonly parallelism?: number };

/** A server after a move. `refusal` is the error with which the API refused the request, if it did. */
type Moved = Promise<Outcome['servers'][string] & { readonly refusal: string | null }>;

/**
 * A cloud that is running now, on real timers. Its moves, `down` and `up` need a scenario with moves, which `moves: true`
 * makes it. A move resolves when it is refused or all its work is done, or else when the cloud is next at rest.
 */
export interface Cloud {
  /** Takes a scenario's `boot` step. Resolves to its servers when none of them is being built any more. */
  boot(request: BootRequest): Promise<Outcome['servers']>;
  boot(name: string, request: Omit<BootRequest, 'boot'>): Promise<Outcome['servers']>;
  /** Resolves when the server is gone, or else when the cloud is next at rest. */
  delete(server: string): Promise<void>;
  resize(server: string, details: { readonly flavor: string }): Moved;
  migrate(server: string, details?: { readonly host?: string }): Moved;
  confirm(server: string): Moved;
  revert(server: string): Moved;
  live_migrate(server: string, details?: { readonly host?: string }): Moved;
  evacuate(server: string, details?: { readonly host?: string }): Moved;
  shelve(server: string): Moved;
  unshelve(server: string): Moved;
  /** Resolves to the servers that it found on the host, when its last move has ended. */
  drain(host: string, details?: Omit<Drain, 'drain'>): Promise<Outcome['servers']>;
  /** Resolves when the host is seen as down. Its guests stay. */
  down(host: string): Promise<void>;
  /** Resolves when the host has started, and takes messages again. */
  up(host: string): Promise<void>;
  /** Resolves when nothing is in flight. Rejects if a plugin has failed. */
  settled(): Promise<Outcome>;
  /** The run so far, with the violations that it met. It replays exactly in the kernel, without the driver. */
  trace(): Trace;
  /** Stops every actor and timer, and aborts the driver's calls. Whatever is still awaited resolves. */
  stop(): Promise<void>;
}

const wasNeverMade = (status: string | undefined): boolean => status === 'REJECTED' || status === 'NOT_CREATED';

const UNANSWERED = { status: 'BUILD', host: null, fault: null } as const;

/** A replay has all of a step's requests from its start, and cannot tell like ones apart. Two clients are not alike. */
function asReplayed(choice: Choice): Choice {
  const { occurrence, ...plain } = choice;
  return choice.kind === 'request' && choice.thread !== CLIENT.name ? plain : choice;
}

function requestOf(verb: Verb, target: string, details: unknown = {}): object {
  if (typeof details === 'object' && !Array.isArray(details)) return { ...details, [verb]: target };
  const [key] = keysOf(verb)[0] ?? [];
  throw new InputError(`${verb}(): the second argument must be an object, such as { ${key}: ... }.`);
}

export class LiveCloud implements Cloud {
  readonly #loaded: LoadedScenario;
  readonly #model: Model;
  readonly #runtime: LiveRuntime<Deployment>;
  readonly #findings: Finding[] = [];
  readonly #log = new MoveLog();
  /** The moves whose end a caller waits for. Of two like requests, either may stand for the other. */
  readonly #awaited = new WeakSet<LoggedMove>();
  /** By handler that has begun and not ended, its thread. */
  readonly #threads = new Map<string, string>();
  /** Those who look at every step. Each returns whether it is done waiting. */
  #stepWatchers: ((step: Step) => boolean)[] = [];
  /** By server, those who wait for a change in it. */
  readonly #watchers = new Map<string, (() => boolean)[]>();
  /** Each request joins the step that was running when it came, so the trace's scenario holds them all. */
  #scenario: Scenario;

  constructor(loaded: LoadedScenario, options: LiveOptions) {
    this.#loaded = loaded;
    this.#scenario = loaded.scenario;
    const driverErrors = options.driver ? Infinity : 0;
    this.#model = compile(loaded.scenario, { plugins: loaded.plugins, stepping: 'direct', open: true, driverErrors });
    const environmentOf = (kernel: Model['kernel'], world: World): Environment => ({
      ...environmentFor({ ...this.#model, kernel }, world, options),
      saw: (step) => this.#saw(step),
    });
    this.#runtime = new LiveRuntime(this.#model.kernel.system, environmentOf, options.inspect);
    this.#runtime.start();
  }

  async boot(first: BootRequest | string, rest?: Omit<BootRequest, 'boot'>): Promise<Outcome['servers']> {
    const request = typeof first === 'string' ? (requestOf('boot', first, rest) as BootRequest) : first;
    if (request?.boot === undefined) throw new InputError('boot(): the request needs a name, as in { boot, flavor }.');
    const names = this.#issue(parseRequest(request, this.#scenario));
    await Promise.all(names.map((name) => this.#until(name, (status) => status !== undefined && status !== 'BUILD')));
    return this.#outcomesOf(names);
  }

  async delete(server: string): Promise<void> {
    this.#issue(parseRequest({ delete: server }, this.#begun()));
    await this.#until(server, (status) => status === 'DELETED' || wasNeverMade(status));
  }

  resize: Cloud['resize'] = (server, details) => this.#move('resize', server, details);
  migrate: Cloud['migrate'] = (server, details) => this.#move('migrate', server, details);
  confirm: Cloud['confirm'] = (server) => this.#move('confirm', server);
  revert: Cloud['revert'] = (server) => this.#move('revert', server);
  live_migrate: Cloud['live_migrate'] = (server, details) => this.#move('live_migrate', server, details);
  evacuate: Cloud['evacuate'] = (server, details) => this.#move('evacuate', server, details);
  shelve: Cloud['shelve'] = (server) => this.#move('shelve', server);
  unshelve: Cloud['unshelve'] = (server) => this.#move('unshelve', server);
  down: Cloud['down'] = (host) => this.#changeHost('down', host);
  up: Cloud['up'] = (host) => this.#changeHost('up', host);

  async drain(host: string, details?: Omit<Drain, 'drain'>): Promise<Outcome['servers']> {
    const drain = this.#issueMove('drain', host, details) as Drain;
    let servers: readonly string[] | undefined;
    let client: string | undefined;
    await this.#untilStep((step) => {
      if (this.#hasArrived(drain) && !servers) {
        servers = factsOf(step).find((fact) => fact.type === 'drainBegun')?.servers;
        client = step.writes.find(({ family }) => family === CLIENT)?.name;
      }
      if (!servers || (client && this.#view().actor(clientAt(client)).value !== 'idle')) return false;
      return !this.#isAtWork(drainRequests(drain, servers));
    });
    return this.#outcomesOf(servers ?? []);
  }

  async settled(): Promise<Outcome> {
    await this.#runtime.settled();
    this.#loaded.plugins.verify();
    return this.#outcome();
  }

  /** The choices, outcome and violations are the live ones. The kernel only adds the words for each step. */
  trace(): Trace {
    const choices = this.#runtime.choices.map(asReplayed);
    const model = compile(this.#scenario, {
      plugins: this.#loaded.plugins,
      stepping: 'direct',
      // Its driver fails, and a delete may come at any time.
      driverErrors: choices.filter(({ fault }) => fault === 'driver_errors').length,
      interruptible: this.#scenario.steps.flatMap(requestsOf).filter(isBoot).flatMap(serverNames),
      buildsEndAtOnce: true,
    });
    const follower = new Follower(model.kernel, choices, { finish: false });
    const told = traceOf(model, record(model.kernel, follower));
    return { ...told, choices, outcome: this.#outcome(), violations: [...this.#findings] };
  }

  async stop(): Promise<void> {
    this.#runtime.stop();
  }

  #outcome(): Outcome {
    return outcomeOf(this.#view());
  }

  #outcomesOf(servers: readonly string[]): Outcome['servers'] {
    const view = this.#view();
    return Object.fromEntries(servers.map((name) => [name, serverOutcome(view, name) ?? UNANSWERED]));
  }

  #view(): CloudView {
    return this.#runtime.kernel.view(this.#runtime.world);
  }

  /** A server that a later step of the scenario boots does not exist yet. */
  #begun(): Scenario {
    return { ...this.#scenario, steps: this.#scenario.steps.slice(0, this.#runtime.world.rests) };
  }

  #issueMove(verb: Verb, target: string, details?: object): RequestEntry {
    const requests = parseRequest(requestOf(verb, target, details), this.#begun());
    if (!this.#model.env.hasMoves) {
      throw new InputError(`${verb}(): this cloud was started without moves. Add "moves: true" to its scenario.`);
    }
    this.#issue(requests);
    return requests[0] as RequestEntry;
  }

  async #move(verb: MoveVerb, server: string, details?: object): Moved {
    const request = this.#issueMove(verb, server, details);
    const { thread } = namesOf(request);
    const earlier = this.#log.of(server).length;
    let move: LoggedMove | undefined;
    await this.#until(server, (status) => {
      move ??= this.#log
        .of(server)
        .find((each, index) => index >= earlier && each.thread === thread && !this.#awaited.has(each));
      if (move) this.#awaited.add(move);
      return wasNeverMade(status) || move?.endedMs !== undefined;
    });
    // A server settles before its hosts have done: a shelved or evacuated one still names the old host.
    if (move?.isAccepted && this.#isAtWork([request])) await this.#untilStep(() => !this.#isAtWork([request]));
    const outcome = serverOutcome(this.#view(), server) ?? UNANSWERED;
    return { ...outcome, refusal: move?.refusal ?? (wasNeverMade(outcome.status) ? NOT_FOUND : null) };
  }

  async #changeHost(verb: 'down' | 'up', host: string): Promise<void> {
    const request = this.#issueMove(verb, host);
    let hasArrived = false;
    await this.#untilStep(() => {
      hasArrived ||= this.#hasArrived(request);
      return hasArrived && lifeOf(this.#view(), host) === verb;
    });
  }

  /** Whether the latest step is its arrival. */
  #hasArrived(request: RequestEntry): boolean {
    const choice = this.#runtime.choices.at(-1);
    return choice?.kind === 'request' && choice.thread === namesOf(request).thread;
  }

  /** Whether any of them has a message on its way, or a handler that has not ended. */
  #isAtWork(requests: readonly RequestEntry[]): boolean {
    const own = new Set(requests.map((request) => namesOf(request).thread));
    const threads = [...this.#threads.values(), ...this.#runtime.world.pending.map(({ thread }) => thread)];
    return threads.some((thread) => own.has(thread));
  }

  #untilStep(isReached: (step: Step) => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#stepWatchers.push((step) => {
        const reached = isReached(step);
        if (reached) resolve();
        return reached || this.#runtime.world.finished;
      });
      this.#runtime.settled().then(resolve, reject);
    });
  }

  /** Returns the servers that the request boots. */
  #issue(requests: readonly (RequestEntry | Batch)[]): string[] {
    if (this.#runtime.isStopped) throw new InputError('This cloud has been stopped.');
    this.#scenario = withRequests(this.#scenario, this.#runtime.world.rests - 1, requests);
    const { env } = this.#model;
    const servers = requests.flatMap(requestsOf).flatMap((request) => (isBoot(request) ? bootsOf(request, env) : []));
    for (const server of servers) (env.servers as Map<string, BootSpec>).set(server.name, server);
    for (const request of requests) this.#runtime.inject(requestFor(request, env));
    return servers.map(({ name }) => name);
  }

  #until(server: string, isReached: (status: string | undefined) => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = (): boolean => {
        const reached = isReached(serverOutcome(this.#view(), server)?.status);
        if (reached) resolve();
        return reached;
      };
      // No step ever concerns a server that was never made.
      if (wasNeverMade(serverOutcome(this.#view(), server)?.status) && check()) return;
      this.#watchers.set(server, [...(this.#watchers.get(server) ?? []), check]);
      this.#runtime.settled().then(resolve, reject);
    });
  }

  #followMoves(step: Step): void {
    const thread = this.#runtime.choices.at(-1)?.thread ?? '';
    this.#log.saw(thread, factsOf(step), this.#view(), 0);
    for (const [index, { family, label }] of step.writes.entries()) {
      if (!(family instanceof Handler)) continue;
      if (step.values[index] === null) this.#threads.delete(label);
      else if (!this.#threads.has(label)) this.#threads.set(label, thread);
    }
  }

  #saw(step: Step): void {
    noteFindings(this.#findings, step, this.#runtime.choices.length);
    if (this.#model.env.hasMoves) this.#followMoves(step);
    this.#stepWatchers = this.#stepWatchers.filter((check) => !check(step));
    const named = factsOf(step).flatMap((fact) =>
      'server' in fact ? fact.server : 'servers' in fact ? fact.servers : [],
    );
    // No fact names a server as the API leaves it out of a request.
    const answered = step.writes.filter(({ family }) => family === TICKET).map(({ name }) => name);
    for (const server of [...named, ...answered]) {
      const waiting = this.#watchers.get(server)?.filter((check) => !check()) ?? [];
      if (waiting.length > 0) this.#watchers.set(server, waiting);
      else this.#watchers.delete(server);
    }
  }
}
