// Makes a violation on Nova into a small trace. Whatever is saved, Nova has shown on exactly that run.

import type { Nova } from '../bridge/nova.ts';
import { shareOf, TraceSlot } from '../check/findings.ts';
import { type CheckViolation, reportViolation, type Saving } from '../check/violations.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Choice } from '../kernel/choice.ts';
import type { Scenario } from '../scenario/types.ts';
import { untangle } from '../search/causality.ts';
import { Follower } from '../search/follow.ts';
import { choicesOf, record } from '../search/record.ts';
import type { Limits } from '../search/work.ts';
import { minimise, minimiseSchedule, validated } from '../shrink/minimise.ts';
import { DIMENSIONS } from '../shrink/smaller-scenarios.ts';
import type { Diagnosis, Trace } from '../trace/trace.ts';
import { type Stopping, type Trial, type Tried, tryOn } from './trials.ts';

/** Each costs a run, and most a new deployment as well. */
const TRIES_WITHOUT_THE_MODEL = 6;

interface NovaFind {
  readonly property: string;
  readonly tried: Tried;
  /** The number of the run that showed it, counted from 1. */
  readonly runs: number;
  /** The corpus to add it to, unless it came from there. */
  readonly corpus?: string;
}

export function trialOf(model: Model, choices: readonly Choice[]): Trial {
  return { model, recording: record(model.kernel, new Follower(model.kernel, choices)) };
}

const violates = ({ findings }: Pick<Tried, 'findings'>, property: string): boolean =>
  findings.some((finding) => finding.property === property);

class NovaShrinker {
  /** The best on the whole scenario, which is what a corpus keeps. */
  whole: Trace;
  best: Trace;
  #tried: Tried;
  readonly #nova: Nova;
  readonly #property: string;

  constructor(nova: Nova, { property, tried }: NovaFind) {
    this.#nova = nova;
    this.#property = property;
    this.#tried = tried;
    this.whole = this.best = this.#traceOf(tried);
  }

  /** Returns whether it had the time that it needed. */
  shrink(limits: Limits, keepsWhole: boolean): Promise<boolean> {
    const isInModel = violates(this.#tried.recording, this.#property);
    return isInModel ? this.#byModel(limits, keepsWhole) : this.#byNova(limits);
  }

  /** The model shrinks it as usual, and Nova has the last word. */
  async #byModel(limits: Limits, keepsWhole: boolean): Promise<boolean> {
    const { model, recording } = this.#tried;
    const pilotFor = ({ kernel }: Model): Follower => new Follower(kernel, choicesOf(recording.entries));
    let isComplete = true;
    for (const shrink of keepsWhole ? [minimiseSchedule, minimise] : [minimise]) {
      const { trace, cutShort } = await shrink(model, pilotFor, this.#property, shareOf(limits, 2));
      isComplete &&= !cutShort;
      await this.#offer(trace.scenario, trace.choices, trace.diagnosis);
      if (shrink === minimiseSchedule) this.whole = this.best;
    }
    return isComplete;
  }

  /** The model cannot tell what matters, so the few tries go to what led up to Nova's departure. */
  async #byNova({ deadline = Infinity }: Limits): Promise<boolean> {
    const { model, recording, difference } = this.#tried;
    if (difference) await this.#offer(model.scenario, choicesOf(untangle(recording.entries.slice(0, difference.step))));
    this.whole = this.best;
    let triesLeft = TRIES_WITHOUT_THE_MODEL;
    for (const { size, without } of DIMENSIONS) {
      for (
        let end = size(this.best.scenario);
        end > 0 && triesLeft > 0;
        end = Math.min(end - 1, size(this.best.scenario))
      ) {
        if (performance.now() >= deadline) return false;
        const smaller = validated(without(this.best.scenario, end - 1, end), model);
        if (!smaller || !this.#stillDeparts(smaller)) continue;
        triesLeft--;
        await this.#offer(smaller, this.best.choices);
      }
    }
    return true;
  }

  /** Whether the model still takes the step at which Nova departed, and to the same effect. */
  #stillDeparts(scenario: Scenario): boolean {
    const { difference, recording, model } = this.#tried;
    const departed = difference && recording.entries[difference.step - 1];
    if (!departed) return true;
    const factsText = ({ step }: typeof departed): string => step.facts.map(({ type }) => type).join();
    const { entries } = trialOf(compile(scenario, model.options), this.best.choices).recording;
    return entries.some(
      (entry) =>
        entry.choice.thread === departed.choice.thread &&
        entry.choice.what === departed.choice.what &&
        factsText(entry) === factsText(departed),
    );
  }

  async #offer(scenario: Scenario, choices: readonly Choice[], diagnosis?: Diagnosis): Promise<void> {
    const model = compile(scenario, { ...this.#tried.model.options, properties: [this.#property] });
    const tried = await tryOn(this.#nova, trialOf(model, choices));
    if (!violates(tried, this.#property)) return;
    this.#tried = tried;
    this.best = this.#traceOf(tried, diagnosis);
  }

  #traceOf({ model, recording, findings, outcome, difference }: Tried, diagnosis?: Diagnosis): Trace {
    const own = findings.filter(({ property }) => property === this.#property);
    const { format, ...trace } = traceOf(model, { ...recording, findings: own }, diagnosis);
    const nova = { nova: this.#nova.version, ...(difference && { nova_difference: difference }) };
    return { format, ...nova, ...trace, properties: [this.#property], outcome };
  }
}

/** Saves every violation as it was found, and only then shrinks each, until Nova stops. */
export async function reportNovaFinds(
  nova: Nova,
  finds: readonly NovaFind[],
  saving: Saving,
  limits: Required<Limits>,
  stopping: Stopping,
): Promise<CheckViolation[]> {
  const saved = finds.map((find) => {
    const shrinker = new NovaShrinker(nova, find);
    const [inCorpus, inOut] = [new TraceSlot({ ...saving, out: find.corpus }), new TraceSlot(saving)];
    inCorpus.put(shrinker.whole);
    inOut.put(shrinker.best);
    return { ...find, shrinker, inCorpus, inOut };
  });
  const violations: CheckViolation[] = [];
  for (const [index, { runs, corpus, shrinker, inCorpus, inOut }] of saved.entries()) {
    const share = shareOf(limits, saved.length - index);
    const isComplete =
      !stopping.hasStopped && (await stopping.unlessStopped(shrinker.shrink(share, corpus !== undefined)));
    inCorpus.put(shrinker.whole);
    const trace = shrinker.best;
    violations.push(reportViolation({ trace, cutShort: !isComplete }, runs, inOut.put(trace), nova.name));
  }
  return violations;
}
