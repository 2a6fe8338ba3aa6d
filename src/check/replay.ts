import { isDeepStrictEqual } from 'node:util';
import { compile, type Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { invariantsAnd } from '../cloud/properties.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Choice } from '../kernel/choice.ts';
import type { Violation } from '../kernel/system.ts';
import { explain } from '../report/explain.ts';
import type { ReplayStatus } from '../report/replay-status.ts';
import { assumptionsFor } from '../scenario/ignored.ts';
import { Follower } from '../search/follow.ts';
import { findNearby, runsNear } from '../search/nearby.ts';
import { type Recording, recording } from '../search/record.ts';
import { witness } from '../search/shrink.ts';
import { toEnd, type Work } from '../search/work.ts';
import { diagnose } from '../shrink/diagnose.ts';
import { type Cure, Experiments } from '../shrink/experiments.ts';
import { type Effort, type Sought, seek } from '../shrink/seek.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Diagnosis, Trace } from '../trace/trace.ts';
import { type Difference, firstDifference, whyDiverged } from './divergence.ts';
import { violationsOf } from './run.ts';

export interface ReplayReport extends ReplayStatus {
  /** On real Nova, its version, such as `26.2.2`. */
  readonly nova?: string;
  /** On real Nova, the release whose model gave the run that is reported, or `null` if it is the trace's own run. */
  readonly recast?: string | null;
  readonly outcome: Outcome;
  readonly violations: readonly Violation[];
  /** The first step that went otherwise than recorded, or `null`. */
  readonly first_difference: Difference | null;
  /** The story of the recorded violation, if it happened again. */
  readonly explanation: string | null;
  /** What is taken for granted of the release and of what is not modelled, as sentences. */
  readonly assumptions: readonly string[];
}

interface Rerun extends ReplayStatus, Pick<ReplayReport, 'first_difference'> {
  /** If the recorded violation is still there, a run that shows it. */
  readonly recording: Recording;
}

const BEFORE_FIXED: Effort = { exhaustiveBudget: 100_000, sampleBudget: 1_000_000, mostRuns: 2_000 };

/** The races of a corpus share their model, and so the search of its whole scenario. */
const searches = new WeakMap<Model, Map<string, Sought>>();

export function* searchWhole(model: Model, wanted: readonly string[]): Work<Sought> {
  const properties = wanted.filter((name) => model.properties.includes(name));
  const known = searches.get(model) ?? new Map<string, Sought>();
  const sought =
    known.get(properties.join()) ??
    (yield* seek(compile(model.scenario, { ...model.options, properties }), BEFORE_FIXED));
  searches.set(model, known.set(properties.join(), sought));
  return sought;
}

/** A diagnosis comes from experiments on the model, which therefore had the violation as well. */
function whyOnlyNovaKnows({ nova, diagnosis }: Trace): string | undefined {
  if (nova === undefined || diagnosis) return undefined;
  return `it was found on Nova ${nova} and the model does not show it, so only --nova can tell whether it is fixed`;
}

/** Follows a trace's choices by what they mean. If its violation does not come up, searches nearby and then everywhere. */
export function* rerunning(model: Model, recorded: Trace): Work<Rerun> {
  const { kernel } = model;
  const wanted = recorded.violations.map(({ property }) => property);
  const follower = new Follower(kernel, recorded.choices, { finish: recorded.finished });
  const run = yield* recording(kernel, follower);
  const followed = { recorded, now: traceOf(model, run), takenAt: follower.takenAt };
  const base = { searched: null, reason: null, first_difference: firstDifference(followed), recording: run };
  if (wanted.length === 0) {
    const broken = run.findings.find(({ property }) => recorded.properties.includes(property));
    if (!broken && isDeepStrictEqual(followed.now.outcome, recorded.outcome)) return { status: 'reproduced', ...base };
    const reason = broken ? `${broken.property} is now violated` : 'the run ends in another outcome';
    return { status: 'diverged', ...base, reason };
  }
  const recurs = ({ findings }: Recording): boolean => findings.some(({ property }) => wanted.includes(property));
  if (recurs(run)) return { status: 'reproduced', ...base };
  const whole = recorded.finished ? run : yield* recording(kernel, new Follower(kernel, recorded.choices));
  let choices: readonly Choice[] | undefined = recurs(whole)
    ? recorded.choices
    : yield* findNearby(model, recorded.choices, wanted);
  if (!choices) {
    const reason = whyDiverged(followed, model) ?? whyOnlyNovaKnows(recorded);
    if (reason) return { status: 'diverged', ...base, reason };
    const { complete, runs: sampled, choices: found } = yield* searchWhole(model, wanted);
    if (!found)
      return { status: 'fixed', ...base, searched: { nearby: runsNear(recorded.choices), sampled, complete } };
    choices = found;
  }
  return { status: 'reproduced', ...base, recording: yield* recording(kernel, new Follower(kernel, choices)) };
}

export const rerun = (model: Model, recorded: Trace): Rerun => toEnd(rerunning(model, recorded));

/** It checks the invariants as well as what the trace did, so that a fix that breaks another does not go unseen. */
export function modelForTrace(
  { scenario, plugins }: Pick<LoadedScenario, 'scenario' | 'plugins'>,
  trace: Trace,
): Model {
  const properties = [...invariantsAnd(scenario, trace.properties), ...plugins.used.properties];
  return compile(scenario, { plugins, properties, ...trace.options });
}

const curesIn = ({ cures, jointCure = [] }: Diagnosis): Cure[] => [...cures, ...jointCure];

/** A trace that was not shrunk has no diagnosis, so its own scenario is asked. */
function recordedCures(model: Model, recorded: Trace): Cure[] {
  if (recorded.diagnosis) return curesIn(recorded.diagnosis);
  const property = recorded.violations[0]?.property;
  if (property === undefined || isDeepStrictEqual(model.scenario, recorded.scenario)) return [];
  const own = compile(recorded.scenario, model.options);
  const run = toEnd(witness(own.kernel, new Follower(own.kernel, recorded.choices), property));
  return run ? toEnd(new Experiments(own, run, property).firstCure()) : [];
}

export function hasFixAmong({ env }: Model, cures: readonly Cure[]): boolean {
  const quirks = new Map<string, unknown>(Object.entries(env.quirks));
  return cures.some(({ setting, value }) => quirks.get(setting) === value);
}

/** If the model has a fix of the recorded run, the quirk by which this run breaks the property all the same. */
function otherQuirkIn(model: Model, recorded: Trace, now: Diagnosis): string | undefined {
  const quirk = curesIn(now).find(({ setting }) => setting in model.env.quirks)?.setting;
  return quirk && hasFixAmong(model, recordedCures(model, recorded)) ? quirk : undefined;
}

export function replayOnModel(model: Model, recorded: Trace): ReplayReport {
  const { first_difference, recording: played, ...status } = rerun(model, recorded);
  const isRecorded = ({ property }: Violation): boolean => recorded.violations.some((old) => old.property === property);
  const run = {
    ...played,
    findings: played.findings.toSorted((a, b) => Number(isRecorded(b)) - Number(isRecorded(a))),
  };
  const recurring = run.findings.find(isRecorded);
  const now = traceOf(model, run, recurring && toEnd(diagnose(new Experiments(model, run, recurring.property))));
  model.options.plugins?.verify();
  const explanation = recurring ? explain(now) : null;
  const otherQuirk = now.diagnosis && otherQuirkIn(model, recorded, now.diagnosis);
  return {
    ...status,
    ...(otherQuirk && { other_quirk: otherQuirk }),
    outcome: now.outcome,
    violations: violationsOf(run),
    first_difference,
    explanation,
    assumptions: assumptionsFor(model.scenario),
  };
}
