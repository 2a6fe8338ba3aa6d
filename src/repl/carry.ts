// Carries a run over to a model with other settings, and says what became of it.

import { isDeepStrictEqual } from 'node:util';
import { counted } from '../base/words.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { type Choice, findPending } from '../kernel/choice.ts';
import type { Move } from '../kernel/pending.ts';
import type { World } from '../kernel/world.ts';
import type { Scenario } from '../scenario/types.ts';
import { alignedChoices } from '../search/align.ts';
import { Follower } from '../search/follow.ts';
import { changeLines, differences, stepLine, violationLine } from './format.ts';
import { Position } from './position.ts';

const MOST_TOLD = 10;

/** A step by its words, or else by its message. The worker that takes one is an option only if there are several. */
function told({ says, choice }: Position): string {
  const { thread, kind, what, from, to, option } = choice as Choice;
  return JSON.stringify([thread, says.length > 0 ? says.map(({ text }) => text) : [kind, what, from, to ?? option]]);
}

/** The steps of one run that are not told in the other, as often as that is so. */
function onlyIn(one: Position, other: Position): Position[] {
  const left = new Map<string, number>();
  for (const step of other.history()) left.set(told(step), (left.get(told(step)) ?? 0) + 1);
  return one.history().filter((step) => {
    const count = left.get(told(step)) ?? 0;
    left.set(told(step), count - 1);
    return count <= 0;
  });
}

/** Takes the steps that apply just as they are, and no others. */
function strictly(model: Model, choices: readonly Choice[]): Position {
  const left = choices.slice(1).values();
  const next = (world: World): Move | undefined => {
    for (let choice = left.next().value; choice; choice = left.next().value) {
      const pending = findPending(choice, [...model.kernel.due(world), ...world.background]);
      const option =
        pending && model.kernel.optionsOf(world, pending).find(({ label }) => label === (choice.option ?? ''));
      if (pending && option) return { pending, option };
    }
    return undefined;
  };
  return Position.first(model).following({ next });
}

/** Of three ways to follow a run, takes that which gets as far in the scenario, loses least and adds least. */
export function replayedOn(old: Position, scenario: Scenario): Position {
  const model = compile(scenario, old.model.options);
  const choices = old.choices();
  const strict = strictly(model, choices);
  if (strict.step === old.step) return strict;
  const byDeeds = old.guarded(() => alignedChoices(model.kernel, old.recording()));
  const { rests } = old.world;
  const ranked = [strict, Position.replaying(model, choices), Position.replaying(model, byDeeds)]
    .map((run) => ({ run, distance: Math.abs(run.world.rests - rests), lost: onlyIn(old, run).length }))
    .sort((a, b) => a.distance - b.distance || a.lost - b.lost || a.run.step - b.run.step);
  return ranked[0]?.run ?? strict;
}

const isSameRequest = (a: Choice | undefined, b: Choice | undefined): boolean =>
  a?.kind === b?.kind && a?.what === b?.what && a?.thread === b?.thread && a?.fault === b?.fault;

/** The run on a changed model. Going back keeps the change, and still undoes the requests that were made by hand. */
export function carriedOver(old: Position, scenario: Scenario): Position {
  const now = replayedOn(old, scenario);
  const made = old.way().findLast(({ model, cameFrom }) => cameFrom && cameFrom.model.scenario !== model.scenario);
  const before = made?.cameFrom;
  if (!made || !before || !isDeepStrictEqual(scenario.steps, old.model.scenario.steps)) return now;
  const namesakes = (run: Position): Position[] =>
    run.history().filter(({ choice }) => isSameRequest(choice, made.choice));
  const arrival = namesakes(now)[namesakes(made).length - 1];
  if (!arrival) return now;
  const { steps, faults } = before.model.scenario;
  const keepsFaults = isDeepStrictEqual(scenario.faults, old.model.scenario.faults);
  const earlier = carriedOver(before, { ...scenario, steps, faults: keepsFaults ? faults : scenario.faults });
  return arrival
    .reachedFrom(earlier)
    .following(new Follower(now.model.kernel, now.choices(arrival.step), { finish: false }));
}

function stepLines(title: string, steps: readonly Position[]): string[] {
  if (steps.length === 0) return [];
  const telling = steps.filter(({ says }) => says.some(({ weight }) => weight !== 'routine'));
  const told = (telling.length > 0 ? telling : steps).slice(0, MOST_TOLD);
  const folded = steps.length - told.length;
  return [title, ...told.map(stepLine), ...(folded > 0 ? [`       (${counted(folded, 'other step')} folded)`] : [])];
}

export function carryLines(old: Position, now: Position): { readonly lines: string[]; readonly isSame: boolean } {
  const [gone, come] = [onlyIn(old, now), onlyIn(now, old)];
  const lacking = (one: Position, other: Position): Position['findings'] =>
    one.findings.filter(({ property }) => !other.findings.some((each) => each.property === property));
  const changes = [
    ...stepLines('These no longer happen:', gone),
    ...stepLines('These are new:', come),
    ...changeLines(differences(old.outcome(), now.outcome())),
    ...lacking(old, now).map(({ property }) => `${property} is no longer violated on the way here.`),
    ...lacking(now, old).map(violationLine),
  ];
  const isSame = changes.length === 0;
  const summary =
    gone.length === 0
      ? `All ${old.step} steps so far still apply.`
      : `Of the ${counted(old.step, 'step')} so far, ${old.step - gone.length} still apply.`;
  return { lines: isSame && old.step === 1 ? [] : [summary, ...changes], isSame };
}
