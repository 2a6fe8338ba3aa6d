import { sameName } from './choice.ts';
import type { Pending } from './pending.ts';
import { itemText } from './plain.ts';
import type { Step } from './step.ts';
import type { World } from './world.ts';

/** A system with more in flight is too big for the table, and a step must not scan it. */
const MOST_SCANNED = 300;

/**
 * Makes equal items in flight one object, as the interner does. Taking either then takes the older one, so a seed
 * gives the same run with and without the table.
 */
export function shareDuplicates(step: Step, world: World, env: unknown): Step {
  if (world.pending.length > MOST_SCANNED) return step;
  let { sent } = step;
  for (const [index, item] of step.sent.entries()) {
    const isDuplicate = (other: Pending): boolean =>
      other !== item && sameName(other, item) && itemText(other, env) === itemText(item, env);
    const inFlight = item.background ? world.background : world.pending;
    const duplicate = inFlight.find(isDuplicate) ?? sent.find((other, at) => at < index && isDuplicate(other));
    if (duplicate) sent = sent.with(index, duplicate);
  }
  return sent === step.sent ? step : { ...step, sent };
}
