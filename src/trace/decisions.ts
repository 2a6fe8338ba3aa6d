import type { Decision, Trace } from './trace.ts';

/**
 * The decision by which the server got the host that this step tells of. That is the first of its selection, since a
 * later one only ranks the alternates.
 */
export function decisionBehind({ events }: Pick<Trace, 'events'>, step: number, server: string): Decision | undefined {
  let found: Decision | undefined;
  for (let index = step - 1; index >= 0; index--) {
    const { decisions = [], chosen = [] } = events[index] ?? {};
    const own = decisions.filter((decision) => decision.server === server);
    const isEarlier = index < step - 1 && chosen.some((choice) => choice.server === server);
    if (isEarlier || (found && own.some(({ passed }) => passed.length === 0))) break;
    found = own.find(({ passed }) => passed.length > 0) ?? found;
  }
  return found;
}
