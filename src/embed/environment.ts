import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { API } from '../../actors/deployment.ts';
import { AUDIT, BUILD } from '../../actors/roles.ts';
import { Random } from '../base/random.ts';
import type { Model } from '../cloud/compile.ts';
import type { Address } from '../kernel/roles.ts';
import type { World } from '../kernel/world.ts';
import type { Environment } from '../live/runtime.ts';
import type { Inspector } from '../live/started-actors.ts';
import { guarded } from '../plugins/plugin-set.ts';
import { Sampler } from '../search/sampler.ts';
import { drawDelayMs } from '../search/strategies/latency.ts';
import { uniform } from '../search/strategies/uniform.ts';
import type { DriverFault } from '../trace/outcome.ts';
import { type Driver, type DriverTask, failureOf } from './driver.ts';
import { callDriver, type Driving } from './driver-calls.ts';

export interface LiveOptions {
  /** Without one, guests are only simulated. */
  readonly driver?: Driver;
  /** How long a call of the driver may take. One minute by default. */
  readonly driverTimeoutMs?: number;
  /** Bounds the record to the latest steps, and lets the cloud forget the servers that were gone before them. */
  readonly keepSteps?: number;
  /** Draws the latencies and the picks. Real timers make each run differ all the same. */
  readonly seed?: number;
  /** XState's inspector, which then sees every actor. */
  readonly inspect?: Inspector;
}

export interface FailedCall extends Omit<DriverFault, 'message'> {
  readonly id: string;
  readonly error: unknown;
  /** It cleaned up after another call that failed. */
  readonly isSecond: boolean;
}

/** The cloud, as the calls of its driver need it. */
export interface Caller {
  nameOf(id: string): string;
  failed(call: FailedCall): void;
}

/** A root, not a factor: it brings a ten-second spawn down to 50 ms and still leaves a message a timer's worth of jitter. */
function compressed(delayMs: number): number {
  return Math.sqrt(delayMs) / 2;
}

/** A compute hands a build to a green thread of its own, an audit is a periodic task, and the API serves HTTP. */
function holdsWorker({ role, process }: Address): boolean {
  return role !== BUILD && role !== AUDIT && process !== API;
}

/** Real timers, the seed's picks and faults, and the user's driver. */
export function environmentFor(model: Model, world: World, options: LiveOptions, caller: Caller): Environment {
  const { seed = 1, driver, driverTimeoutMs = 60_000 } = options;
  const random = new Random(seed, 1);
  const sampler = new Sampler(model, uniform, seed, 0);
  return {
    async wait(item, signal) {
      const delayMs = driver && item.kind === 'driver' ? 0 : compressed(drawDelayMs(random, model.latencies, item));
      await (delayMs < 0.5 ? nextTurn(undefined, { signal }) : sleep(Math.round(delayMs), undefined, { signal }));
      if (!driver || item.kind !== 'driver') return undefined;
      let failures = 0;
      const attempt: Driving['attempt'] = async (call, task) => {
        const { server: id, host } = task;
        const server = caller.nameOf(id);
        const named = { ...task, server, ...(id !== server && { id }) } as DriverTask & { destination: string };
        const failure = await failureOf(
          async (own) => driver[call]?.({ ...named, signal: own }),
          driverTimeoutMs,
          signal,
        );
        if (failure && !signal.aborted) caller.failed({ id, host, call, ...failure, isSecond: failures++ > 0 });
        return !failure;
      };
      return callDriver(item, { driver, view: () => model.kernel.view(world), attempt });
    },
    holdsWorker,
    around: (takeStep) => guarded(model.options.plugins, takeStep),
    decide: (item) => sampler.optionFor(world, item),
    strike: () => sampler.strike(world),
  };
}
