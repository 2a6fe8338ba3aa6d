import { type LoadedScenario, type OpenOptions, openScenario } from '../cloud/open.ts';
import type { ScenarioFlags } from './flags.ts';
import { warn } from './output.ts';

export function openOptions({ release, quirk, set, ignoreExpect, plugin }: ScenarioFlags): OpenOptions {
  return { release, quirks: quirk, set, ignoreExpect, plugins: plugin };
}

export function openInput(pathOrName: string, flags: ScenarioFlags): LoadedScenario {
  const loaded = openScenario(pathOrName, openOptions(flags));
  warn(loaded.warnings);
  return loaded;
}
