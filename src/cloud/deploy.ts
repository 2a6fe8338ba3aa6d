import type { Deployment } from '../../actors/deployment.ts';
import { flowOf } from '../../actors/flows.ts';
import { type Hooks, NO_HOOKS } from '../../actors/hook-calls.ts';
import { InputError } from '../base/errors.ts';
import { hasPlacement, releaseOf } from '../nova/releases.ts';
import type { Topology } from '../nova/topology.ts';
import type { Flavor } from '../nova/views.ts';
import type { PluginSet } from '../plugins/plugin-set.ts';
import { createRanker } from '../ranking/ranker.ts';
import { pciAliasesOf } from '../resources/devices.ts';
import { fitRules } from '../resources/fit.ts';
import { addServers, exceededQuota, isOverLimit, NO_QUOTA_USAGE, type QuotaUsage } from '../resources/quota.ts';
import { outcomeParts } from './read-outcome.ts';

/** Which limits would be passed if every server of the scenario existed at once, in every size that it is given. */
function reachableLimits({ servers, settings, flavors, resizes }: Topology): Deployment['canReach'] {
  const byProject = new Map<string, QuotaUsage>();
  const byGroup = new Map<string, number>();
  let boots = 0;
  for (const { project_id, flavor, group, initial_host } of servers.values()) {
    byProject.set(project_id, addServers(byProject.get(project_id) ?? NO_QUOTA_USAGE, flavor, 1));
    if (group) byGroup.set(group.name, (byGroup.get(group.name) ?? 0) + 1);
    if (initial_host === undefined) boots++;
  }
  for (const { server, flavor } of resizes) {
    const { project_id = '' } = servers.get(server) ?? {};
    const usage = byProject.get(project_id) ?? NO_QUOTA_USAGE;
    byProject.set(project_id, { ...addServers(usage, flavors.get(flavor) as Flavor, 1), instances: usage.instances });
  }
  const slots = settings.DEFAULT.max_concurrent_builds;
  return {
    quota: [...byProject.values()].some((usage) => exceededQuota(usage, settings.quota)),
    memberQuota: [...byGroup.values()].some((members) => isOverLimit(members, settings.quota.server_group_members)),
    buildSlots: slots > 0 && boots > slots,
  };
}

function initialServersOf({ servers }: Topology): Map<string, string[]> {
  const byHost = new Map<string, string[]>();
  for (const { name, initial_host: host } of servers.values()) {
    if (host !== undefined) byHost.set(host, [...(byHost.get(host) ?? []), name].sort());
  }
  return byHost;
}

function hooksOf(topology: Topology, plugins: PluginSet | undefined): Hooks {
  const hooks = plugins?.hooksFor(topology, outcomeParts(topology.hasMoves)) ?? NO_HOOKS;
  const { placement, alternates } = releaseOf(topology.release).has;
  const refuse = (hook: string, lack: string, first: string): never => {
    throw new InputError(
      `The hook ${hook} cannot be used with the release ${topology.release}, which has ${lack}. Use ${first} or later.`,
    );
  };
  if ((hooks.admit || hooks.withdraw) && !placement)
    refuse(hooks.admit ? 'admit' : 'withdraw', 'no claim in the scheduler', 'pike');
  if (hooks.alternates && !alternates) refuse('alternates', 'no alternates', 'queens');
  return hooks;
}

export interface DeployOptions {
  readonly plugins?: PluginSet;
  /** For a cloud that takes further boots while it runs, and so may reach any limit. */
  readonly open?: boolean;
  readonly hostsCanCrash?: boolean;
  readonly cleanupCanFail?: boolean;
  readonly deletesOverlap?: boolean;
  readonly addedHosts?: readonly string[];
}

export function deploy(
  topology: Topology,
  {
    plugins,
    open = false,
    hostsCanCrash = false,
    cleanupCanFail = false,
    deletesOverlap = false,
    addedHosts,
  }: DeployOptions,
  canInterrupt: Deployment['canInterrupt'] = () => true,
  endsApart: Deployment['endsApart'] = () => false,
): Deployment {
  const own = plugins?.rankingFor(topology);
  const hooks = hooksOf(topology, plugins);
  const { scheduler, filter_scheduler, DEFAULT } = topology.settings;
  return {
    ...topology,
    hasPlacement: hasPlacement(topology.release),
    flow: flowOf(topology.release),
    ranker: createRanker(filter_scheduler, {
      release: topology.release,
      defaultZone: DEFAULT.default_availability_zone,
      fitRules: fitRules(topology),
      imagePropertiesOf: (server) => topology.servers.get(server)?.image_properties,
      ...own,
    }),
    fitRules: fitRules(topology),
    pciAliases: pciAliasesOf(topology),
    workers: Array.from({ length: scheduler.workers }, (_, index) => `scheduler-${index + 1}`),
    initialServers: initialServersOf(topology),
    canReach: open
      ? { quota: true, memberQuota: true, buildSlots: DEFAULT.max_concurrent_builds > 0 }
      : reachableLimits(topology),
    canInterrupt,
    endsApart,
    addedHosts: new Set(addedHosts),
    hostsCanCrash,
    cleanupCanFail,
    deletesCanMiss: topology.hasMoves || (deletesOverlap && hasPlacement(topology.release)),
    hooks,
    pluginsRankHosts: Boolean(
      own?.filters.size || own?.weighers.size || own?.classes || hooks.admit || hooks.alternates,
    ),
    keepsTallies: own?.classes !== undefined,
    toJSON: () => undefined,
  };
}
