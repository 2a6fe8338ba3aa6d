import assert from 'node:assert/strict';
import { exhaust } from '../../src/check/exhaust.ts';
import type { ScenarioInput } from '../../src/scenario/types.ts';
import { figure, judged, type Measure, modelOf, timed } from '../measure.ts';

const MOST_SECONDS = 600;
const MOST_MEGABYTES = 8192;

const host = (name: string, vcpus: number, memory_mb: number, disk_gb: number) =>
  ({ name, vcpus, memory_mb, disk_gb, cpu_allocation_ratio: 1, ram_allocation_ratio: 1 }) as const;

/** `anti-affinity-3-on-3` with one more host and server, and one worker. */
const FOUR_ON_FOUR: ScenarioInput = {
  scheduler_cache: 'cold',
  config: { scheduler: { workers: 1 } },
  hosts: [host('h1', 8, 16384, 200), host('h2', 6, 12288, 160), host('h3', 4, 10240, 120), host('h4', 4, 9216, 100)],
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
  groups: { g: { policy: 'anti-affinity' } },
  steps: [{ parallel: [...'abcd'].map((boot) => ({ boot, flavor: 'small', group: 'g' })) }],
};

interface Proof {
  readonly seconds: number;
  readonly states: number;
  readonly outcomes: readonly string[];
}

const sizeOf = ({ seconds, states }: Proof): string => `${figure(seconds)} s, ${figure(states)} states`;

async function prove(scenario: ScenarioInput, jobs: number): Promise<Proof> {
  const { result, wall } = await timed(() => exhaust(modelOf(scenario), { jobs, memoryMb: MOST_MEGABYTES }));
  assert(result.exhaustion.complete && result.witnesses.size === 0, 'four boots were not proved');
  return { seconds: wall, states: result.states, outcomes: [...result.tally.outcomes.keys()].sort() };
}

export const largeProof: Measure = async () => {
  const proof = await prove(FOUR_ON_FOUR, 2);
  const megabytes = process.resourceUsage().maxRSS / 1024;
  const row = {
    measure: 'Proof of four boots on four hosts, two jobs, under 8 GB',
    ours: `${sizeOf(proof)}, ${figure(megabytes)} MB, ${proof.outcomes.length} outcomes`,
    against: `${MOST_SECONDS} s`,
  };
  return { rows: [{ ...row, ...judged(MOST_SECONDS / proof.seconds, 1) }] };
};

export const proofJobs: Measure = async () => {
  const warm = { ...FOUR_ON_FOUR, scheduler_cache: 'warm' } as const;
  const two = await prove(warm, 2);
  const one = await prove(warm, 1);
  assert.deepEqual(two.outcomes, one.outcomes);
  const row = {
    measure: 'Proof of four boots, warm caches, `--jobs 2`',
    ours: sizeOf(two),
    against: `\`--jobs 1\`: ${sizeOf(one)}`,
  };
  return { rows: [{ ...row, ...judged(one.seconds / two.seconds, 1.4) }] };
};
