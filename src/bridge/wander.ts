// Moves Nova in an order that a seed draws, with no model to follow.

import type { Random } from '../base/random.ts';
import type { RequestEntry } from '../scenario/types.ts';
import type { Gate, Order } from './protocol.ts';
import { NovaError } from './puppet.ts';
import type { NovaRun } from './run.ts';

/** How likely a thread is to keep going. Races need long stretches as well as fine interleavings. */
const PERSISTENCE = [0.5, 0.8, 0.93, 0.98];
/** About the gates of one build. A delete or an audit is short, and unless it is held back always comes first. */
const LONGEST_DELAY = 90;

function shuffled(names: readonly string[], random: Random): string[] {
  return names
    .map((name) => ({ name, key: random.fraction() }))
    .sort((a, b) => a.key - b.key)
    .map(({ name }) => name);
}

function orderFor(run: NovaRun, { call, takers = [], blocked }: Gate, random: Random): Order {
  if (blocked) return { fault: 'lost' };
  if (call === 'rank') return { prefer: shuffled([...run.model.env.hosts.keys()], random) };
  return takers.length > 1 ? { worker: random.pick(takers) } : {};
}

/** Runs what is left of the phase. */
export async function finishPhase(run: NovaRun, random: Random): Promise<void> {
  const persistence = random.pick(PERSISTENCE);
  const delayOf = (entry: RequestEntry): number => ('boot' in entry ? 0 : random.below(LONGEST_DELAY));
  const dueAt = new Map(run.waiting.map((entry) => [entry, run.log.length + delayOf(entry)]));
  let actor: string | undefined;
  while (run.gates.length + run.waiting.length > 0) {
    const open = run.gates.filter(({ blocked }) => !blocked);
    const possible = run.waiting.filter((entry) => run.canRequest(entry));
    const due = possible.find((entry) => (dueAt.get(entry) ?? 0) <= run.log.length);
    const entry = due ?? (open.length === 0 ? possible[0] : undefined);
    if (entry) {
      await run.request(entry);
      continue;
    }
    const same = random.chance(persistence) ? open.find((gate) => gate.actor === actor) : undefined;
    // With nothing else to do, a call whose answer will never come times out.
    const gate = same ?? open[random.below(open.length)] ?? run.gates.find(({ call }) => call === 'answer');
    if (!gate) throw new NovaError(`Nova is deadlocked in ${run.gates.map((each) => each.in).join(', ')}.`);
    actor = gate.actor;
    await run.release(gate, orderFor(run, gate, random));
  }
}

export async function wander(run: NovaRun, random: Random): Promise<void> {
  while (!run.finished) {
    await finishPhase(run, random);
    run.rest();
  }
}
