import assert from 'node:assert/strict';
import { startCloud } from '../../src/library/index.ts';
import type { ScenarioInput } from '../../src/scenario/types.ts';
import { figure, liveMegabytes, type Measure } from '../measure.ts';

const CYCLES = 1_000;
const KEEP_STEPS = 2_000;
const CLIENTS = 8;
const MOST_GROWTH = 1.1;
/** Few enough to fit in memory. */
const UNBOUNDED_CYCLES = 500;

const FLEET: ScenarioInput = {
  hosts: [{ name: 'h', count: 10, vcpus: 16, memory_mb: 32768, disk_gb: 500 }],
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
  groups: { web: { policy: 'anti-affinity' } },
  config: { filter_scheduler: { host_subset_size: 10 } },
  latency: { rpc: '0ms', database: '0ms', placement: '0ms' },
};

/**
 * The live heap after each of these numbers of cycles. The clients overlap, so the cloud rests only to be measured. Half
 * use one name again and again, half of the servers are in a group, and every twentieth spawn fails.
 */
async function heapAfter(marks: readonly number[], keepSteps: number): Promise<number[]> {
  let [cycles, spawns, active] = [0, 0, 0];
  const spawn = async (): Promise<void> => assert(++spawns % 20 > 0, 'a planned failure');
  const cloud = startCloud(FLEET, { keepSteps, driver: { spawn, destroy: async () => {} } });
  cloud.on('server', ({ status }) => (active += Number(status === 'ACTIVE')));
  const client = async (number: number, until: number): Promise<void> => {
    while (cycles++ < until) {
      const name = number % 2 === 0 ? `client-${number}` : `vm-${cycles}`;
      await cloud.boot(name, { flavor: 'small', ...(number < CLIENTS / 2 && { group: 'web' }) });
      await cloud.delete(name);
    }
  };
  const sizes: number[] = [];
  for (const mark of marks) {
    await Promise.all(Array.from({ length: CLIENTS }, (_, number) => client(number, mark)));
    await cloud.settled();
    sizes.push(liveMegabytes());
  }
  await cloud.stop();
  assert(active > 0.9 * (marks.at(-1) ?? 0), 'most boots must succeed');
  return sizes;
}

export const embedded: Measure = async () => {
  const [before = 0, after = 0] = await heapAfter([CYCLES, 10 * CYCLES], KEEP_STEPS);
  const [start = 0, end = 0] = await heapAfter([CLIENTS, CLIENTS + UNBOUNDED_CYCLES], Infinity);
  const kilobytes = (megabytes: number, cycles: number): string => `${figure((megabytes * 1024) / cycles)} kB`;
  return {
    rows: [
      {
        measure: "A bounded live cloud's memory, ten times the boots and deletes",
        ours: `${figure(after)} MB (${kilobytes(after - before, 9 * CYCLES)} a cycle; unbounded, ${kilobytes(end - start, UNBOUNDED_CYCLES)})`,
        against: `${figure(CYCLES)} cycles: ${figure(before)} MB`,
        ratio: `${figure(after / before)}x`,
        target: `at most ${MOST_GROWTH}x`,
        verdict: after / before <= MOST_GROWTH ? 'met' : 'missed',
      },
    ],
  };
};
