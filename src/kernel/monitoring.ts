import type { Fact } from './effects.ts';
import type { Key } from './keys.ts';
import type { StepStore } from './store.ts';
import type { Monitor, Violation } from './system.ts';

/** What a step shows its monitors. */
interface Seen {
  readonly facts: readonly Fact[];
  /** What the model wrote. It is looked at before any monitor adds to it. */
  readonly written: readonly Key[];
  /** Only for the step that comes to rest. */
  readonly rest: { readonly isStart: boolean; readonly touched: readonly Key[] | null } | undefined;
}

/** Each monitor has a shape of its own, so asking each for its hooks in every step would cost more than the checks. */
interface Interest {
  readonly monitor: Monitor;
  readonly observes: boolean;
  readonly watches: readonly unknown[];
}

interface Interests {
  readonly atRest: readonly Interest[];
  readonly inFlight: readonly Interest[];
  readonly watched: readonly unknown[];
}

const known = new WeakMap<readonly Monitor[], Interests>();

function interestsOf(monitors: readonly Monitor[]): Interests {
  let interests = known.get(monitors);
  if (!interests) {
    const all = monitors.map((monitor) => ({ monitor, observes: !!monitor.observe, watches: monitor.watches ?? [] }));
    const inFlight = all.filter(({ observes, watches }) => observes || watches.length > 0);
    interests = { atRest: all, inFlight, watched: [...new Set(all.flatMap(({ watches }) => watches))] };
    known.set(monitors, interests);
  }
  return interests;
}

export function runMonitors(monitors: readonly Monitor[], store: StepStore, seen: Seen): Violation[] {
  const { facts, written, rest } = seen;
  const { atRest, inFlight, watched } = interestsOf(monitors);
  const changed = written.filter(({ family }) => watched.includes(family));
  const violations: Violation[] = [];
  if (!rest && facts.length + changed.length === 0) return violations;
  const report = (monitor: Monitor, message: string | undefined): void => {
    const further = store.further?.splice(0);
    if (message === undefined) return;
    const { name, isGoal } = monitor;
    if (!further && violations.some(({ property }) => property === name)) return;
    for (const each of [message, ...(further ?? [])])
      violations.push({ property: name, message: each, ...(isGoal && { isGoal }) });
  };
  for (const { monitor, observes, watches } of rest ? atRest : inFlight) {
    if (rest?.isStart) report(monitor, monitor.atStart?.(store));
    if (rest) report(monitor, monitor.atRest?.(store, rest.touched));
    if (observes) for (const fact of facts) report(monitor, monitor.observe?.(store, fact));
    for (const key of changed) if (watches.includes(key.family)) report(monitor, monitor.changed?.(store, key));
  }
  return violations;
}
