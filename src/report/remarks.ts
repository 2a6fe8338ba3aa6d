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

export const remarksOn = (trace: Trace, step: number): string[] =>
  [staleEntries, skippedMoves, leftoverTask].flatMap((remark) => remark(trace, step));
