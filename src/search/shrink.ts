import type { Choice } from '../kernel/choice.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { untangle } from './causality.ts';
import { Follower } from './follow.ts';
import type { Pilot } from './play.ts';
import { choicesOf, type Entry, type Recording, recording } from './record.ts';
import { upTo, type Work } from './work.ts';

const BUDGET = 500_000;

/** A run up to its violation of the property, if it has one. */
export function* witness(kernel: Kernel, pilot: Pilot, property: string): Work<Recording | undefined> {
  const run = yield* recording(kernel, pilot, property);
  return run.findings.some((finding) => finding.property === property) ? run : undefined;
}

function stretches(choices: readonly Choice[]): Choice[][] {
  const result: Choice[][] = [];
  for (const choice of choices) {
    const current = result.at(-1);
    if (current?.[0]?.thread === choice.thread) current.push(choice);
    else result.push([choice]);
  }
  return result;
}

/** A fault counts for more than any number of thread switches, and a switch for several steps. */
function cost(choices: readonly Choice[]): number {
  return choices.filter(({ fault }) => fault).length * 1e9 + stretches(choices).length * 4 + choices.length;
}

function* simplifications(choices: readonly Choice[]): Generator<Choice[]> {
  for (const [index, { fault, option: _option, ...plain }] of choices.entries()) {
    if (fault) yield plain.kind === 'fault' ? choices.toSpliced(index, 1) : choices.with(index, plain);
  }
  const parts = stretches(choices);
  for (const [index, part] of parts.entries()) {
    const thread = part[0]?.thread;
    if (thread === '') continue;
    const next = parts.findIndex((other, at) => at > index && other[0]?.thread === thread);
    if (next < 0) {
      yield parts.toSpliced(index, 1).flat();
    } else {
      const later = parts[next] as Choice[];
      yield parts
        .toSpliced(next, 1)
        .toSpliced(index + 1, 0, later)
        .flat();
      yield parts.toSpliced(next, 0, part).toSpliced(index, 1).flat();
    }
  }
}

/**
 * Takes faults and needless interleaving out of a run that violates the property, and ends it at the violation.
 * `accept` is offered each better run on the way.
 */
export function* shrinkSchedule(
  kernel: Kernel,
  entries: readonly Entry[],
  property: string,
  accept?: (better: Recording) => Work<boolean>,
): Work<Choice[]> {
  let best = choicesOf(untangle(entries));
  function* improves(): Work<boolean> {
    for (const candidate of simplifications(best)) {
      const found = yield* witness(kernel, new Follower(kernel, candidate), property);
      const simpler = found && choicesOf(untangle(found.entries));
      if (!simpler || cost(simpler) >= cost(best)) continue;
      if (accept && !(yield* accept(found))) continue;
      best = simpler;
      return true;
    }
    return false;
  }
  function* improveFully(): Work<void> {
    while (yield* improves());
  }
  yield* upTo(BUDGET, improveFully());
  return best;
}
