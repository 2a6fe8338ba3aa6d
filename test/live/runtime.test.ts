import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { LiveRuntime } from '../../src/live/runtime.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { COUNTER, counter } from '../toys/counter.ts';
import { workers } from '../toys/workers.ts';

function started(system, seed, more = {}) {
  const random = new Random(seed, 0);
  const wait = async ({ kind }) => {
    for (let turns = random.below(kind === 'request' ? 40 : 6); turns > 0; turns--) await nextTurn();
  };
  const choices = [];
  const saw = (_, choice) => choices.push(choice) && more.saw?.();
  const runtime = new LiveRuntime(system, () => ({ wait, decide: (item) => item.options[0], ...more, saw }));
  runtime.start();
  return Object.assign(runtime, { choices });
}

it.each([
  [false, [1, 2, 3]],
  [true, [3]],
])('runs three adders with locked=%s to the totals %j, as the kernel replays them', async (locked, expected) => {
  const system = counter({ adders: 3, locked });
  const totals = new Set();
  for (let seed = 0; seed < 150; seed++) {
    const runtime = started(system, seed);
    await runtime.settled();
    const kernel = new Kernel(system);
    const follower = new Follower(kernel, runtime.choices);
    const { world } = play(kernel, follower);
    const total = runtime.kernel.view(runtime.world).get(COUNTER, 'n');
    expect([follower.firstDifference, kernel.view(world).get(COUNTER, 'n')]).toEqual([undefined, total]);
    totals.add(total);
  }
  expect([...totals].sort()).toEqual(expected);
});

it('takes no step after it is stopped', async () => {
  let steps = 0;
  const runtime = started(workers(2, 50), 1, { saw: () => ++steps === 10 && runtime.stop() });
  await runtime.settled();
  for (let turns = 0; turns < 20; turns++) await nextTurn();
  expect(runtime.choices).toHaveLength(10);
});

it('stops and rejects when its surroundings fail', async () => {
  const runtime = started(workers(2, 2), 1, { wait: () => Promise.reject(new Error('lost')) });
  await expect(runtime.settled()).rejects.toThrow('lost');
  expect(runtime.isStopped).toBe(true);
});
