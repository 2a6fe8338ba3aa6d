import { sameName } from './choice.ts';
import type { Pending } from './pending.ts';
import { itemText } from './plain.ts';
import type { Step } from './step.ts';
import type { World } from './world.ts';

/** A system with more in flight is too big for the table, and a step must not scan it. */
const MOST_SCANNED = 300;

function duplicateIn(items: readonly Pending[], end: number, item: Pending, env: unknown): Pending | undefined {
  for (let index = 0; index < end; index++) {
    const other = items[index] as Pending;
    if (other.thread !== item.thread || other === item) continue;
    if (sameName(other, item) && itemText(other, env) === itemText(item, env)) return other;
  }
  return undefined;
}

/**
 * Makes equal items in flight one object, as the interner does. Taking either then takes the older one, so a seed
 * gives the same run with and without the table.
 */
export function shareDuplicates(step: Step, world: World, env: unknown): Step {
  if (world.pending.length > MOST_SCANNED) return step;
  let { sent } = step;
  for (let index = 0; index < sent.length; index++) {
    const item = sent[index] as Pending;
    const inFlight = item.background ? world.background : world.pending;
    const duplicate = duplicateIn(inFlight, inFlight.length, item, env) ?? duplicateIn(sent, index, item, env);
    if (duplicate) sent = sent.with(index, duplicate);
  }
  return sent === step.sent ? step : { ...step, sent };
}
