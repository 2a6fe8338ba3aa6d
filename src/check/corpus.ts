import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { compile, type Model } from '../cloud/compile.ts';
import type { ReplayStatus } from '../report/replay-status.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { choicesOf } from '../search/record.ts';
import { type Limits, type Work, within } from '../search/work.ts';
import { readTrace, requireWhole } from '../trace/file.ts';
import type { Trace } from '../trace/trace.ts';
import { type ReplayReport, rerunning } from './replay.ts';

/** How a saved race fared on today's scenario and code. */
export interface CorpusResult extends ReplayStatus, Pick<ReplayReport, 'first_difference'> {
  readonly trace: string;
  readonly property: string;
}

interface Reproduction {
  readonly model: Model;
  readonly pilotFor: (model: Model) => Pilot;
}

interface CorpusRun {
  readonly results: readonly CorpusResult[];
  /** For each property that a saved race still violates, how to get there. */
  readonly reproduced: ReadonlyMap<string, Reproduction>;
  /** Whether every race was run before a limit was reached. */
  readonly isComplete: boolean;
}

function tracesIn(folder: string | undefined): string[] {
  if (folder === undefined || !existsSync(folder)) return [];
  if (!statSync(folder).isDirectory())
    throw new InputError(printable(`${folder}: a corpus is a folder, and this is a file.`));
  return readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => join(folder, name));
}

export interface SavedRace {
  readonly path: string;
  readonly property: string;
  /** With only its first violation. */
  readonly trace: Trace;
  /** Today's scenario, to run it on. */
  readonly model: Model;
}

/** The races saved for a scenario of this name, of properties that are being checked. */
export function* savedRaces(model: Model, folder: string | undefined): Work<SavedRace[]> {
  const races: SavedRace[] = [];
  let coldModel: Model | undefined;
  const cold = (): Model => {
    coldModel ??= compile({ scheduler_cache: 'cold', ...model.scenario }, model.options);
    return coldModel;
  };
  for (const path of tracesIn(folder)) {
    yield 0;
    const trace = readTrace(path);
    const property = trace.violations[0]?.property;
    if (trace.scenario.name !== model.scenario.name || !property || !model.properties.includes(property)) continue;
    requireWhole(trace, path);
    // Caches were always cold when format 1 was written, and its races may rest on that.
    const own = trace.format === 1 ? cold() : model;
    races.push({ path, property, trace: { ...trace, violations: trace.violations.slice(0, 1) }, model: own });
  }
  return races;
}

/**
 * Runs the saved races. Only their choices are used, on the scenario as it is now, so whatever they find is a
 * violation of today's scenario.
 */
export async function runCorpus(model: Model, folder: string | undefined, limits: Limits = {}): Promise<CorpusRun> {
  const reproduced = new Map<string, Reproduction>();
  const results: CorpusResult[] = [];
  function* runAll(): Work<true> {
    for (const { path, property, trace, model: own } of yield* savedRaces(model, folder)) {
      const { recording, ...result } = yield* rerunning(own, trace);
      if (result.status === 'reproduced' && !reproduced.has(property))
        reproduced.set(property, {
          model: own,
          pilotFor: ({ kernel }) => new Follower(kernel, choicesOf(recording.entries)),
        });
      results.push({ trace: path, property, ...result });
    }
    return true;
  }
  const isComplete = tracesIn(folder).length === 0 || (await within(limits, runAll())) === true;
  return { results, reproduced, isComplete };
}
