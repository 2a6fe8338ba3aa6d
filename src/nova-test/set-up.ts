// A scenario's cloud, and its requests, as calls of a test's helpers.

import type { Deployment } from '../../actors/deployment.ts';
import type { Model } from '../cloud/compile.ts';
import { weigherPath } from '../nova/classes.ts';
import { RATIOS, SECTIONS, type Section } from '../nova/options.ts';
import { acting, releaseOf } from '../nova/releases.ts';
import type { BootSpec, Host } from '../nova/topology.ts';
import { inventoriesOf } from '../resources/capacity.ts';
import { type ParsedRequest, parseEntry, possibleRequests, serverNames, verbOf } from '../scenario/requests.ts';
import type { HostEntry, RequestEntry } from '../scenario/types.ts';
import type { Details, Verb } from '../scenario/verbs.ts';
import { type Code, call, item, type Keywords, unlessEmpty, type Value } from './python.ts';
import { bootHelper, flavorsIn, hardwareOf, isResourceKey, resourceSetUp } from './resource-set-up.ts';

export const RESERVES = ['reserved_host_memory_mb', 'reserved_host_disk_mb', 'reserved_host_cpus'] as const;

/** These are set for each host, or by the test itself, which runs no periodic task. */
const NOT_PASSED_ON: readonly string[] = [
  ...RATIOS,
  ...RESERVES,
  'workers',
  'rpc_response_timeout',
  'service_down_time',
  'report_interval',
];

/** A test decides Placement's draws itself, and makes up the products that aliases name. */
const OWN_SECTIONS: readonly Section[] = ['placement', 'pci'];

function flags(section: Section, options: Keywords): Code[] {
  const group = section === 'DEFAULT' ? undefined : section;
  return unlessEmpty(options) ? [call('self.flags', [], { ...options, group })] : [];
}

/** The options that the scenario sets, and those that Nova's test suite sets otherwise than production does. */
function optionsOf({ scenario, env }: Model, section: Section): Keywords {
  const settings: Keywords = env.settings[section];
  const names = Object.keys(acting(env.release, scenario.config[section])).filter(
    (name) => !NOT_PASSED_ON.includes(name),
  );
  if (section === 'filter_scheduler') names.push('build_failure_weight_multiplier');
  const options = Object.fromEntries(names.map((name) => [name, settings[name]]));
  if (options.weight_classes) options.weight_classes = env.settings.filter_scheduler.weight_classes.map(weigherPath);
  const [host] = env.hosts.values();
  if (section === 'DEFAULT' && host) {
    const { DEFAULT } = releaseOf(env.release).defaults;
    for (const name of RESERVES) if (host[name] !== DEFAULT[name]) options[name] = host[name];
  }
  return options;
}

function addHost(host: Host, entry: HostEntry, kindMatters: boolean): Code {
  const reported = <Key extends keyof Host & keyof HostEntry>(key: Key): Host[Key] | undefined =>
    kindMatters || entry[key] !== undefined ? host[key] : undefined;
  const cpu = reported('cpu_info');
  return call('self.add_host', [host.name], {
    size: [host.vcpus, host.memory_mb, host.disk_gb],
    ratios: RATIOS.map((ratio) => host[ratio]),
    hypervisor_type: reported('hypervisor_type'),
    hypervisor_version: reported('hypervisor_version'),
    supported_instances: reported('supported_instances'),
    cpu_info: cpu && JSON.stringify(cpu),
    ...hardwareOf(host),
  });
}

/** Placement refuses any one allocation that is larger than the host itself. */
function addLeaks(host: Host): Code[] {
  const { name, leaked } = host;
  return Object.entries(inventoriesOf(host)).flatMap(([resource, { total: most }]) => {
    const amount = leaked[resource] ?? 0;
    return Array.from({ length: Math.ceil(amount / most) }, (_, index) =>
      call('self.add_leak', [name, { [resource]: Math.min(most, amount - index * most) }]),
    );
  });
}

const SERVER_HINTS = ['same_host', 'different_host'];

function boot(env: Deployment, name: string, spec: BootSpec, count: number): Code {
  const [helper, more] = bootHelper(env, spec);
  const fewest = spec.min_count ?? count;
  const host = spec.initial_host ?? spec.forced_host;
  const hints = Object.entries(spec.scheduler_hints).map(([key, value = []]): [string, Value] => [
    key,
    SERVER_HINTS.includes(key) ? call('self.ids_of', [value].flat()) : value,
  ]);
  return call(helper, [name, spec.flavor.name], {
    project: spec.project_id === 'alpha' ? undefined : spec.project_id,
    group: spec.group?.name,
    hints: unlessEmpty(Object.fromEntries(hints)),
    image_properties: unlessEmpty(spec.image_properties),
    availability_zone: host === undefined ? spec.availability_zone : `${spec.availability_zone ?? ''}:${host}`,
    min_count: count > 1 ? fewest : undefined,
    max_count: count > fewest ? count : undefined,
    volume: spec.volume,
    ...more,
  });
}

const startSchedulers = ({ workers }: Deployment): Code => call('self.start_schedulers', [workers.length]);

const act = (server: string, action: Value): Code => call('self.act', [server, action]);

const REQUESTS: { readonly [V in Verb]?: (target: string, env: Deployment, details: Details<V>) => Code } = {
  boot(name, env, { count = 1 }) {
    const [first = ''] = serverNames({ boot: name, count });
    return boot(env, name, env.servers.get(first) as BootSpec, count);
  },
  delete: (server) => call('self.delete', [server]),
  audit: (host) => call('self.audit', [host]),
  disable: (host) => call('self.set_service', [host, 'disabled']),
  enable: (host) => call('self.set_service', [host, 'enabled']),
  break: (host, { hosts }) =>
    call('self.set_spawn', [host, hosts.get(host)?.spawn === 'fail_dirty' ? 'fail_dirty' : 'fail']),
  repair: (host) => call('self.set_spawn', [host, 'ok']),
  restart(service, env) {
    if (service === 'scheduler') return startSchedulers(env);
    return call(service === 'conductor' ? 'self.start_service' : 'self.start_host', [service]);
  },
  resize: (server, _, { flavor }) => act(server, { resize: { flavorRef: item('self.flavors', flavor) } }),
  migrate: (server, _, { host }) => act(server, { migrate: host === undefined ? null : { host } }),
  confirm: (server) => act(server, { confirmResize: null }),
  revert: (server) => act(server, { revertResize: null }),
  live_migrate: (server, _, { host = null }) => act(server, { 'os-migrateLive': { host, block_migration: 'auto' } }),
  evacuate: (server, _, { host }) => act(server, { evacuate: host === undefined ? {} : { host } }),
  shelve: (server) => act(server, { shelve: null }),
  unshelve: (server) => act(server, { unshelve: null }),
  down: (host) => call('self.take_down', [host]),
  up: (host) => call('self.start_host', [host]),
};

export const canRequest = (verb: Verb): boolean => verb in REQUESTS;

function requestOf<V extends Verb>({ verb, target, details }: ParsedRequest<V>, env: Deployment): Code {
  return REQUESTS[verb]?.(target, env, details) as Code;
}

export const request = (entry: RequestEntry, env: Deployment): Code => requestOf(parseEntry(entry), env);

/** Quota, disabled hosts, leaks and broken drivers come after the initial servers, which they might keep out. */
export function setUp(model: Model): Code[] {
  const { env, scenario } = model;
  const hosts = [...env.hosts.values()];
  const servers = [...env.servers.values()];
  const initial = servers.filter(({ initial_host }) => initial_host !== undefined);
  const flavors = flavorsIn(env);
  const movesLive = possibleRequests(scenario, env.servers.keys()).some((entry) => verbOf(entry) === 'live_migrate');
  const kindMatters =
    [...flavors.map((each) => each.extra_specs), ...servers.map((each) => each.image_properties)]
      .flatMap(Object.keys)
      .some((key) => !isResourceKey(key)) ||
    (movesLive && scenario.hosts.some((host) => (host.hypervisor_type ?? host.hypervisor_version) !== undefined));
  const { instances, cores, ram, server_group_members } = env.settings.quota;
  const limits = { instances, cores, ram, server_group_members };
  const isWarm = env.scheduler_cache === 'warm' && env.settings.filter_scheduler.track_instance_changes;
  return [
    ...SECTIONS.filter((section) => !OWN_SECTIONS.includes(section)).flatMap((section) =>
      flags(section, optionsOf(model, section)),
    ),
    ...resourceSetUp(model),
    call('self.start_service', ['conductor']),
    ...(movesLive ? [call('self.migrate_live_at_once')] : []),
    ...hosts.map((host, index) => addHost(host, scenario.hosts[index] as HostEntry, kindMatters)),
    startSchedulers(env),
    ...[...env.aggregates.values()].map(({ name, hosts: members, metadata }) =>
      call('self.add_aggregate', [name, members, metadata]),
    ),
    ...flavors.map((flavor) =>
      call('self.add_flavor', [flavor.name], {
        vcpus: flavor.vcpus,
        ram: flavor.memory_mb,
        disk: flavor.root_gb,
        ephemeral: flavor.ephemeral_gb || undefined,
        swap: flavor.swap || undefined,
        extra_specs: unlessEmpty(flavor.extra_specs),
      }),
    ),
    ...[...new Set(servers.flatMap(({ group }) => group ?? []))].map(({ name, policy, max_server_per_host }) =>
      call('self.add_group', [name], { policy, rules: max_server_per_host > 1 ? { max_server_per_host } : undefined }),
    ),
    ...(initial.length === 0
      ? []
      : [
          ...flags('quota', Object.fromEntries(Object.keys(limits).map((name) => [name, -1]))),
          ...initial.map((server) => boot(env, server.name, server, 1)),
          ...[...env.initialServers.keys()].map((host) => request({ audit: host }, env)),
          ...flags('quota', limits),
          ...(isWarm ? [] : [startSchedulers(env)]),
        ]),
    ...(isWarm ? [call('self.warm_schedulers')] : []),
    ...hosts.flatMap((host) => [
      ...addLeaks(host),
      ...(host.disabled ? [request({ disable: host.name }, env)] : []),
      ...(host.spawn === 'ok' ? [] : [request({ break: host.name }, env)]),
      ...(host.up ? [] : [request({ down: host.name }, env)]),
    ]),
  ];
}
