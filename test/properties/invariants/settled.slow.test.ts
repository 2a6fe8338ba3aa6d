import fc from 'fast-check';
import { expect, it } from 'vitest';
import { OPERATIONS } from '../../../properties/arbitraries/options.ts';
import { arbitraryScenario } from '../../../properties/arbitraries/scenario.ts';
import { compile } from '../../../src/cloud/compile.ts';
import { Kernel } from '../../../src/kernel/kernel.ts';
import { Follower } from '../../../src/search/follow.ts';
import { play } from '../../../src/search/play.ts';
import { STRATEGIES } from '../../../src/search/portfolio.ts';
import { choicesOf, record } from '../../../src/search/record.ts';
import { Sampler } from '../../../src/search/sampler.ts';

const dated = ({ findings }) => findings.map(({ property, step }) => `${property} at ${step}`);

/** The violations of some runs, which must be the same when each rest looks only at what changed. */
function judgedBothWays(scenario, runs) {
  const model = compile(scenario, { stepping: 'direct' });
  const incremental = new Kernel({ ...model.kernel.system, incremental: true }, { stepping: 'direct' });
  return Array.from({ length: runs }, (_, index) => {
    const run = record(model.kernel, new Sampler(model, STRATEGIES.portfolio, 1, index));
    expect(dated(play(incremental, new Follower(incremental, choicesOf(run.entries))))).toEqual(dated(run));
    return run.findings.map(({ property }) => property);
  }).flat();
}

it('finds in what changed all that a scan of the whole cloud finds', () => {
  const scenarios = arbitraryScenario({
    release: '2025.1',
    operations: [...OPERATIONS.keys()],
    maxServers: 4,
    faults: ['spawn_failures', 'audits', 'cleanup_failures', 'lost_messages', 'timeouts'],
  });
  const found = fc.sample(scenarios, { seed: 1, numRuns: 60 }).flatMap((scenario) => judgedBothWays(scenario, 5));
  expect(found).toEqual(
    expect.arrayContaining(['no-stuck-build', 'no-leaked-allocation', 'guests-accounted', 'single-guest']),
  );
});
