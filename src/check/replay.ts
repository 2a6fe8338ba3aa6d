import { isDeepStrictEqual } from 'node:util';
import { PROPERTIES } from '../../properties/invariants/index.ts';
import { compile, type Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Violation } from '../kernel/system.ts';
import { assumptionsOf } from '../nova/assumptions.ts';
import { choiceText } from '../report/choices.ts';
import { explain } from '../report/explain.ts';
import { Follower } from '../search/follow.ts';
import { findAgain } from '../search/nearby.ts';
import type { Pilot } from '../search/play.ts';
import { type Recording, record } from '../search/record.ts';
import { toEnd } from '../search/work.ts';
import { diagnose } from '../shrink/diagnose.ts';
import { Experiments } from '../shrink/experiments.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { violationsOf } from './run.ts';

export interface ReplayReport {
  /**
   * `reproduced`: the recorded violation happened again, or a run without one ended as recorded. `fixed`: it is gone
   * from the recorded schedule and from those near it. `diverged`: the trace no longer describes this system.
   */
  readonly status: 'reproduced' | 'fixed' | 'diverged';
  readonly outcome: Outcome;
  readonly violations: readonly Violation[];
  /** The first step that went otherwise than recorded, or `null`. */
  readonly first_difference: { readonly step: number; readonly recorded: string; readonly now: string } | null;
  /** The story of the recorded violation, if it happened again. */
  readonly explanation: string | null;
  /** What is taken for granted of the release, as sentences. */
  readonly assumptions: readonly string[];
}

function stepText({ choices, events }: Trace, index: number): string {
  const choice = choices[index];
  if (!choice) return 'the run has ended';
  return events[index]?.says?.map(({ text }) => text).join('; ') || choiceText(choice);
}

function firstDifference(recorded: Trace, now: Trace): ReplayReport['first_difference'] {
  const index = recorded.choices.findIndex(
    (choice, at) => !isDeepStrictEqual(choice, now.choices[at]) || stepText(recorded, at) !== stepText(now, at),
  );
  return index < 0 ? null : { step: index + 1, recorded: stepText(recorded, index), now: stepText(now, index) };
}

/** A clean run says little if the trace is cut short, a request is missing, or most of its steps never came up. */
function stillApplies({ choices, violations }: Trace, passedOver: ReadonlySet<number>, { properties }: Model): boolean {
  const [first] = violations;
  if (!first || first.step > choices.length || !properties.includes(first.property)) return false;
  const missed = choices.slice(0, first.step).filter((_, index) => passedOver.has(index));
  return missed.length <= first.step / 2 && !missed.some(({ kind }) => kind === 'request');
}

interface Rerun extends Pick<ReplayReport, 'status' | 'first_difference'> {
  readonly recording: Recording;
  /** Makes a pilot that runs into the recorded violation, if it is still there. */
  readonly pilotFor?: (model: Model) => Pilot;
}

/** Follows a trace's choices by what they mean, and searches nearby if its violation does not come up. */
export function rerun(model: Model, recorded: Trace): Rerun {
  const wanted = recorded.violations.map(({ property }) => property);
  const follower = new Follower(model.kernel, recorded.choices, { finish: recorded.finished });
  const followed = record(model.kernel, follower);
  const now = traceOf(model, followed);
  const first_difference = firstDifference(recorded, now);
  if (wanted.length === 0) {
    const isClean = !now.violations.some(({ property }) => recorded.properties.includes(property));
    const status = isClean && isDeepStrictEqual(now.outcome, recorded.outcome) ? 'reproduced' : 'diverged';
    return { status, first_difference, recording: followed };
  }
  const pilotFor = findAgain(model, recorded.choices, wanted);
  if (!pilotFor) {
    const status = stillApplies(recorded, follower.passedOver, model) ? 'fixed' : 'diverged';
    return { status, first_difference, recording: followed };
  }
  const recurred = followed.findings.some(({ property }) => wanted.includes(property));
  return {
    status: 'reproduced',
    first_difference,
    pilotFor,
    recording: recurred ? followed : record(model.kernel, pilotFor(model)),
  };
}

/** It checks the invariants as well as what the trace did, so that a fix that breaks another does not go unseen. */
export function modelForTrace(
  { scenario, plugins }: Pick<LoadedScenario, 'scenario' | 'plugins'>,
  trace: Trace,
): Model {
  const builtIn = PROPERTIES.filter(({ name, kind }) => kind === 'invariant' || trace.properties.includes(name));
  const properties = [...builtIn.map(({ name }) => name), ...plugins.used.properties];
  const driverErrors = trace.choices.filter(({ fault }) => fault === 'driver_errors').length;
  return compile(scenario, { plugins, properties, driverErrors });
}

export function replayOnModel(model: Model, recorded: Trace): ReplayReport {
  const { status, first_difference, recording: played } = rerun(model, recorded);
  const isRecorded = ({ property }: Violation): boolean => recorded.violations.some((old) => old.property === property);
  const recording = {
    ...played,
    findings: played.findings.toSorted((a, b) => Number(isRecorded(b)) - Number(isRecorded(a))),
  };
  const recurring = recording.findings.find(isRecorded);
  const now = traceOf(
    model,
    recording,
    recurring && toEnd(diagnose(new Experiments(model, recording, recurring.property))),
  );
  model.options.plugins?.verify();
  const explanation = recurring ? explain(now) : null;
  return {
    status,
    outcome: now.outcome,
    violations: violationsOf(recording),
    first_difference,
    explanation,
    assumptions: assumptionsOf(model.scenario.release),
  };
}
