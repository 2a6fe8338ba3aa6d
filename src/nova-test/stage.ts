// Chooses the model on which a trace's test is planned.

import { computeProcess } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { PROPERTIES } from '../../properties/invariants/index.ts';
import { quoted } from '../base/printable.ts';
import { rerun } from '../check/replay.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { whyNoStart } from '../cloud/start.ts';
import type { Violation } from '../kernel/system.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { acting } from '../nova/releases.ts';
import { hasMoves } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import { play } from '../search/play.ts';
import { choicesOf, type Entry, record } from '../search/record.ts';
import { shrinkSchedule } from '../search/shrink.ts';
import { toEnd } from '../search/work.ts';
import type { Trace } from '../trace/trace.ts';
import { planTest } from './plan.ts';
import { readerOf } from './readers.ts';
import { type Performance, Running } from './rehearse.ts';

type QuirkRow = (typeof QUIRK_ROWS)[number];

export interface Staged extends Performance {
  readonly model: Model;
  readonly violation: Violation;
  /** The quirks whose fix the trace found to cure it. */
  readonly causes: readonly QuirkRow[];
}

/** The release that `patched` patches has every defect that the trace's scenario has fixed, and so has real Nova. */
function withoutFixes(scenario: Scenario): Scenario {
  const defects = Object.entries(acting(scenario.release, scenario.quirks)).filter(
    ([name, value]) => QUIRK_ROWS.find((row) => row.name === name)?.fix !== value,
  );
  const release = scenario.release === 'patched' ? 'zed' : scenario.release;
  return { ...scenario, release, quirks: Object.fromEntries(defects) };
}

function withOneWorker(scenario: Scenario): Scenario {
  return { ...scenario, config: { ...scenario.config, scheduler: { ...scenario.config.scheduler, workers: 1 } } };
}

/** A run that broke no invariant may have been saved for a bad outcome, which an advisory then names. */
function advisoryIn({ scenario, choices, finished }: Trace): string | undefined {
  const properties = PROPERTIES.filter(({ kind }) => kind === 'advisory').map(({ name }) => name);
  const { kernel } = compile(scenario, { properties });
  return play(kernel, new Follower(kernel, choices, { finish: finished })).findings[0]?.property;
}

/** A host that starts while a handler of its own has yet to end. */
function restartedAtWork(entries: readonly Entry[]): string | undefined {
  const running = new Running();
  for (const { step } of entries) {
    const [host] = factsOf(step).flatMap((fact) =>
      fact.type === 'hostChanged' && fact.to.endsWith('starting') ? fact.host : [],
    );
    if (host !== undefined && running.isOn(computeProcess(host))) return host;
    running.saw(step);
  }
  return undefined;
}

/** The cause, as a clause, if there is no such test. */
export function stage(trace: Trace): Staged | string {
  const property = trace.violations[0]?.property ?? advisoryIn(trace);
  if (property === undefined) return 'it violates no property, so there is nothing to assert';
  if (!readerOf(property, { hasMoves: hasMoves(trace.scenario) }))
    return `a test has no assertion for ${quoted(property)}`;
  const modelOf = (scenario: Scenario): Model => compile(scenario, { properties: [property] });
  const own = modelOf(trace.scenario);
  const { recording } = rerun(own, { ...trace, violations: trace.violations.slice(0, 1) });
  const violation = recording.findings[0];
  if (!violation && trace.nova) return `only Nova violated ${property} in it, and a test is planned on the model`;
  if (!violation) return `the model no longer violates ${property} in it, as "replay" shows`;
  if (violation.step === 1) return `its cloud violates ${property} before the first request`;
  const obstacle = whyNoStart(own.env);
  if (obstacle) return obstacle;

  const cures = trace.diagnosis?.cures ?? [];
  const causes = QUIRK_ROWS.filter((row) =>
    cures.some(({ setting, value }) => setting === row.name && value === row.fix),
  );
  const shrunk = toEnd(shrinkSchedule(own.kernel, recording.entries.slice(0, violation.step), property));
  const scenarios = [withoutFixes(trace.scenario), trace.scenario].flatMap((each) => [withOneWorker(each), each]);
  for (const scenario of scenarios) {
    const model = modelOf(scenario);
    const cured = causes.map(({ name, fix }) => modelOf({ ...scenario, quirks: { ...scenario.quirks, [name]: fix } }));
    for (const choices of [shrunk, choicesOf(recording.entries)]) {
      const { entries } = record(model.kernel, new Follower(model.kernel, choices));
      const performance = planTest(model, entries, violation, cured);
      if (performance) return { ...performance, model, violation, causes };
    }
  }
  const cut = restartedAtWork(recording.entries.slice(0, violation.step));
  if (cut) return `the host ${quoted(cut)} starts again with work in hand, which a test cannot cut short`;
  return `no way was found to show its violation of ${property} by holding Nova's threads at public functions`;
}
