import { tellClients } from '../../actors/client/watching.ts';
import { holdCast } from '../../actors/compute/life.ts';
import { TRACKER_LOCK } from '../../actors/compute/services.ts';
import { CRASHED } from '../../actors/database/liveness.ts';
import { NODES, SERVERS_ON } from '../../actors/database/tables.ts';
import {
  CONDUCTOR,
  computeProcess,
  DATABASE,
  type Deployment,
  hostIn,
  isComputeProcess,
  PLACEMENT,
  startsWarm,
} from '../../actors/deployment.ts';
import { withdrawEnded } from '../../actors/hooks/withdrawing.ts';
import { machinesOf } from '../../actors/machines.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { TRACKER } from '../../actors/roles.ts';
import { readsNotices } from '../../actors/scheduler/instance-lists.ts';
import { all, type Effect } from '../kernel/effects.ts';
import { Kernel, type KernelOptions } from '../kernel/kernel.ts';
import type { Happening, System } from '../kernel/system.ts';
import type { Topology } from '../nova/topology.ts';
import {
  hasClient,
  hasMoves,
  isBatch,
  isBoot,
  isDrain,
  membersOf,
  parseEntry,
  removes,
  requestsOf,
  serverNames,
  serversNamedBy,
  sizeOf,
  verbOf,
} from '../scenario/requests.ts';
import { resolveFaults, resolveLatencies, resolveTopology } from '../scenario/resolve.ts';
import type { LatencyClass, RequestEntry, Scenario } from '../scenario/types.ts';
import { VERBS } from '../scenario/verbs.ts';
import type { SearchTarget } from '../search/strategy.ts';
import type { StepOptions } from '../trace/trace.ts';
import { type DeployOptions, deploy } from './deploy.ts';
import { selectProperties } from './properties.ts';
import { ambientFaults, requestFor, syncRequest } from './requests.ts';
import { roomyPlacement } from './roomy-placement.ts';

/** A scenario cast as actors, ready to be stepped. */
export interface Model extends SearchTarget {
  readonly scenario: Scenario;
  readonly options: ModelOptions;
  readonly env: Deployment;
  readonly kernel: Kernel<Deployment>;
  /** The names of those being checked. */
  readonly properties: readonly string[];
}

export interface ModelOptions extends KernelOptions, DeployOptions, StepOptions {
  /** By default the invariants, and any advisory that `expect` names. */
  readonly properties?: readonly string[];
}

/** Above this many hosts and servers, a check at rest looks only at what changed. */
const SMALL_CLOUD = 200;

function channelBetween(from: string, to: string): LatencyClass {
  if (from === DATABASE || to === DATABASE) return 'database';
  return from === PLACEMENT || to === PLACEMENT ? 'placement' : 'rpc';
}

function estimateSteps(requests: readonly RequestEntry[], env: Deployment): number {
  const reads = startsWarm(env, false) || env.groups.size === 0 ? 0 : 2 * env.hosts.size;
  const serversOf = (each: RequestEntry): number =>
    isDrain(each) ? Math.max(env.initialServers.get(each.drain)?.length ?? 0, 1) : sizeOf(each);
  const steps = requests.map(
    (each) => VERBS[verbOf(each)].steps * serversOf(each) + (verbOf(each) === 'boot' ? reads : 0),
  );
  return steps.reduce((sum, count) => sum + count, 1);
}

/** The servers whose boot races with their delete, or with a restart. */
function contestedIn(requests: readonly RequestEntry[]): string[] {
  const hasRestart = requests.some((request) => ['restart', 'up'].includes(verbOf(request)));
  const deleted = new Set(requests.filter(removes).map((request) => parseEntry(request).target));
  return requests
    .filter(isBoot)
    .flatMap(serverNames)
    .filter((server) => hasRestart || deleted.has(server));
}

/** The servers that are built while something else may read or change a host's `failed_builds`. */
function bootedInCompany(requests: readonly RequestEntry[]): string[] {
  const booted = requests.filter(isBoot).flatMap(serverNames);
  const isBystander = (request: RequestEntry): boolean =>
    ['break', 'repair', 'disable', 'enable'].includes(verbOf(request));
  return booted.length > 1 || requests.some((request) => !isBoot(request) && !isBystander(request)) ? booted : [];
}

/** Whether a build could raise a host's `failed_builds`, other than by a race with its delete or a call that fails. */
function canBlame(
  { hosts, groups, quirks, flavors, hasCells }: Topology,
  requests: readonly RequestEntry[],
  spawnFailures: number,
): boolean {
  return (
    spawnFailures > 0 ||
    (quirks.failed_claim_counts_as_failed_build &&
      (hasCells || [...flavors.values()].some(({ extra_specs }) => 'pci_passthrough:alias' in extra_specs))) ||
    requests.some((request) => verbOf(request) === 'break') ||
    [...hosts.values()].some(({ spawn }) => spawn !== 'ok') ||
    (quirks.late_check_counts_as_failed_build && [...groups.values()].some(({ policy }) => !policy.startsWith('soft')))
  );
}

type Reaction = (happening: Happening) => Effect | undefined;

const reactionOf =
  (reactions: readonly Reaction[]): Reaction =>
  (happening) => {
    const effects = reactions.flatMap((react) => react(happening) ?? []);
    return effects.length > 1 ? all(effects) : effects[0];
  };

export function compile(scenario: Scenario, options: ModelOptions = {}): Model {
  const phases = scenario.steps.map(requestsOf);
  const faults = resolveFaults(scenario);
  const callsCanFail = faults.lost_messages + faults.timeouts + faults.restarts > 0;
  // A client that waits for a host that is down may send its boots during any later step.
  const overlapping =
    hasMoves(scenario) && scenario.steps.some((step) => membersOf(step).some(isBatch)) ? [phases.flat()] : phases;
  const contested = new Set([...overlapping.flatMap(contestedIn), ...(options.interruptible ?? [])]);
  const canInterrupt = (server: string): boolean => options.open || callsCanFail || contested.has(server);
  const topology = resolveTopology(scenario);
  const inCompany = new Set(overlapping.flatMap(bootedInCompany));
  const mayBlame = callsCanFail || contested.size > 0 || canBlame(topology, phases.flat(), faults.spawn_failures);
  // A pause that takes no time cannot show on a clock.
  const endsAtOnce = options.open || options.buildsEndAtOnce;
  const endsApart: Deployment['endsApart'] = ({ server }, message) =>
    !endsAtOnce && inCompany.has(server) && (message === 'reschedule' || resetsCanShow);
  const deletesOverlap =
    options.open ||
    options.deletesOverlap ||
    overlapping.some((requests) => {
      const deleted = requests.filter(removes).flatMap(serversNamedBy);
      return new Set(deleted).size < deleted.length;
    });
  const env = deploy(
    topology,
    { ...options, cleanupCanFail: faults.cleanup_failures > 0, deletesOverlap },
    canInterrupt,
    endsApart,
  );
  const resetsCanShow = (mayBlame || env.hooks.lateChecks.size > 0) && env.flow.failedBuilds && readsNotices(env);
  const mayStartHost = (options.open && env.hasMoves) || phases.flat().some((request) => verbOf(request) === 'up');
  const mayRestart = faults.restarts > 0 || phases.flat().some((request) => verbOf(request) === 'restart');
  // The restart of the conductor has paid for the calls that it cuts off.
  const budgets = { ...faults, driver_errors: options.driverErrors ?? 0, cut_calls: mayRestart ? Infinity : 0 };
  const monitors = selectProperties(
    options.plugins?.propertiesFor(env) ?? [],
    options.properties,
    scenario.expect,
    env,
  );
  const down = new Set([...env.hosts.values()].filter(({ up }) => !up).map(({ name }) => computeProcess(name)));
  const reactions = [
    ...(env.hooks.withdraw ? [withdrawEnded] : []),
    ...(options.open || scenario.steps.some(hasClient) ? [tellClients] : []),
  ];
  const requests = scenario.steps.map((step) => membersOf(step).map((member) => requestFor(member, env)));
  for (const { phase, host } of options.syncs ?? []) if (env.hosts.has(host)) requests[phase]?.push(syncRequest(host));
  const system: System<Deployment> = {
    env,
    machines: machinesOf(scenario.release, env.hasMoves),
    phases: requests,
    monitors,
    budgets,
    ambientFaults: budgets.audits + budgets.restarts > 0 ? ambientFaults(env) : {},
    channel: channelBetween,
    // Computes have no database connection.
    relay: (from, to) => (to === DATABASE && isComputeProcess(from) ? CONDUCTOR : undefined),
    isDown: (process, view) =>
      (env.hasMoves ? isComputeProcess(process) && lifeOf(view, hostIn(process)) !== 'up' : down.has(process)) ||
      (env.hostsCanCrash && view.get(CRASHED, process)),
    ...(env.hasMoves && { hold: holdCast }),
    ...(reactions.length > 0 && { react: reactionOf(reactions) }),
    commutes: roomyPlacement(env, options),
    guardOf: ({ family, name }) =>
      family === TRACKER || family === SERVERS_ON || family === NODES
        ? { process: computeProcess(name), lock: TRACKER_LOCK }
        : undefined,
    callTimeoutMs: env.settings.DEFAULT.rpc_response_timeout * 1000,
    restartable: env.hostsCanCrash || mayRestart || mayStartHost,
    reportsAll: options.open,
    incremental: options.open || env.hosts.size + env.servers.size > SMALL_CLOUD,
  };
  return {
    scenario,
    options,
    env,
    kernel: new Kernel(system, options),
    properties: monitors.map(({ name }) => name),
    phaseSteps: phases.map((requests) => estimateSteps(requests, env)),
    latencies: resolveLatencies(scenario),
  };
}
