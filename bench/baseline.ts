import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Model } from '../src/cloud/compile.ts';
import { outcomeOf } from '../src/cloud/read-outcome.ts';
import { LiveRuntime } from '../src/live/runtime.ts';
import { Sampler } from '../src/search/sampler.ts';
import { uniform } from '../src/search/strategies/uniform.ts';

export interface Work {
  runs: number;
  steps: number;
}

/** One run of the model's machines and monitors as started actors. Each wait is a task that fast-check releases. */
async function scheduledRun(model: Model, scheduler: fc.Scheduler, run: number): Promise<number> {
  let steps = 0;
  const runtime = new LiveRuntime(model.kernel.system, (kernel, world) => {
    const sampler = new Sampler({ ...model, kernel }, uniform, 1, run);
    return {
      wait: () => scheduler.schedule(Promise.resolve(undefined)),
      decide: (item) => sampler.optionFor(world, item),
      saw: () => void steps++,
    };
  });
  runtime.start();
  await scheduler.waitFor(runtime.settled());
  const servers = Object.values(outcomeOf(runtime.kernel.view(runtime.world)).servers);
  runtime.stop();
  assert(runtime.world.finished, 'a run of the baseline did not finish');
  assert.equal(servers.filter(({ status }) => status !== 'BUILD').length, model.env.servers.size);
  return steps;
}

/** What a user of XState and fast-check would write: `createActor` for each run, under `fc.scheduler()`. */
export async function baseline(model: Model, timeMs: number): Promise<Work> {
  const deadline = performance.now() + timeMs;
  const work = { runs: 0, steps: 0 };
  const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
    work.steps += await scheduledRun(model, scheduler, work.runs++);
  });
  while (performance.now() < deadline) await fc.assert(property, { numRuns: 10, seed: work.runs });
  return work;
}
