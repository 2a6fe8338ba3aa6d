// Whether a trace's violation happens on a real Nova.

import { isDeepStrictEqual } from 'node:util';
import { wrapped } from '../base/layout.ts';
import { type Difference as Departure, type Followed, type FollowOptions, follow } from '../bridge/follow.ts';
import type { Nova } from '../bridge/nova.ts';
import { scenarioFor, withheldAssumptions } from '../bridge/support.ts';
import { type Difference, firstDifference, whyDiverged } from '../check/divergence.ts';
import { hasFixAmong, modelForTrace, type ReplayReport, rerun, searchWhole } from '../check/replay.ts';
import { violationsOf } from '../check/run.ts';
import type { Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Violation } from '../kernel/system.ts';
import { releaseOf } from '../nova/releases.ts';
import type { ReplayStatus } from '../report/replay-status.ts';
import type { Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import { choicesOf, type Recording, record } from '../search/record.ts';
import { toEnd } from '../search/work.ts';
import { type Cure, Experiments } from '../shrink/experiments.ts';
import { liveOutcome } from '../trace/live-outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { explainOnNova, type Steered } from './explain.ts';
import { whyNotRun } from './not-run.ts';

type OpenedTrace = Pick<LoadedScenario, 'scenario' | 'plugins'> & { readonly trace: Trace };

/** A run of the model to steer Nova through. */
type Course = Pick<Steered, 'model' | 'recording'>;

/** How much of the way to the first difference a further run follows, before it goes on in a seeded order. */
const NEARBY = [1, 1, 0.5];
const SAMPLED = 1;

/** Before Placement and alternates a boot takes other steps, which no Nova that runs has. */
function hasTodaysFlow({ release }: Scenario): boolean {
  return releaseOf(release).has.alternates;
}

/** The trace as today's model of its own release runs it, to the end. */
class OwnCourse implements Course {
  readonly model: Model;
  readonly recording: Recording;
  readonly followed: Parameters<typeof firstDifference>[0];

  constructor(opened: OpenedTrace) {
    const { trace } = opened;
    this.model = modelForTrace(opened, trace);
    const follower = new Follower(this.model.kernel, trace.choices);
    this.recording = record(this.model.kernel, follower);
    this.followed = { recorded: trace, now: traceOf(this.model, this.recording), takenAt: follower.takenAt };
  }

  /** The trace's step at or after one of this run, or one more than it has. */
  stepInTrace(step: number): number {
    const { recorded, takenAt } = this.followed;
    return ([...takenAt].find(([, now]) => now >= step - 1)?.[0] ?? recorded.choices.length) + 1;
  }

  /** Where today's model leaves the trace, a Nova that follows the model leaves it too. */
  firstDifference(difference: Departure | null): Difference | null {
    const ofModel = firstDifference(this.followed);
    const step = difference ? this.stepInTrace(difference.step) : Infinity;
    if (!difference || step > this.followed.recorded.choices.length) return ofModel;
    return ofModel && ofModel.step < step ? ofModel : { step, recorded: difference.model, now: difference.nova };
  }
}

/** A run of that Nova's model with the recorded violation, or else the one that comes closest to the trace. */
function recastCourse(nova: Nova, opened: OpenedTrace): Course {
  const { trace, plugins } = opened;
  const model = modelForTrace({ scenario: scenarioFor(nova.version, opened), plugins }, trace);
  const { status, recording } = rerun(model, trace);
  // A replay gives up when most steps are gone, as they are in another flow.
  const wanted = status === 'diverged' ? trace.violations.map(({ property }) => property) : [];
  const found = wanted.length > 0 ? toEnd(searchWhole(model, wanted)).choices : undefined;
  return { model, recording: record(model.kernel, new Follower(model.kernel, found ?? choicesOf(recording.entries))) };
}

/** A difference of state counts only if it lasts, so a violation that Nova does not share may be the first sign. */
function departureIn({ recording, followed: { difference, findings } }: Steered): Departure | null {
  const missed = recording.findings.find(({ property }) => !findings.some((own) => own.property === property));
  if (!missed || (difference && difference.step <= missed.step)) return difference;
  return { step: missed.step, model: missed.message, nova: `${missed.property} holds` };
}

function isSameCourse(one: Course, other: Course): boolean {
  const [first, second] = [one, other].map(({ model, recording }) => [model.env.quirks, choicesOf(recording.entries)]);
  return isDeepStrictEqual(first, second);
}

function curesOf({ model, recording }: Course, property: string): Cure[] {
  const run = new Experiments(model, recording, property);
  return run.isShort ? toEnd(run.cures()) : [];
}

/** If that release has a fix of the recorded run, the quirk by which the recast run breaks the property all the same. */
function otherQuirkIn(recast: Course, own: Course, isRecorded: (violation: Violation) => boolean): string | undefined {
  const [recorded, found] = [own, recast].map(({ recording }) => recording.findings.find(isRecorded));
  if (!recorded || !found) return undefined;
  const cures = curesOf(own, recorded.property);
  if (!hasFixAmong(recast.model, cures)) return undefined;
  const others = curesOf(recast, found.property).map(({ setting }) => setting);
  return cures.some(({ setting }) => others.includes(setting)) ? undefined : others[0];
}

/** Why a trace without a violation is not reproduced, if there is a reason. */
function whyNotAsRecorded({ followed }: Steered, own: OwnCourse, difference: Difference | null): string | undefined {
  const { finished, properties, choices, outcome } = own.followed.recorded;
  const isWithin = (step: number): boolean => finished || own.stepInTrace(step) <= choices.length;
  const broken = followed.findings.find(({ property, step }) => properties.includes(property) && isWithin(step));
  if (broken) return `${broken.property} is violated on Nova`;
  const ended = liveOutcome(followed.outcome, own.followed.recorded.options);
  if (finished) return isDeepStrictEqual(ended, outcome) ? undefined : 'Nova ends in another outcome';
  if (!hasTodaysFlow(own.model.scenario)) return 'the trace stops midway through steps that this Nova does not have';
  return difference ? 'Nova departs before the trace stops' : undefined;
}

function whyNotRunIn(runs: readonly Followed[], own: OwnCourse): string | undefined {
  const moves = runs.flatMap(({ run }) => run.log);
  const hasBuilt = moves.some((move) => move.kind === 'release' && move.gate.call === 'rpc build_and_run_instance');
  return whyNotRun(own.followed, { outcomes: runs.map(({ outcome }) => outcome), hasBuilt });
}

/** `mostLines` is how many steps the explanation may tell. */
export async function replayOnNova(nova: Nova, opened: OpenedTrace, mostLines?: number): Promise<ReplayReport> {
  const { trace } = opened;
  const isRecorded = ({ property }: Violation): boolean => trace.violations.some((old) => old.property === property);
  const shows = ({ followed }: Steered): boolean => followed.findings.some(isRecorded);
  const runs: Followed[] = [];
  const steer = async ({ model, recording }: Course, options?: FollowOptions): Promise<Steered> => {
    const followed = await follow(nova, model, recording, options);
    runs.push(followed);
    return { model, recording, followed, steps: options?.steps };
  };

  const own = new OwnCourse(opened);
  const isOwn = hasTodaysFlow(own.model.scenario);
  const first = await steer(isOwn ? own : recastCourse(nova, opened));
  const difference = departureIn(first);
  const first_difference = isOwn
    ? own.firstDifference(difference)
    : difference && { step: difference.step, recorded: difference.model, now: difference.nova };
  const report = (steered: Steered, status: Pick<ReplayStatus, 'status'> & Partial<ReplayStatus>): ReplayReport => {
    const findings = steered.followed.findings.toSorted((a, b) => Number(isRecorded(b)) - Number(isRecorded(a)));
    const recurring = findings.find(isRecorded);
    const explanation = recurring ? explainOnNova(nova.version, steered, recurring, mostLines) : null;
    opened.plugins.verify();
    return {
      ...{ status: status.status, searched: status.searched ?? null, reason: status.reason ?? null },
      nova: nova.version,
      recast: steered.model === own.model ? null : steered.model.scenario.release,
      outcome: steered.followed.outcome,
      violations: violationsOf({ findings }),
      first_difference,
      explanation,
      assumptions: withheldAssumptions(scenarioFor(nova.version, opened)),
    };
  };

  if (trace.violations.length === 0) {
    const reason = whyNotAsRecorded(first, own, first_difference);
    return report(first, reason ? { status: 'diverged', reason } : { status: 'reproduced' });
  }
  if (shows(first)) return report(first, { status: 'reproduced' });

  // Further runs start from the one that comes closest: that in which a model has the violation.
  let closest = first;
  const recast = isOwn ? recastCourse(nova, opened) : undefined;
  const otherQuirk = recast && otherQuirkIn(recast, own, isRecorded);
  if (!otherQuirk && recast?.recording.findings.some(isRecorded) && !isSameCourse(recast, own)) {
    closest = await steer(recast);
    if (shows(closest)) return report(closest, { status: 'reproduced' });
  }
  const lost = whyDiverged(own.followed, own.model);
  if (lost) return report(first, { status: 'diverged', reason: lost });
  const shared = (departureIn(closest)?.step ?? closest.recording.steps) - 1;
  for (const [index, share] of [...NEARBY, ...Array<number>(SAMPLED).fill(0)].entries()) {
    const other = await steer(closest, { steps: Math.floor(shared * share), seed: index + 2 });
    if (shows(other)) return report(other, { status: 'reproduced' });
  }
  const reason = whyNotRunIn(runs, own);
  const searched = {
    nearby: runs.length - 1 - SAMPLED,
    sampled: SAMPLED,
    complete: false,
    ...(otherQuirk && { other_quirk: otherQuirk }),
  };
  return report(first, reason ? { status: 'diverged', reason } : { status: 'fixed', searched });
}

/** Which run Nova was steered through, and where it left it. */
export function courseLines({ nova, recast, first_difference: difference }: ReplayReport, trace: Scenario): string[] {
  const isOwn = hasTodaysFlow(trace);
  const recasting = isOwn
    ? `The recorded order does not show it on Nova ${nova}, so this is a run of the ${recast} model.`
    : `The trace is of ${trace.release}, where a boot takes other steps, so Nova ${nova} follows a run of the ${recast} model.`;
  const course = isOwn ? 'the trace' : 'that run';
  return [
    ...(recast === null ? [] : wrapped(recasting)),
    ...(difference
      ? [
          `Nova ${nova} first departs from ${course} at step ${difference.step}.`,
          `  recorded: ${difference.recorded}`,
          `  now:      ${difference.now}`,
        ]
      : [`Nova ${nova} took every step of ${course}.`]),
  ];
}
