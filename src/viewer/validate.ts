import { counted } from '../base/words.ts';
import type { Trace } from '../trace/trace.ts';

/** What stops a trace from being drawn. Replay needs only the choices, so reading a trace does not check this. */
export function inconsistencyIn({ choices, events, diagnosis }: Trace): string | undefined {
  if (choices.length !== events.length) {
    return `it has ${counted(choices.length, 'choice')} but ${counted(events.length, 'event')}`;
  }
  const early = events.findIndex(({ sentAt = 0 }, index) => sentAt > index);
  if (early !== -1) {
    return `events.${early}.sentAt is ${events[early]?.sentAt}, which is not before its own step, ${early + 1}`;
  }
  const race = (diagnosis?.races ?? []).findIndex(({ first, second }) => Math.max(first, second) > events.length);
  return race === -1 ? undefined : `diagnosis.races.${race} names a step that the trace does not have`;
}
