import { MIGRATIONS_OF } from '../../actors/database/migrations.ts';
import type { CloudView, Deployment } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { MIGRATION } from '../../actors/move-roles.ts';
import { INSTANCE, TICKET } from '../../actors/roles.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { MoveLog } from '../cloud/move-log.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { outcomeOf, subjectOf } from '../cloud/read-outcome.ts';
import { requestFor, syncRequest } from '../cloud/requests.ts';
import { optionsOf } from '../cloud/tracing.ts';
import type { Choice } from '../kernel/choice.ts';
import type { Move } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import { type Environment, LiveRuntime } from '../live/runtime.ts';
import { guarded, type PluginSet } from '../plugins/plugin-set.ts';
import { requestsOf, serversMadeBy } from '../scenario/requests.ts';
import type { Batch, RequestEntry, Scenario } from '../scenario/types.ts';
import { isGone, liveOutcome } from '../trace/live-outcome.ts';
import type { Outcome } from '../trace/outcome.ts';
import { TRACE_FORMAT, type Trace } from '../trace/trace.ts';
import { deployHosts } from './added-hosts.ts';
import { type Caller, environmentFor, type FailedCall, type LiveOptions } from './environment.ts';
import { sweep } from './forgetting.ts';
import { type Listeners, messageOf } from './listeners.ts';
import { Progress } from './progress.ts';
import { RecentSteps } from './recent-steps.ts';
import { Roster, type Server, withHints } from './roster.ts';
import { StaleLists } from './stale-lists.ts';
import { Violations } from './violations.ts';
import { WholeRecord } from './whole-record.ts';

/** A sweep reads every cell, so it waits for as many steps as there are cells, and for at least these. */
const STEPS_BETWEEN_SWEEPS = 200;

/** What a server's outcome is read from. */
const OF_OUTCOMES: readonly unknown[] = [INSTANCE, TICKET, MIGRATION, MIGRATIONS_OF];

/** After these facts, an earlier failure of the driver is not why a server goes to ERROR. */
const FRESH_STARTS = ['activated', 'moveAccepted', 'deleteAccepted'];

const about = ({ id, name }: Server): { server: string; id?: string } => ({ server: name, ...(id !== name && { id }) });

/** The model of a live cloud as it runs, with all that is kept up to date step by step. */
export class Running {
  readonly runtime: LiveRuntime<Deployment>;
  readonly roster: Roster;
  readonly progress: Progress;
  readonly moves = new MoveLog();
  /** With the added hosts, and without the further requests. */
  scenario: Scenario;
  readonly #model: Model;
  readonly #plugins: PluginSet;
  readonly #listeners: Listeners;
  readonly #violations: Violations;
  readonly #lists = new StaleLists();
  readonly #recent: RecentSteps | undefined;
  /** Until a step has been dropped. */
  #whole: WholeRecord | undefined = new WholeRecord();
  #steps = 0;
  #nextSweep = 0;

  constructor({ scenario, plugins }: LoadedScenario, options: LiveOptions, listeners: Listeners) {
    const { driver, keepSteps = Infinity, inspect } = options;
    this.scenario = scenario;
    this.#plugins = plugins;
    this.#listeners = listeners;
    this.#model = compile(scenario, { plugins, stepping: 'direct', open: true, driverErrors: driver ? Infinity : 0 });
    const { system } = this.#model.kernel;
    this.roster = new Roster(scenario, system.env);
    this.#violations = new Violations(system.monitors.filter(({ name }) => plugins.used.properties.includes(name)));
    this.#recent = keepSteps === Infinity ? undefined : new RecentSteps(keepSteps);
    const caller: Caller = { nameOf: (id) => this.#server(id).name, failed: (call) => this.#driverFailed(call) };
    const environmentOf = (kernel: Model['kernel'], world: World): Environment => ({
      ...environmentFor({ ...this.#model, kernel }, world, options, caller),
      saw: (step, choice, move) => this.#saw(step, choice, move),
      stopped: (failure) => this.progress.stopped(failure),
    });
    this.runtime = new LiveRuntime(system, environmentOf, inspect);
    this.progress = new Progress(this.runtime.world);
    for (const server of this.roster.servers) if (server.phase === -1) this.roster.refresh(server, this.view);
    this.runtime.start();
  }

  get env(): Deployment {
    return this.#model.env;
  }

  get view(): CloudView {
    return this.runtime.kernel.view(this.runtime.world);
  }

  get outcome(): Outcome {
    return liveOutcome(outcomeOf(this.view), this.roster.options);
  }

  /** Takes valid requests, and gives them in ids, with the servers that they boot. */
  issue(named: readonly (RequestEntry | Batch)[]): ReturnType<Roster['admit']> {
    // A delete can end before the build that it overtook, whose last act would be to destroy the guest of that name.
    const turns = named.map((request) => {
      const earlier = requestsOf(request)
        .flatMap(serversMadeBy)
        .flatMap((name) => this.roster.named(name) ?? []);
      const isFree = (): boolean => !earlier.some((server) => this.progress.hasWorkOn(server));
      return isFree() ? undefined : this.progress.until(null, isFree);
    });
    const admitted = this.roster.admit(named);
    const syncing = this.#lists.hostsListing(this.runtime, (id) => {
      const server = this.#server(id);
      return isGone(server.outcome?.status) && !this.progress.hasWorkOn(server);
    });
    this.#whole?.asked(this.runtime.world.rests - 1, admitted.requests, syncing);
    for (const host of syncing) this.runtime.inject(syncRequest(host));
    for (const [index, request] of admitted.requests.entries())
      this.runtime.inject(requestFor(request, this.env), turns[index]);
    return admitted;
  }

  addHosts(scenario: Scenario): void {
    const added = scenario.hosts.slice(this.scenario.hosts.length);
    deployHosts(scenario, this.env);
    this.scenario = scenario;
    for (const { name } of added) this.#recent?.addHost(this.view, name);
  }

  trace(): Trace {
    const plugins = this.#plugins;
    const options = { addedHosts: [...this.env.addedHosts], ...this.roster.options };
    if (this.#whole) return { ...this.#whole.trace(this.scenario, { plugins, ...options }), outcome: this.outcome };
    return {
      format: TRACE_FORMAT,
      scenario: this.#remembered(),
      ...optionsOf(options),
      ...(!plugins.isEmpty && { plugins: plugins.used }),
      properties: this.#model.properties,
      finished: this.runtime.world.finished,
      outcome: this.outcome,
      ...(this.#recent as RecentSteps).told(),
    };
  }

  /** A scenario that only declares the servers that the cloud still knows. */
  #remembered(): Scenario {
    const parallel = this.roster.servers
      .filter(({ phase }) => phase !== -1)
      .map(({ id, boot: { count, min_count, ...boot } }) =>
        withHints({ ...boot, boot: id }, (ids) => ids.filter((each) => this.roster.withId(each))),
      );
    const steps = parallel.length > 0 ? [{ parallel }] : [];
    return { ...this.scenario, ...(this.env.hasMoves && { moves: true }), steps };
  }

  #server(id: string): Server {
    return this.roster.withId(id) as Server;
  }

  #driverFailed({ id, call, host, error, isSecond }: FailedCall): void {
    const server = this.#server(id);
    const fault = { call, host, message: messageOf(error) };
    if (!isSecond) server.driverFault = fault;
    this.#listeners.emit('driverError', () => ({ ...about(server), ...fault, error }));
  }

  #saw(step: Step, choice: Choice, move: Move): void {
    const number = ++this.#steps;
    const { view } = this;
    const concerned = this.#followServers(step, view);
    if (this.env.hasMoves) this.moves.saw(choice.thread, factsOf(step), view, 0);
    const violations = this.#violations.newIn(step, move.pending, number);
    for (const { property, message } of violations)
      this.#listeners.emit('violation', () => ({ property, message, step: number }));
    this.#lists.saw(step);
    this.#whole?.saw(step, choice);
    const recent = this.#recent;
    if (recent) guarded(this.#plugins, () => recent.saw(view, { choice, move, step }, violations));
    this.progress.saw(step, choice, concerned);
    if (!recent?.dropped) return;
    this.#whole = undefined;
    if (number >= this.#nextSweep) this.#forget(recent);
  }

  /** Tells of each server that a step has changed, and gives all that it concerns. */
  #followServers(step: Step, view: CloudView): Set<string> {
    const facts = factsOf(step);
    const written = step.writes.filter(({ family }) => OF_OUTCOMES.includes(family)).map(subjectOf);
    const named = facts.flatMap((fact) => ('server' in fact ? fact.server : 'servers' in fact ? fact.servers : []));
    const concerned = new Set([...written, ...named]);
    for (const server of [...concerned].flatMap((id) => this.roster.withId(id) ?? [])) {
      const { id, outcome: previous = null } = server;
      server.lastStep = this.#steps;
      const hasChanged = this.roster.refresh(server, view);
      const now = server.outcome;
      const startsAfresh = facts.some(
        (fact) => FRESH_STARTS.includes(fact.type) && 'server' in fact && fact.server === id,
      );
      if (startsAfresh && now?.status !== 'ERROR') server.driverFault = undefined;
      if (hasChanged && now)
        this.#listeners.emit('server', () => structuredClone({ ...about(server), ...now, previous }));
    }
    return concerned;
  }

  #forget(recent: RecentSteps): void {
    // What the model starts from is derived from the scenario's own servers, so those stay.
    const gone = this.roster.servers.filter(
      (server) => server.phase === undefined && isGone(server.outcome?.status) && server.lastStep <= recent.dropped,
    );
    const { forgotten, cells } = sweep(
      this.runtime,
      gone.map(({ id }) => id),
    );
    for (const keeper of [this.roster, this.moves, recent]) keeper.forget(forgotten);
    this.#violations.forgetBefore(recent.dropped);
    this.#nextSweep = this.#steps + Math.max(cells, STEPS_BETWEEN_SWEEPS);
  }
}
