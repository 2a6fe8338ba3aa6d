import { OUTSIDE, processOf } from '../kernel/pending.ts';
import { narrate } from '../report/narrate.ts';
import { choicesOf, type Entry, type Recording } from '../search/record.ts';
import { type Diagnosis, TRACE_FORMAT, type Trace, type TraceEvent } from '../trace/trace.ts';
import type { Model } from './model.ts';
import { outcomeOf } from './outcome.ts';

function eventOf(model: Model, { choice, move, step, sentBy }: Entry): TraceEvent {
  const says = narrate(choice, step.facts, model.env);
  const { message } = move.option;
  return {
    process: message ? processOf(message) : OUTSIDE,
    ...(sentBy >= 0 && { sentAt: sentBy + 1 }),
    ...(says.length > 0 && { says }),
  };
}

export function traceOf(model: Model, { entries, findings, world }: Recording, diagnosis?: Diagnosis): Trace {
  return {
    format: TRACE_FORMAT,
    scenario: model.scenario,
    ...(model.options.plugins?.loaded.length && { plugins: model.options.plugins.used }),
    properties: model.properties,
    violations: findings,
    ...(diagnosis && { diagnosis }),
    finished: world.finished,
    outcome: outcomeOf(model.kernel.view(world)),
    choices: choicesOf(entries),
    events: entries.map((entry) => eventOf(model, entry)),
  };
}
