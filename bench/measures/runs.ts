import assert from 'node:assert/strict';
import { sample } from '../../src/check/sample.ts';
import type { ScenarioInput } from '../../src/scenario/types.ts';
import { baseline, type Work } from '../baseline.ts';
import { figure, judged, type Measure, modelOf, timed } from '../measure.ts';

const CPU_SECONDS = 5;
const SLICE_MS = 3000;

export const TWENTY_ON_TWENTY: ScenarioInput = {
  config: { quota: { instances: -1, cores: -1, ram: -1, server_group_members: -1 } },
  hosts: [{ name: 'h', count: 20, vcpus: 8, memory_mb: 16384, disk_gb: 200 }],
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
  groups: { g: { policy: 'anti-affinity' } },
  steps: [{ boot: 'vm', flavor: 'small', group: 'g', burst: 20 }],
};

/** Goes by CPU time, since on a busy machine a warm-up by the clock ends before the code is compiled. */
async function workOf(sample: (timeMs: number) => Promise<Work>): Promise<Work & { seconds: number }> {
  const total = { runs: 0, steps: 0, seconds: 0 };
  while (total.seconds < CPU_SECONDS) {
    const { result, cpu } = await timed(() => sample(SLICE_MS));
    total.runs += result.runs;
    total.steps += result.steps;
    total.seconds += cpu;
  }
  return total;
}

async function rateOf(sample: (timeMs: number) => Promise<Work>): Promise<{ rate: number; text: string }> {
  await workOf(sample);
  const { runs, steps, seconds } = await workOf(sample);
  const rate = runs / seconds;
  return { rate, text: `${figure(rate)} (${figure(steps / runs)} steps a run)` };
}

function runsOf(label: string, source: string | ScenarioInput, target: number): Measure {
  return async () => {
    const model = modelOf(source);
    assert(model.properties.length > 0, 'no invariant is on');
    let seed = 0;
    // A new seed, so that no measured run repeats one of the warm-up.
    const ours = await rateOf((timeMs) =>
      sample(model, { seed: ++seed, strategy: 'portfolio', runs: Infinity, timeMs }),
    );
    const theirs = await rateOf((timeMs) => baseline(model, timeMs));
    const against = `\`fc.scheduler()\`: ${theirs.text}`;
    return {
      rows: [{ measure: `Runs/s, ${label}`, ours: ours.text, against, ...judged(ours.rate / theirs.rate, target) }],
    };
  };
}

export const smallRuns = runsOf('`anti-affinity-3-on-3`', 'anti-affinity-3-on-3', 100);
export const largeRuns = runsOf('20 boots on 20 hosts', TWENTY_ON_TWENTY, 4);
