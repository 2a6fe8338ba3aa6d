import { CRASHED } from '../../actors/database/liveness.ts';
import { computeProcess, DATABASE, type Deployment, PLACEMENT } from '../../actors/deployment.ts';
import { machinesOf } from '../../actors/machines.ts';
import { Kernel, type KernelOptions } from '../kernel/kernel.ts';
import type { System } from '../kernel/system.ts';
import { requestsOf, sizeOf, verbOf } from '../scenario/requests.ts';
import { resolveFaults, resolveLatencies, resolveTopology } from '../scenario/resolve.ts';
import type { LatencyClass, RequestEntry, Scenario } from '../scenario/types.ts';
import { VERBS } from '../scenario/verbs.ts';
import type { SearchTarget } from '../search/strategy.ts';
import { type DeployOptions, deploy } from './deploy.ts';
import { selectProperties } from './properties.ts';
import { ambientFaults, requestFor } from './requests.ts';

/** A scenario cast as actors, ready to be stepped. */
export interface Model extends SearchTarget {
  readonly scenario: Scenario;
  readonly options: ModelOptions;
  readonly env: Deployment;
  readonly kernel: Kernel<Deployment>;
  /** The names of those being checked. */
  readonly properties: readonly string[];
}

export interface ModelOptions extends KernelOptions, DeployOptions {
  /** By default the invariants, and any advisory that `expect` names. */
  readonly properties?: readonly string[];
  /** How often a real driver may fail. */
  readonly driverErrors?: number;
}

/** Above this many hosts and servers, a check at rest looks only at what changed. */
const SMALL_CLOUD = 200;

function channelBetween(from: string, to: string): LatencyClass {
  if (from === DATABASE || to === DATABASE) return 'database';
  return from === PLACEMENT || to === PLACEMENT ? 'placement' : 'rpc';
}

function estimateSteps(requests: readonly RequestEntry[]): number {
  const steps = requests.map((each) => VERBS[verbOf(each)].steps * sizeOf(each));
  return steps.reduce((sum, count) => sum + count, 1);
}

export function compile(scenario: Scenario, options: ModelOptions = {}): Model {
  const env = deploy(resolveTopology(scenario), options);
  const phases = scenario.steps.map(requestsOf);
  const budgets = { ...resolveFaults(scenario), driver_errors: options.driverErrors ?? 0 };
  const monitors = selectProperties(options.plugins?.propertiesFor(env) ?? [], options.properties, scenario.expect);
  const down = new Set([...env.hosts.values()].filter(({ up }) => !up).map(({ name }) => computeProcess(name)));
  const system: System<Deployment> = {
    env,
    machines: machinesOf(scenario.release),
    phases: phases.map((requests) => requests.map((request) => requestFor(request, env))),
    monitors,
    budgets,
    ambientFaults: budgets.audits + budgets.restarts > 0 ? ambientFaults(env) : {},
    channel: channelBetween,
    isDown: (process, view) => down.has(process) || (env.hostsCanCrash && view.get(CRASHED, process)),
    callTimeoutMs: env.settings.DEFAULT.rpc_response_timeout * 1000,
    restartable:
      env.hostsCanCrash || budgets.restarts > 0 || phases.flat().some((request) => verbOf(request) === 'restart'),
    incremental: options.open || env.hosts.size + env.servers.size > SMALL_CLOUD,
  };
  return {
    scenario,
    options,
    env,
    kernel: new Kernel(system, options),
    properties: monitors.map(({ name }) => name),
    phaseSteps: phases.map(estimateSteps),
    latencies: resolveLatencies(scenario),
  };
}

export function estimatedSteps({ phaseSteps }: SearchTarget): number {
  return phaseSteps.reduce((sum, steps) => sum + steps, 1);
}
