import { serverOfMigration } from '../../actors/copies.ts';
import { MIGRATIONS_OF, migrationOf } from '../../actors/database/migrations.ts';
import type { CloudView, Deployment } from '../../actors/deployment.ts';
import { type CloudFact, factsOf } from '../../actors/facts.ts';
import { LIFE, MIGRATION } from '../../actors/move-roles.ts';
import { HYPERVISOR, INSTANCE, PROVIDER, TICKET, TRACKER } from '../../actors/roles.ts';
import { stoppable } from '../base/confine/confine.ts';
import { type Move, OUTSIDE, processOf } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import { narrate } from '../report/narrate.ts';
import { causalPast, dependencies } from '../search/causality.ts';
import { choicesOf, type Entry, type Recording } from '../search/record.ts';
import { liveOutcome } from '../trace/live-outcome.ts';
import { type Diagnosis, type StepOptions, TRACE_FORMAT, type Trace, type TraceEvent } from '../trace/trace.ts';
import type { Model } from './compile.ts';
import { outcomeOf, serverOutcome, subjectOf, tracedHost } from './read-outcome.ts';
import { Selections } from './selections.ts';

/** Finds the servers and hosts that each step changed, given the steps in order. */
class ChangeTracker {
  readonly #lastSeen = new Map<string, string>();

  changes(view: CloudView, step: Step, isFirst: boolean): Pick<TraceEvent, 'servers' | 'hosts'> {
    const written = (families: readonly unknown[]): string[] =>
      step.writes.filter(({ family }) => families.includes(family)).map(subjectOf);
    const servers = (
      isFirst ? [...view.env.initialServers.values()].flat() : written([INSTANCE, TICKET, MIGRATION, MIGRATIONS_OF])
    )
      .flatMap((name) => {
        const outcome = serverOutcome(view, name);
        return outcome ? { name, ...outcome } : [];
      })
      .filter((server) => this.#isNew(`server ${server.name}`, server));
    // An evacuation turns the guest on its source into one that holds nothing.
    const sources = step.writes.flatMap(({ family, name }) =>
      family === MIGRATION ? (migrationOf(view, name).source ?? []) : [],
    );
    const hosts = (
      isFirst ? [...view.env.hosts.keys()] : [...written([PROVIDER, TRACKER, HYPERVISOR, LIFE]), ...sources]
    )
      .map((name) => tracedHost(view, name))
      .filter((host) => this.#isNew(`host ${host.name}`, host));
    return { ...(servers.length > 0 && { servers }), ...(hosts.length > 0 && { hosts }) };
  }

  forget(server: string): void {
    this.#lastSeen.delete(`server ${server}`);
  }

  #isNew(subject: string, state: object): boolean {
    const text = JSON.stringify(state);
    const isNew = this.#lastSeen.get(subject) !== text;
    this.#lastSeen.set(subject, text);
    return isNew;
  }
}

function serversIn(facts: readonly CloudFact[], { servers }: Deployment): string[] {
  const named = facts.flatMap((fact) => {
    if (fact.type === 'bootCutDown') return [...fact.servers, ...fact.dropped];
    return 'server' in fact ? fact.server : 'servers' in fact ? fact.servers : [];
  });
  // To Placement, a migration is a consumer like any server.
  return [...new Set(named.map((name) => (servers.has(name) ? name : serverOfMigration(name))))];
}

export const takerOf = ({ option: { message } }: Move): string => (message ? processOf(message) : OUTSIDE);

/** Says what each step of a run did, given the steps in order. */
export class Teller {
  readonly #tracker = new ChangeTracker();
  readonly #selections = new Selections();
  #steps = 0;

  /** The view is of the world after the step. A later step adds to a decision what came of it. */
  tell(view: CloudView, { choice, move, step }: Omit<Entry, 'sentBy'>): Omit<TraceEvent, 'process'> {
    const { env } = view;
    const facts = factsOf(step);
    const says = narrate(choice, step, env);
    const about = serversIn(facts, env);
    const chosen = facts.flatMap((fact) =>
      fact.type === 'selected' ? fact.servers.map((server, index) => ({ server, host: fact.hosts[index] ?? '' })) : [],
    );
    const decisions = this.#selections.decisionsIn(view, move, facts);
    return {
      ...(says.length > 0 && { says }),
      ...(about.length > 0 && { about }),
      ...this.#tracker.changes(view, step, this.#steps++ === 0),
      ...(decisions.length > 0 && { decisions }),
      ...(chosen.length > 0 && { chosen }),
    };
  }

  forget(server: string): void {
    this.#tracker.forget(server);
    this.#selections.forget(server);
  }
}

export function eventsOf({ kernel }: Model, { entries, findings }: Recording): TraceEvent[] {
  const violationStep = findings[0]?.step;
  const causal = new Set(
    violationStep ? causalPast(dependencies(entries.slice(0, violationStep)), violationStep - 1) : [],
  );
  const teller = new Teller();
  const world = kernel.begin();
  return entries.map(({ choice, move, step, sentBy, askedBy = sentBy, timeMs }, index) => {
    world.commit(move.pending, step);
    return {
      process: takerOf(move),
      ...(askedBy >= 0 && { sentAt: askedBy + 1 }),
      ...(timeMs !== undefined && { timeMs: Math.round(timeMs * 1000) / 1000 }),
      ...(causal.has(index) && { causal: true }),
      ...teller.tell(kernel.view(world), { choice, move, step }),
    };
  });
}

export function optionsOf(given: StepOptions): Pick<Trace, 'options'> {
  const {
    driverErrors,
    interruptible,
    buildsEndAtOnce,
    deletesOverlap,
    syncs,
    addedHosts,
    names = {},
    driverFaults = {},
  } = given;
  const options = {
    ...(driverErrors && { driverErrors }),
    ...(interruptible?.length && { interruptible }),
    ...(buildsEndAtOnce && { buildsEndAtOnce }),
    ...(deletesOverlap && { deletesOverlap }),
    ...(syncs?.length && { syncs }),
    ...(addedHosts?.length && { addedHosts }),
    ...(Object.keys(names).length > 0 && { names }),
    ...(Object.keys(driverFaults).length > 0 && { driverFaults }),
  };
  return Object.keys(options).length > 0 ? { options } : {};
}

/** The recording must start where the model does. */
export function traceOf(model: Model, recording: Recording, diagnosis?: Diagnosis): Trace {
  const { entries, findings, world } = recording;
  return {
    format: TRACE_FORMAT,
    scenario: model.scenario,
    ...optionsOf(model.options),
    ...(model.options.plugins?.isEmpty === false && { plugins: model.options.plugins.used }),
    properties: model.properties,
    violations: findings,
    ...(diagnosis && { diagnosis }),
    finished: world.finished,
    outcome: liveOutcome(outcomeOf(model.kernel.view(world)), model.options),
    choices: choicesOf(entries),
    events: stoppable(() => eventsOf(model, recording)),
  };
}
