import { type LoadedScenario, type OpenOptions, openScenario } from '../cloud/open.ts';
import type { NovaFlags, ScenarioFlags } from './flags.ts';
import { warn } from './output.ts';

export function openOptions({
  release,
  quirk,
  set,
  ignoreExpect,
  plugin,
  python,
  nova,
}: ScenarioFlags & NovaFlags): OpenOptions {
  return { release, quirks: quirk, set, ignoreExpect, plugins: plugin, python, nova };
}

export function openInput(pathOrName: string, flags: ScenarioFlags): LoadedScenario {
  const loaded = openScenario(pathOrName, openOptions(flags));
  warn(loaded.warnings);
  return loaded;
}
