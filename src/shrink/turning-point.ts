// Where a fix first makes a difference to a run, which ties its cause to a step.

import type { Deployment } from '../../actors/deployment.ts';
import { groupBy } from '../base/lists.ts';
import { narrate } from '../report/narrate.ts';
import type { Entry } from '../search/record.ts';
import type { Sentence, TurningPoint } from '../trace/trace.ts';

interface Told extends Sentence {
  readonly step: number;
  readonly thread: string;
}

/** A run, with the constants of the model that it ran on. */
interface Side {
  readonly entries: readonly Entry[];
  readonly env: Deployment;
}

type Change = Omit<TurningPoint, 'setting'>;

function toldByThread({ entries, env }: Side): Map<string, Told[]> {
  const told = entries.flatMap(({ choice, step }, index) =>
    narrate(choice, step, env).map((sentence) => ({ ...sentence, step: index + 1, thread: choice.thread })),
  );
  return groupBy(told, ({ thread }) => thread);
}

/** A fix may add or drop a routine read without changing the story. */
function telling(own: readonly Told[], other: readonly Told[]): Told[] {
  const texts = new Set(other.map(({ text }) => text));
  return own.filter(({ weight, text }) => weight !== 'routine' || texts.has(text));
}

function changeIn(run: readonly Told[], cured: readonly Told[], hasEnded: boolean): Change | undefined {
  const [before, after] = [telling(run, cured), telling(cured, run)];
  const differs = before.findIndex(({ text }, index) => text !== after[index]?.text);
  const index = differs < 0 ? before.length : differs;
  const [was, now, lastAlike] = [before[index], after[index], before[index - 1]];
  if (!was) return hasEnded && now && lastAlike ? { step: lastAlike.step, does: now.text } : undefined;
  const isDropped = !now || before.slice(index + 1).some(({ text }) => text === now.text);
  const isPutOff = after.slice(index).some(({ text }) => text === was.text);
  // A routine write just before it may be the very one that the fix refuses.
  const { step } = run[lastAlike ? run.indexOf(lastAlike) + 1 : 0] as Told;
  if (isDropped && !isPutOff) return { step: was.step };
  // A read that the fix repeats sounds like no change, so the routine write that led to it is told.
  const isRepeated = now !== undefined && now.text === lastAlike?.text;
  const added = isRepeated ? cured[cured.indexOf(after[index - 1] as Told) + 1] : now;
  return { step, does: added?.text };
}

/** The first step of a run, up to `lastStep`, at which its thread goes otherwise with a fix. */
export function turningPoint(
  run: Side,
  cured: Side,
  lastStep: number,
  underWay: ReadonlySet<string>,
): Change | undefined {
  const after = toldByThread(cured);
  return [...toldByThread(run)]
    .flatMap(([thread, told]) => changeIn(told, after.get(thread) ?? [], !underWay.has(thread)) ?? [])
    .filter(({ step }) => step <= lastStep)
    .sort((a, b) => a.step - b.step)[0];
}
