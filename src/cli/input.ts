import { PROPERTY_NAMES } from '../../properties/index.ts';
import { locateScenario } from '../scenario/catalogue.ts';
import { readScenario } from '../scenario/load.ts';
import { applyOverrides } from '../scenario/overrides.ts';
import type { Scenario } from '../scenario/types.ts';
import type { ScenarioFlags } from './flags.ts';
import { warn } from './output.ts';

const KNOWN = { properties: PROPERTY_NAMES };

export function withOverrides(scenario: Scenario, { release, quirk, set, ignoreExpect }: ScenarioFlags): Scenario {
  if (release === undefined && !quirk && !set && !ignoreExpect) return scenario;
  const changed = applyOverrides(scenario, { release, quirks: quirk, set, ignoreExpect }, KNOWN);
  warn(changed.warnings);
  return changed.scenario;
}

export function openScenario(pathOrName: string, flags: ScenarioFlags): Scenario {
  const { scenario, warnings } = readScenario(locateScenario(pathOrName), KNOWN);
  warn(warnings);
  return withOverrides(scenario, flags);
}
