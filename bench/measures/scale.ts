import assert from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { runModel } from '../../src/check/run.ts';
import { samplerFor } from '../../src/check/sample.ts';
import type { ScenarioInput } from '../../src/scenario/types.ts';
import { type Pilot, play } from '../../src/search/play.ts';
import { estimatedSteps } from '../../src/search/strategy.ts';
import { figure, liveMegabytes, type Measure, modelOf, type Row, timed } from '../measure.ts';

interface Size {
  readonly hosts: number;
  readonly requests: number;
  /** How many requests are issued together. */
  readonly wave: number;
}

export const BASE: Size = { hosts: 300, requests: 400, wave: 50 };
const MOST_GROWTH = 13;
const GROUP_SIZE = 10;
const LOOKS_AT_THE_HEAP = 12;

/** Every fifth request is in a group. Placement's cap on candidates is lifted, or more hosts would cost nothing. */
export function cloudOf({ hosts, requests, wave }: Size): ScenarioInput {
  const groupOf = (index: number): string => `g${Math.floor(index / 5 / GROUP_SIZE)}`;
  const boots = Array.from({ length: requests }, (_, index) => ({
    boot: `vm${index}`,
    flavor: index % 3 === 0 ? 'large' : 'small',
    ...(index % 5 === 0 && { group: groupOf(index) }),
  }));
  return {
    config: {
      quota: { instances: -1, cores: -1, ram: -1 },
      scheduler: { max_placement_results: hosts },
      filter_scheduler: { host_subset_size: 10 },
    },
    hosts: Array.from({ length: hosts }, (_, index) => ({
      name: `h${index}`,
      vcpus: 32 + (index % 7) * 8,
      memory_mb: 65536 + (index % 11) * 8192,
      disk_gb: 2000,
    })),
    flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }, large: { vcpus: 4, memory_mb: 8192, root_gb: 80 } },
    groups: Object.fromEntries(boots.map((_, index) => [groupOf(index), { policy: 'anti-affinity' as const }])),
    steps: Array.from({ length: Math.ceil(requests / wave) }, (_, index) => ({
      parallel: boots.slice(index * wave, (index + 1) * wave),
    })),
  };
}

interface Cost {
  readonly steps: number;
  readonly seconds: number;
  readonly megabytes: number;
}

/** Time covers loading and one run with every invariant on. Memory is the most that is live during the same run. */
async function costOf(size: Size): Promise<Cost> {
  // Otherwise the small case would pay for compiling the code, which would flatter every ratio.
  runModel(modelOf(cloudOf(BASE)));
  runModel(modelOf('anti-affinity-2-on-2'));
  const scenario = cloudOf(size);
  const idle = liveMegabytes();
  const megabytes = peakMegabytes(scenario) - idle;
  const { result, cpu } = await timed(() => runModel(modelOf(scenario)));
  assert(Object.values(result.outcome.servers).filter(({ status }) => status === 'ACTIVE').length > size.requests / 2);
  assert(megabytes > 0);
  return { steps: result.steps, seconds: cpu, megabytes };
}

function peakMegabytes(scenario: ScenarioInput): number {
  const model = modelOf(scenario);
  const sampler = samplerFor(model, { seed: 1, strategy: 'latency' }, 0);
  const interval = Math.floor(estimatedSteps(model) / LOOKS_AT_THE_HEAP);
  let steps = 0;
  let peak = 0;
  const saw: Pilot['saw'] = (move, step, world) => {
    sampler.saw(move, step, world);
    if (++steps % interval === 0) peak = Math.max(peak, liveMegabytes());
  };
  play(model.kernel, { next: (world) => sampler.next(world), saw });
  return peak;
}

/** A thread has a heap of its own, so nothing that an earlier size left behind is counted. */
async function inOwnHeap(size: Size): Promise<Cost> {
  const [cost] = await once(new Worker(new URL(import.meta.url), { workerData: size }), 'message');
  return cost;
}

async function growth(label: string, small: Size, large: Size): Promise<Row[]> {
  const [before, after] = [await inOwnHeap(small), await inOwnHeap(large)];
  return (['seconds', 'megabytes'] as const).map((cost) => {
    const ratio = after[cost] / before[cost];
    const unit = cost === 'seconds' ? 's' : 'MB';
    return {
      measure: `${cost === 'seconds' ? 'Time' : 'Memory'}, ten times the ${label}`,
      ours: `${figure(after[cost])} ${unit} (${figure(after.steps / before.steps)}x the steps)`,
      against: `${small.requests} requests on ${small.hosts} hosts: ${figure(before[cost])} ${unit}`,
      ratio: `${figure(ratio)}x`,
      target: `at most ${MOST_GROWTH}x`,
      verdict: ratio <= MOST_GROWTH ? 'met' : 'missed',
    };
  });
}

export const scale: Measure = async () => {
  const requests = BASE.requests * 10;
  return {
    rows: [
      ...(await growth('requests, in waves of 50', BASE, { ...BASE, requests })),
      ...(await growth(
        'requests, all at once',
        { ...BASE, wave: BASE.requests },
        { ...BASE, requests, wave: requests },
      )),
      ...(await growth('hosts', BASE, { ...BASE, hosts: BASE.hosts * 10 })),
    ],
  };
};

if (!isMainThread) parentPort?.postMessage(await costOf(workerData));
