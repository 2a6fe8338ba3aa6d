// Tells a violation on Nova in the model's words, for as long as Nova kept to the model.

import { type Difference, type Followed, stepText } from '../bridge/follow.ts';
import type { Model } from '../cloud/compile.ts';
import { traceOf } from '../cloud/tracing.ts';
import { explain } from '../report/explain.ts';
import type { Finding } from '../search/play.ts';
import type { Entry, Recording } from '../search/record.ts';
import { toEnd } from '../search/work.ts';
import { diagnose } from '../shrink/diagnose.ts';
import { Experiments } from '../shrink/experiments.ts';

/** A run of the model, and what Nova made of it. */
export interface Steered {
  readonly model: Model;
  readonly recording: Recording;
  readonly followed: Followed;
  /** How many steps Nova was steered through, if not all. */
  readonly steps?: number;
}

/**
 * Nova's functions are known for the calls that a handler makes. An answer, a pick or a grant belongs to the call that
 * led to it, and a message to the first call of the handler that it starts.
 */
function functionsOf(entries: readonly Entry[], ofCalls: ReadonlyMap<number, string>): Map<number, string> {
  const functions = new Map(ofCalls);
  for (const [index, { sentBy }] of entries.entries()) {
    if (functions.has(index + 1)) continue;
    const caused = entries.findIndex((entry, at) => entry.sentBy === index && ofCalls.has(at + 1));
    const name = functions.get(sentBy + 1) ?? ofCalls.get(caused + 1);
    if (name) functions.set(index + 1, name);
  }
  return functions;
}

/** The first step that is not known to have gone on Nova as in the model. */
function partingOf({ model, recording, followed, steps = Infinity }: Steered): Difference | null {
  const next = recording.entries[steps];
  if (followed.difference || !next) return followed.difference;
  return { step: steps + 1, model: stepText(model, next), nova: 'Nova goes on in a seeded order' };
}

export function explainOnNova(nova: string, steered: Steered, finding: Finding, mostLines?: number): string {
  const { model, recording, followed, steps = Infinity } = steered;
  const parting = partingOf(steered);
  const inModel = recording.findings.find(
    ({ property, step }) => property === finding.property && step < (parting?.step ?? Infinity),
  );
  const diagnosis = inModel && toEnd(diagnose(new Experiments(model, recording, finding.property)));
  // What Nova does after the last step that it was steered through is dated with that step.
  const step = inModel?.step ?? (finding.step === steps ? steps + 1 : finding.step);
  const trace = traceOf(model, { ...recording, findings: [{ ...finding, step }] }, diagnosis);
  return explain(
    { ...trace, outcome: followed.outcome, nova, nova_difference: parting ?? undefined },
    { functions: functionsOf(recording.entries, followed.functions), mostLines },
  );
}
