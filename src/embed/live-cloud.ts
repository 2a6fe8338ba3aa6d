import { CLIENT, clientAt } from '../../actors/client/errands.ts';
import { type MoveVerb, NOT_FOUND } from '../../actors/copies.ts';
import { factsOf } from '../../actors/facts.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { InputError } from '../base/errors.ts';
import type { LoggedMove } from '../cloud/move-log.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import type { Choice } from '../kernel/choice.ts';
import type { PluginSet } from '../plugins/plugin-set.ts';
import { drainRequests, namesOf, requestsOf, serversNamedBy } from '../scenario/requests.ts';
import type { Batch, Drain, Phase, RequestEntry, Scenario } from '../scenario/types.ts';
import { keysOf, type Verb, verbRow } from '../scenario/verbs.ts';
import { addedWarnings, type Warn } from '../scenario/warnings.ts';
import { isGone, wasNeverMade } from '../trace/live-outcome.ts';
import type { Outcome, ServerOutcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { parseHosts } from './added-hosts.ts';
import type { AddedHost, BootRequest, Cloud, Moved } from './cloud.ts';
import type { LiveOptions } from './environment.ts';
import { Listeners } from './listeners.ts';
import type { Roster, Server } from './roster.ts';
import { Running } from './running.ts';

const UNANSWERED = { status: 'BUILD', host: null, fault: null } as const;

const outcomeOf = ({ outcome }: Server): ServerOutcome => structuredClone(outcome ?? UNANSWERED);

const outcomesOf = (servers: readonly Server[]): Outcome['servers'] =>
  Object.fromEntries(servers.map((server) => [server.name, outcomeOf(server)]));

const isArrival = (choice: Choice, request: RequestEntry): boolean =>
  choice.kind === 'request' && choice.thread === namesOf(request).thread;

function requestOf(verb: Verb, target: string, details: unknown = {}): object {
  if (typeof details === 'object' && !Array.isArray(details)) return { ...details, [verb]: target };
  const [key] = keysOf(verb)[0] ?? [];
  throw new InputError(`${verb}(): the second argument must be an object, such as { ${key}: ... }.`);
}

/** Validates each request to a running cloud, and knows when it has ended. */
export class LiveCloud implements Cloud {
  readonly #running: Running;
  readonly #plugins: PluginSet;
  readonly #listeners: Listeners;
  readonly #warn: Warn;
  /** The moves whose end a caller waits for. Of two like requests, either may stand for the other. */
  readonly #awaited = new WeakSet<LoggedMove>();
  /** The scenario's steps, and the requests that have brought up a warning. */
  #warned: readonly Phase[];

  /** `warn` is told of each ignored flavor, image or hint when a request first brings it up, and of listeners that throw. */
  constructor(loaded: LoadedScenario, options: LiveOptions, warn: Warn = () => {}) {
    this.#plugins = loaded.plugins;
    this.#warn = warn;
    this.#warned = loaded.scenario.steps;
    this.#listeners = new Listeners(warn);
    this.#running = new Running(loaded, options, this.#listeners);
  }

  async boot(first: BootRequest | string, rest?: Omit<BootRequest, 'boot'>): Promise<Outcome['servers']> {
    const request = typeof first === 'string' ? (requestOf('boot', first, rest) as BootRequest) : first;
    if (request?.boot === undefined) throw new InputError('boot(): the request needs a name, as in { boot, flavor }.');
    const { made } = this.#issue('boot', request);
    await Promise.all(
      made.map((server) => this.#until(server, (status) => status !== undefined && status !== 'BUILD')),
    );
    return outcomesOf(made);
  }

  async delete(name: string): Promise<void> {
    const { progress } = this.#running;
    const { request, server } = this.#issueAbout('delete', name);
    await this.#until(server, (status) => isGone(status) || status === 'ERROR');
    const hasEnded = (): boolean =>
      isGone(server.outcome?.status) ||
      (server.outcome?.status === 'ERROR' && !progress.hasWorkOn(server) && !progress.isAtWork([request]));
    if (!hasEnded()) await progress.until(null, hasEnded);
  }

  resize: Cloud['resize'] = (server, details) => this.#move('resize', server, details);
  migrate: Cloud['migrate'] = (server, details) => this.#move('migrate', server, details);
  confirm: Cloud['confirm'] = (server) => this.#move('confirm', server);
  revert: Cloud['revert'] = (server) => this.#move('revert', server);
  live_migrate: Cloud['live_migrate'] = (server, details) => this.#move('live_migrate', server, details);
  evacuate: Cloud['evacuate'] = (server, details) => this.#move('evacuate', server, details);
  shelve: Cloud['shelve'] = (server) => this.#move('shelve', server);
  unshelve: Cloud['unshelve'] = (server) => this.#move('unshelve', server);
  down: Cloud['down'] = (host) => this.#changeLife('down', host);
  up: Cloud['up'] = (host) => this.#changeLife('up', host);
  disable: Cloud['disable'] = (host) => this.#tend('disable', host);
  enable: Cloud['enable'] = (host) => this.#tend('enable', host);
  audit: Cloud['audit'] = (host) => this.#tend('audit', host);
  on: Cloud['on'] = (event, listener) => this.#listeners.add(event, listener);

  async drain(host: string, details?: Omit<Drain, 'drain'>): Promise<Outcome['servers']> {
    const running = this.#running;
    const drain = this.#issueOne('drain', host, details) as Drain;
    let servers: readonly Server[] | undefined;
    let client: string | undefined;
    await running.progress.until(null, (step, choice) => {
      if (isArrival(choice, drain) && !servers) {
        const found = factsOf(step).find((fact) => fact.type === 'drainBegun')?.servers;
        servers = found?.map((id) => running.roster.withId(id) as Server);
        client = step.writes.find(({ family }) => family === CLIENT)?.name;
      }
      if (!servers || (client && running.view.actor(clientAt(client)).value !== 'idle')) return false;
      return !running.progress.isAtWork(
        drainRequests(
          drain,
          servers.map(({ id }) => id),
        ),
      );
    });
    return outcomesOf(servers ?? []);
  }

  async addHost(host: AddedHost): Promise<void> {
    const running = this.#running;
    const { added, scenario } = parseHosts(host, running.scenario, running.env);
    this.#requireRunning();
    this.#warnOf(scenario, []);
    running.addHosts(scenario);
    // As with Nova's `enable_new_services` off, a host starts disabled. Either request makes it known.
    const { requests } = running.issue(
      added.map(({ name, disabled }) => (disabled ? { disable: name } : { enable: name })),
    );
    await this.#untilDone(requests as RequestEntry[]);
  }

  async settled(): Promise<Outcome> {
    await this.#running.runtime.settled();
    this.#plugins.verify();
    return this.#running.outcome;
  }

  trace(): Trace {
    return this.#running.trace();
  }

  async stop(): Promise<void> {
    this.#running.runtime.stop();
  }

  async #move(verb: MoveVerb, name: string, details?: object): Moved {
    const { moves } = this.#running;
    const { request, server } = this.#issueAbout(verb, name, details);
    const { thread } = namesOf(request);
    const earlier = moves.of(server.id).length;
    let move: LoggedMove | undefined;
    await this.#until(server, (status) => {
      move ??= moves
        .of(server.id)
        .find((each, index) => index >= earlier && each.thread === thread && !this.#awaited.has(each));
      if (move) this.#awaited.add(move);
      return wasNeverMade(status) || move?.endedMs !== undefined;
    });
    // A server settles before its hosts have done: a shelved or evacuated one still names the old host.
    if (move?.isAccepted) await this.#untilDone([request]);
    const outcome = outcomeOf(server);
    return { ...outcome, refusal: move?.refusal ?? (wasNeverMade(outcome.status) ? NOT_FOUND : null) };
  }

  async #changeLife(verb: 'down' | 'up', host: string): Promise<void> {
    const request = this.#issueOne(verb, host);
    let hasArrived = false;
    await this.#running.progress.until(null, (_, choice) => {
      hasArrived ||= isArrival(choice, request);
      return hasArrived && lifeOf(this.#running.view, host) === verb;
    });
  }

  async #tend(verb: 'disable' | 'enable' | 'audit', host: string): Promise<void> {
    await this.#untilDone([this.#issueOne(verb, host)]);
  }

  async #untilDone(requests: readonly RequestEntry[]): Promise<void> {
    const { progress } = this.#running;
    if (progress.isAtWork(requests)) await progress.until(null, () => !progress.isAtWork(requests));
  }

  async #until(server: Server, isReached: (status: string | undefined) => boolean): Promise<void> {
    const check = (): boolean => isReached(server.outcome?.status);
    // No step ever concerns a server that was never made.
    if (!(wasNeverMade(server.outcome?.status) && check())) await this.#running.progress.until(server.id, check);
  }

  #issueAbout(verb: Verb, name: string, details?: object): { request: RequestEntry; server: Server } {
    const request = this.#issueOne(verb, name, details);
    const [id] = serversNamedBy(request);
    return { request, server: this.#running.roster.withId(id as string) as Server };
  }

  #issueOne(verb: Verb, target: string, details?: object): RequestEntry {
    return this.#issue(verb, requestOf(verb, target, details)).requests[0] as RequestEntry;
  }

  #issue(verb: Verb, value: unknown): ReturnType<Roster['admit']> {
    const { roster, scenario, runtime, env } = this.#running;
    const requests = roster.parse(value, scenario, runtime.world.rests);
    if (verbRow(verb).isMove && !env.hasMoves) {
      throw new InputError(`${verb}(): this cloud was started without moves. Add "moves: true" to its scenario.`);
    }
    this.#requireRunning();
    if (verb === 'boot' || verb === 'resize') this.#warnOf(scenario, requests);
    return this.#running.issue(requests);
  }

  #requireRunning(): void {
    if (this.#running.runtime.isStopped) throw new InputError('This cloud has been stopped.');
  }

  #warnOf(cloud: Scenario, requests: readonly (RequestEntry | Batch)[]): void {
    const { roster, scenario } = this.#running;
    // A resize brings a flavor together with the image of the server's boot.
    const boots = requests.flatMap(requestsOf).flatMap((each) => {
      const boot = 'resize' in each && roster.named(each.resize)?.boot;
      return boot ? { ...boot, boot: each.resize, count: 1 } : [];
    });
    const steps = [...this.#warned, ...boots, ...requests];
    const warnings = addedWarnings({ ...scenario, steps: [...this.#warned, ...boots] }, { ...cloud, steps });
    if (warnings.length > 0) this.#warned = steps;
    this.#warn(warnings);
  }
}
