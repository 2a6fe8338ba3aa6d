// Decides what a change did to one property.

import { isDeepStrictEqual } from 'node:util';
import { A_COUNTED_FAILURE, A_DRIVER_FAILURE, A_MOVE_THAT_ENDS_EARLY } from '../../properties/invariants/needs.ts';
import { searchWhole } from '../check/replay.ts';
import { requestsOf } from '../scenario/requests.ts';
import { Follower } from '../search/follow.ts';
import { choicesOf, playing, type Recording, recording } from '../search/record.ts';
import { witness } from '../search/shrink.ts';
import { type Limits, type Work, within } from '../search/work.ts';
import { Cases, causeText } from './causes.ts';
import { type Both, bySide, type Example, OTHER, SIDES, type Side, type SideName } from './side.ts';
import { steered } from './steer.ts';

export type ChangeKind = 'opened' | 'closed' | 'kept' | 'undecided';

export interface Change {
  readonly kind: ChangeKind;
  readonly property: string;
  /** The side whose violation is told. */
  readonly side: SideName;
  /** An unmet goal has none. */
  readonly example?: Example;
  /** Whether every interleaving of the side without it was covered. */
  readonly proved?: boolean;
  /** Set if the other side violates the property too, for another cause. */
  readonly cause?: string;
  /** Why it is undecided, or why the causes of a kept one are. */
  readonly reason?: string;
}

export interface Sides extends Both<Side> {
  /** Why the runs after the change say nothing of placement, if that is so. */
  readonly empty: string | undefined;
}

const IF_ONLY_ON = { before: 'closed', after: 'opened' } as const;

const whyCutShort = ({ signal }: Limits): string =>
  signal?.aborted ? 'the comparison was interrupted' : 'the time ran out';

/** Some properties judge how a mishap is handled. To prevent the mishap is a cure, unless it was taken out of the scenario. */
const MISHAPS = [...A_COUNTED_FAILURE, A_DRIVER_FAILURE, A_MOVE_THAT_ENDS_EARLY].flatMap(({ lack, facts }) =>
  facts ? lack : [],
);

function hasSameTrials(sides: Sides): boolean {
  const { before, after } = bySide((name) => {
    const { hosts, servers, groups, steps, faults } = sides[name].model.scenario;
    return { hosts, servers, groups, faults, requests: steps.flatMap(requestsOf) };
  });
  return isDeepStrictEqual(before, after);
}

/** Why finding nothing on this side would be no news. A change that makes a property matter does open its violation. */
function whyBlind(sides: Sides, name: SideName, property: string): string | undefined {
  const side = sides[name];
  if (side.kindOf(property) !== sides[OTHER[name]].kindOf(property))
    return `${name} the change no plugin defines such a property. Give its plugin to both sides`;
  if (side.stopped || name === 'before') return side.stopped;
  // A plugin's rule decides which hosts could take a server, so one that refuses too much makes every failure look needed.
  if (property === 'no-needless-failure' && sides.before.hasCleanRun && !side.hasCleanRun)
    return sides.empty ?? 'after the change every run leaves a server in ERROR, and before it some left none';
  const [idle] = side.unexercisedAmong([property]);
  const isPrevented = idle && MISHAPS.includes(idle.reason) && hasSameTrials(sides);
  return (
    sides.empty ?? (idle && !isPrevented ? `after the change it had nothing to act on, as ${idle.reason}` : undefined)
  );
}

function* recordingsOf(side: Side, property: string, examples: readonly Example[]): Work<Recording[]> {
  const model = side.checking(property);
  const runs: Recording[] = [];
  for (const { pilotFor } of examples) runs.push(yield* recording(model.kernel, pilotFor(model), property));
  return runs;
}

interface Sought {
  readonly example?: Example;
  readonly proved: boolean;
}

/** Looks on a side whose search found nothing: along the other's violating runs, near them, and then everywhere. */
function* seekViolation(side: Side, other: Side, property: string): Work<Sought> {
  const model = side.checking(property);
  const runs = yield* recordingsOf(other, property, other.examplesOf(property));
  let found: Recording | undefined;
  for (const pilot of steered(model, runs)) found ??= yield* witness(model.kernel, pilot(), property);
  const { choices, complete } = found
    ? { choices: choicesOf(found.entries), complete: false }
    : yield* searchWhole(model, [property]);
  const example: Example | undefined = choices && {
    runs: side.sampled.runs,
    pilotFor: ({ kernel }) => new Follower(kernel, choices),
  };
  return { example, proved: complete };
}

function* meetsWhenSteered(side: Side, other: Side, goal: string): Work<boolean> {
  const model = side.checking(goal);
  for (const pilot of steered(model, yield* recordingsOf(other, goal, other.examplesOf(goal))))
    if ((yield* playing(model.kernel, pilot())).goalsMet.length > 0) return true;
  return false;
}

/** A goal is violated by the side on which no run meets it. */
async function changesOfGoal(sides: Sides, property: string, limits: Limits): Promise<Change[]> {
  const unmet = SIDES.filter((name) => sides[name].kindOf(property) === 'goal' && !sides[name].meets(property));
  const name = unmet.at(-1);
  if (!name) return [];
  const [side, other] = [sides[name], sides[OTHER[name]]];
  const change = { property, side: name };
  const reason =
    side.stopped ?? (other.kindOf(property) === 'goal' ? undefined : whyBlind(sides, other.name, property));
  if (reason) return [{ ...change, kind: 'undecided', reason }];
  if (unmet.length === 2) return [{ ...change, kind: 'kept' }];
  const isMet = side.isComplete ? false : await within(limits, meetsWhenSteered(side, other, property));
  if (isMet === undefined) return [{ ...change, kind: 'undecided', reason: whyCutShort(limits) }];
  return isMet ? [] : [{ ...change, kind: IF_ONLY_ON[name], proved: side.isComplete }];
}

/** Both sides violate the property. It is kept unless they have no cause in common. */
function* changesOfCause(sides: Sides, property: string, examples: Both<readonly Example[]>): Work<Change[]> {
  const cases = bySide((name) => new Cases(sides[name], property));
  for (const name of SIDES) yield* cases[name].gather(examples[name]);
  const changes: Change[] = [];
  const lacked = new Set<Example>();
  for (const name of SIDES) {
    const other = cases[OTHER[name]];
    for (const found of yield* other.lackedOf(cases[name])) {
      const reason = whyBlind(sides, OTHER[name], property);
      const kind = reason ? 'undecided' : IF_ONLY_ON[name];
      changes.push({ kind, property, side: name, example: found.example, cause: causeText(found, other), reason });
      lacked.add(found.example);
    }
  }
  const common = cases.after.known.filter((each) => cases.before.has(each));
  const shared = common.find(({ example }) => !lacked.has(example)) ?? common[0];
  const isReplaced = !shared && SIDES.every((name) => changes.some(({ side }) => side === name));
  const example = shared?.example ?? examples.after[0];
  return isReplaced ? changes : [...changes, { kind: 'kept', property, side: 'after', example }];
}

export async function changesOf(sides: Sides, property: string, limits: Limits): Promise<Change[]> {
  const examplesOn = (side: Side): Example[] => (side.kindOf(property) === 'rule' ? side.examplesOf(property) : []);
  const examples = { before: examplesOn(sides.before), after: examplesOn(sides.after) };
  const name = SIDES.find((each) => examples[each].length > 0);
  if (!name) return changesOfGoal(sides, property, limits);
  const other = sides[OTHER[name]];
  if (examples[other.name].length === 0) {
    const isSettled = other.isComplete || other.kindOf(property) !== 'rule';
    const sought = isSettled ? { proved: true } : await within(limits, seekViolation(other, sides[name], property));
    if (!sought?.example) {
      const change = { property, side: name, example: examples[name][0] };
      const reason = whyBlind(sides, other.name, property) ?? (sought ? undefined : whyCutShort(limits));
      if (reason) return [{ ...change, kind: 'undecided', reason }];
      return [{ ...change, kind: IF_ONLY_ON[name], proved: sought?.proved }];
    }
    examples[other.name] = [sought.example];
  }
  const changes = await within(limits, changesOfCause(sides, property, examples));
  if (changes) return changes;
  const reason = `${whyCutShort(limits)} before they were compared`;
  return [{ kind: 'kept', property, side: 'after', example: examples.after[0], reason }];
}
