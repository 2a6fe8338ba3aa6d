import { resolve } from 'node:path';
import { unknownName } from '../base/suggest.ts';
import { borrowedFlowNotice } from '../nova/assumptions.ts';
import type { ClassContext } from './classes.ts';
import { readConfig } from './config.ts';
import { readFleet } from './fleet.ts';
import { IgnoredConfig } from './ignored-config.ts';
import { hasAvailableFilters, type PluginContext, splitConfig } from './plugin-config.ts';
import { type Locate, Problems } from './problems.ts';
import { misfitsOf } from './residents.ts';
import { resolveTopology } from './resolve.ts';
import { scenarioSchema } from './schema.ts';
import { readSteps } from './steps.ts';
import type { Scenario } from './types.ts';
import { validate } from './values.ts';
import { warningsOf } from './warnings.ts';

export interface LoadOptions extends Pick<ClassContext, 'imported'>, Pick<PluginContext, 'pluginOptions'> {
  /** Whether plugins are still to be loaded, which may have any class or option. By default, if the scenario lists any. */
  readonly awaitsPlugins?: boolean;
  /** The names valid in `expect`. They go unchecked if this is omitted or the scenario lists plugins. */
  readonly properties?: readonly string[];
  /** Filters and weighers of plugins that the scenario itself does not list. */
  readonly extraFilters?: readonly string[];
  readonly extraWeighers?: readonly string[];
}

export interface Loaded {
  readonly scenario: Scenario;
  readonly warnings: string[];
}

interface Origin {
  readonly locate: Locate;
  readonly defaultName?: string;
  /** What plugin paths are relative to; the working directory if omitted. */
  readonly directory?: string;
  /** The value was written for another release than the one it now names. */
  readonly changesRelease?: boolean;
}

/** Validates plain data and brings it into the canonical spelling. */
export function canonicalScenario(value: unknown, origin: Origin, options: LoadOptions): Loaded {
  const problems = new Problems(origin.locate);
  const written = validate(scenarioSchema, value, [], problems);
  if (written === undefined) throw problems.failure();

  const { release = 'zed' } = written;
  const notice = borrowedFlowNotice(release);
  if (notice !== undefined) problems.warn(['release'], notice);
  const { groups = {}, plugins = [], expect = [] } = written;
  const hasPlugins = options.awaitsPlugins ?? plugins.length > 0;
  const { changesRelease } = origin;
  const ignored = new IgnoredConfig(written.ignored ?? [], problems);
  const context = { ...options, release, changesRelease, hasPlugins, ignored, groupCount: Object.keys(groups).length };
  const { rest, plugin_config } = splitConfig(written.config ?? {}, written.plugin_config ?? {}, context, problems);
  const offersFilters =
    hasAvailableFilters(written.config, written.plugin_config) && !hasAvailableFilters(plugin_config);
  const config = readConfig(rest, { ...context, offersFilters }, problems);
  const cloud: Omit<Scenario, 'steps'> = {
    name: written.name ?? (origin.defaultName || 'scenario'),
    release,
    quirks: written.quirks ?? {},
    config,
    ...(plugin_config && { plugin_config }),
    ...(ignored.names.length > 0 && { ignored: ignored.names }),
    ...(written.scheduler_cache && { scheduler_cache: written.scheduler_cache }),
    ...(written.moves && { moves: true as const }),
    ...readFleet(written, problems),
    flavors: written.flavors ?? {},
    groups,
    servers: written.servers ?? [],
    faults: written.faults ?? {},
    latency: written.latency ?? {},
    plugins: plugins.map((path) => resolve(origin.directory ?? '.', path)),
    expect: [...new Set(expect)],
  };
  const steps = readSteps(cloud, written.steps ?? [], (index) => ['steps', index], problems);
  for (const [path, cause] of warningsOf({ ...cloud, steps })) problems.warn(ignored.asWritten(path), cause);
  const { properties } = options;
  for (const property of cloud.expect) {
    if (hasPlugins || properties === undefined || properties.includes(property)) continue;
    problems.error(['expect', property], () => unknownName('property', property, properties));
  }
  const loaded = { warnings: problems.finish(), scenario: { ...cloud, steps } };
  // Only a scenario that is otherwise sound can be resolved.
  if (cloud.servers.length > 0 && cloud.hosts.some(({ numa }) => numa)) {
    for (const [path, cause] of misfitsOf(resolveTopology(loaded.scenario))) problems.error(path, cause);
    problems.finish();
  }
  return loaded;
}
