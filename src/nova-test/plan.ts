// Finds the fewest holds with which a test brings about a run's violation.

import { factsOf } from '../../actors/facts.ts';
import { Random } from '../base/random.ts';
import type { Model } from '../cloud/compile.ts';
import type { Violation } from '../kernel/system.ts';
import type { Entry } from '../search/record.ts';
import { Items, isTimeoutPick, nameOf } from './gates.ts';
import { type Cue, type Order, type Performance, type Plan, rehearse } from './rehearse.ts';

const oldestFirst: Order = () => 0;

/** What runs within a turn runs in an order that a test does not control, so a plan must work in several. */
function otherOrders(): Order[] {
  const seeded = [1, 2, 3].map((seed) => new Random(seed, 0));
  return [(count) => count - 1, ...seeded.map((random) => (count: number) => random.below(count))];
}

const isCall = ({ move: { option } }: Entry): boolean =>
  option.message?.type !== 'request' && option.message?.type !== 'start' && option.message?.caller !== undefined;

/** A cast that found its host down. In a test it does so as it is sent. */
const isQueued = ({ step }: Entry): boolean => factsOf(step).some(({ type }) => type === 'castHeld');

/** A cue, and the steps of the run at which Nova would make the calls that it sets off. */
interface Stretch {
  readonly cue: Cue;
  readonly start: number;
  readonly calls: number[];
  /** Its last step. */
  end: number;
}

/** Cuts a run at every request, and at every item that can be held. */
function stretchesOf(model: Model, entries: readonly Entry[]): Stretch[] {
  const items = new Items(model);
  const stretches: Stretch[] = [];
  for (const [index, entry] of entries.entries()) {
    const { pending, option } = entry.move;
    const { kind, thread } = pending;
    const { key, gate } = items.of(pending);
    if (kind === 'request' || kind === 'fault' || (gate && gate.side !== 'unheld' && !isQueued(entry))) {
      // A request that came before its server's id waits for that, at the latest until the rest.
      const isEarly =
        kind === 'request' && entry.step.sent.length + entry.step.queued.length === 0 && entry.step.waiting > 0;
      const start = isEarly
        ? entries.findIndex(({ choice }, at) => at > index && [thread, ''].includes(choice.thread))
        : index;
      stretches.push({ cue: { key: kind === 'fault' ? option.label : key, thread }, start, calls: [], end: start });
    }
    const own = stretches.findLast(({ cue }) => cue.thread === thread);
    if (own && (isCall(entry) || isQueued(entry))) own.calls.push(index);
    if (own && !gate) own.end = Math.max(own.end, index);
    items.sentBy(entry.step);
  }
  return stretches;
}

function preferencesIn(entries: readonly Entry[]): Plan['preferences'] {
  const preferences = new Map<string, string[]>();
  for (const { pending, option } of entries.map(({ move }) => move)) {
    // A test can decide a draw among hosts, but not which of two timeouts comes first.
    if (pending.kind === 'fault' || pending.options.length < 2 || isTimeoutPick(pending)) continue;
    preferences.set(nameOf(pending), [...(preferences.get(nameOf(pending)) ?? []), option.label]);
  }
  return preferences;
}

/**
 * Plans that hold every item that can be held. Nova makes the calls of a stretch in one go, whereas the run may have
 * had other steps between them, so these differ in the step by which each stretch takes its place in the order.
 */
function* fullPlans(model: Model, entries: readonly Entry[]): Generator<Plan> {
  const stretches = stretchesOf(model, entries);
  const preferences = preferencesIn(entries);
  const byCall =
    (order: Order) =>
    ({ start, calls }: Stretch): number =>
      calls[order(calls.length)] ?? start;
  const places = [
    byCall(oldestFirst),
    ({ start }: Stretch) => start,
    ({ end }: Stretch) => end,
    ...otherOrders().map(byCall),
  ];
  for (const place of places) {
    const placed = stretches.map((stretch) => ({ cue: stretch.cue, at: place(stretch) }));
    yield { cues: placed.sort((a, b) => a.at - b.at).map(({ cue }) => cue), preferences };
  }
}

/** Without one preference, or without one cue, whose thread then goes on earlier or begins its last turn later. */
function* simpler({ cues, preferences }: Plan, index: number): Generator<Plan> {
  const cue = cues[index];
  if (cue) {
    yield { cues: cues.toSpliced(index, 1), preferences };
    const earlier = cues.findLastIndex(({ thread }, at) => at < index && thread === cue.thread);
    if (earlier >= 0) yield { cues: cues.with(index, cues[earlier] as Cue).toSpliced(earlier, 1), preferences };
  } else {
    yield { cues, preferences: new Map([...preferences].toSpliced(index - cues.length, 1)) };
  }
}

const sizeOf = ({ cues, preferences }: Plan): number => cues.length + preferences.size;

const scriptOf = ({ turns, symptom }: Performance): string =>
  JSON.stringify([
    turns.map(({ cue, holds }) => [cue.key, holds.map((hold) => `${hold.cue.key} ${hold.occurrence}`).sort()]),
    symptom.operands,
  ]);

/**
 * `cured` are models with a fix that made the violation go away. A plan that violates the property in one of them has
 * drifted to another race, and its test would outlive the fix.
 */
export function planTest(
  model: Model,
  entries: readonly Entry[],
  goal: Violation,
  cured: readonly Model[],
): Performance | undefined {
  for (const full of fullPlans(model, entries)) {
    const performance = reduced(model, full, goal, cured);
    if (performance) return performance;
  }
  return undefined;
}

function reduced(model: Model, full: Plan, goal: Violation, cured: readonly Model[]): Performance | undefined {
  const cures = cured.filter((fixed) => !rehearse(fixed, full, goal, oldestFirst));
  const attempt = (plan: Plan): Performance | undefined => {
    const first = rehearse(model, plan, goal, oldestFirst);
    if (!first || cures.some((fixed) => rehearse(fixed, first.plan, goal, oldestFirst))) return undefined;
    const agrees = (order: Order): boolean => {
      const other = rehearse(model, first.plan, goal, order);
      return other !== undefined && scriptOf(other) === scriptOf(first);
    };
    return otherOrders().every(agrees) ? first : undefined;
  };

  let best = attempt(full);
  for (let size = Infinity; best && sizeOf(best.plan) < size; ) {
    size = sizeOf(best.plan);
    for (let index = size - 1; index >= 0; index = Math.min(index, sizeOf(best.plan)) - 1) {
      for (const candidate of simpler(best.plan, index)) {
        const found = attempt(candidate);
        if (!found) continue;
        best = found;
        break;
      }
    }
  }
  return best;
}
