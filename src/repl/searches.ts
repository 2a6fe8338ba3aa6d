import { planSurvey } from '../cloud/budget.ts';
import { outcomeOf } from '../cloud/outcome.ts';
import { outcomeLine } from '../report/outcome.ts';
import { counted } from '../report/words.ts';
import { type Played, play } from '../search/play.ts';
import { Sampler } from '../search/sampler.ts';
import { bursts } from '../search/strategies/bursts.ts';
import { pos } from '../search/strategies/pos.ts';
import { random } from '../search/strategies/random.ts';
import type { Strategy } from '../search/strategy.ts';
import type { Moment } from './moment.ts';

const RUNS_WHEN_SMALL = 5_000;
const MOST_LISTED = 30;

/** The strategies that need not have seen the run from its start. */
const midRun: Strategy = (dice, terrain) => dice.pick([bursts, bursts, pos, random])(dice, terrain);

export function runsFrom({ model }: Moment): number {
  return planSurvey(model, {}, RUNS_WHEN_SMALL).runs;
}

const samplerFrom = ({ model }: Moment, run: number): Sampler => new Sampler(model, midRun, 1, run);

function sampleFrom(start: Moment, run: number): Played {
  return play(start.model.kernel, samplerFrom(start, run), { from: start.world.draft() });
}

/** The moment of a violation that can still follow. Without a name, one of any property that has not broken yet. */
export function findFrom(start: Moment, property: string | undefined): Moment | undefined {
  const isWanted = (found: { property: string }): boolean =>
    property === undefined
      ? !start.findings.some((known) => known.property === found.property)
      : found.property === property;
  const runs = runsFrom(start);
  for (let run = 0; run < runs; run++) {
    const finding = sampleFrom(start, run).findings.find(isWanted);
    if (finding) return start.following(samplerFrom(start, run), finding.step);
  }
  return undefined;
}

export function outcomeLinesFrom(start: Moment): string[] {
  const runs = runsFrom(start);
  const counts = new Map<string, number>();
  for (let run = 0; run < runs; run++) {
    const text = JSON.stringify(outcomeOf(start.model.kernel.view(sampleFrom(start, run).world)));
    counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const listed = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_LISTED);
  return [
    ...listed.map(([text, count]) => `${String(count).padStart(7)}  ${outcomeLine(JSON.parse(text))}`),
    `${counted(counts.size, 'outcome')} in ${counted(runs, 'run')} from step ${start.step}. Others may exist.`,
  ];
}
