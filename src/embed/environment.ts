import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { GUEST_REMAINS } from '../../actors/compute/services.ts';
import { API } from '../../actors/deployment.ts';
import type { HypervisorEvent } from '../../actors/messages.ts';
import { AUDIT, BUILD, hypervisorAt, rowOf } from '../../actors/roles.ts';
import { Random } from '../base/random.ts';
import type { Model } from '../cloud/compile.ts';
import type { Message, Option, Pending } from '../kernel/pending.ts';
import type { Address } from '../kernel/roles.ts';
import { narrow } from '../kernel/statechart.ts';
import type { World } from '../kernel/world.ts';
import type { Environment } from '../live/runtime.ts';
import type { Inspector } from '../live/started-actors.ts';
import { guarded } from '../plugins/plugin-set.ts';
import { Sampler } from '../search/sampler.ts';
import { drawDelayMs } from '../search/strategies/latency.ts';
import { uniform } from '../search/strategies/uniform.ts';
import { type Driver, succeeds } from './driver.ts';

export interface LiveOptions {
  /** Without one, guests are only simulated. */
  readonly driver?: Driver;
  /** How long a call of the driver may take. One minute by default. */
  readonly driverTimeoutMs?: number;
  /** Draws the latencies and the picks. Real timers make each run differ all the same. */
  readonly seed?: number;
  /** XState's inspector, which then sees every actor. */
  readonly inspect?: Inspector;
}

/** A root, not a factor: it brings a ten-second spawn down to 50 ms and still leaves a message a timer's worth of jitter. */
function compressed(delayMs: number): number {
  return Math.sqrt(delayMs) / 2;
}

async function callDriver(
  model: Model,
  world: World,
  item: Pending,
  options: LiveOptions,
  stop: AbortSignal,
): Promise<Option> {
  const { driver, driverTimeoutMs = 60_000 } = options;
  const done = item.options[0] as Option;
  const { to, event } = done.message as Extract<Message, { type: 'event' }>;
  const asked = narrow(event as HypervisorEvent, 'spawn', 'destroy');
  const { type } = asked;
  const view = model.kernel.view(world);
  const isBroken = view.actor(hypervisorAt(to.name)).value === 'broken';
  if (!driver || (type === 'spawn' && isBroken)) return done;
  const { server, flavor } = asked.type === 'spawn' ? asked.guest : { ...rowOf(view, asked.server), ...asked };
  const task = { server, host: to.name, flavor };
  const attempt = (call: keyof Driver): Promise<boolean> =>
    succeeds((signal) => driver[call]({ ...task, signal }), driverTimeoutMs, stop);
  if (await attempt(type)) return done;
  const guestRemains = type === 'destroy' || !(await attempt('destroy'));
  return item.options.find(
    ({ label, budget }) => budget === 'driver_errors' && (label === GUEST_REMAINS) === guestRemains,
  ) as Option;
}

/** A compute hands a build to a green thread of its own, an audit is a periodic task, and the API serves HTTP. */
function holdsWorker({ role, process }: Address): boolean {
  return role !== BUILD && role !== AUDIT && process !== API;
}

/** Real timers, the seed's picks and faults, and the user's driver. */
export function environmentFor(model: Model, world: World, options: LiveOptions): Environment {
  const { seed = 1, driver } = options;
  const random = new Random(seed, 1);
  const sampler = new Sampler(model, uniform, seed, 0);
  return {
    async wait(item, signal) {
      const delayMs = driver && item.kind === 'driver' ? 0 : compressed(drawDelayMs(random, model.latencies, item));
      await (delayMs < 0.5 ? nextTurn(undefined, { signal }) : sleep(Math.round(delayMs), undefined, { signal }));
      return driver && item.kind === 'driver' ? callDriver(model, world, item, options, signal) : undefined;
    },
    holdsWorker,
    around: (takeStep) => guarded(model.options.plugins, takeStep),
    decide: (item) => sampler.optionFor(world, item),
    strike: () => sampler.strike(world),
  };
}
