import { InputError } from '../base/errors.ts';
import { counted } from '../base/words.ts';
import { planSample } from '../check/sample.ts';
import type { Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { explain } from '../report/explain.ts';
import { countedOutcomes } from '../report/outcome-text.ts';
import { Follower } from '../search/follow.ts';
import { type Played, play } from '../search/play.ts';
import { Sampler } from '../search/sampler.ts';
import { bursts } from '../search/strategies/bursts.ts';
import { pos } from '../search/strategies/pos.ts';
import { uniform } from '../search/strategies/uniform.ts';
import type { Strategy } from '../search/strategy.ts';
import { estimatedSteps } from '../search/strategy.ts';
import { minimiseSync } from '../shrink/minimise.ts';
import type { Branch } from './open.ts';
import { Position } from './position.ts';

const RUNS_WHEN_SMALL = 5_000;
const MOST_LISTED = 30;

/** The strategies that need not have seen the run from its start. */
const midRun: Strategy = (random, target, id) => random.pick([bursts, bursts, pos, uniform])(random, target, id);
/** Past this only `uniform` is used, as the others look through all that is in flight at each step. */
const MOST_STEPS_FOR_MID_RUN = 20_000;

export function runsFrom({ model, world }: Position): number {
  return world.finished ? 1 : planSample(model, {}, RUNS_WHEN_SMALL).runs;
}

export const samplerOn = (model: Model, run: number): Sampler =>
  new Sampler(model, estimatedSteps(model) > MOST_STEPS_FOR_MID_RUN ? uniform : midRun, 1, run);

function sampleFrom(start: Position, run: number): Played {
  return play(start.model.kernel, samplerOn(start.model, run), { from: start.world.draft() });
}

/** The last violation on the way here, shrunk, as a branch that stands at it. */
export function shrunkFrom(now: Position): Branch & { readonly explanation: string } {
  const { findings, model } = now;
  const property = findings.at(-1)?.property;
  if (!property) throw new InputError('Nothing has been violated on the way here. "find" looks for a violation.');
  const choices = now.choices();
  const trace = minimiseSync(model, ({ kernel }) => new Follower(kernel, choices), property);
  const tip = Position.replaying(Position.first(model).recompile(trace.scenario).model, trace.choices);
  return { now: tip.history()[(trace.violations[0]?.step ?? 0) - 1] ?? tip, tip, explanation: explain(trace) };
}

export function outcomeLinesFrom(start: Position): string[] {
  const runs = runsFrom(start);
  const counts = new Map<string, number>();
  for (let run = 0; run < runs; run++) {
    const text = JSON.stringify(outcomeOf(start.model.kernel.view(sampleFrom(start, run).world)));
    counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const listed = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_LISTED);
  return [
    ...countedOutcomes(listed.map(([text, count]) => ({ outcome: JSON.parse(text), count }))),
    `${counted(counts.size, 'outcome')} in ${counted(runs, 'run')} from step ${start.step}.${start.world.finished ? '' : ' Others may exist.'}`,
  ];
}
