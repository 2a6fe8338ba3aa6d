import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import { unknownName } from '../base/suggest.ts';
import { describeUnexercised, type Unexercised } from '../check/exercise.ts';
import type { Exhaustion } from '../check/exhaust.ts';
import { type Find, reportFinds, shareOf } from '../check/findings.ts';
import { deadlineOf, type SearchSettings } from '../check/sample.ts';
import { type CheckViolation, type Saving, unmetGoal } from '../check/violations.ts';
import { compile, type Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { invariantsAnd } from '../cloud/properties.ts';
import { assumptionsFor } from '../scenario/ignored.ts';
import type { Limits } from '../search/work.ts';
import type { Trace } from '../trace/trace.ts';
import { type Change, type ChangeKind, changesOf, type Sides } from './changes.ts';
import { type ChangedOutcome, outcomesLacked, outcomesOn, type UndecidedOutcome } from './outcomes.ts';
import { type Both, bySide, OTHER, SIDES, type Side, type SideName, searchSides } from './side.ts';
import { showsChange } from './story.ts';

export interface ComparedViolation extends CheckViolation {
  /** The side whose run the explanation and the trace show. */
  readonly side: SideName;
  /** How many sampled runs violated the property, for any cause. `null` if it is not checked, or is a `sometimes`. */
  readonly runs_violating: Both<number | null>;
  /** Whether it was shown to be opened or closed by covering every interleaving. */
  readonly proved: boolean;
  /** What sets it apart, if the other side violates the same property for another cause. */
  readonly cause: string | null;
  /** Why it is undecided, or why the causes of a kept one are. */
  readonly reason: string | null;
}

interface SideReport {
  readonly scenario: string;
  /** Those that were sampled, also before a proof. */
  readonly runs: number;
  /** Those of them that ended with a server in ERROR, or `null` if there were too many outcomes to tell. */
  readonly runs_with_error: number | null;
  readonly distinct_outcomes: number;
  /** Those that were checked. */
  readonly properties: readonly string[];
  readonly unexercised: readonly Unexercised[];
  readonly assumptions: readonly string[];
  readonly exhaustive?: Exhaustion;
}

export interface CompareReport extends Both<SideReport>, Readonly<Record<ChangeKind, readonly ComparedViolation[]>> {
  /** Why it cannot be said that nothing opened, or that what is gone was cured. `null` if it can, or if one did open. */
  readonly no_verdict: string | null;
  readonly outcomes: {
    /** The most frequent first. */
    readonly gained: readonly ChangedOutcome[];
    readonly lost: readonly ChangedOutcome[];
    /** Those that only one side reached, but too seldom to tell from chance. */
    readonly undecided: readonly UndecidedOutcome[];
  };
  readonly seed: number;
  readonly seconds: number;
  readonly interrupted: boolean;
}

interface CompareSettings extends Omit<SearchSettings, 'shard'>, Saving {
  readonly properties?: readonly string[];
}

/** Of the time, for each side's search. The rest is for steering and shrinking. */
const SHARES = { sample: 0.25, proof: 0.4 };

/** Each side is checked for all that either would be, as far as it knows the property. */
function modelsOf(loaded: Both<LoadedScenario>, named: readonly string[] | undefined): Both<Model> {
  const known = bySide((name) => [...PROPERTY_NAMES, ...loaded[name].plugins.used.properties]);
  const all = new Set([...known.before, ...known.after]);
  const unknown = named?.find((name) => !all.has(name));
  if (unknown !== undefined) throw new InputError(unknownName('property', unknown, all));
  const wanted =
    named ??
    Object.values(loaded).flatMap(({ scenario, plugins }) => [
      ...invariantsAnd(scenario, scenario.expect),
      ...plugins.used.properties,
    ]);
  return bySide((name) => {
    const { scenario, plugins } = loaded[name];
    return compile(scenario, { plugins, properties: known[name].filter((each) => wanted.includes(each)) });
  });
}

/** Shrinks, explains and saves each. */
async function reportChanges(
  sides: Sides,
  changes: readonly Change[],
  saving: Saving,
  limits: Limits,
): Promise<Record<ChangeKind, ComparedViolation[]>> {
  const finds = changes.flatMap(({ kind, property, side, example, cause }): Find[] => {
    const { model } = sides[side];
    const isOwn = (kind === 'opened' || kind === 'closed') && cause === undefined;
    const accepts = isOwn ? (trace: Trace) => showsChange(trace, model, sides[OTHER[side]].model) : undefined;
    return example ? [{ property, model, accepts, ...example }] : [];
  });
  const told = await reportFinds(finds, saving, limits);
  const lists: Record<ChangeKind, ComparedViolation[]> = { opened: [], closed: [], kept: [], undecided: [] };
  for (const { kind, property, side, example, proved = false, cause = null, reason = null } of changes) {
    const { sampled, model } = sides[side];
    const violation = (example && told.shift()) ?? unmetGoal(property, sampled.runs, model.scenario.expect);
    const runs_violating = bySide((name) => sides[name].runsViolating(property));
    lists[kind].push({ ...violation, side, runs_violating, proved, cause, reason });
  }
  return lists;
}

function reportSide(side: Side): SideReport {
  const { model, sampled, exhausted } = side;
  const outcomes = [...outcomesOn(side).values()];
  const withError = outcomes.filter(({ outcome }) =>
    Object.values(outcome.servers).some(({ status }) => status === 'ERROR'),
  );
  return {
    scenario: model.scenario.name,
    runs: sampled.runs,
    runs_with_error: sampled.unlistedRuns > 0 ? null : withError.reduce((sum, { count }) => sum + count, 0),
    distinct_outcomes: outcomes.length,
    properties: model.properties,
    unexercised: side.unexercisedAmong(model.properties.filter((name) => side.examplesOf(name).length === 0)),
    assumptions: assumptionsFor(model.scenario),
    ...(exhausted && { exhaustive: exhausted.exhaustion }),
  };
}

function whyIdle({ properties, unexercised }: SideReport): string | undefined {
  if (properties.length === 0) return 'after the change no plugin defines a property that was asked for';
  if (unexercised.length < properties.length) return undefined;
  return `after the change no checked property had anything to act on: ${describeUnexercised(unexercised)}`;
}

export async function compareScenarios(
  loaded: Both<LoadedScenario>,
  settings: CompareSettings = {},
): Promise<CompareReport> {
  const started = performance.now();
  const limits = { signal: settings.signal, deadline: deadlineOf(settings) };
  const models = modelsOf(loaded, settings.properties);
  const share = settings.exhaustive ? SHARES.proof : SHARES.sample;
  const searched = await searchSides(models, settings, (limits.deadline - performance.now()) * share);
  const { before, after } = searched;
  const sides = { before, after, empty: after.stopped ? undefined : await after.whyEmpty(before, limits) };

  const changes: Change[] = [];
  const steering = shareOf(limits, 2);
  for (const property of new Set(SIDES.flatMap((name) => models[name].properties)))
    changes.push(...(await changesOf(sides, property, steering)));
  const gained = await outcomesLacked(before, after, shareOf(limits, 3));
  const lost = await outcomesLacked(after, before, shareOf(limits, 2));
  const lists = await reportChanges(sides, changes, settings, limits);
  for (const name of SIDES) loaded[name].plugins.verify();

  const reports = bySide((name) => reportSide(sides[name]));
  const interrupted = settings.signal?.aborted ?? false;
  const [undecided] = lists.undecided;
  const doubt =
    before.stopped ??
    after.stopped ??
    sides.empty ??
    (undecided && `${undecided.property} is undecided`) ??
    (lists.closed.length > 0 ? undefined : whyIdle(reports.after)) ??
    (interrupted ? 'the comparison was interrupted' : null);
  return {
    ...reports,
    no_verdict: lists.opened.length > 0 ? null : doubt,
    ...lists,
    outcomes: { gained: gained.outcomes, lost: lost.outcomes, undecided: [...gained.undecided, ...lost.undecided] },
    seed: settings.seed ?? 1,
    seconds: Math.round(performance.now() - started) / 1000,
    interrupted,
  };
}
