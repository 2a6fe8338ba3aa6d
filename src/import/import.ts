import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import type { ReleaseName } from '../nova/releases.ts';
import { releaseNamed, unknownRelease } from '../nova/versions.ts';
import { toScenario } from '../scenario/load.ts';
import { resolveSettings } from '../scenario/resolve.ts';
import type { Scenario, ScenarioInput } from '../scenario/types.ts';
import { readConf } from './conf/index.ts';
import { readCloud } from './openstack/index.ts';
import type { Sources } from './sources.ts';
import type { Imported } from './write.ts';

type Cloud = Pick<ScenarioInput, 'hosts' | 'aggregates' | 'flavors' | 'groups' | 'servers'>;

const NO_QUOTAS = { instances: -1, cores: -1, ram: -1, server_group_members: -1 };
const PLACEHOLDER_HOST = { name: 'placeholder', vcpus: 32, memory_mb: 131072, disk_gb: 1000 };
const PLACEHOLDER_FLAVOR = { vcpus: 1, memory_mb: 2048, root_gb: 20 };

function releaseFor(named = 'zed'): ReleaseName {
  const release = releaseNamed(named);
  if (release === undefined) throw new InputError(`--release: ${unknownRelease(named)}`);
  return release;
}

/** A scenario runs only with a host, and its example only with a flavor. */
function withPlaceholders(cloud: Cloud, warnings: string[]): Cloud {
  const hasHosts = cloud.hosts.length > 0;
  const hasFlavors = Object.keys(cloud.flavors ?? {}).length > 0;
  if (!hasHosts) {
    warnings.push(
      'no hosts were given, so the scenario has a placeholder. Import the output of "openstack resource provider list" and, for each provider, "openstack resource provider inventory list UUID"; or of "openstack hypervisor list --long".',
    );
  }
  if (!hasFlavors) {
    warnings.push(
      'no flavors were given, so the scenario has a placeholder. Import the output of "openstack flavor list --all --long".',
    );
  }
  return {
    ...cloud,
    hosts: hasHosts ? cloud.hosts : [PLACEHOLDER_HOST],
    flavors: hasFlavors ? cloud.flavors : { placeholder: PLACEHOLDER_FLAVOR },
  };
}

function assumptionsOf({ conf }: Sources, config: Scenario['config'], release: ReleaseName, named?: string): string[] {
  const { workers } = resolveSettings({ release, config }).scheduler;
  const ownQuotas = Object.entries(config.quota ?? {}).filter(([name]) => name in NO_QUOTAS);
  return [
    ...(named === undefined ? [`The release is ${release}, as no --release was given.`] : []),
    conf.length === 0
      ? `No nova.conf was given, so every option has the default of ${release}.`
      : `Options come from ${conf.map(({ path }) => path).join(', then ')}. The rest have the defaults of ${release}.`,
    `Scheduler workers: ${workers}${config.scheduler?.workers ? ', as on one controller' : ', a guess'}. Set scheduler.workers to the sum over all controllers.`,
    'Quotas are lifted (-1), because those of each project are kept in the database.',
    ...(ownQuotas.length > 0
      ? [`The quotas in nova.conf: ${ownQuotas.map((entry) => entry.join(' = ')).join(', ')}.`]
      : []),
    'Latencies are the defaults, not those of this cloud.',
  ];
}

/** The scenario that an operator's files describe. `named` is their OpenStack release, if they gave it. */
export function importScenario(sources: Sources, named?: string): Imported {
  const release = releaseFor(named);
  const { config, warnings: ofConf } = readConf(sources.conf, { release, isGuess: named === undefined });
  const { cloud, warnings: ofCloud } =
    sources.openstack.length > 0
      ? readCloud(sources.openstack, resolveSettings({ release, config }))
      : { cloud: { hosts: [] }, warnings: [] };
  const warnings = [...sources.warnings, ...ofConf, ...ofCloud];
  const scenario: ScenarioInput = {
    release,
    config: { ...config, quota: { ...config.quota, ...NO_QUOTAS } },
    ...withPlaceholders(cloud, warnings),
    steps: [],
  };
  // Loading it now keeps a scenario that cannot run from being written.
  const loaded = toScenario(scenario, 'the imported scenario');
  return {
    scenario,
    assumptions: assumptionsOf(sources, config, release, named),
    warnings: [...warnings, ...loaded.warnings].map(printable),
  };
}
