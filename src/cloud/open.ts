import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { loadPlugins } from '../plugins/load.ts';
import type { Plugin } from '../plugins/plugin.ts';
import { PluginSet } from '../plugins/plugin-set.ts';
import { locateScenario } from '../scenario/catalogue.ts';
import { ignoredCauses } from '../scenario/ignored.ts';
import { type Loaded, type LoadOptions, readScenario, toScenario } from '../scenario/load.ts';
import { applyOverrides, type Overrides, standingWarnings } from '../scenario/overrides.ts';
import type { Scenario, ScenarioInput } from '../scenario/types.ts';
import { readTrace, requireWhole, toTrace } from '../trace/file.ts';
import type { Trace } from '../trace/trace.ts';

/** A scenario with its overrides applied and its plugins loaded. */
export interface LoadedScenario extends Loaded {
  readonly plugins: PluginSet;
}

export interface OpenOptions extends Overrides {
  readonly plugins?: readonly (Plugin | string)[];
}

export function pluginSet(sources: readonly (Plugin | string)[]): PluginSet {
  return new PluginSet(loadPlugins(sources), PROPERTY_NAMES);
}

/** The names that a scenario may use, given its plugins. */
export function namesKnownWith({ used }: PluginSet): LoadOptions {
  return {
    properties: [...PROPERTY_NAMES, ...used.properties],
    extraFilters: used.filters,
    extraWeighers: used.weighers,
  };
}

function overridden(loaded: Loaded, overrides: Overrides, known: LoadOptions): Loaded {
  const { release, quirks = [], set = [], ignoreExpect } = overrides;
  if (release === undefined && quirks.length + set.length === 0 && !ignoreExpect) return loaded;
  const { scenario, warnings } = applyOverrides(loaded.scenario, overrides, known);
  return { scenario, warnings: [...standingWarnings(loaded, scenario, overrides), ...warnings] };
}

/** `source` is a path, a catalogue name or the scenario itself. */
export function openScenario(source: string | ScenarioInput | Scenario, options: OpenOptions = {}): LoadedScenario {
  const given = options.plugins ?? [];
  const origin = typeof source === 'string' ? source : 'scenario';
  let plugins = pluginSet(given);
  let loaded =
    typeof source === 'string'
      ? readScenario(locateScenario(source), namesKnownWith(plugins))
      : toScenario(source, origin, namesKnownWith(plugins));
  if (loaded.scenario.plugins.length > 0) {
    // Only now can the names be checked that the scenario's own plugins might have defined.
    plugins = pluginSet([...loaded.scenario.plugins, ...given]);
    const { scenario } = toScenario({ ...loaded.scenario, plugins: [] }, origin, namesKnownWith(plugins));
    loaded = { scenario, warnings: standingWarnings(loaded, scenario, {}) };
  }
  return { ...overridden(loaded, options, namesKnownWith(plugins)), plugins };
}

/** A race that is gone because its filter was left out would otherwise pass for fixed. */
function absentParts(trace: Trace, { used }: PluginSet, origin: string): string[] {
  return (['filters', 'weighers', 'properties', 'hooks'] as const).flatMap((kind) => {
    const absent = trace.plugins?.[kind]?.filter((name) => !used[kind]?.includes(name)) ?? [];
    return absent.length === 0
      ? []
      : printable(`${origin}: it was made with ${kind} that no plugin given defines: ${absent.join(', ')}.`);
  });
}

/** Only what is ignored is told again. A shrunk scenario lacks hosts and flavors, and any other warning would blame that. */
export const traceWarnings = ({ scenario }: Trace, origin: string): string[] =>
  ignoredCauses(scenario).map((cause) => `${printable(origin)}: ${cause}`);

/** Loads only the plugins that the caller names, never those that the trace does. */
export function openTrace(
  source: string | Trace,
  options: OpenOptions = {},
): LoadedScenario & { readonly trace: Trace } {
  const origin = typeof source === 'string' ? source : 'trace';
  const trace = typeof source === 'string' ? readTrace(source) : toTrace(source, origin);
  requireWhole(trace, origin);
  const files = [...(trace.plugins?.files ?? []), ...trace.scenario.plugins];
  if ((trace.plugins || files.length > 0) && options.plugins === undefined) {
    const which = files.length > 0 ? files.join(', ') : 'given as objects';
    throw new InputError(
      printable(
        `${origin}: this trace was made with plugins (${which}). Opening a trace runs no code unasked, so name them with --plugin, or with "plugins" in the library.`,
      ),
    );
  }
  const plugins = pluginSet(options.plugins ?? []);
  const known = { ...namesKnownWith(plugins), properties: undefined };
  const { scenario } = toScenario({ ...trace.scenario, plugins: [] }, origin, known);
  const warnings = [...absentParts(trace, plugins, origin), ...traceWarnings(trace, origin)];
  return { ...overridden({ scenario, warnings }, options, known), plugins, trace };
}
