// The package's public face. Whatever is exported here has to keep working in every later release.

export type { CheckReport } from '../check/check.ts';
export type { OutcomesReport } from '../check/outcomes.ts';
export type { ReplayReport } from '../check/replay.ts';
export type { RunReport } from '../check/run.ts';
export type { CompareReport } from '../compare/compare.ts';
export type { Cloud, CloudEvents } from '../embed/cloud.ts';
export type { Driver, DriverTask } from '../embed/driver.ts';
export type { HostView, RequestView } from '../nova/views.ts';
export { definePlugin, type Plugin, type PluginTools, type PluginTopology } from '../plugins/plugin.ts';
export type { RankInput, RankResult } from '../ranking/rank.ts';
export type { Explorer } from '../repl/explorer.ts';
export type { Scenario, ScenarioInput } from '../scenario/types.ts';
export type { SimulationReport } from '../simulate/simulate.ts';
export type { Outcome } from '../trace/outcome.ts';
export type { Trace } from '../trace/trace.ts';
export {
  type CloudOptions,
  check,
  compare,
  explore,
  loadScenario,
  outcomes,
  replay,
  run,
  simulate,
  startCloud,
} from './functions.ts';
export type { CheckOptions, CompareOptions, RunOptions, SearchOptions, SimulateOptions } from './options.ts';
export { rank } from './rank.ts';
