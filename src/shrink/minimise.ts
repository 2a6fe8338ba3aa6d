import { isDeepStrictEqual } from 'node:util';
import { factsOf } from '../../actors/facts.ts';
import { InputError } from '../base/errors.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { whyNoStart } from '../cloud/start.ts';
import { traceOf } from '../cloud/tracing.ts';
import { toScenario } from '../scenario/load.ts';
import { hasClient, requestsOf } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { STRATEGIES } from '../search/portfolio.ts';
import { choicesOf, playing, type Recording, recording } from '../search/record.ts';
import { Sampler } from '../search/sampler.ts';
import { shrinkSchedule, witness } from '../search/shrink.ts';
import { estimatedSteps } from '../search/strategy.ts';
import { type Limits, toEnd, upTo, type Work, within } from '../search/work.ts';
import type { Diagnosis, Trace } from '../trace/trace.ts';
import { type Cause, causeOf, curesOf, keeps, seemsToKeep } from './cause.ts';
import { DETAILS } from './details.ts';
import { diagnose } from './diagnose.ts';
import { withPlainMoves } from './drains.ts';
import { Experiments, OVERLAP } from './experiments.ts';
import { DIMENSIONS, renamedFor, stageBoots, tidy } from './smaller-scenarios.ts';

const BUDGET = 4_000_000;
/** For each host and server. */
const COST_TO_COMPILE_A_PART = 10;
const STEPS_TO_SEARCH_A_CANDIDATE = 6_000;
/** A bystander can make a race likelier without being part of it. The table makes a long search without it cheap. */
const RUNS_WITHOUT_A_BYSTANDER = 3_000;
const FEW_SERVERS = 3;
/** A scenario in which so many violating runs have another cause is given up. */
const OFFERS_OF_A_CANDIDATE = 4;
const RUNS_FOR_A_RACE = 200;
const BUDGET_FOR_A_RACE = 30_000;

/** `undefined` if what was dropped is still needed, such as the only host of a zone that a boot asks for. */
export function validated(scenario: Scenario, { env }: Model): Scenario | undefined {
  const { enabled_filters: extraFilters, weight_classes: extraWeighers } = env.settings.filter_scheduler;
  try {
    return toScenario(tidy(scenario), scenario.name, { extraFilters, extraWeighers, imported: (dotted) => [dotted] })
      .scenario;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function landingsIn({ entries }: Recording): Map<string, string> {
  const facts = entries.flatMap(({ step }) => factsOf(step));
  return new Map(facts.flatMap((fact) => (fact.type === 'activated' ? [[fact.server, fact.host] as const] : [])));
}

type PilotMaker = (model: Model) => Pilot;

/** Shrinks one violation. It can be given up at any pause, since it always holds a run that shows the violation. */
class Shrinker {
  #best: Experiments;
  #cause!: Cause;
  #keepsCause = seemsToKeep;
  readonly #property: string;

  constructor(found: Experiments, property: string) {
    this.#property = property;
    this.#best = found;
  }

  trace(diagnosis?: Diagnosis): Trace {
    return traceOf(this.#best.model, this.#best.run, diagnosis);
  }

  /** The cause is checked in full only at the end. If it has slipped, all is done again with full checks. */
  *shrink(scope: 'schedule' | 'scenario'): Work<Trace> {
    this.#cause = yield* causeOf(this.#best);
    if (!this.#cause.asListed.choices && this.#cause.overlap === OVERLAP.idle)
      yield* upTo(BUDGET_FOR_A_RACE, this.#preferRace());
    const found = this.#best;
    for (const check of [seemsToKeep, keeps]) {
      this.#best = found;
      this.#keepsCause = check;
      if (scope === 'scenario') yield* upTo(BUDGET, this.#scenario());
      const { model, run } = this.#best;
      const choices = yield* shrinkSchedule(model.kernel, run.entries, this.#property, (better) =>
        this.#offer(model, better),
      );
      this.#keepsCause = keeps;
      if (yield* this.#offer(model, yield* recording(model.kernel, new Follower(model.kernel, choices)))) break;
    }
    const { model, run } = this.#best;
    if (!run.world.finished) {
      const whole = yield* recording(model.kernel, new Follower(model.kernel, choicesOf(run.entries)));
      this.#best = new Experiments(model, whole, this.#property);
    }
    return this.trace(yield* diagnose(this.#best, this.#cause));
  }

  /** Takes a violating run as the best, if it has the same cause. */
  *#offer(model: Model, run: Recording): Work<boolean> {
    const offered = new Experiments(model, run, this.#property);
    // Further residents or a smaller host can break a property at the start, without the steps that are to blame.
    if (offered.finding.step === 1 && this.#best.finding.step > 1) return false;
    if (!(yield* this.#keepsCause(offered, this.#cause))) return false;
    this.#best = offered;
    if (!this.#cause.cures) this.#cause = { ...this.#cause, cures: yield* curesOf(offered) };
    return true;
  }

  /** The run needs only a certain order of arrival. One with the same cures that needs an overlap has more to tell. */
  *#preferRace(): Work<void> {
    const { model } = this.#best;
    for (let index = 0; index < RUNS_FOR_A_RACE; index++) {
      const run = yield* witness(model.kernel, new Sampler(model, STRATEGIES.portfolio, 0, index), this.#property);
      const other = run && new Experiments(model, run, this.#property);
      if (!other || !(yield* keeps(other, { ...this.#cause, overlap: OVERLAP.changesStory }))) continue;
      this.#cause = { ...this.#cause, overlap: yield* other.overlap() };
      this.#best = other;
      return;
    }
  }

  /** Cuts the scenario down by delta debugging (Zeller and Hildebrandt, 2002), one dimension after another. */
  *#scenario(): Work<void> {
    do while (yield* this.#pass(false));
    while (yield* this.#pass(true));
  }

  /** Without `searching`, a smaller scenario is tried only with the known schedule, which is far cheaper. */
  *#pass(searching: boolean): Work<boolean> {
    const before = this.#best;
    const { scenario } = before.model;
    const plain = scenario.steps.some(hasClient) ? withPlainMoves(scenario, before.run.entries) : scenario;
    if (!isDeepStrictEqual(plain.steps.flatMap(requestsOf), scenario.steps.flatMap(requestsOf)))
      yield* this.#attempt(plain, searching);
    for (const dimension of [...DIMENSIONS, stageBoots(landingsIn(before.run)), ...(searching ? [] : DETAILS)]) {
      const size = (): number => dimension.size(this.#best.model.scenario);
      const halve = (chunk: number): number => (chunk === 1 ? 0 : Math.ceil(chunk / 2));
      for (let chunk = searching ? 1 : size(); chunk > 0; chunk = halve(chunk)) {
        for (let end = size(); end > 0; end = Math.min(end - chunk, size())) {
          const smaller = dimension.without(this.#best.model.scenario, Math.max(end - chunk, 0), end);
          yield* this.#attempt(smaller, searching, DETAILS.includes(dimension));
        }
      }
    }
    return this.#best !== before;
  }

  *#attempt(candidate: Scenario, searching: boolean, keepsStory = false): Work<void> {
    const known = this.#best;
    yield COST_TO_COMPILE_A_PART * (known.model.env.hosts.size + known.model.env.servers.size);
    const scenario = validated(candidate, known.model);
    if (!scenario) return;
    const model = compile(scenario, { ...known.model.options, stepping: searching ? 'auto' : 'direct' });
    // The shrunk race must still be one that real Nova can be brought to.
    if (whyNoStart(model.env) && !whyNoStart(known.model.env)) return;
    const { kernel } = model;
    const choices = renamedFor(scenario, known.model.scenario, choicesOf(known.run.entries));
    const followed = yield* witness(kernel, new Follower(kernel, choices), this.#property);
    if (followed && keepsStory && !new Experiments(model, followed, this.#property).retells(known)) return;
    if ((followed && (yield* this.#offer(model, followed))) || !searching) return;
    const becomesFew = model.env.servers.size <= FEW_SERVERS && known.model.env.servers.size > FEW_SERVERS;
    const usual = Math.floor(STEPS_TO_SEARCH_A_CANDIDATE / Math.max(estimatedSteps(model), 60));
    let offersLeft = OFFERS_OF_A_CANDIDATE;
    for (let run = 0; run < (becomesFew ? RUNS_WITHOUT_A_BYSTANDER : usual) && offersLeft > 0; run++) {
      const pilot = (): Pilot => new Sampler(model, STRATEGIES.portfolio, 0, run);
      if ((yield* playing(kernel, pilot(), this.#property)).findings.length === 0) continue;
      if (yield* this.#offer(model, yield* recording(kernel, pilot(), this.#property))) return;
      offersLeft--;
    }
  }
}

export interface Shrunk {
  readonly trace: Trace;
  /** Whether a limit ended the work. The trace is then the best so far, and has no diagnosis. */
  readonly cutShort: boolean;
}

/** Makes the violating run again. */
function* shrinkerFor(original: Model, pilotFor: PilotMaker, property: string): Work<Shrinker> {
  const model = compile(original.scenario, { ...original.options, properties: [property] });
  const run = yield* witness(model.kernel, pilotFor(model), property);
  if (run) return new Shrinker(new Experiments(model, run, property), property);
  model.options.plugins?.verify();
  throw new Error(`the run that violated ${property} did not do so again`);
}

/** No limit can stop this, as there would be nothing to show. A signal can still arrive meanwhile. */
async function started(work: Work<Shrinker>): Promise<Shrinker> {
  return (await within({}, work)) as Shrinker;
}

async function shrunk(shrinker: Shrinker, scope: 'schedule' | 'scenario', limits: Limits): Promise<Shrunk> {
  const trace = await within(limits, shrinker.shrink(scope));
  return { trace: trace ?? shrinker.trace(), cutShort: !trace };
}

/** The run of a pilot up to its violation, as it is. This costs about two runs. */
export async function unshrunk(original: Model, pilotFor: PilotMaker, property: string): Promise<Trace> {
  return (await started(shrinkerFor(original, pilotFor, property))).trace();
}

/** Shrinks the violation that a pilot runs into, in schedule only, and diagnoses what is left. */
export async function minimiseSchedule(
  original: Model,
  pilotFor: PilotMaker,
  property: string,
  limits: Limits = {},
): Promise<Shrunk> {
  return shrunk(await started(shrinkerFor(original, pilotFor, property)), 'schedule', limits);
}

/** The same, in scenario as well. */
export async function minimise(
  original: Model,
  pilotFor: PilotMaker,
  property: string,
  limits: Limits = {},
): Promise<Shrunk> {
  return shrunk(await started(shrinkerFor(original, pilotFor, property)), 'scenario', limits);
}

/** `minimise` with no limits, for a caller that cannot wait for a promise. */
export function minimiseSync(original: Model, pilotFor: PilotMaker, property: string): Trace {
  return toEnd(toEnd(shrinkerFor(original, pilotFor, property)).shrink('scenario'));
}
