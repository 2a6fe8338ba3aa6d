// Tells apart two requests of one verb for one server, whose steps read alike.

import { groupBy } from '../base/lists.ts';
import { isVerb } from '../scenario/verbs.ts';
import type { Trace } from '../trace/trace.ts';

/** For each step, the step at which the request that led to it arrived, or 0. */
function arrivalsOf({ choices, events }: Trace): number[] {
  const arrivals: number[] = [];
  for (const [index, { kind }] of choices.entries())
    arrivals.push(kind === 'request' ? index + 1 : (arrivals[(events[index]?.sentAt ?? 0) - 1] ?? 0));
  return arrivals;
}

/** A tag for each step of such requests, and a line that says what the tags mean. */
export function likeRequests(trace: Trace): { tagAt: (step: number) => string; legend: string[] } {
  const requests = trace.choices.flatMap(({ kind, thread }, index) => {
    const [verb = '', subject] = thread.split(' ');
    const phase = trace.choices.slice(0, kind === 'request' ? index : 0).findLastIndex((each) => each.kind === 'rest');
    return kind === 'request' && isVerb(verb) ? { step: index + 1, thread, kin: `${phase} ${verb} ${subject}` } : [];
  });
  const alike = [...groupBy(requests, ({ kin }) => kin).values()].filter(({ length }) => length > 1).flat();
  const tags = new Map(alike.map(({ step }, index) => [step, `[${index + 1}]`]));
  const arrivals = arrivalsOf(trace);
  const named = alike.map(({ step, thread }) => `${tags.get(step)} is "${thread}"`);
  return {
    tagAt: (step) => (tags.has(arrivals[step - 1] ?? 0) ? `${tags.get(arrivals[step - 1] ?? 0)} ` : ''),
    legend: alike.length > 0 ? [`Requests that are alike: ${named.join(', and ')}.`] : [],
  };
}
