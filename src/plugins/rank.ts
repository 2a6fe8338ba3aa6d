// One decision with plugins, in a cloud that is made of the input's hosts.

import { releaseOf } from '../nova/releases.ts';
import type { Host, PluginConfig, Topology } from '../nova/topology.ts';
import type { Aggregate, HostView } from '../nova/views.ts';
import { type RankHost, type RankInput, type RankResult, rankWith } from '../ranking/rank.ts';
import { NO_RESOURCES } from '../resources/capacity.ts';
import { classNameOf } from '../scenario/classes.ts';
import { dottedClasses, splitConfig } from '../scenario/plugin-config.ts';
import { locateByPath, Problems } from '../scenario/problems.ts';
import type { PluginSet, PluginSetup } from './plugin-set.ts';

type Written = Parameters<typeof splitConfig>[1];

function aggregatesOf(hosts: readonly HostView[]): Topology['aggregates'] {
  const byText = new Map<string, Aggregate & { hosts: string[] }>();
  for (const host of hosts) {
    for (const { name = `aggregate-${byText.size + 1}`, metadata } of host.aggregates) {
      const text = JSON.stringify([name, metadata]);
      if (!byText.has(text)) byText.set(text, { name, metadata: { ...metadata }, hosts: [] });
      byText.get(text)?.hosts.push(host.name);
    }
  }
  const aggregates = new Map<string, Aggregate & { hosts: string[] }>();
  for (const [text, each] of byText) aggregates.set(aggregates.has(each.name) ? text : each.name, each);
  return aggregates;
}

function hostOf(view: HostView, { stats, metrics }: RankHost, zone: string): Host {
  const reserved = { reserved_host_cpus: 0, reserved_host_memory_mb: 0, reserved_host_disk_mb: 0 };
  const own = view.aggregates.find(({ metadata }) => metadata.availability_zone)?.metadata.availability_zone;
  const rest = { availability_zone: own ?? zone, spawn: 'ok', leaked: NO_RESOURCES } as const;
  return { ...view, ...reserved, ...rest, ...structuredClone({ stats, metrics }) };
}

function readOptions(written: Written, plugins?: PluginSet): PluginConfig | undefined {
  const problems = new Problems(locateByPath('rank()'));
  const { plugin_config } = splitConfig(
    {},
    written,
    { hasPlugins: !plugins, pluginOptions: plugins?.options },
    problems,
  );
  const [unknown] = problems.finish();
  if (unknown) throw new TypeError(unknown.replace(', so it is ignored', ''));
  return plugin_config;
}

export function rankWithPlugins(
  given: RankInput,
  written: Written,
  load: (setup: PluginSetup) => PluginSet,
): RankResult {
  let plugins: PluginSet | undefined;
  const { defaults, quirks } = releaseOf('zed');
  const result = rankWith(given, (configured, views) => {
    const config = readOptions(written);
    plugins = load({
      config,
      classes: dottedClasses({ config: { filter_scheduler: configured }, plugin_config: config }),
    });
    const { enabled_filters, weight_classes } = configured;
    const names = {
      enabled_filters: enabled_filters.map(classNameOf),
      weight_classes: weight_classes.map(classNameOf),
    };
    const settings = { ...configured, ...names };
    const zone = defaults.DEFAULT.default_availability_zone;
    const hosts = views.map((view, index) => hostOf(view, given.hosts[index] as RankHost, zone));
    const topology: Topology = {
      ...{ release: 'zed', quirks, scheduler_cache: 'warm', hasMoves: false, resizes: [] },
      ...{ flavors: new Map(), groups: new Map(), servers: new Map() },
      settings: { ...defaults, filter_scheduler: settings },
      plugin_config: readOptions(written, plugins),
      hosts: new Map(hosts.map((host) => [host.name, host])),
      aggregates: aggregatesOf(views),
      hasCells: views.some(({ numa }) => numa),
    };
    return { settings, ...plugins.rankingFor(topology) };
  });
  plugins?.verify();
  return result;
}
