import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { loadPlugins } from '../plugins/load.ts';
import type { Plugin } from '../plugins/plugin.ts';
import { PluginSet, type PluginSetup } from '../plugins/plugin-set.ts';
import { locateScenario } from '../scenario/catalogue.ts';
import { classNameOf } from '../scenario/classes.ts';
import { ignoredCauses } from '../scenario/ignored.ts';
import { type Loaded, type LoadOptions, readerOf, toScenario } from '../scenario/load.ts';
import { applyOverrides, type Overrides, standingWarnings } from '../scenario/overrides.ts';
import { dottedClasses } from '../scenario/plugin-config.ts';
import type { Scenario, ScenarioInput } from '../scenario/types.ts';
import { readTrace, requireWhole, toTrace } from '../trace/file.ts';
import type { Trace } from '../trace/trace.ts';

/** A scenario with its overrides applied and its plugins loaded. */
export interface LoadedScenario extends Loaded {
  readonly plugins: PluginSet;
}

export interface OpenOptions extends Overrides {
  readonly plugins?: readonly (Plugin | string)[];
  /** The release or interpreter for Python's classes. Naming it also allows dotted names to be imported. */
  readonly python?: string;
  /** The real Nova that will run the scenario, which is the default for `python`. */
  readonly nova?: string;
}

export function pluginSet(sources: readonly (Plugin | string)[], setup?: PluginSetup): PluginSet {
  return new PluginSet(loadPlugins(sources), PROPERTY_NAMES, setup);
}

/** The names that a scenario may use, given its plugins. */
export function namesKnownWith({ used, options, python }: PluginSet): LoadOptions {
  const classes = python?.description.classes.filter(({ origin }) => !python.sources.files.includes(origin)) ?? [];
  return {
    awaitsPlugins: false,
    properties: [...PROPERTY_NAMES, ...used.properties],
    extraFilters: used.filters,
    extraWeighers: used.weighers,
    pluginOptions: options,
    imported: (dotted) =>
      classes.flatMap(({ name, path, origin }) => {
        if (origin !== dotted && path !== dotted) return [];
        return classNameOf(dotted) === name ? dotted : path;
      }),
  };
}

/** For a first reading, which finds the classes to import and the options that a plugin may read as it loads. */
export const beforePlugins = (mayImport: boolean): LoadOptions => ({
  awaitsPlugins: true,
  imported: (dotted) => (mayImport ? [dotted] : []),
});

export function pluginsFor(draft: Scenario, options: OpenOptions, mayImport: boolean): PluginSet {
  const { scenario } = overridden({ scenario: draft, warnings: [] }, options, beforePlugins(mayImport));
  return pluginSet([...draft.plugins, ...(options.plugins ?? [])], {
    python: options.python ?? options.nova,
    classes: mayImport ? dottedClasses(scenario) : [],
    config: scenario.plugin_config,
    mayImport,
  });
}

export function overridden(loaded: Loaded, overrides: Overrides, known: LoadOptions): Loaded {
  const { release, quirks = [], set = [], ignoreExpect } = overrides;
  if (release === undefined && quirks.length + set.length === 0 && !ignoreExpect) return loaded;
  const { scenario, warnings } = applyOverrides(loaded.scenario, overrides, known);
  return { scenario, warnings: [...standingWarnings(loaded, scenario, overrides), ...warnings] };
}

export function readerFor(source: string | ScenarioInput | Scenario): (known: LoadOptions) => Loaded {
  return typeof source === 'string'
    ? readerOf(locateScenario(source))
    : (known) => toScenario(source, 'scenario', known);
}

/** `source` is a path, a catalogue name or the scenario itself. */
export function openScenario(source: string | ScenarioInput | Scenario, options: OpenOptions = {}): LoadedScenario {
  const read = readerFor(source);
  const mayImport = (options.python ?? options.nova) !== undefined;
  let plugins = pluginSet([]);
  const isPlain = !mayImport && !options.plugins?.length;
  let loaded = read(isPlain ? { ...namesKnownWith(plugins), awaitsPlugins: undefined } : beforePlugins(mayImport));
  if (!isPlain || loaded.scenario.plugins.length > 0) {
    plugins = pluginsFor(loaded.scenario, options, mayImport);
    // Only now can the names be checked that the plugins might have defined.
    const { scenario, warnings } = read(namesKnownWith(plugins));
    loaded = { scenario: { ...scenario, plugins: [] }, warnings };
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
  const classes = trace.plugins?.python === undefined ? [] : dottedClasses(trace.scenario);
  const hasOnlyClasses = classes.length > 0 && files.length === 0 && !trace.plugins?.objects;
  if (hasOnlyClasses && options.python === undefined && options.plugins === undefined) {
    throw new InputError(
      printable(
        `${origin}: this trace was made with Python classes (${classes.join(', ')}). Opening a trace runs no code unasked, so give --python, or "python" in the library, to import them.`,
      ),
    );
  }
  if ((trace.plugins || files.length > 0) && !hasOnlyClasses && options.plugins === undefined) {
    const which = files.length > 0 ? files.join(', ') : 'given as objects';
    throw new InputError(
      printable(
        `${origin}: this trace was made with plugins (${which}). Opening a trace runs no code unasked, so name them with --plugin, or with "plugins" in the library.`,
      ),
    );
  }
  const draft = { ...trace.scenario, plugins: [] };
  const plugins = pluginsFor(draft, options, options.python !== undefined);
  const known = { ...namesKnownWith(plugins), properties: undefined };
  const { scenario, warnings: ofScenario } = toScenario(draft, origin, known);
  const ofOptions = ofScenario.filter((warning) => warning.startsWith(printable(`${origin}: plugin_config.`)));
  const warnings = [...absentParts(trace, plugins, origin), ...ofOptions, ...traceWarnings(trace, origin)];
  return { ...overridden({ scenario, warnings }, options, known), plugins, trace };
}
