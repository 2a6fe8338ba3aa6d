import { withCleanUp } from '../base/confine/confine.ts';

const DAY_MS = 86_400_000;
/** Both parities of every unit, from a millisecond to years, and both directions. */
export const CLOCK_SHIFTS_MS = [
  1,
  2,
  1_000,
  61_003,
  3_601_007,
  DAY_MS / 2,
  3 * DAY_MS + 11,
  4_000 * DAY_MS,
  -4_000 * DAY_MS,
];

function whileReplaced<Owner extends object, Name extends keyof Owner, Result>(
  owner: Owner,
  name: Name,
  replacement: Owner[Name],
  work: () => Result,
): Result {
  const original = owner[name];
  owner[name] = replacement;
  return withCleanUp(work, () => {
    owner[name] = original;
  });
}

function drawsRandomly(call: () => unknown): boolean {
  const { random } = Math;
  let drawn = false;
  const watched = (): number => {
    drawn = true;
    return random();
  };
  whileReplaced(Math, 'random', watched, call);
  return drawn;
}

function atAnotherTime(shiftMs: number, call: () => unknown): unknown {
  const now = Date.now() + shiftMs;
  const uptime = performance.now() + Math.abs(shiftMs);
  const shifted = new Proxy(Date, {
    construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now]),
    get: (target, name) => (name === 'now' ? (): number => now : Reflect.get(target, name)),
  });
  return whileReplaced(globalThis, 'Date', shifted, () => whileReplaced(performance, 'now', () => uptime, call));
}

/** Repeats a call that once gave `answer`, and says what else it depends on than its arguments, if anything shows. */
export function hiddenInput(call: () => unknown, answer: unknown): string | undefined {
  if (drawsRandomly(call)) return 'it calls Math.random';
  if ([call(), call(), call()].some((result) => !Object.is(result, answer)))
    return 'it gave another answer to the same input, so it reads the clock or outside state';
  const readsClock = CLOCK_SHIFTS_MS.some((shiftMs) => !Object.is(atAnotherTime(shiftMs, call), answer));
  return readsClock ? 'its answer changes with the clock, or with outside state' : undefined;
}
