import type { Decision, Trace } from './trace.ts';

/** The decision by which the server got the host that this step tells of. */
export function decisionBehind({ events }: Pick<Trace, 'events'>, step: number, server: string): Decision | undefined {
  const host = events[step - 1]?.chosen?.find((choice) => choice.server === server)?.host;
  if (host === undefined) return undefined;
  for (let index = step - 1; index >= 0; index--) {
    const found = events[index]?.decisions?.find((each) => each.server === server && each.chosen === host);
    if (found) return found;
  }
  return undefined;
}
