import { CRASHED } from '../../actors/database/liveness.ts';
import { computeProcess, DATABASE, type Deployment, PLACEMENT } from '../../actors/deployment.ts';
import { CASTS } from '../../actors/machines.ts';
import { Kernel, type KernelOptions } from '../kernel/kernel.ts';
import type { System } from '../kernel/system.ts';
import { RELEASES } from '../nova/releases.ts';
import { operationsOf, resolveFaults, resolveLatencies, resolveTopology } from '../scenario/resolve.ts';
import type { LatencyClass, Operation, Scenario } from '../scenario/types.ts';
import type { Terrain } from '../search/strategy.ts';
import { type DeployOptions, deploy } from './deploy.ts';
import { selectProperties } from './properties.ts';
import { ambientFaults, stimulusFor } from './requests.ts';

/** A scenario cast as actors, ready to be stepped. */
export interface Model extends Terrain {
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

const STEPS_A_BOOT = 55;
const STEPS_AN_OPERATION = 10;
/** Above this many hosts and servers, a check at rest looks only at what changed. */
const SMALL_CLOUD = 200;

function channelBetween(from: string, to: string): LatencyClass {
  if (from === DATABASE || to === DATABASE) return 'database';
  return from === PLACEMENT || to === PLACEMENT ? 'placement' : 'rpc';
}

function estimateSteps(operations: readonly Operation[]): number {
  const steps = operations.map((each) => ('boot' in each ? STEPS_A_BOOT * (each.count ?? 1) : STEPS_AN_OPERATION));
  return steps.reduce((sum, count) => sum + count, 1);
}

export function compile(scenario: Scenario, options: ModelOptions = {}): Model {
  const env = deploy(resolveTopology(scenario), options);
  const phases = scenario.steps.map(operationsOf);
  const budgets = { ...resolveFaults(scenario), driver_errors: options.driverErrors ?? 0 };
  const monitors = selectProperties(options.plugins?.propertiesFor(env) ?? [], options.properties, scenario.expect);
  const down = new Set([...env.hosts.values()].filter(({ up }) => !up).map(({ name }) => computeProcess(name)));
  const system: System<Deployment> = {
    env,
    machines: CASTS[RELEASES[scenario.release].era],
    phases: phases.map((operations) => operations.map((operation) => stimulusFor(operation, env))),
    monitors,
    budgets,
    ambientFaults: budgets.audits + budgets.restarts > 0 ? ambientFaults(env) : {},
    channel: channelBetween,
    isDown: (process, view) => down.has(process) || (env.hostsCanCrash && view.get(CRASHED, process)),
    callTimeoutMs: env.settings.DEFAULT.rpc_response_timeout * 1000,
    restartable: env.hostsCanCrash || budgets.restarts > 0 || phases.flat().some((operation) => 'restart' in operation),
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

export function estimatedSteps({ phaseSteps }: Terrain): number {
  return phaseSteps.reduce((sum, steps) => sum + steps, 1);
}
