import { parseDurationMs } from '../base/duration.ts';
import { requireSupported } from '../bridge/support.ts';
import { type CheckReport, checkModel } from '../check/check.ts';
import { type OutcomesReport, outcomesOfModel } from '../check/outcomes.ts';
import { modelForTrace, type ReplayReport, replayOnModel } from '../check/replay.ts';
import { type RunReport, runScenario } from '../check/run.ts';
import { compile } from '../cloud/compile.ts';
import { type LoadedScenario, openScenario, openTrace } from '../cloud/open.ts';
import { type CompareReport, compareScenarios } from '../compare/compare.ts';
import { openSides } from '../compare/open.ts';
import type { Cloud } from '../embed/cloud.ts';
import type { LiveOptions } from '../embed/environment.ts';
import { LiveCloud } from '../embed/live-cloud.ts';
import { checkOnNova } from '../on-nova/check.ts';
import { replayOnNova } from '../on-nova/replay.ts';
import { runOnNova } from '../on-nova/run.ts';
import { withNova } from '../on-nova/with-nova.ts';
import { asExplorer } from '../repl/commands.ts';
import type { Explorer } from '../repl/explorer.ts';
import { type ExplorerSource, open as openBranch } from '../repl/open.ts';
import { Session } from '../repl/session.ts';
import type { Scenario, ScenarioInput } from '../scenario/types.ts';
import { type SimulationReport, simulateScenario } from '../simulate/simulate.ts';
import type { Trace } from '../trace/trace.ts';
import {
  assignments,
  type CheckOptions,
  type CommonOptions,
  type CompareOptions,
  type NovaOptions,
  openOptionsFor,
  passOnWarnings,
  type RunOptions,
  type SearchOptions,
  type SideOptions,
  type SimulateOptions,
} from './options.ts';

/** A scenario itself, the path of its file, or the name of one in the catalogue. */
export type ScenarioSource = string | ScenarioInput | Scenario;

export interface CloudOptions extends CommonOptions, LiveOptions {}

function open(
  caller: Parameters<typeof openOptionsFor>[0],
  source: ScenarioSource,
  options: CommonOptions,
): LoadedScenario {
  const loaded = openScenario(source, openOptionsFor(caller, options));
  passOnWarnings(loaded.warnings, options);
  return loaded;
}

function timeMsOf({ time }: SearchOptions): number | undefined {
  return time === undefined ? undefined : parseDurationMs(time);
}

/** Reads and validates a scenario, with the plugins that it lists. The result is plain data. */
export function loadScenario(source: ScenarioSource, options: CommonOptions = {}): Scenario {
  const { scenario, plugins } = open('loadScenario', source, options);
  return { ...scenario, plugins: plugins.loaded.flatMap(({ file }) => file ?? []) };
}

/** Searches for violations, then shrinks, explains and saves each. A violation is a result, not a rejection. */
export function check(source: ScenarioSource, options: CheckOptions = {}): Promise<CheckReport> {
  return checkAndTell(source, options);
}

export async function checkAndTell(
  source: ScenarioSource,
  options: CheckOptions,
  onShrunk?: (trace: Trace) => void,
): Promise<CheckReport> {
  const startedAt = performance.now();
  const loaded = open('check', source, options);
  const { properties, nova, out = '.novarace' } = options;
  const settings = { ...options, startedAt, timeMs: timeMsOf(options), out: out ?? undefined, onShrunk };
  if (nova === undefined)
    return checkModel(compile(loaded.scenario, { plugins: loaded.plugins, properties }), settings);
  return checkOnNova(loaded, { ...settings, nova, onWarnings: (warnings) => passOnWarnings(warnings, options) });
}

/** Searches two scenarios on the same seeds, and says which violations and outcomes the change brought and took away. */
export async function compare(
  before: ScenarioSource,
  after: ScenarioSource,
  options: CompareOptions = {},
): Promise<CompareReport> {
  const startedAt = performance.now();
  const shared = openOptionsFor('compare', options);
  const sideOf = (source: ScenarioSource, { quirks, set, ...rest }: SideOptions = {}) => ({
    ...rest,
    source,
    quirks: assignments(quirks),
    set: assignments(set),
  });
  const sides = { before: sideOf(before, options.before), after: sideOf(after, options.after) };
  const { loaded, warnings } = openSides(sides, shared);
  passOnWarnings(warnings, options);
  const { out = '.novarace' } = options;
  return compareScenarios(loaded, { ...options, startedAt, timeMs: timeMsOf(options), out: out ?? undefined });
}

/** Lists the distinct ways in which a scenario ends. */
export async function outcomes(source: ScenarioSource, options: SearchOptions = {}): Promise<OutcomesReport> {
  const startedAt = performance.now();
  const { scenario, plugins } = open('outcomes', source, options);
  return outcomesOfModel(compile(scenario, { plugins, properties: [] }), {
    ...options,
    startedAt,
    timeMs: timeMsOf(options),
  });
}

/** Makes one run under injected latency, or on real Nova in a seeded order. */
export async function run(source: ScenarioSource, options: RunOptions = {}): Promise<RunReport> {
  const loaded = open('run', source, options);
  if (options.nova === undefined) return runScenario(loaded, options);
  requireSupported(loaded);
  return withNova(options.nova, {}, (nova) =>
    runOnNova(nova, loaded, options.seed, (warnings) => passOnWarnings(warnings, options)),
  );
}

/** Follows a trace, or the one in a file, to see whether it still ends the same way. Only the plugins that `options` names are loaded. */
export async function replay(source: string | Trace, options: NovaOptions = {}): Promise<ReplayReport> {
  const loaded = openTrace(source, openOptionsFor('replay', options));
  passOnWarnings(loaded.warnings, options);
  if (options.nova === undefined) return replayOnModel(modelForTrace(loaded, loaded.trace), loaded.trace);
  requireSupported(loaded);
  return withNova(options.nova, {}, (nova) => replayOnNova(nova, loaded));
}

/** Starts the scenario's cloud on real timers. Its steps run at once, and it takes further requests until stopped. */
export function startCloud(source: ScenarioSource, options: CloudOptions = {}): Cloud {
  return new LiveCloud(open('startCloud', source, options), options, (warnings) => passOnWarnings(warnings, options));
}

/** Opens a scenario, a trace or, given nothing, a small cloud, to step by hand as in the REPL. */
export function explore(source?: ExplorerSource, options: CommonOptions = {}): Explorer {
  const { warnings, ...branch } = openBranch(source, openOptionsFor('explore', options));
  passOnWarnings(warnings, options);
  return asExplorer(new Session(branch, options, (later) => passOnWarnings(later, options)));
}

/** Makes timed runs, and compares every combination of the varied settings on the same seeds. */
export async function simulate(source: ScenarioSource, options: SimulateOptions = {}): Promise<SimulationReport> {
  const onWarnings = (warnings: readonly string[]): void => passOnWarnings(warnings, options);
  const shared = openOptionsFor('simulate', options);
  return simulateScenario(
    { source, options: shared },
    {
      ...options,
      vary: Object.entries(options.vary ?? {}),
      onWarnings,
    },
  );
}
