// Searches the model for a run that explains what Nova did. A step of the model covers a stretch of Nova's log and
// may take effect anywhere in it, so this is a check of linearizability (Herlihy and Wing, 1990).

import { isDeepStrictEqual } from 'node:util';
import { compile, type Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Key } from '../kernel/keys.ts';
import type { Move } from '../kernel/pending.ts';
import { Handler } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import type { Outcome } from '../trace/outcome.ts';
import { actionOf } from './actions.ts';
import { describeCells } from './cell-text.ts';
import { type Difference, stepText } from './follow.ts';
import type { Move as NovaMove } from './run.ts';
import { Log, type Progress, type Span, take } from './spans.ts';

interface Retraced {
  /** The whole run, or as far as the search came. */
  readonly choices: readonly Choice[];
  /** `null` if the run was found, or if the search ran out of budget. */
  readonly difference: Difference | null;
  readonly isUndecided?: boolean;
}

const MOST_STATES = 100_000;

function isPrivate({ pending }: Move, step: Step): boolean {
  const isOwn = ({ family, label }: Key): boolean => family instanceof Handler && label === pending.to;
  const touched = step.reads.slice(0, step.modelReads);
  return pending.options.length === 1 && pending.kind === 'delivery' && touched.every(isOwn);
}

/** `cells` tells what Nova's cells hold at the end, as `describeCells` does. */
export function retrace(
  given: Model,
  moves: readonly NovaMove[],
  outcome: Outcome,
  cells: ReadonlyMap<string, string> = new Map(),
): Retraced {
  const model = compile(given.scenario, { ...given.options, stepping: 'table' });
  const { kernel } = model;
  const log = new Log(model.env, moves);
  const visited = new Set<string>();
  const path: Choice[] = [];
  let furthest: Retraced = { choices: [], difference: null };
  const stuck = (modelSays: string, nova: string): false => {
    if (path.length >= furthest.choices.length) {
      furthest = { choices: [...path], difference: { step: path.length + 1, model: modelSays, nova } };
    }
    return false;
  };

  function search(world: World, progress: Progress, clock: number): boolean {
    if (world.finished) {
      const view = kernel.view(world);
      const ending = outcomeOf(view);
      if (!isDeepStrictEqual(ending, outcome))
        return stuck(`it ends as ${JSON.stringify(ending)}`, `Nova ends as ${JSON.stringify(outcome)}`);
      const [subject, text] = [...describeCells(view)].find(([each, text]) => cells.get(each) !== text) ?? [];
      return subject === undefined || stuck(`at the end ${text}`, `on Nova ${cells.get(subject)}`);
    }
    const cursors = [...progress.places.values()].map(({ real, cursor }) => `${real} ${cursor}`).sort();
    const key = `${world.fingerprintHigh} ${world.fingerprintLow} ${clock} ${cursors}`;
    if (visited.has(key) || visited.size >= MOST_STATES) return false;
    visited.add(key);
    const ways = [];
    const overdue = [];
    for (const move of kernel.moves(world)) {
      const { world: after, step } = kernel.step(world, move);
      const choice = choiceOf(move, move.pending.background ? world.background : world.pending);
      const taken = take(log, progress, move, step);
      if ('nova' in taken) {
        if (!taken.isFatal) continue;
        stuck(stepText(model, { choice, step }), `Nova has ${taken.nova}`);
        // Nothing that others do gets this actor past a call that Nova did not make, or made too long ago.
        if (move.pending.options.length === 1 && actionOf(model.env, move, step).kind !== 'reply') return false;
      } else if (taken.to >= clock)
        ways.push({ after, choice, taken, pending: move.pending, isPrivate: isPrivate(move, step) });
      else if (move.option.budget === undefined) overdue.push({ choice, step, pending: move.pending });
    }
    // An item can be overdue in one option only: a spawn that fails lasts longer than one that succeeds.
    const open = new Set(ways.map(({ pending }) => pending));
    const missed = overdue.find(({ pending }) => !open.has(pending));
    if (missed) return path.length > furthest.choices.length && stuck(stepText(model, missed), 'Nova did that earlier');
    // A step that touches only its own handler commutes with all others, so its place needs no search.
    const own = ways.find(({ isPrivate }) => isPrivate);
    const timeOf = ({ best, from }: Span): number => best ?? from;
    return (own ? [own] : ways)
      .sort((a, b) => timeOf(a.taken) - timeOf(b.taken))
      .some(({ after, choice, taken }) => {
        path.push(choice);
        if (search(after, { places: taken.places, used: taken.used }, own ? clock : Math.max(clock, taken.from)))
          return true;
        path.pop();
        return false;
      });
  }

  if (search(kernel.begin(), { places: new Map(), used: new Map() }, 0)) return { choices: path, difference: null };
  if (visited.size >= MOST_STATES) return { ...furthest, difference: null, isUndecided: true };
  const difference = {
    step: furthest.choices.length + 1,
    model: 'no order of its steps fits',
    nova: 'Nova took them in some order',
  };
  return { ...furthest, difference: furthest.difference ?? difference };
}
