import { InputError } from '../base/errors.ts';
import { compile, estimatedSteps, type Model } from '../cloud/compile.ts';
import { traceOf } from '../cloud/tracing.ts';
import { toScenario } from '../scenario/load.ts';
import type { Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import type { Finding, Pilot } from '../search/play.ts';
import { STRATEGIES } from '../search/portfolio.ts';
import { choicesOf, playing, type Recording, recording } from '../search/record.ts';
import { Sampler } from '../search/sampler.ts';
import { shrinkSchedule, witness } from '../search/shrink.ts';
import { type Limits, toEnd, upTo, type Work, within } from '../search/work.ts';
import type { Diagnosis, Trace } from '../trace/trace.ts';
import { diagnose } from './diagnose.ts';
import { DIMENSIONS, tidy } from './smaller-scenarios.ts';

const BUDGET = 4_000_000;
/** For each host and server. */
const COST_TO_COMPILE_A_PART = 10;
const STEPS_TO_SEARCH_A_CANDIDATE = 6_000;
/** A bystander can make a race likelier without being part of it. The table makes a long search without it cheap. */
const RUNS_WITHOUT_A_BYSTANDER = 3_000;
const FEW_SERVERS = 3;

interface Case {
  readonly model: Model;
  readonly run: Recording;
}

/** `undefined` if what was dropped is still needed, such as the only host of a zone that a boot asks for. */
function validated(scenario: Scenario, { env }: Model): Scenario | undefined {
  const { enabled_filters: extraFilters, weight_classes: extraWeighers } = env.settings.filter_scheduler;
  try {
    return toScenario(tidy(scenario), scenario.name, { extraFilters, extraWeighers }).scenario;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

type PilotMaker = (model: Model) => Pilot;

/** Shrinks one violation. It can be given up at any pause, since it always holds a run that shows the violation. */
class Shrinker {
  #best: Case;
  #diagnosis: Diagnosis | undefined;
  readonly #property: string;

  constructor(original: Model, pilotFor: PilotMaker, property: string) {
    this.#property = property;
    const model = compile(original.scenario, { ...original.options, properties: [property] });
    const run = toEnd(witness(model.kernel, pilotFor(model), property));
    if (!run) {
      model.options.plugins?.verify();
      throw new Error(`the run that violated ${property} did not do so again`);
    }
    this.#best = { model, run };
  }

  trace(): Trace {
    return traceOf(this.#best.model, this.#best.run, this.#diagnosis);
  }

  *schedule(): Work<Trace> {
    const { model, run } = this.#best;
    const { kernel } = model;
    const keep = (better: Recording): void => {
      this.#best = { model, run: better };
    };
    const choices = yield* shrinkSchedule(kernel, run.entries, this.#property, keep);
    keep(yield* recording(kernel, new Follower(kernel, choices)));
    const { entries, findings } = this.#best.run;
    this.#diagnosis = yield* diagnose(model, entries, findings[0] as Finding);
    return this.trace();
  }

  *scenarioAndSchedule(): Work<Trace> {
    yield* upTo(BUDGET, this.#scenario());
    return yield* this.schedule();
  }

  /** Cuts the scenario down by delta debugging (Zeller and Hildebrandt, 2002), one dimension after another. */
  *#scenario(): Work<void> {
    do while (yield* this.#pass(false));
    while (yield* this.#pass(true));
  }

  /** Without `searching`, a smaller scenario is tried only with the known schedule, which is far cheaper. */
  *#pass(searching: boolean): Work<boolean> {
    const before = this.#best;
    for (const dimension of DIMENSIONS) {
      const size = (): number => dimension.size(this.#best.model.scenario);
      const halve = (chunk: number): number => (chunk === 1 ? 0 : Math.ceil(chunk / 2));
      for (let chunk = searching ? 1 : size(); chunk > 0; chunk = halve(chunk)) {
        for (let end = size(); end > 0; end = Math.min(end - chunk, size())) {
          const smaller = dimension.without(this.#best.model.scenario, Math.max(end - chunk, 0), end);
          this.#best = (yield* this.#attempt(smaller, searching)) ?? this.#best;
        }
      }
    }
    return this.#best !== before;
  }

  *#attempt(candidate: Scenario, searching: boolean): Work<Case | undefined> {
    const known = this.#best;
    yield COST_TO_COMPILE_A_PART * (known.model.env.hosts.size + known.model.env.servers.size);
    const scenario = validated(candidate, known.model);
    if (!scenario) return undefined;
    const model = compile(scenario, { ...known.model.options, stepping: searching ? 'auto' : 'direct' });
    const followed = yield* witness(
      model.kernel,
      new Follower(model.kernel, choicesOf(known.run.entries)),
      this.#property,
    );
    if (followed || !searching) return followed && { model, run: followed };
    const becomesFew = model.env.servers.size <= FEW_SERVERS && known.model.env.servers.size > FEW_SERVERS;
    const usual = Math.floor(STEPS_TO_SEARCH_A_CANDIDATE / Math.max(estimatedSteps(model), 60));
    for (let run = 0; run < (becomesFew ? RUNS_WITHOUT_A_BYSTANDER : usual); run++) {
      const pilot = (): Pilot => new Sampler(model, STRATEGIES.portfolio, 0, run);
      if ((yield* playing(model.kernel, pilot(), this.#property)).findings.length === 0) continue;
      return { model, run: (yield* witness(model.kernel, pilot(), this.#property)) as Recording };
    }
    return undefined;
  }
}

export interface Shrunk {
  readonly trace: Trace;
  /** Whether a limit ended the work. The trace is then the best so far, and has no diagnosis. */
  readonly cutShort: boolean;
}

async function shrunk(shrinker: Shrinker, work: Work<Trace>, limits: Limits): Promise<Shrunk> {
  const trace = await within(limits, work);
  return { trace: trace ?? shrinker.trace(), cutShort: !trace };
}

/** The run of a pilot up to its violation, as it is. This costs about two runs. */
export function unshrunk(original: Model, pilotFor: PilotMaker, property: string): Trace {
  return new Shrinker(original, pilotFor, property).trace();
}

/** Shrinks the violation that a pilot runs into, in schedule only, and diagnoses what is left. */
export function minimiseSchedule(
  original: Model,
  pilotFor: PilotMaker,
  property: string,
  limits: Limits = {},
): Promise<Shrunk> {
  const shrinker = new Shrinker(original, pilotFor, property);
  return shrunk(shrinker, shrinker.schedule(), limits);
}

/** The same, in scenario as well. */
export function minimise(
  original: Model,
  pilotFor: PilotMaker,
  property: string,
  limits: Limits = {},
): Promise<Shrunk> {
  const shrinker = new Shrinker(original, pilotFor, property);
  return shrunk(shrinker, shrinker.scenarioAndSchedule(), limits);
}

/** `minimise` with no limits, for a caller that cannot wait for a promise. */
export function minimiseSync(original: Model, pilotFor: PilotMaker, property: string): Trace {
  return toEnd(new Shrinker(original, pilotFor, property).scenarioAndSchedule());
}
