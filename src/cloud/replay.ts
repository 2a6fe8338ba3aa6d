import { isDeepStrictEqual } from 'node:util';
import { PROPERTIES } from '../../properties/index.ts';
import type { Violation } from '../kernel/model.ts';
import { choiceText } from '../report/choices.ts';
import { explain } from '../report/explain.ts';
import { Follower } from '../search/follow.ts';
import { record } from '../search/record.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { diagnose } from './diagnose.ts';
import type { Model } from './model.ts';
import { violationsOf } from './run.ts';
import { traceOf } from './tracing.ts';

export interface ReplayReport {
  readonly status: 'reproduced' | 'fixed' | 'diverged';
  readonly outcome: Outcome;
  readonly violations: readonly Violation[];
  /** The first step that went otherwise than recorded, or `null`. */
  readonly first_difference: { readonly step: number; readonly recorded: string; readonly now: string } | null;
  /** The story of the recorded violation, if it happened again. */
  readonly explanation: string | null;
}

function stepText({ choices, events }: Trace, index: number): string {
  const choice = choices[index];
  if (!choice) return 'the run has ended';
  const says = events[index]?.says?.map(({ text }) => text).join('; ');
  return says || choiceText(choice);
}

function firstDifference(recorded: Trace, now: Trace): ReplayReport['first_difference'] {
  const index = recorded.choices.findIndex(
    (choice, at) => !isDeepStrictEqual(choice, now.choices[at]) || stepText(recorded, at) !== stepText(now, at),
  );
  return index < 0 ? null : { step: index + 1, recorded: stepText(recorded, index), now: stepText(now, index) };
}

/** A clean run says little if the trace is cut short, a request is missing, or most of the recorded steps never came up. */
function stillApplies({ choices, violations }: Trace, passedOver: ReadonlySet<number>): boolean {
  const steps = violations[0]?.step ?? choices.length;
  const missed = choices.slice(0, steps).filter((_, index) => passedOver.has(index));
  return steps <= choices.length && missed.length <= steps / 2 && !missed.some(({ kind }) => kind === 'request');
}

export function replayOnModel(model: Model, recorded: Trace): ReplayReport {
  const follower = new Follower(model.kernel, recorded.choices, { finish: recorded.finished });
  const played = record(model.kernel, follower);
  const isRecorded = ({ property }: Violation): boolean =>
    recorded.violations.some((known) => known.property === property);
  const recording = {
    ...played,
    findings: played.findings.toSorted((a, b) => Number(isRecorded(b)) - Number(isRecorded(a))),
  };
  const [first] = recording.findings;
  const now = traceOf(model, recording, first && diagnose(model, recording.entries, first));
  const recurs = now.violations.some(isRecorded);
  const isAsRecorded =
    recorded.violations.length > 0
      ? recurs
      : !now.violations.some(({ property }) => recorded.properties.includes(property)) &&
        isDeepStrictEqual(now.outcome, recorded.outcome);
  const isFixed = recorded.violations.length > 0 && stillApplies(recorded, follower.passedOver);
  return {
    status: isAsRecorded ? 'reproduced' : isFixed ? 'fixed' : 'diverged',
    outcome: now.outcome,
    violations: violationsOf(recording),
    first_difference: firstDifference(recorded, now),
    explanation: recurs ? explain(now) : null,
  };
}

/** What a replay checks: what the trace did, and the invariants, so that a fix that breaks another does not go unseen. */
export function propertiesToReplay({ properties }: Trace): string[] {
  return [
    ...new Set([...properties, ...PROPERTIES.filter(({ kind }) => kind === 'invariant').map(({ name }) => name)]),
  ];
}
