import { compile, type Model } from '../cloud/compile.ts';
import type { Choice } from '../kernel/choice.ts';
import { LIMITS } from '../scenario/limits.ts';
import { ReducedSearch } from '../search/exhaustive/reduced.ts';
import { choicesAlong, type Observer } from '../search/exhaustive/search.ts';
import { STRATEGIES } from '../search/portfolio.ts';
import { choicesOf, playing, READS_A_STEP, recording } from '../search/record.ts';
import { Sampler } from '../search/sampler.ts';
import { upTo, type Work } from '../search/work.ts';

export interface Sought {
  /** Those of a violating run, if one was found. */
  readonly choices?: readonly Choice[];
  /** Whether every interleaving was covered. */
  readonly complete: boolean;
  /** How many were sampled. */
  readonly runs: number;
}

export interface Effort {
  readonly exhaustiveBudget: number;
  readonly sampleBudget: number;
  readonly mostRuns: number;
}

const STEPS_BETWEEN_PAUSES = 100;
/** That of `check` by default, so that this finds whatever the first runs of a check would. */
const SEED = 1;

function* exhaustively(model: Model): Work<Sought> {
  const { kernel } = compile(model.scenario, { ...model.options, stepping: 'table', maxTableNodes: Infinity });
  let choices: Choice[] | undefined;
  let cost = 0;
  const observer: Observer = {
    sawStep({ violations, reads }, path) {
      cost += reads.length / READS_A_STEP;
      if (violations.some(({ isGoal }) => !isGoal)) choices ??= choicesAlong(kernel, path());
    },
    sawEnd() {},
  };
  const search = new ReducedSearch(kernel, observer, { maxSteps: LIMITS.stepsPerRun });
  for (; !search.advance(STEPS_BETWEEN_PAUSES) && !choices; cost = 0) yield STEPS_BETWEEN_PAUSES + cost;
  return { choices, complete: !choices, runs: 0 };
}

/** Looks for a violation of a model's properties: in every interleaving if the effort allows, and else in a sample. */
export function* seek(model: Model, { exhaustiveBudget, sampleBudget, mostRuns }: Effort): Work<Sought> {
  const { kernel } = model;
  const settled = kernel.system.incremental ? undefined : yield* upTo(exhaustiveBudget, exhaustively(model));
  if (settled) return settled;
  let runs = 0;
  function* sampled(): Work<Choice[] | undefined> {
    for (; runs < mostRuns; runs++) {
      const pilot = (): Sampler => new Sampler(model, STRATEGIES.portfolio, SEED, runs);
      const [finding] = (yield* playing(kernel, pilot())).findings;
      if (finding) return choicesOf((yield* recording(kernel, pilot(), finding.property)).entries);
    }
    return undefined;
  }
  const choices = yield* upTo(sampleBudget, sampled());
  return { choices, complete: false, runs };
}
