import { wrapped } from '../base/layout.ts';
import { counted } from '../base/words.ts';
import type { CheckReport } from '../check/check.ts';
import { describeUnexercised } from '../check/exercise.ts';
import type { Exhaustion } from '../check/exhaust.ts';
import type { OutcomesReport } from '../check/outcomes.ts';
import { STOPS } from '../check/verdict.ts';
import { whyNoProof } from '../report/no-proof.ts';
import { novaLines } from '../report/nova-check.ts';
import { countedOutcomes } from '../report/outcome-text.ts';
import { statusText } from '../report/replay-status.ts';
import { EXIT } from './output.ts';

const MOST_LISTED = 60;

type Search = Pick<OutcomesReport, 'interrupted' | 'exhaustive' | 'shard'>;

function exhaustionLines(
  { stopped_by, bounds, collision_chance, preemptions }: Exhaustion,
  { shard }: Search,
): string[] {
  if (stopped_by !== null)
    return [`The exhaustive search ${STOPS[stopped_by]} before it was complete, so it proves nothing.`];
  const chance = `The chance that a fingerprint collision hid a state is ${collision_chance.toExponential(0)}.`;
  const limit = preemptions === undefined ? '' : ` with at most ${counted(preemptions, 'preemption')}`;
  const part = shard ? " of this shard's part" : '';
  return wrapped(`Every interleaving${limit}${part} was covered, within these bounds: ${bounds}. ${chance}`);
}

function scopeLines(search: Search): string[] {
  const { interrupted, exhaustive, shard } = search;
  const ending = interrupted ? ['The search was interrupted.'] : [];
  return [
    ...(exhaustive ? exhaustionLines(exhaustive, search) : ending),
    ...(shard
      ? [`This is shard ${shard.index} of ${shard.count}. "novarace merge" joins the shards' --json reports.`]
      : []),
  ];
}

const memoryLines = ({ exhaustive }: Search): string[] =>
  exhaustive?.stopped_by === 'memory' ? ['--memory MEGABYTES sets how much it may use.'] : [];

function coverageLine(report: CheckReport): string {
  const { runs, runs_counted, states, exhaustive, reached } = report;
  const sampledStates = `about ${counted(states, 'distinct state')}${runs_counted < runs ? ` in the first ${runs_counted}` : ''}`;
  const parts = exhaustive
    ? [counted(states, 'stored state'), counted(runs, 'final state')]
    : [
        `${counted(runs, 'run')}${report.nova ? ` on Nova ${report.nova}` : ''} with seed ${report.seed}`,
        ...(runs_counted > 0 ? [sampledStates] : []),
      ];
  const happened = (count: number, noun: string): string =>
    exhaustive ? `${count > 0 ? 'some' : 'no'} ${noun}s` : counted(count, noun);
  parts.push(
    counted(report.distinct_outcomes, 'outcome'),
    happened(reached.conflicts, 'claim conflict'),
    happened(reached.reschedules, 'reschedule'),
  );
  return `Covered in ${report.seconds.toFixed(1)} s: ${parts.join(', ')}.`;
}

function verdictLine({ verdict, no_verdict, violations, exhaustive, properties, unexercised }: CheckReport): string {
  const exercised = properties.filter((name) => !unexercised.some(({ property }) => property === name));
  if (verdict === 'proved') return `Proved: ${exercised.join(', ')}.`;
  if (verdict !== 'violated' && no_verdict !== null) return `No verdict: ${no_verdict}.`;
  if (verdict !== 'violated') return `No violation found. ${whyNoProof(exhaustive)}, so this is no proof.`;
  const found = violations.map(
    ({ property, expected, runs_to_find }) =>
      `${property} (${expected ? 'expected' : 'not expected'}${exhaustive ? '' : `, run ${runs_to_find}`})`,
  );
  return `Violated: ${found.join(', ')}.`;
}

/** The bounds of a complete search have said them already. */
function assumptionLines({ assumptions, exhaustive }: Pick<OutcomesReport, 'assumptions' | 'exhaustive'>): string[] {
  return assumptions.length === 0 || exhaustive?.stopped_by === null ? [] : wrapped(assumptions.join(' '));
}

export function checkLines(report: CheckReport): string[] {
  const { verdict, no_verdict, unexercised } = report;
  // That line has said how the search ended.
  const saidNoVerdict = verdict !== 'violated' && no_verdict !== null;
  const isPass = verdict !== 'violated' && no_verdict === null;
  return [
    ...report.violations.flatMap(({ explanation }) => [explanation, '']),
    ...wrapped(verdictLine(report)),
    ...(isPass && unexercised.length > 0 ? wrapped(`Nothing to act on: ${describeUnexercised(unexercised)}.`) : []),
    ...report.corpus.map((race) => `Saved race ${race.trace}: ${statusText(race)}.`),
    ...novaLines(report).flatMap((line) => wrapped(line)),
    ...report.missing.map((property) => `Expected a violation of ${property}, but found none.`),
    ...(saidNoVerdict ? [] : scopeLines(report)),
    ...memoryLines(report),
    ...assumptionLines(report),
    coverageLine(report),
  ];
}

export function outcomesLines(report: OutcomesReport): string[] {
  const { outcomes, runs, unlisted_runs, exhaustive, complete } = report;
  const more = outcomes.length - MOST_LISTED;
  const total = `${counted(outcomes.length, 'outcome')} in ${counted(runs, exhaustive ? 'final state' : 'run')}.`;
  return [
    ...countedOutcomes(outcomes.slice(0, MOST_LISTED)),
    ...(more > 0 ? [`... and ${more} more; --json has them all`] : []),
    ...(unlisted_runs > 0 ? [`The list is full: ${counted(unlisted_runs, 'run')} ended in yet other ways.`] : []),
    ...scopeLines(report),
    ...memoryLines(report),
    ...assumptionLines(report),
    `${total} ${complete ? 'There are no others. The' : 'Others may exist, and the'} counts are not production rates.`,
  ];
}

export function searchExitCode({ interrupted, exhaustive }: Search): number {
  return interrupted || exhaustive?.stopped_by ? EXIT.noVerdict : EXIT.asExpected;
}

export function checkExitCode(report: CheckReport): number {
  if (report.no_verdict !== null) return EXIT.noVerdict;
  const isAsExpected = report.missing.length === 0 && report.violations.every(({ expected }) => expected);
  return isAsExpected ? EXIT.asExpected : EXIT.violation;
}
