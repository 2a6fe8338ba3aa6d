import type { Choice } from '../kernel/choice.ts';
import { QUIRK_VALUES, type Quirks } from '../placement/quirks.ts';
import { Follower } from '../search/follow.ts';
import type { Finding } from '../search/play.ts';
import { decisiveRaces } from '../search/races.ts';
import { choicesOf, type Entry } from '../search/record.ts';
import { witness } from '../search/shrink.ts';
import type { Diagnosis } from '../trace/trace.ts';
import { compile, type Model } from './model.ts';

/** Replays on more than this many steps would make the experiments slower than the search. */
const MAX_DIAGNOSED_STEPS = 3_000;

/** The same choices with each thread run to its end before the next begins, phase by phase. */
function serialised(choices: readonly Choice[]): Choice[] {
  let threads = new Map<string, Choice[]>();
  const phases = [threads];
  for (const choice of choices) {
    if (choice.kind === 'rest') {
      threads = new Map();
      phases.push(threads);
    }
    threads.set(choice.thread, [...(threads.get(choice.thread) ?? []), choice]);
  }
  return phases.flatMap((phase) => [...phase.values()].flat());
}

function violates({ kernel }: Model, choices: readonly Choice[], property: string, serial = false): boolean {
  return witness(kernel, new Follower(kernel, choices, { serial }), property) !== undefined;
}

function curingQuirks(model: Model, choices: readonly Choice[], property: string): Diagnosis['cures'] {
  const { scenario, env } = model;
  return (Object.keys(QUIRK_VALUES) as (keyof Quirks)[]).flatMap((quirk) => {
    // Only a move towards the last value, which is the fix, counts as a cure.
    const value = QUIRK_VALUES[quirk].at(-1) as string | boolean;
    if (env.quirks[quirk] === value) return [];
    const changed = { ...scenario, quirks: { ...scenario.quirks, [quirk]: value } };
    return violates(compile(changed, { ...model.options, stepping: 'direct' }), choices, property)
      ? []
      : [{ quirk, value }];
  });
}

/** Finds out what a violation depends on, by replaying the run with one thing changed at a time. */
export function diagnose(model: Model, entries: readonly Entry[], finding: Finding): Diagnosis | undefined {
  if (entries.length > MAX_DIAGNOSED_STEPS) return undefined;
  const choices = choicesOf(entries);
  const races = decisiveRaces(model.kernel, entries, finding, ({ step }) => step.facts.length > 0);
  return {
    needsRace: !violates(model, serialised(choices), finding.property, true),
    races: races.map(({ first, second, staleRead }) => ({ first: first + 1, second: second + 1, staleRead })),
    cures: curingQuirks(model, choices, finding.property),
  };
}
