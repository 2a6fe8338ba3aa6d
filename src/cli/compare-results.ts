import { wrapped } from '../base/layout.ts';
import { counted } from '../base/words.ts';
import { describeUnexercised } from '../check/exercise.ts';
import type { ChangeKind } from '../compare/changes.ts';
import type { ComparedViolation, CompareReport } from '../compare/compare.ts';
import type { ChangedOutcome } from '../compare/outcomes.ts';
import { SIDES, type SideName } from '../compare/side.ts';
import { countedOutcomes } from '../report/outcome-text.ts';
import { EXIT } from './output.ts';

const MOST_LISTED = 8;
const TITLES = { opened: 'Opened', closed: 'Closed', kept: 'Kept', undecided: 'Undecided' } as const;
const KINDS = Object.keys(TITLES) as ChangeKind[];

const figure = (count: number): string => count.toLocaleString('en-US');

function frequencyText(report: CompareReport, { runs_violating }: ComparedViolation): string {
  const parts = SIDES.flatMap((side) => {
    const count = runs_violating[side];
    return count === null ? [] : `${figure(count)} of ${counted(report[side].runs, 'run')} ${side}`;
  });
  return parts.length > 0 ? `It was violated in ${parts.join(', and in ')}.` : '';
}

function basisText(kind: ChangeKind, { side, proved, cause, reason, runs_violating }: ComparedViolation): string {
  const other = side === 'before' ? 'after' : 'before';
  if (kind === 'undecided') return `Nothing can be said, since ${reason}.`;
  if (kind === 'kept') {
    const missed = SIDES.filter((each) => runs_violating[each] === 0);
    const found = missed.length > 0 ? `A closer search found it ${missed.join(' and ')} the change all the same.` : '';
    return reason === null ? found : `${found} Its causes may differ, as ${reason}.`.trim();
  }
  if (runs_violating[side] === null)
    return proved
      ? `No interleaving meets it ${side} the change, which is a proof.`
      : `No run met it ${side} the change, even when steered through those that did ${other}. That is no proof.`;
  if (proved) return `No interleaving violates it ${other} the change, which is a proof.`;
  const what = cause === null ? 'It' : 'Those counts are of all its causes. This one';
  return `${what} did not come up ${other} the change, even when steered through this run and near it. That is no proof.`;
}

const nameOf = ({ property, cause }: ComparedViolation): string =>
  cause === null ? property : `${property} (${cause})`;

function outcomeLines(title: string, lacking: SideName, outcomes: readonly ChangedOutcome[]): string[] {
  if (outcomes.length === 0) return [];
  const basis = outcomes[0]?.proved
    ? `No interleaving ends so ${lacking} the change, which is a proof.`
    : `No run ended so ${lacking} the change, even when steered. That is no proof.`;
  const more = outcomes.length - MOST_LISTED;
  return [
    ...wrapped(`${title} ${counted(outcomes.length, 'outcome')}. ${basis}`),
    ...countedOutcomes(outcomes.slice(0, MOST_LISTED)),
    ...(more > 0 ? [`... and ${more} more; --json has them all`] : []),
    '',
  ];
}

function sideLines(report: CompareReport, side: SideName): string[] {
  const { scenario, runs, runs_with_error, distinct_outcomes, exhaustive } = report[side];
  const errors = runs_with_error === null ? '' : `, of which ${figure(runs_with_error)} left a server in ERROR`;
  const found = `${counted(runs, 'run')} with seed ${report.seed}${errors}; ${counted(distinct_outcomes, 'outcome')}.`;
  const proof = exhaustive?.complete
    ? ` Every interleaving was covered, within these bounds: ${exhaustive.bounds}.`
    : '';
  return wrapped(`${side === 'before' ? 'Before' : 'After'}: ${scenario}, ${found}${proof}`);
}

/** What a reader might take to have been compared, although it was not. */
function gapLines({ before, after, outcomes, no_verdict }: CompareReport): string[] {
  const onlyOn = (side: SideName, own: readonly string[], other: readonly string[]): string[] => {
    const names = own.filter((name) => !other.includes(name));
    return names.length > 0 ? [`Checked only ${side} the change: ${names.join(', ')}.`] : [];
  };
  const idle = after.unexercised.filter(
    ({ property }) => !before.unexercised.some((each) => each.property === property),
  );
  const assumptions = new Set([before, after].flatMap((side) => (side.exhaustive?.complete ? [] : side.assumptions)));
  return [
    ...onlyOn('before', before.properties, after.properties),
    ...onlyOn('after', after.properties, before.properties),
    ...(idle.length > 0 && no_verdict === null ? [`Nothing to act on any more: ${describeUnexercised(idle)}.`] : []),
    ...(outcomes.undecided.length > 0
      ? [
          `Only one side reached ${counted(outcomes.undecided.length, 'further outcome')}, which may be chance. More runs can tell.`,
        ]
      : []),
    ...(assumptions.size > 0 ? [[...assumptions].join(' ')] : []),
  ];
}

function verdictLine(report: CompareReport): string {
  const { no_verdict, opened, after, seconds } = report;
  const counts = KINDS.flatMap((kind) =>
    kind === 'undecided' && report[kind].length === 0 ? [] : `${report[kind].length} ${kind}`,
  );
  const { gained, lost, undecided } = report.outcomes;
  const outcomes = `${figure(gained.length)} gained, ${figure(lost.length)} lost${undecided.length > 0 ? `, ${figure(undecided.length)} undecided` : ''}`;
  const isSample = opened.length === 0 && !after.exhaustive;
  const end = no_verdict ? ` No verdict: ${no_verdict}.` : isSample ? ' A sample can miss a violation.' : '';
  return `Compared in ${seconds.toFixed(1)} s. Violations: ${counts.join(', ')}. Outcomes: ${outcomes}.${end}`;
}

/** The stories come first, so that the summary stays on the screen. */
export function compareLines(report: CompareReport): string[] {
  const all = KINDS.flatMap((kind) => report[kind].map((violation) => ({ kind, violation })));
  return [
    ...all.flatMap(({ kind, violation }) => [
      `${TITLES[kind]}, as it happens ${violation.side} the change:`,
      violation.explanation,
      '',
    ]),
    ...outcomeLines('Gained', 'before', report.outcomes.gained),
    ...outcomeLines('Lost', 'after', report.outcomes.lost),
    ...SIDES.flatMap((side) => sideLines(report, side)),
    ...gapLines(report).flatMap((line) => wrapped(line)),
    ...all.flatMap(({ kind, violation }) => {
      const sentences = [frequencyText(report, violation), basisText(kind, violation)].filter(Boolean);
      return wrapped([`${TITLES[kind]}: ${nameOf(violation)}.`, ...sentences].join(' '));
    }),
    ...wrapped(verdictLine(report)),
  ];
}

export function compareExitCode({ opened, no_verdict }: CompareReport): number {
  if (opened.length > 0) return EXIT.violation;
  return no_verdict === null ? EXIT.asExpected : EXIT.noVerdict;
}
