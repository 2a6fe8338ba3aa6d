// Takes one side through what the other found, so that the luck of a sample does not show as a change.

import type { Model } from '../cloud/compile.ts';
import { alignedChoices } from '../search/align.ts';
import { Follower } from '../search/follow.ts';
import { Detour, runsNear } from '../search/nearby.ts';
import type { Pilot } from '../search/play.ts';
import { choicesOf, type Recording } from '../search/record.ts';

export type PilotMaker = () => Pilot;

/** The run itself on another model: by the names of its steps, and then by what they did. */
export function following({ kernel }: Model, run: Recording): PilotMaker[] {
  return [() => new Follower(kernel, choicesOf(run.entries)), () => new Follower(kernel, alignedChoices(kernel, run))];
}

/** Schedules that leave one of the runs for a while, since a change can move a race without closing it. */
export function near(model: Model, runs: readonly Recording[]): PilotMaker[] {
  const schedules = runs.map(({ entries }) => choicesOf(entries));
  return Array.from(
    { length: schedules[0] ? runsNear(schedules[0]) : 0 },
    (_, index) => () => new Detour(model, schedules[index % schedules.length] ?? [], index),
  );
}

export function steered(model: Model, runs: readonly Recording[]): PilotMaker[] {
  return [...runs.flatMap((run) => following(model, run)), ...near(model, runs)];
}
