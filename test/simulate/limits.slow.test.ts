import fc from 'fast-check';
import { expect, it } from 'vitest';
import { arbitraryScenario } from '../../src/library/fast-check.ts';
import { limitsOf } from '../../src/simulate/limits/limits.ts';
import { sampleOf } from '../../src/simulate/sample.ts';
import { modelOf, sandbox } from '../support.ts';

const MOVES = ['live_migrate', 'resize', 'outage', 'drain', 'disable', 'delete'];
/** Long, even waits between services let requests overlap in many ways. */
const LATENCY = { rpc: '1s', database: '1s', placement: '1s', spawn: '2s', transfer: '2s' };

function failuresIn(model, run) {
  const work = sampleOf(model, { crashes: [], rate: run % 2 ? 0.02 : undefined }, 1, run);
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value.failures.reduce((sum, [, count]) => sum + count, 0);
}

it.each([
  { release: 'zed' },
  { release: 'zed', resources: true },
  { release: 'zed', operations: MOVES },
  { release: 'victoria', moves: true, resources: true },
  { release: 'pike' },
  { release: 'mitaka' },
  { release: 'grizzly' },
])('no run of a generated scenario has fewer failures than the bound: %j', (options) => {
  let reached = 0;
  for (const scenario of fc.sample(arbitraryScenario({ ...options, maxServers: 8 }), { seed: 1, numRuns: 100 })) {
    const model = modelOf({ ...scenario, faults: {}, latency: LATENCY });
    const limits = limitsOf(model);
    if (!limits?.least_failures) continue;
    const fewest = Math.min(...[0, 1, 2, 3, 4, 5].map((run) => failuresIn(model, run)));
    expect(fewest, JSON.stringify([limits, scenario])).toBeGreaterThanOrEqual(limits.least_failures);
    if (fewest === limits.least_failures) reached++;
  }
  expect(reached).toBeGreaterThan(0);
});

it('merges the unavoidable failures of shards to those of one run', () => {
  const { novarace, write } = sandbox();
  const args = ['simulate', 'group-burst-out-of-retries', '--runs', '2', '--vary', 'burst=4,6', '--json'];
  const shards = [2, 1].map((index) => write(`${index}.json`, novarace(...args, '--shard', `${index}/2`).stdout));
  const merged = novarace('merge', ...shards, '--json').stdout;
  expect(JSON.parse(merged).cells).toMatchObject([{ unavoidable: 0 }, { unavoidable: 4 }]);
  expect(merged).toBe(novarace(...args).stdout);
});
