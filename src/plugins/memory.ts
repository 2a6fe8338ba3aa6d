import { Random } from '../base/random.ts';
import { deepFreeze } from './freeze.ts';
import type { PluginTopology } from './plugin.ts';

// A memory in which the first caller wins repeats its answers, so asking again does not show it. Asking in another
// order does, if the memory is empty or has nothing on the question.

interface Answered {
  readonly answer: unknown;
}

/** A call that was made. The last argument is the topology. */
export interface Sample extends Answered {
  readonly args: readonly unknown[];
}

export type Order = <Item extends Answered>(samples: readonly Item[]) => Item[];

/** Those with like answers together: whoever lost to an earlier caller then comes first in this order or its reverse. */
function byAnswer<Item extends Answered>(samples: readonly Item[]): Item[] {
  const answers = [...new Set(samples.map(({ answer }) => answer))];
  return samples.toSorted((a, b) => answers.indexOf(a.answer) - answers.indexOf(b.answer));
}

function shuffled<Item>(items: readonly Item[], seed: number): Item[] {
  const random = new Random(seed, 0);
  const keyed = items.map((item) => ({ item, key: random.below(2 ** 30) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** The orders in which to question fresh copies of a plugin, one for each copy. */
export const ORDERS: readonly Order[] = [
  (samples) => byAnswer(samples).reverse(),
  (samples) => samples.toReversed(),
  (samples) => shuffled(samples, 1),
  (samples) => shuffled(samples, 2),
];

function namesIn({ hosts, aggregates, flavors, groups, servers }: PluginTopology): Set<string> {
  const projects = Object.values(servers).map(({ project_id }) => project_id);
  return new Set([hosts, aggregates, flavors, groups, servers].flatMap(Object.keys).concat(projects));
}

/** Copies data with a suffix on each of these names. What was one object stays one. */
function renamer(names: ReadonlySet<string>, suffix: string): (value: unknown) => unknown {
  const copies = new Map<object, unknown>();
  const renamed = (value: unknown): unknown => {
    if (typeof value === 'string') return names.has(value) ? value + suffix : value;
    if (typeof value !== 'object' || value === null) return value;
    const copy =
      copies.get(value) ??
      (Array.isArray(value)
        ? value.map(renamed)
        : Object.fromEntries(Object.entries(value).map((entry) => entry.map(renamed))));
    copies.set(value, copy);
    return copy;
  };
  return (value) => deepFreeze(renamed(value));
}

const TRIALS = 40;
let renamings = 0;

/**
 * Finds a sample whose answer depends on the order of the calls, where no fresh copy is to be had. Each trial asks the
 * questions under names that the function has never seen, in one of two orders, as a coin decides. A pure function may
 * read names, but cannot follow the coin in every trial. `ask` gives one value for every failure.
 */
export function swayedByOrder(samples: readonly Sample[], ask: (args: unknown[]) => unknown): Sample | undefined {
  const forwards = byAnswer(samples);
  if (Object.is(forwards[0]?.answer, forwards.at(-1)?.answer)) return undefined;
  const names = namesIn(samples.at(-1)?.args.at(-1) as PluginTopology);
  const trial = (isReversed: boolean): Map<Sample, unknown> => {
    const suffix = `-probe${String(++renamings).padStart(6, '0')}`;
    const renamed = renamer(names, suffix);
    return new Map(
      (isReversed ? forwards.toReversed() : forwards).map((sample) => {
        const answer = ask(sample.args.map(renamed));
        return [sample, typeof answer === 'string' ? answer.replaceAll(suffix, '') : answer];
      }),
    );
  };
  const [ahead, reversed] = [trial(false), trial(true)];
  let suspects = samples.filter((sample) => !Object.is(ahead.get(sample), reversed.get(sample)));
  const coin = new Random(1, 0);
  for (let trials = 0; trials < TRIALS && suspects.length > 0; trials++) {
    const isReversed = coin.below(2) === 1;
    const answers = trial(isReversed);
    suspects = suspects.filter((sample) => Object.is(answers.get(sample), (isReversed ? reversed : ahead).get(sample)));
  }
  return suspects[0];
}
