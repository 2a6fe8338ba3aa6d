// Opens scenarios that are to be compared. One file then serves with a plugin and without it, although it names the
// plugin's filters or sets its options.

import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import type { PluginSet } from '../plugins/plugin-set.ts';
import { FILTER_NAMES, RETIRED_FILTERS } from '../ranking/filters/built-in.ts';
import { WEIGHER_NAMES } from '../ranking/weighers/built-in.ts';
import type { LoadOptions } from '../scenario/load.ts';
import type { Scenario, ScenarioInput } from '../scenario/types.ts';
import {
  beforePlugins,
  type LoadedScenario,
  namesKnownWith,
  type OpenOptions,
  overridden,
  pluginsFor,
  readerFor,
} from './open.ts';

export interface OpenRequest {
  readonly source: string | ScenarioInput | Scenario;
  readonly options: OpenOptions;
  /** Such as "before the change". */
  readonly label: string;
  /** Makes an error say which scenario it is about. */
  reword(error: string): string;
}

function blaming<Result>({ reword }: OpenRequest, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(reword(error.message)) : error;
  }
}

function namesKnownWithAll(own: PluginSet, all: readonly PluginSet[]): LoadOptions {
  const known = [own, ...all].map(namesKnownWith);
  return {
    ...namesKnownWith(own),
    properties: [...new Set(known.flatMap(({ properties = [] }) => properties))],
    extraFilters: [...new Set(known.flatMap(({ extraFilters = [] }) => extraFilters))],
    extraWeighers: [...new Set(known.flatMap(({ extraWeighers = [] }) => extraWeighers))],
    pluginOptions: known.flatMap(({ pluginOptions = [] }) => pluginOptions),
  };
}

const BUILT_IN: readonly string[] = [...FILTER_NAMES, ...RETIRED_FILTERS, ...WEIGHER_NAMES];

const namesIn = ({ used, options }: PluginSet): string[] => [
  ...used.filters,
  ...used.weighers,
  ...used.properties,
  ...options.map(({ section, name }) => `${section}.${name}`),
];

/** Takes out of the scenario what only the others' plugins define, and says what that was. */
function without(scenario: Scenario, absent: readonly string[]): { scenario: Scenario; dropped: string[] } {
  const dropped: string[] = [];
  const keeps = (name: string): boolean => !absent.includes(name) || !dropped.push(name);
  const { plugin_config = {}, config, expect, ...rest } = scenario;
  const { enabled_filters, weight_classes } = config.filter_scheduler ?? {};
  const filter_scheduler = config.filter_scheduler && {
    ...config.filter_scheduler,
    ...(enabled_filters && { enabled_filters: enabled_filters.filter(keeps) }),
    ...(weight_classes && { weight_classes: weight_classes.filter(keeps) }),
  };
  const sections = Object.entries(plugin_config).flatMap(([section, values]) => {
    const kept = Object.entries(values).filter(([name]) => keeps(`${section}.${name}`));
    return kept.length > 0 ? [[section, Object.fromEntries(kept)] as const] : [];
  });
  const smaller = {
    ...rest,
    config: { ...config, ...(filter_scheduler && { filter_scheduler }) },
    ...(sections.length > 0 && { plugin_config: Object.fromEntries(sections) }),
    expect: expect.filter(keeps),
  };
  return { scenario: dropped.length > 0 ? smaller : scenario, dropped };
}

export function openTogether(requests: readonly OpenRequest[]): LoadedScenario[] {
  const drafts = requests.map((request) =>
    blaming(request, () => {
      const { source, options } = request;
      const read = readerFor(source);
      const mayImport = options.python !== undefined;
      return { request, read, plugins: pluginsFor(read(beforePlugins(mayImport)).scenario, options, mayImport) };
    }),
  );
  const all = drafts.map(({ plugins }) => plugins);
  return drafts.map(({ request, read, plugins }) =>
    blaming(request, () => {
      const known = namesKnownWithAll(plugins, all);
      const written = read(known);
      const loaded = overridden({ ...written, scenario: { ...written.scenario, plugins: [] } }, request.options, known);
      const own = [...BUILT_IN, ...namesIn(plugins)];
      const { scenario, dropped } = without(
        loaded.scenario,
        all.flatMap(namesIn).filter((name) => !own.includes(name)),
      );
      const note = printable(`Left out ${request.label}, where no plugin has them: ${dropped.join(', ')}.`);
      return { scenario, plugins, warnings: [...loaded.warnings, ...(dropped.length > 0 ? [note] : [])] };
    }),
  );
}
