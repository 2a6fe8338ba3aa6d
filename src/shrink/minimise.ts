import { InputError } from '../base/errors.ts';
import { compile, estimatedSteps, type Model } from '../cloud/compile.ts';
import { traceOf } from '../cloud/tracing.ts';
import { toScenario } from '../scenario/load.ts';
import type { Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import { type Finding, type Pilot, play } from '../search/play.ts';
import { STRATEGIES } from '../search/portfolio.ts';
import { choicesOf, type Entry, record } from '../search/record.ts';
import { Sampler } from '../search/sampler.ts';
import { shrinkSchedule, witness } from '../search/shrink.ts';
import type { Trace } from '../trace/trace.ts';
import { diagnose } from './diagnose.ts';
import { DIMENSIONS, tidy } from './smaller-scenarios.ts';

/** Work is counted in steps, not time, so that a violation shrinks to the same trace on every machine. */
const MAX_STEPS = 3_000_000;
const STEPS_TO_SEARCH_A_CANDIDATE = 6_000;
/** A bystander can make a race likelier without being part of it. The table makes a long search without it cheap. */
const RUNS_WITHOUT_A_BYSTANDER = 3_000;
const FEW_SERVERS = 3;

interface Case {
  readonly model: Model;
  readonly entries: readonly Entry[];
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

/** Cuts a scenario down by delta debugging (Zeller and Hildebrandt, 2002), one dimension after another. */
class ScenarioShrinker {
  best: Case;
  readonly #property: string;
  #stepsLeft = MAX_STEPS;

  constructor(start: Case, property: string) {
    this.best = start;
    this.#property = property;
  }

  /** Without `searching`, a smaller scenario is tried only with the known schedule, which is far cheaper. */
  pass(searching: boolean): boolean {
    const before = this.best;
    for (const dimension of DIMENSIONS) {
      const size = (): number => dimension.size(this.best.model.scenario);
      const halve = (chunk: number): number => (chunk === 1 ? 0 : Math.ceil(chunk / 2));
      for (let chunk = searching ? 1 : size(); chunk > 0; chunk = halve(chunk)) {
        for (let end = size(); end > 0 && this.#stepsLeft > 0; end = Math.min(end - chunk, size())) {
          const smaller = dimension.without(this.best.model.scenario, Math.max(end - chunk, 0), end);
          this.best = this.#attempt(smaller, searching) ?? this.best;
        }
      }
    }
    return this.best !== before;
  }

  #attempt(candidate: Scenario, searching: boolean): Case | undefined {
    const scenario = validated(candidate, this.best.model);
    if (!scenario) return undefined;
    const model = compile(scenario, { ...this.best.model.options, stepping: searching ? 'auto' : 'direct' });
    const steps = estimatedSteps(model);
    const becomesFew = model.env.servers.size <= FEW_SERVERS && this.best.model.env.servers.size > FEW_SERVERS;
    const usual = becomesFew ? RUNS_WITHOUT_A_BYSTANDER : Math.floor(STEPS_TO_SEARCH_A_CANDIDATE / Math.max(steps, 60));
    const runs = searching ? usual : 0;
    for (let run = -1; run < runs; run++) {
      this.#stepsLeft -= steps + scenario.hosts.length + scenario.servers.length;
      const pilot = (): Pilot =>
        run < 0
          ? new Follower(model.kernel, choicesOf(this.best.entries))
          : new Sampler(model, STRATEGIES.portfolio, 0, run);
      if (play(model.kernel, pilot(), { until: this.#property }).findings.length === 0) continue;
      return { model, entries: witness(model.kernel, pilot(), this.#property) as Entry[] };
    }
    return undefined;
  }
}

function witnessed(original: Model, pilotFor: (model: Model) => Pilot, property: string): Case {
  const model = compile(original.scenario, { ...original.options, properties: [property] });
  const entries = witness(model.kernel, pilotFor(model), property);
  if (entries) return { model, entries };
  model.options.plugins?.verify();
  throw new Error(`the run that violated ${property} did not do so again`);
}

function withShortestSchedule({ model, entries }: Case, property: string): Trace {
  const { kernel } = model;
  const recording = record(kernel, new Follower(kernel, shrinkSchedule(kernel, entries, property)));
  return traceOf(model, recording, diagnose(model, recording.entries, recording.findings[0] as Finding));
}

/** Shrinks the violation that a pilot runs into, in schedule only, and diagnoses what is left. */
export function minimiseSchedule(original: Model, pilotFor: (model: Model) => Pilot, property: string): Trace {
  return withShortestSchedule(witnessed(original, pilotFor, property), property);
}

/** The same, in scenario as well. */
export function minimise(original: Model, pilotFor: (model: Model) => Pilot, property: string): Trace {
  const shrinker = new ScenarioShrinker(witnessed(original, pilotFor, property), property);
  do while (shrinker.pass(false));
  while (shrinker.pass(true));
  const { model, entries } = shrinker.best;
  const smallest = { ...model, options: original.options };
  return minimiseSchedule(smallest, ({ kernel }) => new Follower(kernel, choicesOf(entries)), property);
}
