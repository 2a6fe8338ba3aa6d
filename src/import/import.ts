import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { listed } from '../base/words.ts';
import type { ReleaseName } from '../nova/releases.ts';
import { releaseNamed, unknownRelease } from '../nova/versions.ts';
import { type Loaded, toScenario } from '../scenario/load.ts';
import { resolveSettings } from '../scenario/resolve.ts';
import type { HostEntry, Scenario, ScenarioInput } from '../scenario/types.ts';
import { addedWarnings } from '../scenario/warnings.ts';
import { type Conf, type ConfFile, hostOfFile, type OwnCode, readConf } from './conf/index.ts';
import { type Cloud, type Listings, readCloud, readListings, roleFinder } from './openstack/index.ts';
import type { CpuSets } from './setup.ts';
import type { Sources } from './sources.ts';
import type { Imported } from './write.ts';

const NO_QUOTAS = { instances: -1, cores: -1, ram: -1, server_group_members: -1 };
const PLACEHOLDER_HOST = { name: 'placeholder', vcpus: 32, memory_mb: 131072, disk_gb: 1000 };
const PLACEHOLDER_FLAVOR = { vcpus: 1, memory_mb: 2048, root_gb: 20 };
const ORIGIN = 'the imported scenario';
const SAME_CODE = 'Each command is given the same --plugin and --python as this import.';
const SHOWN_FILES = 5;
const ASSUMED_CELLS =
  'NUMA cells and huge pages are in no listing, so the "numa" of each host is a guess that its servers fit. Correct it ' +
  'before you trust a pinned or huge-page boot, and keep "vcpus" and "memory_mb" the sums of "shared" and "memory_mb".';

function releaseFor(named = 'zed'): ReleaseName {
  const release = releaseNamed(named);
  if (release === undefined) throw new InputError(`--release: ${unknownRelease(named)}`);
  return release;
}

function placeholderHost(cpuSets: CpuSets | undefined, needsCells: boolean): HostEntry {
  const { shared = PLACEHOLDER_HOST.vcpus, dedicated = 0 } = cpuSets ?? {};
  const numa = [{ dedicated, shared, memory_mb: PLACEHOLDER_HOST.memory_mb }];
  return { ...PLACEHOLDER_HOST, vcpus: shared, ...((needsCells || dedicated > 0) && { numa }) };
}

/** A scenario runs only with a host, and its example only with a flavor. */
function withPlaceholders(cloud: Cloud, host: HostEntry, warnings: string[]): Cloud {
  const hosts = cloud.hosts.length > 0 ? cloud.hosts : [host];
  if (cloud.hosts.length === 0) {
    warnings.push(
      'no hosts were given, so the scenario has a placeholder. Import the output of "openstack resource provider list" and, for each provider, "openstack resource provider inventory list UUID"; or of "openstack hypervisor list --long".',
    );
  }
  if (Object.keys(cloud.flavors ?? {}).length > 0) return { ...cloud, hosts };
  warnings.push(
    'no flavors were given, so the scenario has a placeholder. Import the output of "openstack flavor list --all --long".',
  );
  const specs = hosts.every(({ vcpus }) => vcpus === 0) && { extra_specs: { 'hw:cpu_policy': 'dedicated' } };
  return { ...cloud, hosts, flavors: { placeholder: { ...PLACEHOLDER_FLAVOR, ...specs } } };
}

/** Marks Kolla's files for single machines. Any folder may be called `nova`, so one that was named needs a known host. */
function confFilesOf({ conf }: Sources, listings: Listings): ConfFile[] {
  const roleOf = roleFinder(listings);
  return conf.map((file) => {
    const name = hostOfFile(file.path);
    if (name === undefined) return file;
    const machine = { name, ...roleOf(name) };
    const isKollas = machine.host !== undefined || machine.isController || (Boolean(file.depth) && conf.length > 1);
    return isKollas ? { ...file, machine } : file;
  });
}

function assumptionsOf(
  files: readonly ConfFile[],
  { config, release, hosts }: Scenario,
  given: Scenario['config'],
): string[] {
  const { workers } = resolveSettings({ release, config }).scheduler;
  const ownQuotas = Object.entries(given.quota ?? {}).filter(([name]) => name in NO_QUOTAS);
  const common = [...new Set(files.flatMap(({ path, machine }) => (machine ? [] : path)))];
  const single = files.flatMap(({ path, machine }) => (machine ? path : []));
  return [
    `The release is ${release}. --release names another.`,
    common.length === 0
      ? `No nova.conf was given for the whole cloud, so every option has the default of ${release}.`
      : `Options come from ${common.join(', then ')}. The rest have the defaults of ${release}.`,
    ...(single.length > 0
      ? [`Over those, each of these applies to its own host: ${listed(single, SHOWN_FILES)}.`]
      : []),
    ...(hosts.some(({ numa }) => numa) ? [ASSUMED_CELLS] : []),
    `Scheduler workers: ${workers}${config.scheduler?.workers ? ', as on one controller' : ', a guess'}. Set scheduler.workers to the sum over all controllers.`,
    'Quotas are lifted (-1), because those of each project are kept in the database.',
    ...(ownQuotas.length > 0
      ? [`The quotas in nova.conf: ${ownQuotas.map((entry) => entry.join(' = ')).join(', ')}.`]
      : []),
    'Latencies are the defaults, not those of this cloud.',
  ];
}

/** Adds the warnings that the scenario gives, and those that a boot of each flavor would add. */
function withLoaded(own: readonly string[], { scenario, warnings }: Loaded, ignored: Conf['ignored']): string[] {
  const rest = new Set(warnings);
  // Both tell of an ignored option: the scenario says what Nova does with it, and nova.conf where it is set.
  const joined = new Map<string, string>();
  for (const [name, { place, warning }] of ignored) {
    const opening = `${ORIGIN}: ignored.${name}: `;
    const twin = warnings.find((line) => line.startsWith(opening));
    if (twin !== undefined && rest.delete(twin)) joined.set(warning, `${place}: ${twin.slice(opening.length)}`);
  }
  const steps = Object.keys(scenario.flavors).map((flavor) => ({ boot: flavor, flavor }));
  const all = [
    ...own.map((line) => joined.get(line) ?? line),
    ...joined.values(),
    ...rest,
    ...addedWarnings(scenario, { ...scenario, steps }),
  ];
  return [...new Set(all.map(printable))];
}

/** The scenario that an operator's files describe. `named` is their OpenStack release, if they gave it. */
export function importScenario(sources: Sources, named?: string, code: OwnCode = {}): Imported {
  const release = releaseFor(named);
  const listings = readListings(sources.openstack, sources.conf.length === 0);
  const files = confFilesOf(sources, listings);
  const {
    config,
    plugin_config,
    known,
    ignored,
    warnings: ofConf,
    ...hardware
  } = readConf(files, { ...code, release });
  const settings = resolveSettings({ release, config });
  const { cloud, needsCells, warnings: ofCloud } = readCloud(listings, { release, settings, ...hardware });
  const warnings = [...sources.warnings, ...ofConf, ...ofCloud];
  const scenario: ScenarioInput = {
    release,
    config: { ...config, quota: { ...config.quota, ...NO_QUOTAS } },
    ...(plugin_config && { plugin_config }),
    ...(ignored.size > 0 && { ignored: [...ignored.keys()].sort() }),
    ...withPlaceholders(
      sources.openstack.length > 0 ? cloud : { hosts: [] },
      placeholderHost(hardware.cpuSets, needsCells),
      warnings,
    ),
    steps: [],
  };
  // Loading it now keeps a scenario that cannot run from being written.
  const loaded = toScenario(scenario, ORIGIN, known);
  return {
    scenario,
    assumptions: [
      ...assumptionsOf(files, loaded.scenario, config),
      ...(code.plugins?.length || code.python ? [SAME_CODE] : []),
    ],
    warnings: withLoaded(warnings, loaded, ignored),
  };
}
