// What a reader could not tell from a step's own sentence, but the rest of the run shows.

import { listed } from '../base/words.ts';
import type { Trace } from '../trace/trace.ts';

const textsAt = ({ events }: Trace, step: number): string[] => events[step - 1]?.says?.map(({ text }) => text) ?? [];

/** The servers that a scheduler's list shows on a host that they have left. */
function staleEntries(trace: Trace, step: number): string[] {
  const list = textsAt(trace, step).find((text) => text.includes(' trusts its own lists '));
  if (list === undefined) return [];
  const states = trace.events.slice(0, step).flatMap(({ servers = [] }) => servers);
  const left = [...new Map(states.map((state) => [state.name, state])).values()].flatMap(({ name, host, status }) => {
    const isListed = (on: string): boolean => `${list},`.includes(` ${name} on ${on},`);
    const former = states.find(
      (earlier) => earlier.name === name && earlier.host !== host && isListed(earlier.host ?? ''),
    );
    return former && status !== 'BUILD' ? `${name} has left ${former.host}` : [];
  });
  const why = "a list changes only by the scheduler's own choices and by what the host tells it";
  return left.length > 0 ? [`(out of date, as ${listed(left)}: ${why})`] : [];
}

/** An audit that has found a migration, and then does not count it. */
function skippedMoves(trace: Trace, step: number): string[] {
  if (!textsAt(trace, step).some((text) => text.endsWith("'s audit counts no server"))) return [];
  const { thread } = trace.choices[step - 1] ?? {};
  const read = trace.choices
    .slice(0, step)
    .flatMap((choice, index) => (choice.thread === thread ? textsAt(trace, index + 1) : []))
    .findLast((text) => text.includes(' reads its migrations, and finds '));
  const skips = read?.includes(' finds those of ') && thread?.startsWith('audit ');
  return skips
    ? ["(it counts a migration only while the server's row shows a move under way, and has its flavor)"]
    : [];
}

const leftoverTask = (trace: Trace, step: number): string[] =>
  textsAt(trace, step).some((text) => / with the state error and the task /.test(text))
    ? ['(that task is left over from its save that failed)']
    : [];

/** The sentences of the steps from `first` to `last`. */
const textsIn = (trace: Trace, first: number, last = trace.events.length): string[] =>
  Array.from({ length: last - first + 1 }, (_, index) => textsAt(trace, first + index)).flat();

const matchAt = (trace: Trace, step: number, pattern: RegExp): string[] =>
  pattern.exec(textsAt(trace, step).join('\n'))?.slice(1) ?? [];

function clearedTask(trace: Trace, step: number): string[] {
  const [server] = matchAt(trace, step, /^as it starts, \S+ saves (\S+) with .*no task$/m);
  const saved = textsIn(trace, 1, step - 1).findLast((text) => text.includes(` saves ${server} with `));
  const task = server && / the task (\w+)/.exec(saved ?? '')?.[1];
  return task ? [`(that clears the task ${task})`] : [];
}

/** A claim for a move that ends with neither an arrival nor a release. */
function strandedClaim(trace: Trace, step: number): string[] {
  const [host, server] = matchAt(trace, step, /^(\S+) claims room for (\S+)$/m);
  if (!host) return [];
  const later = textsIn(trace, step + 1);
  const isSettled = (text: string): boolean =>
    text.startsWith(`${host} subtracts ${server} `) || text.startsWith(`${host}'s audit `);
  return later.some((text) => text.endsWith(` finds that ${server} is gone`)) && !later.some(isSettled)
    ? [`(nothing releases this claim when the move fails, so it stays until the next audit of ${host})`]
    : [];
}

/** Placement changes an allocation host by host, and the sentence for the whole comes with the last. */
function partOfRewrite(trace: Trace, step: number): string[] {
  if (!textsAt(trace, step).some((text) => text.startsWith('Placement rewrites '))) return [];
  const { thread } = trace.choices[step - 1] ?? {};
  const whole = trace.choices
    .flatMap((choice, index) => (index >= step - 1 && choice.thread === thread ? textsAt(trace, index + 1) : []))
    .find((text) => text.includes(' has Placement '));
  return whole ? [`(a part of this: ${whole})`] : [];
}

const stoppedGuest = (trace: Trace, step: number): string[] =>
  trace.violations[0]?.property === 'pins-exclusive' && matchAt(trace, step, /( stops the guest of )/).length > 0
    ? ['(a stopped guest keeps its pinned CPUs until it is destroyed)']
    : [];

const REMARKS = [staleEntries, skippedMoves, leftoverTask, clearedTask, strandedClaim, partOfRewrite, stoppedGuest];

export const remarksOn = (trace: Trace, step: number): string[] => REMARKS.flatMap((remark) => remark(trace, step));
